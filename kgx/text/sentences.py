"""Lines into sentences. Hard-wrapped prose is joined; a heading or list item stays apart."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from kgx.rulebook import Rulebook
from kgx.text.lines import Line
from kgx.text.wrapping import LIST_MARKER, UNWRAPPED, Wrapping

MAX_SENTENCE = 800
_STOP = re.compile(r"""(?<![.!?…])[.!?…]++["'”’)\]]*(?:\[\d+\])*(?=\s)""")
_LAST_WORD = re.compile(r"[\w.\u0300-\u036f]{0,24}\Z")
_NEXT_WORD = re.compile(r"""\s*["'“‘(\[]*(\w[\w\u0300-\u036f]*|\S)?""")
_LETTER_THAT_IS_NO_INITIAL = re.compile(r"(?:°\s?|\b(?i:vitamin|hepatitis)\s+)[A-Z]\Z")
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
        self._titles = {word.rstrip(".") for word in rules.titles}
        self._abbreviations = {word.lower().rstrip(".") for word in rules.abbreviations}
        self._function_words = {word.lower() for word in rules.function_words}

    def split(self, source: str, lines: Iterable[Line]) -> Iterator[Sentence]:
        """Each sentence comes out as soon as its end is certain, and at most a sentence and a line are held."""
        held: list[Line] = []
        for _, document in groupby(lines, lambda line: line.document):
            wrapping, above = Wrapping(self._function_words), "\n"
            for line in document:
                is_new_line = above.endswith("\n") or (above.endswith("\r") and line.text != "\n")
                if is_new_line and not wrapping.runs_on(above, line.text):
                    yield from self._take(source, held, final=True)
                above = (line.text if is_new_line else above + line.text)[-4 * UNWRAPPED :]
                marker = LIST_MARKER.match(line.text) if is_new_line and not held else None
                if held or line.text.strip():
                    held.append(_from_offset(line, line.start + marker.end()) if marker else line)
                    yield from self._take(source, held, final=False)
            yield from self._take(source, held, final=True)

    def _ends_sentence(self, text: str, stop: re.Match[str]) -> bool:
        before = _LAST_WORD.search(text, max(0, stop.start() - 24), stop.start())
        after = _NEXT_WORD.match(text, stop.end())
        word = unicodedata.normalize("NFC", before[0] if before else "")
        following = unicodedata.normalize("NFC", (after[1] if after else "") or "")
        if stop[0][0] != "." or stop[0].startswith(".."):
            return bool(following) and not following[0].islower()
        if word in self._titles:
            return False
        if word.lower() in self._abbreviations:
            return following[:1].isupper()
        if _LETTER_THAT_IS_NO_INITIAL.search(text, max(0, stop.start() - 12), stop.start()):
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
        if not text[start:].strip():
            held.clear()
        elif start:
            rest = origin + start
            held[:] = [_from_offset(line, rest) for line in held if line.start + len(line.text) > rest]


def _from_offset(line: Line, offset: int) -> Line:
    skip = max(0, offset - line.start)
    return Line(line.document, line.location, line.start + skip, line.text[skip:])


def _cut(text: str, start: int) -> int:
    """Where to break an overlong sentence: at the strongest pause in the second half of its allowance."""
    for pause in ";", ",", " ":
        if (found := text.rfind(pause, start + MAX_SENTENCE // 2, start + MAX_SENTENCE)) >= 0:
            return found + 1
    return start + MAX_SENTENCE
