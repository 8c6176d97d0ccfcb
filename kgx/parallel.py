"""An ordered, bounded map over threads. onnxruntime releases the interpreter lock while it works."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Queue
from threading import Event, Thread
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_QUEUED_PER_JOB = 8


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item], jobs: int) -> Iterator[Result]:
    """`items` is read in a thread of its own, so a slow pipe never holds back a finished result."""
    futures: Queue[Future[Result] | None] = Queue(jobs * _QUEUED_PER_JOB)
    pool, abandoned = ThreadPoolExecutor(jobs), Event()

    def submit_all() -> None:
        last: Future[Result] | None = None
        try:
            for item in items:
                futures.put(pool.submit(function, item))
        except Exception as error:
            last = Future()
            last.set_exception(error)
        if not abandoned.is_set():
            futures.put(last)

    Thread(target=submit_all, daemon=True).start()
    try:
        while future := futures.get():
            yield future.result()
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)
        while not futures.empty():
            futures.get()
