"""A worker process with a few threads, and its handle in the parent. They talk over its standard input and output.

multiprocessing is not used: it would run the user's script again in each worker, or fork onnxruntime's threads.
This worker ends as soon as its input does, so it never outlives the parent.
"""

import os
import pickle
import subprocess
import sys
import weakref
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from threading import Lock, Thread, current_thread

from kgx.errors import WorkerError
from kgx.options import SWITCH_INTERVAL
from kgx.workers.finder import Recipe, Versions, find_in_worker
from kgx.workers.findings import Finding

_DIED = "A worker process ended before its work was done: if memory ran out, give a lower --jobs."


class WorkerProcess:
    def __init__(self, recipe: Recipe, versions: Versions, threads: int) -> None:
        self._threads = threads
        self._numbers, self._sending = count(), Lock()
        self._waiting: dict[int, Future[list[Finding]]] = {}
        self._has_ended = False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        self._send((recipe, versions, threads))
        self._receiver = Thread(target=self._receive, daemon=True)
        self._receiver.start()
        # At exit too: later than that, Python freezes the receiver while it holds the pipe, and aborts on closing it.
        self.close = weakref.finalize(self, _end, self._process, self._receiver)
        self._trial = self.submit([])

    @property
    def has_started(self) -> bool:
        return self._trial.done() and not self._trial.exception()

    @property
    def load(self) -> float:
        return len(self._waiting) / self._threads

    def submit(self, texts: list[str]) -> Future[list[Finding]]:
        future: Future[list[Finding]] = Future()
        with self._sending:
            if self._has_ended:
                future.set_exception(WorkerError(_DIED))
            else:
                self._waiting[number := next(self._numbers)] = future
                self._send((number, texts))
        return future

    def _send(self, message: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # a death is for `_receive` to report
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()

    def _receive(self) -> None:
        assert self._process.stdout
        try:
            with suppress(EOFError, pickle.UnpicklingError):
                while True:
                    number, answer = pickle.load(self._process.stdout)
                    future = self._waiting.pop(number)
                    (future.set_exception if isinstance(answer, BaseException) else future.set_result)(answer)
        finally:
            self._process.kill()
            with self._sending:
                self._has_ended = True
            for future in self._waiting.values():
                future.set_exception(WorkerError(_DIED))


def _end(process: "subprocess.Popen[bytes]", receiver: Thread) -> None:
    process.kill()
    if receiver is not current_thread():
        receiver.join()
    with suppress(OSError), process:
        pass


def _serve() -> None:
    # Whatever a library prints must stay out of the answers.
    answers, answering = os.fdopen(os.dup(1), "wb"), Lock()
    os.dup2(2, 1)
    sys.setswitchinterval(SWITCH_INTERVAL)
    recipe, versions, threads = pickle.load(sys.stdin.buffer)

    def answer(number: int, texts: list[str]) -> None:
        try:
            message = pickle.dumps((number, find_in_worker(recipe, versions, texts)))
        except BaseException as error:
            message = pickle.dumps((number, WorkerError.caused_by(error)))
        with answering:
            answers.write(message)
            answers.flush()

    pool = ThreadPoolExecutor(threads)
    while True:
        pool.submit(answer, *pickle.load(sys.stdin.buffer))


if __name__ == "__main__":
    try:
        _serve()
    finally:
        os._exit(0)
