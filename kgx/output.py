"""Output files that appear whole or not at all."""

import gzip
import io
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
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
        raise OutputError(f"Cannot write {name}: {_cause(error)}.") from error


def make_work_folder(work: Path, *, for_model: Path) -> None:
    """Call it before training, so that a place where the model cannot go is reported at once."""
    try:
        if for_model.exists() and not (for_model / "model.json").exists() and any(for_model.iterdir()):
            raise OutputError(f"{for_model} has other files and no model: choose a new or empty folder.")
        work.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"Cannot write {for_model}: {_cause(error)}.") from error


@contextmanager
def open_output_folder(path: Path) -> Iterator[Path]:
    """A draft that replaces the folder `path` once the block has succeeded. Files that it lacks are carried over."""
    target = path.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".kgx-", suffix=".part", dir=target.parent) as scratch:
            draft = Path(scratch, "new")
            draft.mkdir()
            yield draft
            if target.exists():
                for entry in target.iterdir():
                    if not (draft / entry.name).exists():
                        (shutil.copytree if entry.is_dir() else shutil.copy2)(entry, draft / entry.name)
                target.rename(Path(scratch, "old"))
            draft.rename(target)
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {_cause(error)}.") from error


def _cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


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
