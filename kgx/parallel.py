"""Ordered, bounded work on threads. onnxruntime releases the interpreter lock while it works."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from threading import Condition, Thread
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_QUEUED_PER_JOB = 3


def in_parts(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])


class ReadAhead(Generic[Item]):
    """Reads `items` in a thread of its own, and holds at most `room` that nobody has taken."""

    def __init__(self, items: Iterable[Item], room: int) -> None:
        self._room, self._changed = room, Condition()
        self._ready: deque[Item] = deque()
        self._is_over = False
        self._error: BaseException | None = None
        Thread(target=self._read, args=(items,), daemon=True).start()

    def take(self, most: int) -> list[Item]:
        """Waits for one item, but never for a second. An empty list marks the end."""
        with self._changed:
            self._changed.wait_for(lambda: self._ready or self._is_over)
            if self._error and not self._ready:
                raise self._error
            self._changed.notify_all()
            return [self._ready.popleft() for _ in range(min(most, len(self._ready)))]

    def close(self) -> None:
        with self._changed:
            self._is_over = True
            self._changed.notify_all()

    def _read(self, items: Iterable[Item]) -> None:
        try:
            for item in items:
                with self._changed:
                    self._ready.append(item)
                    self._changed.notify_all()
                    self._changed.wait_for(lambda: len(self._ready) < self._room or self._is_over)
                    if self._is_over:
                        return
        except BaseException as error:
            self._error = error
        finally:
            self.close()


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item], jobs: int) -> Generator[Result, None, None]:
    """A slow source of `items` never holds back a finished result."""
    pool = ThreadPoolExecutor(jobs)
    try:
        with closing(ReadAhead((pool.submit(function, item) for item in items), jobs * _QUEUED_PER_JOB)) as futures:
            while taken := futures.take(1):
                yield taken[0].result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
