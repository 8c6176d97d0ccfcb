"""Triples as plain tuples. Unlike a library's terms, these hold whatever a user's file does, valid or not."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from kgx.rdf.vocabulary import RDF

TYPE = RDF + "type"


@cache
def is_english(language: str) -> bool:
    """Untagged text is taken for English."""
    return language.lower().partition("-")[0] in ("en", "eng", "")


class Literal(NamedTuple):
    text: str
    language: str = ""
    datatype: str = ""

    @property
    def is_english(self) -> bool:
        return is_english(self.language)


Term = str | Literal
"""A string is an IRI, or a blank node if it starts with "_:"."""

Row = tuple[str, str, Term]

Graphs = Mapping[str | None, Sequence[Row]]
"""Rows by graph name, with None for the default graph."""


def is_blank(term: Term) -> bool:
    return isinstance(term, str) and term.startswith("_:")


class Index:
    """Rows by predicate and subject. Every answer keeps the order of the rows."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._objects: defaultdict[str, dict[str, list[Term]]] = defaultdict(dict)
        for subject, predicate, value in rows:
            self._objects[predicate].setdefault(subject, []).append(value)
        self._as_sets: dict[tuple[str, str], set[Term]] = {}

    def __contains__(self, row: Row) -> bool:
        # A scheme or a collection may have a value for every concept.
        if (key := row[:2]) not in self._as_sets:
            self._as_sets[key] = set(self.objects(*key))
        return row[2] in self._as_sets[key]

    def objects(self, subject: str, predicate: str) -> list[Term]:
        return self._objects[predicate].get(subject, [])

    def iris(self, subject: str, predicate: str) -> list[str]:
        return [value for value in self.objects(subject, predicate) if isinstance(value, str)]

    def literals(self, subject: str, predicate: str) -> list[Literal]:
        return [value for value in self.objects(subject, predicate) if isinstance(value, Literal)]

    def text(self, subject: str, predicate: str) -> str:
        return next((literal.text for literal in self.literals(subject, predicate)), "")

    def about(self, subject: str) -> Iterator[tuple[str, Term]]:
        return ((predicate, value) for predicate in self.predicates() for value in self.objects(subject, predicate))

    def predicates(self) -> list[str]:
        return list(self._objects)

    def subjects(self, predicate: str) -> Iterable[str]:
        return self._objects[predicate].keys()

    def pairs(self, predicate: str) -> Iterator[tuple[str, Term]]:
        return ((subject, value) for subject, values in self._objects[predicate].items() for value in values)

    def links(self, predicate: str) -> Iterator[tuple[str, str]]:
        return ((subject, value) for subject, value in self.pairs(predicate) if isinstance(value, str))

    def instances(self, class_iri: str) -> list[str]:
        return [subject for subject, types in self._objects[TYPE].items() if class_iri in types]
