"""A source's text, line by line, with the place that each line comes from."""

from collections.abc import Iterator
from dataclasses import dataclass

from kgx.text.sources import Source

MAX_LINE = 1 << 16


@dataclass(frozen=True, slots=True)
class Line:
    """A line with its line end, or a bounded part of a very long one. A blank line ends a paragraph."""

    document: str
    location: str
    start: int
    text: str


def read_lines(source: Source) -> Iterator[Line]:
    with source.open_text() as stream:
        number, start = 1, 0
        while text := stream.readline(MAX_LINE):
            yield Line(source.name, f"line {number}", start, text)
            number += text.endswith(("\n", "\r"))
            start += len(text)


def check_readable(source: Source) -> None:
    """Raise InputError now if the source cannot be opened. A pipe can be read only once, so it is left alone."""
    if source.size is not None:
        with source.open_text():
            pass
