"""A document with a layout is read whole, so its size has a limit."""

from typing import IO, AnyStr

from kgx.errors import InputError
from kgx.text.sources import Source

MAX_MARKUP_MB = 64
MAX_BINARY_MB = 512


def check_size(source: Source, size: int, megabytes: int) -> None:
    if size > megabytes << 20:
        raise InputError(f"{source.shown_name} holds more than {megabytes} MB, the limit for its format: split it.")


def read_whole(source: Source, stream: IO[AnyStr], megabytes: int) -> AnyStr:
    check_size(source, source.size or 0, megabytes)
    content = stream.read((megabytes << 20) + 1)
    check_size(source, len(content), megabytes)
    return content
