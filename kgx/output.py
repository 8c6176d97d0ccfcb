"""Output files that appear whole or not at all."""

import gzip
import io
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from kgx.errors import OutputError


def refuse_overwriting(output: Path | None, inputs: Iterable[Path]) -> None:
    if output and output.is_file() and any(path.exists() and output.samefile(path) for path in inputs):
        raise OutputError(f"{output} is also an input: choose another output path.")


@contextmanager
def open_output(path: Path | None) -> Iterator[BinaryIO]:
    """Standard output for None or "-"; otherwise a draft that replaces `path` once the block has succeeded.

    A name that ends in ".gz" gets gzipped content. Enter it before long work, so that a path that cannot be written
    is reported at once. Readers turn their own OSErrors into InputError, so any that arrives here is about the output.
    """
    to_stdout = path is None or str(path) == "-"
    try:
        if path is None or to_stdout:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif path.exists() and not path.is_file():
            with path.open("wb") as device:
                yield device
        else:
            with _draft_of(path.resolve()) as draft:
                if path.suffix.lower() == ".gz":
                    # With no name or time in its header, the same content gives the same bytes.
                    with io.BufferedWriter(gzip.GzipFile("", "wb", 6, draft, mtime=0)) as packed:
                        yield cast("BinaryIO", packed)
                else:
                    yield draft
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if to_stdout else path
        raise OutputError(f"Cannot write {name}: {(error.strerror or str(error)).lower()}.") from error


@contextmanager
def _draft_of(target: Path) -> Iterator[BinaryIO]:
    if target.exists():
        # A rename would get round a write-protected file.
        target.open("ab").close()
    draft = target.with_name(f".kgx-{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
