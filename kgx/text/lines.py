"""Lines of text with their places: what every format is read into."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TextIO

from kgx.text.sources import Source

MAX_LINE = 1 << 14
_SURROGATE = re.compile(r"[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Line:
    """A line with its line end, or a part of one. A blank line ends a paragraph."""

    document: str
    location: str
    start: int
    text: str


class Piece(NamedTuple):
    """The part of a paragraph that comes from one line or page of its file."""

    location: str
    text: str


Paragraph = list[Piece]


def string_stream(text: str) -> TextIO:
    """A Python or JSON string may hold half of a surrogate pair, which no tokenizer or file takes."""
    return io.StringIO(_SURROGATE.sub("\ufffd", text), newline="")


def text_lines(text: TextIO, document: str, location: str | None = None) -> Iterator[Line]:
    """The lines as they stand, each at `location`, or else at its number."""
    number, start, previous = 1, 0, ""
    while line := text.readline(MAX_LINE):
        # The limit can fall inside a CRLF, which ends one line only.
        number += previous == "\n" or (previous == "\r" and line != "\n")
        yield Line(document, location or f"line {number}", start, line)
        start, previous = start + len(line), line[-1]


def plain_lines(source: Source, text: TextIO) -> Iterator[Line]:
    for line in text_lines(text, source.name):
        source.note_position()
        yield line


def paragraph_lines(source: Source, parse: Callable[[], list[Paragraph]]) -> Iterator[Line]:
    """The text of a laid-out document: its paragraphs, with a blank line after each. It is parsed on demand."""
    paragraphs, start = parse(), 0
    if source.size and not paragraphs:
        source.omission = "everything, as none of it is prose"
    for number, paragraph in enumerate(paragraphs, 1):
        source.bytes_done = (source.size or 0) * number // len(paragraphs)
        for location, text in *paragraph, (paragraph[-1].location, "\n"), (paragraph[-1].location, "\n"):
            yield Line(source.name, location, start, text)
            start += len(text)
