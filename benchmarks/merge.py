"""Measures `kgx merge` on real thesauri. GRAPH is what `kgx extract` wrote. Needs the test extra, for Skosify.

python benchmarks/merge.py harm GRAPH THESAURUS...      nothing lost, no new finding, a repeat adds nothing, undo
python benchmarks/merge.py speed GRAPH THESAURUS        time against Skosify, with an empty and a filled cache
python benchmarks/merge.py scale GRAPH THESAURUS        time and memory with ten times the thesaurus
python benchmarks/merge.py sample GRAPH THESAURUS...    a seeded sample of matches, for a reader to judge
"""

import argparse
import logging
import os
import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from kgx import merge_graphs, undo_merge
from kgx.check import check_thesaurus
from kgx.merge.plan import Outcome
from kgx.merge.planning import plan_merge
from kgx.options import Format
from kgx.rdf.extraction import read_extraction
from kgx.rdf.rows import Literal, Row, Term, is_blank
from kgx.rdf.vocabulary import SKOS
from kgx.rdf.writing import rows_to_rdflib, write_rows
from kgx.thesaurus.view import Thesaurus, read_thesaurus

_BLANK_ROUNDS = 8
_COPY_WORDS = ("northern", "coastal", "urban", "ancient", "upland", "island", "winter", "wild", "tropical")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU, {self.megabytes:,.0f} MB"


def _comparable(rows: list[Row]) -> Counter[Row]:
    """The rows with each blank node named after what surrounds it, since its own name means nothing."""
    names: dict[Term, str] = {term: "_:" for row in rows for term in row if is_blank(term)}
    touching = [row for row in rows if row[0] in names or row[2] in names]
    for _ in range(_BLANK_ROUNDS):
        sums = dict.fromkeys(names, 0)
        for subject, predicate, value in touching:
            for side, (end, other) in enumerate([(subject, value), (value, subject)]):
                if end in sums:
                    sums[end] += hash((side, predicate, names.get(other, other)))
        names = {node: f"_:{total}" for node, total in sums.items()}
    return Counter(
        (names.get(subject, subject), predicate, names.get(value, value)) for subject, predicate, value in rows
    )


def _skosify_findings(thesaurus: Thesaurus) -> set[str]:
    """The warnings of Skosify's checks, which change nothing."""
    from skosify import check, infer

    found: set[str] = set()

    def keep(record: logging.LogRecord) -> bool:
        # Which link of an old cycle is named depends on the order of the search.
        found.add("cycle" if "cycle" in record.msg else record.getMessage())
        return False

    graph = rows_to_rdflib(thesaurus.document.rows, {})
    logging.getLogger().addFilter(keep)
    infer.skos_hierarchical(graph)
    for rule in check.hierarchy_cycles, check.disjoint_relations, check.hierarchical_redundancy, check.label_overlap:
        rule(graph, False)
    check.preflabel_uniqueness(graph, "all")
    logging.getLogger().removeFilter(keep)
    return found


def harm(graph: Path, thesauri: list[Path], folder: Path) -> None:
    logging.getLogger("rdflib").setLevel(logging.ERROR)
    print("thesaurus\tmatched\tnew\ttriples added\tlost\tnew findings\tnew in Skosify\tadded by repeat\tundone")
    for path in thesauri:
        before, result, merged = read_thesaurus(path), merge_graphs(path, graph), folder / "merged.ttl"
        with merged.open("wb") as stream:
            result.write(stream)
        after, original = read_thesaurus(merged), _comparable(before.document.rows)
        old, new = ({(f.rule, f.resources) for f in check_thesaurus(each)} for each in (before, after))
        figures = (
            *(len(result.accounts[0].plan.having(outcome)) for outcome in (Outcome.MATCHED, Outcome.NEW)),
            len(result.added),
            (original - _comparable(after.document.rows)).total(),
            len(new - old),
            len(_skosify_findings(after) - _skosify_findings(before)),
            len(merge_graphs(merged, graph).added),
            _comparable(undo_merge(merged, graph).thesaurus.document.rows) == original,
        )
        print(path.name, *figures, sep="\t", flush=True)


def _run(folder: Path, program: str, *arguments: str | Path) -> Cost:
    started = time.monotonic()
    command = [Path(sys.executable).with_name(program), *arguments, "-o", folder / "out.ttl"]
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
    process = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(map(str, command))}")
    return Cost(time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def _write_copies(path: Path, target: Path, copies: int) -> Path:
    """Each further copy has its own IRIs, and a word of its own before each label."""
    document = read_thesaurus(path).document
    described = {row[0] for row in document.rows}

    def copied(term: Term, word: str, is_label: bool = False) -> Term:
        if isinstance(term, Literal):
            return term._replace(text=f"{word} {term.text}") if is_label else term
        return f"{term}-{word}" if term in described else term

    rows = document.rows + [
        (str(copied(subject, word)), predicate, copied(value, word, predicate.startswith(SKOS)))
        for word in _COPY_WORDS[: copies - 1]
        for subject, predicate, value in document.rows
    ]
    with target.open("wb") as stream:
        write_rows(rows, stream, Format.RDF_XML, document.prefixes)
    return target


def _unpacked(path: Path, target: Path, copies: int = 1) -> Path:
    """As plain RDF/XML, written by another process so that its memory is not counted for the next child."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_write_copies, path, target, copies).result()


def speed(graph: Path, thesauri: list[Path], folder: Path) -> None:
    thesaurus = _unpacked(thesauri[0], folder / "thesaurus.rdf")
    print("Skosify:", baseline := _run(folder, "skosify", thesaurus, graph))
    for name in "empty cache", "filled cache":
        cost = _run(folder, "kgx", "merge", thesaurus, graph)
        print(f"kgx, {name}: {cost}; {baseline.seconds / cost.seconds:.1f} times as fast")


def scale(graph: Path, thesauri: list[Path], folder: Path) -> None:
    costs = []
    for copies in 1, 10:
        (own := folder / str(copies)).mkdir()
        thesaurus = _unpacked(thesauri[0], own / "thesaurus.rdf", copies)
        costs.append([_run(own, "kgx", "merge", thesaurus, graph) for _ in range(2)])
    for name, small, large in zip(("empty cache", "filled cache"), *costs, strict=True):
        ratios = ", ".join(f"{big / little:.1f}" for little, big in zip(small, large, strict=True))
        print(f"{name}: {small} -> {large}; ratios {ratios}")


def sample(path: Path, thesauri: list[Path], size: int, seed: int) -> None:
    """Of the matches for which the graph has a sentence to judge by."""
    graph, rows = read_extraction(path).graph, []
    quotes = {key: item for edge in graph.edges for key in (edge.subject, edge.object) for item in edge.evidence[:1]}
    for thesaurus in map(read_thesaurus, thesauri):
        for found in plan_merge(thesaurus, graph).having(Outcome.MATCHED):
            if found.match and (quote := found.node.best_sentence or quotes.get(found.node.key)):
                parents = "; ".join(map(thesaurus.name, thesaurus.parents[found.match]))
                sentence = " ".join(quote.sentence.split())
                rows.append((found.node.label, sentence, found.matched_label, thesaurus.name(found.match), parents))
    print("term\tsentence\tmatched label\tpreferred label\tparents")
    for row in random.Random(seed).sample(sorted(rows), min(size, len(rows))):
        print(*row, sep="\t")
    print(f"drawn from {len(rows):,} matches", file=sys.stderr)


def main() -> None:
    measures = {"harm": harm, "speed": speed, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=[*measures, "sample"])
    parser.add_argument("graph", type=Path)
    parser.add_argument("thesauri", type=Path, nargs="+")
    parser.add_argument("--size", type=int, default=100, help="of the sample")
    parser.add_argument("--seed", type=int, default=1, help="of the sample")
    given = parser.parse_args()
    if given.measure == "sample":
        sample(given.graph, given.thesauri, given.size, given.seed)
    else:
        with TemporaryDirectory() as folder:
            measures[given.measure](given.graph, given.thesauri, Path(folder))


if __name__ == "__main__":
    main()
