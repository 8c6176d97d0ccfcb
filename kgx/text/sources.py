"""Inputs: files, folders, standard input and strings, checked before any long work."""

import bz2
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO, cast

import chardet

from kgx.errors import InputError
from kgx.text.pipes import Pipe

STDIN = "-"
_SAMPLE_BYTES = 1 << 22
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_UTF8_LETTER = re.compile(rb"[\xc2-\xc5\xce-\xd1][\x80-\xbf]|[\xe0-\xe8][\x80-\xbf]{2}")
_UNPACKERS: dict[bytes, Callable[[io.BufferedReader], io.BufferedIOBase]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](?:1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_HIDDEN = re.compile(r"\.|~\$|(?:thumbs\.db|desktop\.ini|__MACOSX|__pycache__)$", re.IGNORECASE)


@dataclass
class Source:
    """A file, standard input, or `text` itself. `size` is in stored bytes, and None for a pipe.

    `fault` is why an entry of a folder must not be opened. Whatever reads the source keeps `bytes_done` current for
    progress displays, and says in `omission` what it had to leave out.
    """

    name: str
    path: Path | None = None
    text: str | None = None
    in_folder: bool = False
    size: int | None = None
    fault: str | None = None
    bytes_done: int = 0
    omission: str | None = None
    _layers: tuple[io.BufferedIOBase, ...] = field(default=(), repr=False)

    @property
    def shown_name(self) -> str:
        return "Standard input" if self.name == STDIN else self.name

    @property
    def extension(self) -> str:
        """In lower case, and looking through that of a compressor."""
        return Path(re.sub(r"\.(?:gz|bz2|xz)$", "", self.name.lower())).suffix

    def note_position(self) -> None:
        """Set `bytes_done` to what has been taken from the open stream, which is less than its buffer has read."""
        if self.size and self._layers:
            stored, unpacked, taken = (layer.tell() for layer in self._layers)
            self.bytes_done = max(self.bytes_done, stored * taken // max(unpacked, 1))

    @contextmanager
    def open_bytes(self) -> Iterator[io.BufferedReader]:
        """The decompressed content. A failure inside the block becomes an InputError that names this source."""
        if self.fault:
            raise InputError(f"Cannot read {self.name}: {self.fault}.")
        try:
            raw = (Pipe if self.size is None else io.FileIO)(self.path or 0, closefd=bool(self.path))
            with io.BufferedReader(raw, _SAMPLE_BYTES) as file:
                stored = cast("io.BufferedReader", file)
                unpack = next((unpack for magic, unpack in _UNPACKERS.items() if re.match(magic, stored.peek())), None)
                unpacked = unpack(stored) if unpack else stored
                stream = cast("io.BufferedReader", io.BufferedReader(unpacked, _SAMPLE_BYTES)) if unpack else stored
                self._layers = stored, unpacked, stream
                yield stream
        except UnicodeError as error:
            raise InputError(f"{self.shown_name} is not all in one text encoding: save it as UTF-8.") from error
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise InputError(f"Cannot read {self.shown_name}: {_cause(error)}.") from error
        finally:
            self._layers = ()

    def decode(self, stream: io.BufferedReader) -> "io.TextIOWrapper[io.BufferedReader]":
        """The text of the stream from `open_bytes`, with line ends as they are, so that offsets hold."""
        encoding = chardet.detect(stream.peek(), include_encodings=_ENCODINGS, max_bytes=_SAMPLE_BYTES)["encoding"]
        if encoding is None:
            raise InputError(f"{self.shown_name} is a binary file, not text.")
        # UTF-8 with one stray byte passes for Windows-1252. Reading it so would garble every other accent.
        is_utf8 = encoding == "ascii" or (encoding == "Windows-1252" and _UTF8_LETTER.search(stream.peek()))
        return io.TextIOWrapper(stream, "utf-8" if is_utf8 else encoding, newline="")

    @contextmanager
    def open_text(self) -> Iterator[TextIO]:
        if self.text is not None:
            yield io.StringIO(self.text, newline="")
            return
        with self.open_bytes() as stream:
            yield self.decode(stream)


def _cause(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()


def _name(path: Path) -> str:
    return os.fsencode(path.as_posix()).decode(errors="replace")


def _folder_entry(path: Path) -> Source:
    """Opening a named pipe would wait for ever, so only regular files are read."""
    try:
        size = path.stat().st_size
    except OSError as error:
        cause = "the link is broken" if isinstance(error, FileNotFoundError) else _cause(error)
        return Source(_name(path), path, in_folder=True, size=0, fault=cause)
    fault = None if path.is_file() else "it is a pipe, socket or device, not a file"
    return Source(_name(path), path, in_folder=True, size=size, fault=fault)


def _sources_under(top: Path) -> list[Source]:
    found: list[Source] = []
    # Links to folders are followed, but never up or round in a circle.
    visited = set(top.resolve().parents)

    def unlisted(error: OSError) -> None:
        path = Path(error.filename)
        found.append(Source(_name(path), path, in_folder=path != top, size=0, fault=_cause(error)))

    for parent, folders, names in os.walk(top, onerror=unlisted, followlinks=True):
        if (real := Path(parent).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not _HIDDEN.match(name))
        found += (_folder_entry(Path(parent, name)) for name in sorted(names) if not _HIDDEN.match(name))
    return found


def _sources_of(given: str | Path) -> list[Source]:
    path = Path(given)
    if str(given) == STDIN:
        return [Source(STDIN)]
    try:
        size = path.stat().st_size
    except FileNotFoundError:
        raise InputError(f"{given} does not exist.") from None
    except OSError as error:
        raise InputError(f"Cannot read {given}: {_cause(error)}.") from error
    return _sources_under(path) if path.is_dir() else [Source(_name(path), path, size=size if path.is_file() else None)]


def find_sources(inputs: Iterable[str | Path]) -> list[Source]:
    """Each input once, with folders opened in name order and their hidden files left out."""
    sources: dict[str | None, Source] = {}
    for given in inputs:
        for source in _sources_of(given):
            first = sources.setdefault(os.path.realpath(source.path) if source.path else None, source)
            first.in_folder &= source.in_folder
    return list(sources.values())


def one_source(given: str | Path | Source) -> Source:
    """A single file, or standard input."""
    if isinstance(given, Source):
        return given
    if Path(given).is_dir():
        raise InputError(f"{given} is a folder, not a file.")
    return _sources_of(given)[0]
