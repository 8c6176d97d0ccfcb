"""Times whole commands on the same text and cores, and prints Markdown tables. Needs Linux and the test extra.

    python benchmarks/speed.py TEXT... [--spacy PYTHON] [--sizes N...] [--parts extract stages commands]

A size is the first so many words of the TEXT files (plain or gzipped), in the order given. Nothing is repeated.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Event, Thread
from typing import Any, NamedTuple

import psutil

HERE = Path(__file__).resolve().parent
KGX = Path(sys.executable).with_name("kgx")
PARTS = "extract", "stages", "commands"
ENDS = "subject", "object"
SECONDS_BETWEEN_SAMPLES = 0.2
SPACY = """
import pathlib, sys, spacy
lines = (line for path in sorted(pathlib.Path(sys.argv[1]).iterdir()) for line in path.open() if line.strip())
print(sum(map(len, spacy.load("en_core_web_sm").pipe(lines, n_process=int(sys.argv[2]), batch_size=64))))
"""
API = "import sys, kgx; print(len(kgx.extract(sys.argv[1], settings=kgx.Settings(models=sys.argv[2:]))))"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str

    def cells(self) -> list[str]:
        return [f"{self.seconds:,.1f} s", f"{self.cpu_seconds:,.1f} s", f"{self.megabytes:,.0f} MB"]


def measure(*command: object) -> Cost:
    """Memory is the peak sum over all its processes, in which a page that they share counts once."""
    sizes, has_ended = [], Event()

    def watch(process: psutil.Process) -> None:
        while not has_ended.wait(SECONDS_BETWEEN_SAMPLES):
            with suppress(psutil.Error):
                sizes.append(sum(each.memory_full_info().pss for each in (process, *process.children(recursive=True))))

    with TemporaryFile("w+") as output, TemporaryFile("w+") as messages:
        started = time.perf_counter()
        process = psutil.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, stdout=output, stderr=messages)
        Thread(target=watch, args=(process,), daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        has_ended.set()
        output.seek(0)
        messages.seek(0)
        # `kgx check` ends with 1 when it has findings.
        if os.waitstatus_to_exitcode(status) not in ((0, 1) if "check" in command else (0,)):
            sys.exit(f"{command[0]} failed:\n{messages.read()}")
        peak = max([usage.ru_maxrss * 1024, *sizes])
        return Cost(seconds, usage.ru_utime + usage.ru_stime, peak / 2**20, output.read())


def draw_text(files: Sequence[Path], size: int, scratch: Path) -> Path:
    """A folder with one document for each file that is needed. It ends with the line that reaches `size` words."""
    folder, words = scratch / f"text-{size}", 0
    folder.mkdir(exist_ok=True)
    for number, path in enumerate(files):
        lines = (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8")
        with lines, (folder / f"{number:04}.txt").open("w", encoding="utf-8") as document:
            for line in lines:
                document.write(line)
                if (words := words + len(line.split())) >= size:
                    return folder
    sys.exit(f"The text has only {words:,} words: give more, or smaller --sizes.")


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()


class Benchmark:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self._arguments, self._scratch = arguments, scratch
        self._models = [part for folder in arguments.model for part in ("--model", folder)]
        self._texts = {size: draw_text(arguments.text, size, scratch) for size in arguments.sizes}

    def extract(self) -> None:
        print_table(["words", "command", "words a second", "time", "CPU time", "peak memory"], self._extractions())

    def _extractions(self) -> Iterator[list[str]]:
        spacy, cores = self._arguments.spacy, self._arguments.cores
        for size, text in self._texts.items():
            commands = {"`kgx extract` to Turtle": [KGX, "extract", text, "-o", self._scratch / "o.ttl", *self._models]}
            if spacy:
                commands[f"spaCy's `en_core_web_sm`, `n_process={cores}`"] = [spacy, "-c", SPACY, text, cores]
            for name, command in commands.items():
                cost = measure(*command)
                yield [f"{size:,}", name, f"{size / cost.seconds:,.0f}", *cost.cells()]

    def stages(self) -> None:
        rows = []
        for size, text in self._texts.items():
            laps = json.loads(measure(sys.executable, HERE / "speed_stages.py", text, *self._arguments.model).output)
            rows.append([f"{size:,}", *(f"{lap:,.1f} s, {lap / sum(laps.values()):.0%}" for lap in laps.values())])
        print_table(["words", *laps], rows)

    def commands(self) -> None:
        rows = ([name, *measure(*command).cells()] for name, command in self._other_commands())
        print_table(["command", "time", "CPU time", "peak memory"], rows)

    def _other_commands(self) -> Iterator[tuple[str, list[object]]]:
        """Their inputs come from what kgx finds in the text."""
        size, thesaurus, models = self._arguments.command_words, self._arguments.thesaurus, self._models
        text, graph = draw_text(self._arguments.text, size, self._scratch), self._scratch / "graph.ttl"
        yield "`kgx --help`", [KGX, "--help"]
        yield f"`kgx extract`, {size:,} words", [KGX, "extract", text, "-o", graph, *models]
        yield "The same with `kgx.extract` in Python", [sys.executable, "-c", API, text, *self._arguments.model]
        merge = [KGX, "merge", thesaurus, graph, "-o", self._scratch / "merged.ttl", *models]
        yield f"`kgx merge`, that graph into `{thesaurus.name}`", merge
        yield "The same with the label vectors cached", merge
        yield f"`kgx check {thesaurus.name}`", [KGX, "check", thesaurus]
        found = list(map(json.loads, measure(KGX, "extract", text, "-f", "jsonl", *models).output.splitlines()))
        labels = [(statement["subject"]["label"], statement["object"]["label"]) for statement in found]
        for command, unit, lines in (
            ("relate", "pairs", sorted(set(map("\t".join, labels)))),
            ("arrange", "terms", sorted({label for pair in labels for label in pair})),
            ("classify", "sentences", [f'{number}\t"{_marked(row)}"' for number, row in enumerate(found, 1)]),
        ):
            path = self._scratch / f"{command}.txt"
            path.write_text("\n".join(lines) + "\n", "utf-8")
            yield f"`kgx {command}`, {len(lines):,} {unit}", [KGX, command, path, *models]


def _marked(statement: dict[str, Any]) -> str:
    """The sentence as Task 8 writes it."""
    text, origin = statement["sentence"], statement["sentence_start"]
    (a, b), (c, d) = sorted((statement[end]["start"] - origin, statement[end]["end"] - origin) for end in ENDS)
    return " ".join(f"{text[:a]}<e1>{text[a:b]}</e1>{text[b:c]}<e2>{text[c:d]}</e2>{text[d:]}".split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("text", nargs="+", type=Path)
    parser.add_argument("--spacy", metavar="PYTHON", help="a Python that has spaCy and en_core_web_sm")
    parser.add_argument("--sizes", nargs="+", type=int, default=[1000, 500_000, 5_000_000], metavar="N")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--model", action="append", default=[], metavar="DIR")
    parser.add_argument("--thesaurus", type=Path, default=HERE.parent / "examples/thesaurus.ttl", metavar="FILE")
    parser.add_argument("--command-words", type=int, default=30_000, metavar="N", help="the size for the last part")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.cores])
    with TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        benchmark = Benchmark(arguments, Path(scratch))
        for part in arguments.parts:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
