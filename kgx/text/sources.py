"""Inputs: files, folders, standard input and strings, checked before any long work."""

import gzip
import io
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO, cast

import chardet

from kgx.errors import InputError

STDIN = "-"
_SAMPLE_BYTES = 1 << 22
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


@dataclass
class Source:
    """A file, standard input, or `text` itself. `size` is in stored bytes, and None for a pipe."""

    name: str
    path: Path | None = None
    text: str | None = None
    in_folder: bool = False
    size: int | None = None
    _file: io.BufferedReader | None = None

    @property
    def shown_name(self) -> str:
        return "Standard input" if self.name == STDIN else self.name

    @property
    def bytes_done(self) -> int:
        """How far reading has come, for progress displays."""
        try:
            return self._file.tell() if self._file else 0
        except (OSError, ValueError):
            return self.size or 0

    @contextmanager
    def open_bytes(self) -> Iterator[io.BufferedReader]:
        """The decompressed content. A failure inside the block becomes an InputError that names this source."""
        try:
            with open(self.path or 0, "rb", _SAMPLE_BYTES, closefd=bool(self.path)) as stream:
                self._file = stream = cast("io.BufferedReader", stream)
                is_gzip = stream.peek().startswith(b"\x1f\x8b")
                yield io.BufferedReader(gzip.GzipFile(fileobj=stream), _SAMPLE_BYTES) if is_gzip else stream
        except UnicodeError as error:
            raise InputError(f"{self.shown_name} is not all in one text encoding: save it as UTF-8.") from error
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or str(error)
            raise InputError(f"Cannot read {self.shown_name}: {cause.lower()}.") from error

    @contextmanager
    def open_text(self) -> Iterator[TextIO]:
        """The decoded content, with line ends as they are, so that offsets hold."""
        if self.text is not None:
            yield io.StringIO(self.text, newline="")
            return
        with self.open_bytes() as stream:
            encoding = chardet.detect(stream.peek(), include_encodings=_ENCODINGS, max_bytes=_SAMPLE_BYTES)["encoding"]
            if encoding is None:
                raise InputError(f"{self.shown_name} is a binary file, not text.")
            yield io.TextIOWrapper(stream, "utf-8" if encoding == "ascii" else encoding, newline="")


def _files_under(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read the folder {error.filename}: {str(error.strerror).lower()}.")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _file_source(path: Path, *, in_folder: bool) -> Source:
    name = os.fsencode(path.as_posix()).decode(errors="replace")
    return Source(name, path, in_folder=in_folder, size=path.stat().st_size if path.is_file() else None)


def find_sources(inputs: Iterable[str | Path]) -> list[Source]:
    """Each input once, with folders opened in name order and their hidden files left out."""
    sources: dict[Path | None, Source] = {}
    for given in inputs:
        path = Path(given)
        if str(given) == STDIN:
            sources[None] = Source(STDIN)
        elif path.is_dir():
            for file in _files_under(path):
                sources.setdefault(file.resolve(), _file_source(file, in_folder=True))
        elif path.exists():
            sources.setdefault(path.resolve(), _file_source(path, in_folder=False))
        else:
            raise InputError(f"{given} does not exist.")
    return list(sources.values())
