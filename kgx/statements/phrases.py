"""Lists of phrases from the rule files, as regular expressions."""

import re
from collections.abc import Iterable


def phrase_pattern(phrase: str) -> str:
    """Whole words, with any white space between them. "n't" may end a word."""
    opening = r"\b" if phrase[0].isalnum() and not phrase.startswith(("n't", "n’t")) else ""
    return opening + r"\s+".join(map(re.escape, phrase.split())) + (r"\b" if phrase[-1].isalnum() else "")


def any_phrase(phrases: Iterable[str], template: str = "{}") -> re.Pattern[str]:
    """Matches the longest of `phrases` in any letter case, inside the expression `template`."""
    choices = "|".join(map(phrase_pattern, sorted(phrases, key=len, reverse=True))) or "(?!)"
    return re.compile(template.replace("{}", f"(?P<phrase>{choices})"), re.IGNORECASE)
