"""Turn the SKOS model's training sources that are not SKOS into link tables for `kgx train skos`.

    python benchmarks/skos_tables.py DATA OUT

DATA holds the folders taxonomy/{wordnet,mesh,texeval2} and thesauri/{icpsr,dbpedia}; the SKOS model card says where
their files come from. OUT/texeval.tsv lists the test pairs, for `--without`.
"""

import csv
import gzip
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

Row = tuple[str, ...]
COLUMNS = "term", "relation", "target", "term_id", "target_id"
TAXA = ("genus", "family", "order", "class", "subfamily", "suborder", "subclass", "superfamily", "phylum", "division")


def rows(path: Path) -> list[list[str]]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [line.split("\t") for line in content.decode().splitlines() if line]


def wordnet(data: Path) -> Iterator[Row]:
    """Hypernyms, less the rare senses of leaves and the names of taxa."""
    pairs = [row for row in rows(data / "taxonomy/wordnet/noun-pairs.tsv.gz") if row[1] == "hypernym"]
    inner = {row[4] for row in pairs}
    for term, _, target, term_id, target_id, sense_rank, _ in pairs:
        if (sense_rank == "1" or term_id in inner) and not target.endswith(tuple(f" {rank}" for rank in TAXA)):
            yield term, "is_a", target, term_id, target_id


def mesh(data: Path) -> Iterator[Row]:
    terms = rows(data / "taxonomy/mesh/mesh.terms.gz")
    labels = {key: " ".join(reversed(label.replace(" - ", "-").split(" , "))) for key, label in terms}
    return ((labels[child], "broader", labels[parent]) for parent, child in rows(data / "taxonomy/mesh/mesh.taxo.gz"))


def icpsr(data: Path) -> Iterator[Row]:
    [path] = (data / "thesauri/icpsr").glob("*.xml.gz")
    for concept in ElementTree.fromstring(gzip.decompress(path.read_bytes())):
        if term := concept.findtext("DESCRIPTOR"):
            for tag, relation in ("BT", "broader"), ("RT", "related"):
                yield from ((term, relation, target.text) for target in concept.findall(tag) if target.text)


def dbpedia_classes(data: Path) -> Iterator[Row]:
    return ((row[0], "is_a", row[1]) for row in rows(data / "thesauri/dbpedia/ontology-subclass.tsv")[1:])


def dbpedia_categories(data: Path) -> Iterator[Row]:
    """Short names only: the long ones are lists such as "Software companies by country"."""
    pairs = rows(data / "thesauri/dbpedia/categories-computer-science.tsv.gz")[1:]
    return ((a, "broader", b) for a, b in pairs if all(len(t.split()) <= 3 and " by " not in t for t in (a, b)))


def texeval(data: Path) -> Iterator[Row]:
    for path in sorted((data / "taxonomy/texeval2").glob("*.taxo")):
        yield from ((row[1], "is_a", row[2]) for row in rows(path))


def main(data: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for source in wordnet, mesh, icpsr, dbpedia_classes, dbpedia_categories, texeval:
        with (out / f"{source.__name__}.tsv").open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream, delimiter="\t").writerows([COLUMNS, *source(data)])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
