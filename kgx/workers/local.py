"""This machine's cores: threads, joined by worker processes when one interpreter lock would hold them back."""

import math
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from threading import Lock, Semaphore

from kgx.errors import WorkerError
from kgx.workers.finder import Finder, Recipe, Versions
from kgx.workers.findings import Find, Finding
from kgx.workers.process import WorkerProcess

# A thread holds the lock for about a fifth of its time.
THREADS_PER_PROCESS = 3
# Each process holds a copy of the model. More jobs could not be kept busy, as one process reads and pools for all.
MOST_PROCESSES, MOST_JOBS = 5, 20
# Starting a process costs as much as 200 sentences, so a short input does without.
SENTENCES_BEFORE_PROCESSES = 500


class LocalWorkers:
    def __init__(self, recipe: Recipe, jobs: int) -> None:
        self._recipe, self._jobs, self._finder = recipe, min(jobs, MOST_JOBS), Finder(recipe)
        self._versions = recipe.versions() if jobs > THREADS_PER_PROCESS else None

    @contextmanager
    def open(self) -> Iterator[tuple[Find, int]]:
        """The chunk function, and how many calls at once keep it busy."""
        if self._versions is None:
            yield self._finder, self._jobs
            return
        with closing(_Processes(self._finder, self._recipe, self._versions, self._jobs)) as processes:
            yield processes.find, 2 * self._jobs


class _Processes:
    """This process does the work until all the others have loaded the model, and goes on if one cannot."""

    def __init__(self, finder: Finder, recipe: Recipe, versions: Versions, jobs: int) -> None:
        self._finder, self._recipe, self._versions, self._jobs = finder, recipe, versions, jobs
        self._cores, self._starting = Semaphore(jobs), Lock()
        self._workers: list[WorkerProcess] = []
        self._sentences, self._is_open = 0, True

    def find(self, texts: list[str]) -> list[Finding]:
        with self._starting:
            self._sentences += len(texts)
            if self._sentences > SENTENCES_BEFORE_PROCESSES and self._is_open and not self._workers:
                self._start()
            are_ready = self._workers and all(worker.has_started for worker in self._workers)
        if are_ready:
            return min(self._workers, key=lambda worker: worker.load).submit(texts).result()
        with self._cores:
            if not self._is_open:
                raise CancelledError
            return self._finder(texts)

    def close(self) -> None:
        with self._starting:
            self._is_open = False
            for worker in self._workers:
                worker.close()

    def _start(self) -> None:
        count = min(MOST_PROCESSES, math.ceil(self._jobs / THREADS_PER_PROCESS))
        try:
            for threads in (len(range(number, self._jobs, count)) for number in range(count)):
                self._workers.append(WorkerProcess(self._recipe, self._versions, threads))
        except OSError as error:
            raise WorkerError(f"Cannot start a worker process ({error.strerror}): give a lower --jobs.") from error
