"""Words broken by a hyphen at a line end: mended for the model, with offsets led back to the source."""

import re
from collections.abc import Callable

from kgx.statements.rewording import Rewording
from kgx.text.sentences import Sentence

_BREAK = re.compile(r"[-‐\u00ad][ \t]*[\r\n]")  # a quick test, as few sentences have one
_BROKEN_WORD = re.compile(r"\b(\w+)([-‐\u00ad])[ \t]*[\r\n]\s*(?!(?:and|or)\b)(?=(\w+))")


def _is_one_word(left: str, hyphen: str, right: str, count_pieces: Callable[[str], int]) -> bool:
    """The tokenizer stands in for a dictionary: it splits a real word into fewer pieces than its halves."""
    if hyphen == "\u00ad":
        return True
    if not (left.isalpha() and right.isalpha() and right.islower() and len(left) > 1):
        return False
    halves, whole = (count_pieces(left), count_pieces(right)), count_pieces(left + right)
    is_combining_form = len(left) > 4 and left.endswith("o")  # "photo", "thermo"
    return is_combining_form or whole < sum(halves) or (whole == sum(halves) and min(halves) > 1)


def mended(sentence: Sentence, count_pieces: Callable[[str], int]) -> Rewording | None:
    dropped: set[int] = set()
    for match in _BROKEN_WORD.finditer(sentence.text) if _BREAK.search(sentence.text) else ():
        first = match.start(2) if _is_one_word(match[1], match[2], match[3], count_pieces) else match.end(2)
        dropped.update(range(first, match.end()))
    if not dropped:
        return None
    kept = [index for index in range(len(sentence.text)) if index not in dropped]
    return Rewording(sentence, "".join(sentence.text[index] for index in kept), kept)
