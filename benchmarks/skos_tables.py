"""Turn the SKOS model's training sources that are not SKOS into link tables for `kgx train skos`.

    python benchmarks/skos_tables.py DATA OUT

DATA holds the folders taxonomy/{wordnet,mesh,texeval2} and thesauri/{icpsr,dbpedia,eurovoc}; the SKOS model card says
where their files come from. OUT/test_pairs.tsv lists the links of EuroVoc and TExEval-2, for `--without`.
"""

import csv
import gzip
import re
import sys
from collections import Counter
from collections.abc import Container, Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from xml.etree import ElementTree

from kgx.links import Links, reachable

Row = tuple[str, ...]
COLUMNS = "term", "relation", "target", "term_id", "target_id"
SYNSETS = "taxonomy/wordnet/noun-synsets.tsv.gz"
BRANCH_SIZES = range(60, 900)
TAXA = ("genus", "family", "order", "class", "subfamily", "suborder", "subclass", "superfamily", "phylum", "division")


def rows(path: Path) -> list[list[str]]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [line.split("\t") for line in content.decode().splitlines() if line]


@cache
def hypernyms(data: Path) -> list[Row]:
    """Less the rare senses of leaves and the names of taxa."""
    pairs = [row for row in rows(data / "taxonomy/wordnet/noun-pairs.tsv.gz") if row[1] == "hypernym"]
    inner = {row[4] for row in pairs}
    return [
        (term, "is_a", target, term_id, target_id)
        for term, _, target, term_id, target_id, sense_rank, _ in pairs
        if (sense_rank == "1" or term_id in inner) and not target.endswith(tuple(f" {rank}" for rank in TAXA))
    ]


def gloss_links(data: Path) -> Iterator[Row]:
    """A noun is related to the specific nouns in its definition, and to any whose definition names it in turn."""
    parents = Links(row[3:] for row in hypernyms(data))
    linked = parents.keys() | {parent for _, parent in parents.pairs()}
    synsets = [(key, lemmas.split("|"), *rest) for key, lemmas, *rest in rows(data / SYNSETS)[1:]]
    senses = Counter(lemma for _, lemmas, *_ in synsets for lemma in lemmas)
    main = [row for row in synsets if row[0] in linked and row[3].split("|")[0] == "1"]
    ids = {lemmas[0]: key for key, lemmas, *_ in main}
    named = {lemmas[0]: set(nouns_in(gloss, ids)) for _, lemmas, gloss, *_ in main}
    uses = Counter(noun for nouns in named.values() for noun in nouns)
    for term, nouns in named.items():
        for noun in sorted(nouns - {term}):
            a, b = ids[term], ids[noun]
            is_specific = len(noun) > 5 and uses[noun] <= 60 and senses[noun] <= 3
            in_line = a in reachable([b], parents) or b in reachable([a], parents)
            if (is_specific or term in named[noun]) and not in_line:
                yield term, "related", noun, a, b


def nouns_in(gloss: str, nouns: Container[str]) -> Iterator[str]:
    """The longest that starts at each word."""
    words = re.findall("[a-z]+", gloss.lower())
    for start in range(len(words)):
        phrases = (" ".join(words[start : start + size]) for size in (3, 2, 1))
        yield from islice((form for text in phrases for form in (text, text.removesuffix("s")) if form in nouns), 1)


@cache
def held_out_synsets(data: Path) -> set[str]:
    """Every fifth of the largest branches that are the size of a term list."""
    children = Links((row[4], row[3]) for row in hypernyms(data))
    branches = {top: below for top in children if len(below := reachable([top], children)) in BRANCH_SIZES}
    tops = sorted(branches.keys() - set().union(*branches.values()))[::5]
    return set(tops).union(*(branches[top] for top in tops))


def wordnet(data: Path) -> Iterator[Row]:
    held_out = held_out_synsets(data)
    return (row for row in chain(hypernyms(data), gloss_links(data)) if held_out.isdisjoint(row[3:]))


def wordnet_branches(data: Path) -> Iterator[Row]:
    return (row for row in hypernyms(data) if held_out_synsets(data).issuperset(row[3:]))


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


def test_pairs(data: Path) -> Iterator[Row]:
    yield from (tuple(row[:3]) for row in rows(data / "thesauri/eurovoc/pairs.tsv.gz")[1:])
    for path in sorted((data / "taxonomy/texeval2").glob("*.taxo")):
        yield from ((row[1], "is_a", row[2]) for row in rows(path))


def main(data: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for source in wordnet, wordnet_branches, mesh, icpsr, dbpedia_classes, dbpedia_categories, test_pairs:
        with (out / f"{source.__name__}.tsv").open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream, delimiter="\t").writerows([COLUMNS, *source(data)])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
