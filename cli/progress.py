"""Progress and messages, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kgx.statements.types import Analysis
    from kgx.text.sources import Source


def say(message: str) -> None:
    print(message, file=sys.stderr)


def counted(number: int, singular: str, plural: str | None = None) -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


class ReadingProgress:
    """A bar with rate and time left, on a terminal only. It counts words either way."""

    def __init__(self, sources: Sequence["Source"], *, visible: bool) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

        self.words = 0
        self._sources = sources
        self._bar = Progress(
            TextColumn("{task.description}"),
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.fields[rate]}"),
            TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            disable=not (visible and sys.stderr.isatty()),
        )

    def __enter__(self) -> "ReadingProgress":
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def track(self, analyses: Iterable["Analysis"]) -> Iterator["Analysis"]:
        sizes = [source.size for source in self._sources]
        task = self._bar.add_task("Reading", total=None if None in sizes else sum(filter(None, sizes)), rate="")
        started = shown = time.monotonic()
        for analysis in analyses:
            self.words += len(analysis.sentence.text.split())
            if (now := time.monotonic()) - shown > 0.2:
                shown, done = now, sum(source.bytes_done for source in self._sources)
                self._bar.update(task, completed=done, rate=f"{self.words / (now - started):,.0f} words/s")
            yield analysis
        self._bar.remove_task(task)
        self._bar.add_task("Building the graph", total=None, rate="")
