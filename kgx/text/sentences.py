"""Lines into sentences. Hard-wrapped prose is joined; a heading or list item stays apart."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from kgx.rulebook import Rulebook
from kgx.text.lines import Line

MAX_SENTENCE = 800
_WRAP_WIDTHS = range(36, 136)
_STOP = re.compile(r"""[.!?…]+["'”’)\]]*(?:\[\d+\])*(?=\s)""")
_LAST_WORD = re.compile(r"[\w.]{0,24}\Z")
_NEXT_WORD = re.compile(r"""\s*["'“‘(\[]*(\w+|\S)?""")
_LIST_MARKER = re.compile(r"\s*(?:[-*+•◦▪‣–—]|#{1,6}|\(?\d{1,3}[.)]|\(?(?:[a-z]|[ivx]{1,4})\))\s+")
_LETTER = re.compile(r"[^\W\d_]")


@dataclass(frozen=True, slots=True)
class Sentence:
    """`text` is exactly what stands in the source from offset `start`."""

    source: str
    document: str
    location: str
    start: int
    text: str


class SentenceSplitter:
    def __init__(self, rules: Rulebook) -> None:
        self._abbreviations, self._titles, self._function_words = (
            {word.lower().rstrip(".") for word in words}
            for words in (rules.abbreviations, rules.titles, rules.function_words)
        )

    def split(self, source: str, lines: Iterable[Line]) -> Iterator[Sentence]:
        """Each sentence comes out as soon as its end is certain, and at most a sentence and a line are held."""
        held: list[Line] = []
        previous = None
        for line in lines:
            new_line = previous is None or previous.text.endswith(("\n", "\r")) or previous.document != line.document
            if previous and new_line and not self._runs_on(previous, line):
                yield from self._take(source, held, final=True)
            previous = line
            if new_line and not held and (marker := _LIST_MARKER.match(line.text)):
                line = _from_offset(line, line.start + marker.end())
            if held or line.text.strip():
                held.append(line)
                yield from self._take(source, held, final=False)
        yield from self._take(source, held, final=True)

    def _runs_on(self, above: Line, below: Line) -> bool:
        """Whether the break between two lines is only a wrap."""
        upper, lower = above.text.strip(), below.text.strip()
        if not upper or not lower or above.document != below.document or above.start + len(above.text) != below.start:
            return False
        words, next_word = upper.split(), lower.split(maxsplit=1)[0]
        unfinished = words[-1] in self._function_words or upper.endswith((",", "-"))
        marker = _LIST_MARKER.match(below.text)
        if upper.startswith("#") or (marker and not (unfinished and next_word[0] in "(–—")):
            return False
        if unfinished:
            return True
        width = len(upper) + 1 + len(next_word)
        if width < _WRAP_WIDTHS.start or len(upper) >= _WRAP_WIDTHS.stop:
            return not lower[0].isupper() and next_word in self._function_words
        if not lower[0].isupper():
            return True
        is_title = not any(word.islower() and word not in self._function_words for word in words)
        return width > len(lower) and width >= 55 and (not is_title or upper.endswith("."))

    def _ends_sentence(self, text: str, stop: re.Match[str]) -> bool:
        before = _LAST_WORD.search(text, max(0, stop.start() - 24), stop.start())
        after = _NEXT_WORD.match(text, stop.end())
        word, following = before[0].lower() if before else "", (after[1] if after else "") or ""
        if stop[0][0] != "." or stop[0].startswith(".."):
            return bool(following) and not following[0].islower()
        if word in self._titles:
            return False
        if word in self._abbreviations:
            return following[:1].isupper()
        if word[-1:].isalpha() and (len(word) == 1 or word[-2] == "."):
            return following.istitle() and following.lower() in self._function_words
        return len(word) > 4 or (bool(following) and not following.islower())

    def _take(self, source: str, held: list[Line], *, final: bool) -> Iterator[Sentence]:
        """Yield the finished sentences of `held`, and leave only the rest in it."""
        if not held:
            return
        text, origin = "".join(line.text for line in held), held[0].start
        ends = [stop.end() for stop in _STOP.finditer(text) if self._ends_sentence(text, stop)]
        start = 0
        for end, finished in [*((end, True) for end in ends), (len(text), final)]:
            while end - start > MAX_SENTENCE or (finished and start < end):
                cut = _cut(text, start) if end - start > MAX_SENTENCE else end
                if _LETTER.search(part := text[start:cut].lstrip()):
                    offset = origin + cut - len(part)
                    line = next(line for line in reversed(held) if line.start <= offset)
                    yield Sentence(source, line.document, line.location, offset, part.rstrip())
                start = cut
        rest = [_from_offset(line, origin + start) for line in held if line.start + len(line.text) > origin + start]
        held[:] = rest if text[start:].strip() else []


def _from_offset(line: Line, offset: int) -> Line:
    skip = max(0, offset - line.start)
    return Line(line.document, line.location, line.start + skip, line.text[skip:])


def _cut(text: str, start: int) -> int:
    """Where to break an overlong sentence: at the strongest pause in the second half of its allowance."""
    for pause in ";", ",", " ":
        if (found := text.rfind(pause, start + MAX_SENTENCE // 2, start + MAX_SENTENCE)) >= 0:
            return found + 1
    return start + MAX_SENTENCE
