"""Findings kept from run to run, by the text of their sentence, in an SQLite file for each recipe."""

import hashlib
import json
import re
import sqlite3
import zlib
from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import TypeVar

from kgx.errors import OutputError
from kgx.workers.finder import Recipe
from kgx.workers.findings import Find, Finding

Result = TypeVar("Result")
_FILE_NAME = re.compile(r"kgx-[0-9a-f]{24}\.sqlite(?:-journal)?")
_SECONDS_FOR_ANOTHER_RUN = 60
# Any other failure means that the file is damaged, or that another run found it so and has replaced it.
_NOT_DAMAGE = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR_WRITE,
    sqlite3.SQLITE_READONLY,
)


def is_cache_file(path: Path | None) -> bool:
    return bool(path and _FILE_NAME.fullmatch(path.name))


def cache_file(folder: Path, recipe: Recipe, *, on_gpu: bool) -> Path:
    """Named after everything but the sentence that a finding depends on."""
    name = hashlib.sha256(json.dumps([recipe.versions(), vars(recipe.rules), on_gpu]).encode()).hexdigest()
    return folder.absolute() / f"kgx-{name[:24]}.sqlite"


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def _packed(key: bytes, finding: Finding) -> bytes:
    # zlib's checksum covers the key too, so an entry cannot pass for another sentence's.
    return zlib.compress(key + json.dumps(finding, separators=(",", ":")).encode(), 1)


def _unpacked(key: bytes, entry: bytes) -> Finding | None:
    try:
        content = zlib.decompress(entry)
    except (zlib.error, TypeError):
        return None
    return json.loads(content[len(key) :]) if content.startswith(key) else None


class Cache:
    """A chunk function that calls `find` only for the sentences that it has no sound entry for."""

    def __init__(self, path: Path, find: Find) -> None:
        if path.parent.is_file():
            raise OutputError(f"Cannot keep a cache in {path.parent}: it is a file, not a folder.")
        self._path, self._find, self._lock = path, find, Lock()
        self._store([])

    def __call__(self, texts: list[str]) -> list[Finding]:
        keys = list(map(_key, texts))
        query = f"SELECT key, entry FROM findings WHERE key IN ({','.join('?' * len(keys))})"
        entries = dict(self._transact(lambda database: database.execute(query, keys).fetchall()))
        known = {key: finding for key in keys if key in entries and (finding := _unpacked(key, entries[key]))}
        if missing := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            known.update(zip(missing, self._find(list(missing.values())), strict=True))
            self._store([(key, _packed(key, known[key])) for key in missing])
        return [known[key] for key in keys]

    def _store(self, rows: list[tuple[bytes, bytes]]) -> None:
        self._transact(lambda database: database.executemany("INSERT OR REPLACE INTO findings VALUES (?, ?)", rows))

    def _transact(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        with self._lock:
            try:
                try:
                    return self._connected(work)
                except (sqlite3.DatabaseError, UnicodeDecodeError) as error:  # SQLite may quote a garbled schema
                    if getattr(error, "sqlite_errorcode", 0) in _NOT_DAMAGE:
                        raise
                    self._path.unlink(missing_ok=True)
                    return self._connected(work)
            except (OSError, sqlite3.Error) as error:
                cause = (getattr(error, "strerror", None) or str(error)).lower()
                raise OutputError(f"Cannot keep a cache in {self._path.parent}: {cause}.") from error

    def _connected(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """A connection lasts one transaction, so the folder may be emptied or repaired at any time."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self._path, _SECONDS_FOR_ANOTHER_RUN, isolation_level="IMMEDIATE")
        try:
            # Safe if kgx is killed. What a power cut damages is redone.
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS findings (key BLOB PRIMARY KEY, entry BLOB)")
            with database:
                return work(database)
        finally:
            database.close()
