"""Two mappings that behave alike, one in memory and one on disk. A key is a string or a tuple of strings."""

import json
from collections.abc import Callable, ItemsView, Iterator, Mapping, MutableMapping, Set
from itertools import filterfalse
from typing import Any, TypeVar

import msgspec

from kgx.scratch import scratch_database

Key = TypeVar("Key", bound=str | tuple[str, ...])
Value = TypeVar("Value")


class HeldTable(dict[Key, Value]):
    def keys_with(self, parts: Set[str]) -> list[Key]:
        """The tuples that hold any of `parts`, in order."""
        return sorted(filterfalse(parts.isdisjoint, self))

    def sort(self) -> None:
        items = [(key, self[key]) for key in sorted(self)]
        self.clear()
        self.update(items)


class StoredTable(MutableMapping[Key, Value]):
    """Always in key order. A lookup gives a copy, so a changed value must be put back.

    `make_key` gets a key's `width` strings, and `add` merges two values of one key.
    """

    def __init__(
        self,
        width: int,
        make_key: Callable[[tuple[Any, ...]], Key],
        kind: type[Value],
        add: Callable[[Value, Value], Value],
    ) -> None:
        self._make_key, self._names = make_key, [f"key{number}" for number in range(width)]
        self._encode = encode = msgspec.msgpack.Encoder().encode
        self._decode = decode = msgspec.msgpack.Decoder(kind).decode
        self._columns, marks = ", ".join(self._names), ", ".join("?" * width)
        self._where = f"WHERE ({self._columns}) = ({marks})"
        self._upsert = f"INSERT INTO entries VALUES ({marks}, ?) ON CONFLICT ({self._columns}) DO UPDATE SET value ="
        self._database = scratch_database(self)
        self._database.execute(f"CREATE TABLE entries ({self._columns}, value, UNIQUE ({self._columns}))")
        self._database.create_function("added", 2, lambda old, new: encode(add(decode(old), decode(new))))

    def absorb(self, other: Mapping[Key, Value]) -> None:
        # In order, each page of the index is visited once.
        rows = ((*_parts(key), self._encode(other[key])) for key in sorted(other))
        with self._database:
            self._database.executemany(f"{self._upsert} added(value, excluded.value)", rows)

    def keys_with(self, parts: Set[str]) -> list[Key]:
        tests = " OR ".join(f"+{name} IN wanted" for name in self._names)
        query = f"""WITH wanted AS (SELECT value FROM json_each(?))
            SELECT {self._columns} FROM entries WHERE {tests} ORDER BY {self._columns}"""
        return list(map(self._make_key, self._database.execute(query, [json.dumps(list(parts))])))

    def sort(self) -> None:
        pass

    def __getitem__(self, key: Key) -> Value:
        for (value,) in self._database.execute(f"SELECT value FROM entries {self._where}", _parts(key)):
            return self._decode(value)
        raise KeyError(key)

    def __setitem__(self, key: Key, value: Value) -> None:
        self._database.execute(f"{self._upsert} excluded.value", (*_parts(key), self._encode(value)))

    def __delitem__(self, key: Key) -> None:
        if not self._database.execute(f"DELETE FROM entries {self._where}", _parts(key)).rowcount:
            raise KeyError(key)

    def __len__(self) -> int:
        count: int = self._database.execute("SELECT count(*) FROM entries").fetchone()[0]
        return count

    def __iter__(self) -> Iterator[Key]:
        for row in self._database.execute(f"SELECT {self._columns} FROM entries ORDER BY {self._columns}"):
            yield self._make_key(row)

    def items(self) -> ItemsView[Key, Value]:
        return _StoredItems(self)

    def in_one_pass(self) -> Iterator[tuple[Key, Value]]:
        for row in self._database.execute(f"SELECT * FROM entries ORDER BY {self._columns}"):
            yield self._make_key(row[:-1]), self._decode(row[-1])


class _StoredItems(ItemsView[Key, Value]):
    _mapping: StoredTable[Key, Value]

    def __iter__(self) -> Iterator[tuple[Key, Value]]:
        return self._mapping.in_one_pass()


def _parts(key: str | tuple[str, ...]) -> tuple[str, ...]:
    return (key,) if isinstance(key, str) else key


Table = HeldTable[Key, Value] | StoredTable[Key, Value]
