"""Score an extraction's concept labels against a term list.

    python benchmarks/terms.py GRAPH TERMS [TEXT]

TERMS has a term at the start of each line, before any tab or bracket. With TEXT, only the terms that occur in it
count. Terms and labels are compared in kgx's folded form, and a concept is right if any of its labels is listed.
"""

import re
import sys
from pathlib import Path

from kgx.folding import Folding
from kgx.rdf.extraction import read_extraction
from kgx.text.sources import one_source


def main(graph: str, terms: str, text: str | None = None) -> None:
    listed = {re.split(r"\t| \(", line)[0].strip().lower() for line in Path(terms).read_text("utf-8").splitlines()}
    if text:
        with one_source(text).open_text() as stream:
            content = stream.read().lower()
        listed = {term for term in listed if term in content}
    fold = Folding().term_key
    wanted = {fold(term) for term in listed if term}
    concepts = [
        {fold(label.lower()) for label in (node.label, *node.alt_labels)}
        for node in read_extraction(Path(graph)).graph.concepts
    ]
    precision = sum(bool(labels & wanted) for labels in concepts) / len(concepts)
    recall = len(wanted & set().union(*concepts)) / len(wanted)
    print(f"{len(concepts)} concepts, {len(wanted)} terms: precision {precision:.3f}, recall {recall:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
