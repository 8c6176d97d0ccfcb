"""Batches with no padding, which would cost time and make a result depend on its neighbours."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import ceil


def same_length_batches(lengths: Iterable[int], most_rows: int) -> Iterator[list[int]]:
    """Lists of indices of equal `lengths`. Those of a batch add up to about `most_rows` at most."""
    by_length = defaultdict(list)
    for index, length in enumerate(lengths):
        by_length[length].append(index)
    for length, members in by_length.items():
        count = min(len(members), ceil(len(members) * length / most_rows))
        yield from (members[first::count] for first in range(count))
