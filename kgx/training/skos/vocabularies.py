"""Training vocabularies, from SKOS files and from tables of links."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from kgx.errors import InputError
from kgx.folding import tidy
from kgx.graph import BROADER, IS_A, RELATED
from kgx.links import Links
from kgx.models.skos_wording import wording
from kgx.text.sources import one_source
from kgx.text.spreadsheet import read_table
from kgx.thesaurus.view import read_thesaurus

Pair = frozenset[str]
"""The folded wordings of two terms, in no order."""

_TABLES = (".tsv", ".csv", ".tsv.gz", ".csv.gz")
_NOTATION = re.compile(r"[A-Z]{1,2}(?:\.\d+)*\s{2,}|[A-Z](?:\.\d+)+\s")
_NARROWER = "narrower"
_FEWEST_LINKS = 10
_RELATED_PER_CONCEPT = 0.25


@dataclass(frozen=True)
class Vocabulary:
    """In a strict vocabulary every parent is a class of its child. `doubtful` are parents withheld from training."""

    name: str
    labels: dict[str, str]
    synonyms: Links
    parents: Links
    related: Links
    doubtful: Links
    is_strict: bool = False

    @property
    def records_related(self) -> bool:
        """Whether a pair without a related link may be taken as unrelated."""
        return len(self.related) >= _RELATED_PER_CONCEPT * len(self.labels)

    def pair(self, first: str, second: str) -> Pair:
        return pair_of(self.labels[first], self.labels[second])

    def linked_to(self, concept: str) -> list[str]:
        return self.parents[concept] + self.related[concept]

    def without(self, pairs: Collection[Pair]) -> "Vocabulary":
        if not pairs:
            return self
        keys = {concept: wording(label).key for concept, label in self.labels.items()}

        def chosen(links: Links, *, withheld: bool) -> Links:
            return Links((a, b) for a, b in links.pairs() if (frozenset((keys[a], keys[b])) in pairs) == withheld)

        synonyms = ((key, text) for key, text in self.synonyms.pairs() if pair_of(self.labels[key], text) not in pairs)
        return replace(
            self,
            synonyms=Links(synonyms),
            parents=chosen(self.parents, withheld=False),
            related=chosen(self.related, withheld=False),
            doubtful=Links([*self.doubtful.pairs(), *chosen(self.parents, withheld=True).pairs()]),
        )


def pair_of(first: str, second: str) -> Pair:
    return frozenset((wording(first).key, wording(second).key))


def read_pairs(path: Path) -> set[Pair]:
    rows = read_table(one_source(path), required=("term", "target"))
    return {pair_of(row.get("term", ""), row.get("target", "")) for _, row in rows}


def read_vocabulary(path: Path) -> Vocabulary:
    vocabulary = _from_table(path) if path.name.lower().endswith(_TABLES) else _from_skos(path)
    if len(vocabulary.parents) < _FEWEST_LINKS:
        raise InputError(f"{path} has fewer than {_FEWEST_LINKS} English terms with a parent: too few to learn from.")
    return vocabulary


def _between(labels: Collection[str], pairs: Iterable[tuple[str, str]]) -> Links:
    return Links((a, b) for a, b in pairs if a != b and a in labels and b in labels)


def _from_skos(path: Path) -> Vocabulary:
    thesaurus = read_thesaurus(one_source(path))
    names = {iri: thesaurus.english_labels(iri) for iri in thesaurus.concepts if iri not in thesaurus.deprecated}
    # A label with a notation, such as "V.05 Labour", names a shelf and not a thing.
    labels = {iri: tidy(found[0].text) for iri, found in names.items() if found and not _NOTATION.match(found[0].text)}
    synonyms = Links((iri, label.text) for iri in labels for label in names[iri] if label.kind == "alt")
    parents, related = (_between(labels, links.pairs()) for links in (thesaurus.parents, thesaurus.related))
    return Vocabulary(path.name, labels, synonyms, parents, related, Links(()))


def _from_table(path: Path) -> Vocabulary:
    """The columns are term, relation and target. Optional term_id and target_id tell homographs apart."""
    labels: dict[str, str] = {}
    links: dict[str, list[tuple[str, str]]] = {IS_A: [], BROADER: [], _NARROWER: [], RELATED: []}
    for line, row in read_table(one_source(path), required=("term", "relation", "target")):
        relation = re.sub("[ -]", "_", row.get("relation", "").lower().removeprefix("skos:"))
        if relation not in links or not row.get("term") or not row.get("target"):
            raise InputError(f"{path}, line {line}: a row needs two terms and one of {', '.join(links)}.")
        texts = {side: tidy(row[side]) for side in ("term", "target")}
        term, target = (row.get(f"{side}_id") or text for side, text in texts.items())
        labels |= {term: texts["term"], target: texts["target"]}
        links[relation].append((term, target))
    links[BROADER] += [(b, a) for a, b in links[_NARROWER]]
    parents = _between(labels, links[IS_A] + links[BROADER])
    related = _between(labels, links[RELATED] + [(b, a) for a, b in links[RELATED]])
    return Vocabulary(path.name, labels, Links(()), parents, related, Links(()), is_strict=not links[BROADER])
