"""Temporary SQLite databases, for what would outgrow memory. SQLite deletes them, however the program ends."""

import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

from kgx.errors import OutputError

_CACHE_KILOBYTES = 32_000


def scratch_database(owner: object) -> sqlite3.Connection:
    """It lasts as long as `owner`. One thread at a time may use it."""
    database = sqlite3.connect("", check_same_thread=False)
    weakref.finalize(owner, database.close).atexit = False
    database.execute("PRAGMA journal_mode = OFF")
    database.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
    return database


@contextmanager
def scratch_failures_named() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise OutputError(f"Cannot write a temporary file: {error}; set TMPDIR to a folder with more room.") from error
