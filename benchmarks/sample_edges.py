"""Print a seeded sample of a graph's edges, by their labels alone, for a reader to judge.

    python benchmarks/sample_edges.py typed|broader|related KEY GRAPH...

As many decoys are mixed in: an edge's subject and relation with the object of another edge of that relation. KEY gets
the numbers of the decoys, and must be kept from the reader.
"""

import random
import sys
from pathlib import Path

from kgx.graph import BROADER, RELATED
from kgx.rdf.extraction import read_extraction

SIZE = 100


def main(kind: str, key: str, *paths: str) -> None:
    edges = []
    for path in paths:
        graph = read_extraction(path).graph
        for edge in graph.edges:
            if kind == (edge.relation if edge.relation in (BROADER, RELATED) else "typed"):
                subject, target = graph.nodes[edge.subject].label, graph.nodes[edge.object].label
                ends = f"{edge.subject_trend or ''} {subject}".strip(), f"{edge.object_trend or ''} {target}".strip()
                edges.append((path, edge.relation, *ends))
    rng = random.Random(0)
    drawn = rng.sample(sorted(edges), 2 * SIZE)
    rows = [(edge, False) for edge in drawn[:SIZE]]
    for edge in drawn[SIZE:]:
        other = rng.choice([other for other in edges if other[:2] == edge[:2]])
        rows.append(((*edge[:3], other[3]), True))
    rng.shuffle(rows)
    for number, ((_, relation, subject, target), _) in enumerate(rows, 1):
        print(number, subject, relation, target, sep="\t")
    Path(key).write_text("".join(f"{number}\n" for number, (_, is_decoy) in enumerate(rows, 1) if is_decoy))


if __name__ == "__main__":
    main(*sys.argv[1:])
