"""Tells a line break that only wraps prose from one that ends a heading, a list item or a paragraph."""

import re
import unicodedata
from collections import deque
from collections.abc import Set

# U+F0B7 and "o" with a tab are Word's bullets, as they come out of a PDF or the clipboard.
_BULLET = r"[•◦▪‣●■\uf0b7]"
# Not "A.", which is as often an initial.
_NUMBER = r"\(?\d{1,3}[.)]|\d\d?(?:\.\d\d?)+\.?(?=\s+[A-Z][a-z])|\(?(?:[a-zA-Z]|[ivx]{1,4})\)|[a-z]\.(?!\s+\d)"
ITEM_MARKER = rf"{_BULLET}|(?:[-*+–—·]|o(?=\t)|{_NUMBER})(?=\s)"
LIST_MARKER = re.compile(rf"\s*(?:{ITEM_MARKER}|#{{1,6}}(?=\s))\s*")
UNWRAPPED = 136
"""Nobody wraps text to this many columns."""

_NARROWEST, _USUAL = 36, 55
_CLOSED = re.compile(r"[.:;!?]$|; (?:and|or)$")
_CANNOT_END = re.compile(r"(?:[,‐\u00ad-]|\b(?:an?|the))$")
_WORD = re.compile(r"\w+")
# Text that was wrapped in a proportional font has a ragged margin.
_RAGGED = 0.85


def _shown(line: str) -> str:
    return unicodedata.normalize("NFC", line).rstrip()


class Wrapping:
    """Judges one document's line breaks in order, and learns its margin from those that are surely wraps."""

    def __init__(self, function_words: Set[str]) -> None:
        self._function_words = function_words
        self._widths: deque[int] = deque(maxlen=8)
        self._in_paragraph = self._in_item = False

    def runs_on(self, above: str, below: str) -> bool:
        above, below = _shown(above), _shown(below)
        if not self._in_paragraph:
            self._in_item = bool(LIST_MARKER.match(above))
        is_heading = not self._in_paragraph and above.lstrip().startswith("#")
        has_words = bool(_WORD.search(above) and _WORD.search(below))
        self._in_paragraph = has_words and not is_heading and self._is_wrap(above, below)
        if len(above) >= UNWRAPPED or (self._in_paragraph and len(above) >= _NARROWEST and _starts_small(below)):
            self._widths.append(len(above))
        return self._in_paragraph

    def _is_wrap(self, above: str, below: str) -> bool:
        next_word = below.split(maxsplit=1)[0]
        needed = len(above) + 1 + len(next_word)
        is_full = len(above) < UNWRAPPED and self._is_full(above, below, needed)
        if LIST_MARKER.match(below):
            is_sure = bool(self._widths) or self._is_open(above)
            return is_full and is_sure and not self._in_item and not _CLOSED.search(above)
        if is_full or (self._in_item and _indent(below) > _indent(above)):
            return True
        if _CLOSED.search(above):
            return False
        is_prose = needed >= _NARROWEST or self._in_paragraph
        if _starts_small(below):
            return is_prose or self._is_open(above) or next_word in self._function_words
        # A heading may end in a small word: "Where it comes from".
        return bool(_CANNOT_END.search(above)) or (is_prose and len(below) < UNWRAPPED and self._is_open(above))

    def _is_open(self, line: str) -> bool:
        return bool(_CANNOT_END.search(line)) or line.rsplit(maxsplit=1)[-1] in self._function_words

    def _is_full(self, above: str, below: str, needed: int) -> bool:
        """Whether the next word, which makes the line `needed` columns wide, would have crossed the margin."""
        margin = max([len(below), *self._widths])
        if self._in_paragraph and not self._in_item:
            return needed >= _NARROWEST and needed > _RAGGED * margin
        if needed <= margin:
            return False
        is_title = not any(word.islower() and word not in self._function_words for word in above.split())
        if is_title and not self._in_paragraph and not re.search("[.,]", above):
            return False
        return bool(self._widths) or (needed >= _USUAL and not self._in_item)


def _starts_small(line: str) -> bool:
    """Words such as "mRNA" and "pH" do not count, as they can start a sentence."""
    word = _WORD.search(line)
    return bool(word and word[0].islower() and word[0][0].isalpha())


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
