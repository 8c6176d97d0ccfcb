"""The workers of a Dask scheduler. Dask itself redoes the chunks of a worker that dies."""

import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from threading import Thread
from typing import Any
from uuid import uuid4

from kgx.errors import MissingExtraError, WorkerError
from kgx.options import Device
from kgx.workers.finder import Recipe, find_in_worker
from kgx.workers.findings import Find, Finding

SECONDS_TO_CONNECT = 10
SECONDS_WITHOUT_WORKERS = 30
_SECONDS_BETWEEN_CHECKS = 2
_SECONDS_TO_ANSWER = 60
# The fewest leave work for workers that join later. One process could not read and pool for more than the most.
_FEWEST_IN_FLIGHT, _MOST_IN_FLIGHT = 32, 128


def _threads(client: Any) -> int:
    return sum(client.nthreads(callback_timeout=_SECONDS_TO_ANSWER).values())


class ClusterWorkers:
    def __init__(self, recipe: Recipe, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise MissingExtraError("--cluster", "cluster") from error
        self._dask: Any = distributed
        # Left to choose, workers with and without a GPU would give different results.
        recipe = replace(recipe, device=Device.CPU) if recipe.device == Device.AUTO else recipe
        self._address, self._task = address, partial(find_in_worker, recipe, recipe.versions())

    @contextmanager
    def open(self) -> Iterator[tuple[Find, int]]:
        """The chunk function, and how many calls at once keep it busy."""
        client = self._connect()
        try:
            with self._failures_named():
                threads = _threads(client)
            yield partial(self._find, client), min(max(2 * threads, _FEWEST_IN_FLIGHT), _MOST_IN_FLIGHT)
        finally:
            with suppress(OSError, CancelledError):
                client.close(_SECONDS_BETWEEN_CHECKS)

    def _connect(self) -> Any:
        problem = f'Cannot reach a Dask scheduler at "{self._address}"'
        try:
            self._dask.comm.get_address_host_port(self._address)
        except (ValueError, ImportError) as error:
            raise WorkerError(f"{problem}: give the address that it shows, such as tcp://HOST:8786.") from error
        client: Future[Any] = Future()

        def connect() -> None:
            try:
                client.set_result(self._dask.Client(self._address, timeout=SECONDS_TO_CONNECT, set_as_default=False))
            except Exception as error:  # the library's errors have no common base
                client.set_exception(error)

        # Dask's own timeout does not cover a port that some other server holds, such as its dashboard's.
        Thread(target=connect, daemon=True).start()
        try:
            return client.result(SECONDS_TO_CONNECT)
        except Exception as error:
            cause = "check that it runs on that port" if isinstance(error, OSError) else " ".join(str(error).split())
            raise WorkerError(f"{problem}: {cause.rstrip('.')}.") from error

    def _find(self, client: Any, texts: list[str]) -> list[Finding]:
        with self._failures_named():
            # As a partial, the arguments are not searched for Dask's own keys and collections.
            future = client.submit(partial(self._task, texts), key=f"kgx-{uuid4().hex}")
            had_workers = time.monotonic()
            while time.monotonic() - had_workers < SECONDS_WITHOUT_WORKERS:
                try:
                    findings: list[Finding] = future.result(_SECONDS_BETWEEN_CHECKS)
                    return findings
                except TimeoutError:
                    if _threads(client):
                        had_workers = time.monotonic()
        raise WorkerError(
            f"The scheduler at {self._address} has had no workers for {SECONDS_WITHOUT_WORKERS} seconds: "
            f"start some with dask worker {self._address}."
        )

    @contextmanager
    def _failures_named(self) -> Iterator[None]:
        try:
            yield
        except (OSError, CancelledError) as error:
            raise WorkerError(f"Lost the connection to the scheduler at {self._address}.") from error
        except self._dask.KilledWorker as error:
            raise WorkerError("Several workers in turn died on the same chunk: their logs may say why.") from error
        except Exception as error:
            raise WorkerError.caused_by(error) from None
