"""Keeps Python's garbage collector from spending a quarter of a run on tables that have no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS, _COLLECTIONS_BETWEEN_FULL_ONES = 50_000, 200


@contextmanager
def fewer_collections() -> Iterator[None]:
    young, older, full = gc.get_threshold()
    gc.set_threshold(max(young, _OBJECTS_BETWEEN_COLLECTIONS), older, max(full, _COLLECTIONS_BETWEEN_FULL_ONES))
    try:
        yield
    finally:
        gc.set_threshold(young, older, full)
