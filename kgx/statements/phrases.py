"""Lists of phrases from the rule files, as regular expressions."""

import re
from collections import defaultdict
from collections.abc import Iterable


def _opening(phrase: str) -> str:
    """A phrase starts with a whole word, except that "n't" may end one."""
    return r"\b" if phrase[0].isalnum() and not phrase.startswith(("n't", "n’t")) else ""


def _rest(phrase: str) -> str:
    """All but the first letter, with any white space between the words."""
    return r"\s+".join(map(re.escape, re.split(r"\s+", phrase[1:]))) + (r"\b" if phrase[-1].isalnum() else "")


def any_phrase(phrases: Iterable[str], template: str = "{}") -> re.Pattern[str]:
    """Matches the longest of `phrases` in any letter case, inside the expression `template`."""
    # `re` tries every choice at every character, so what the choices start with is factored out.
    tree: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for phrase in sorted((phrase.strip().lower() for phrase in phrases), key=len, reverse=True):
        tree[_opening(phrase)][re.escape(phrase[0])].append(_rest(phrase))
    choices = _either(
        opening + _either(letter + _either(rests) for letter, rests in by_letter.items())
        for opening, by_letter in tree.items()
    )
    return re.compile(template.replace("{}", f"(?P<phrase>{choices if tree else '(?!)'})"), re.IGNORECASE)


def _either(choices: Iterable[str]) -> str:
    return f"(?:{'|'.join(choices)})"
