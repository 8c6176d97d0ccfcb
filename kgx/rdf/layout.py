"""What the writers share: rows grouped for reading, short names, and names for blank nodes."""

import re
from collections.abc import Iterable, Mapping

from kgx.rdf.rows import TYPE, Row, Term
from kgx.rdf.vocabulary import RDFS, SKOS

Description = dict[str, list[Term]]
"""The values of one subject, by predicate."""

NAMES_CACHED = 100_000
_LEADING = TYPE, SKOS + "prefLabel", RDFS + "label", SKOS + "altLabel", SKOS + "hiddenLabel"
# Narrower than any one syntax allows, so that every parser agrees on it.
_PREFIX = re.compile(r"(?:[A-Za-z](?:[\w.-]*[\w-])?)?", re.ASCII)
_LOCAL_NAME = re.compile(r"(?:\w(?:[\w.-]*[\w-])?)?", re.ASCII)


def descriptions(rows: Iterable[Row]) -> dict[str, Description]:
    """Subjects and values in the order given, with types and labels first."""
    found: dict[str, Description] = {}
    for subject, predicate, value in rows:
        found.setdefault(subject, {}).setdefault(predicate, []).append(value)
    for subject, values in found.items():
        found[subject] = {predicate: values[predicate] for predicate in _LEADING if predicate in values} | values
    return found


def usable_prefixes(prefixes: Mapping[str, str]) -> dict[str, str]:
    return {prefix: iri for prefix, iri in sorted(prefixes.items()) if ":" in iri and _PREFIX.fullmatch(prefix)}


def used_prefixes(prefixes: Mapping[str, str], rows: Iterable[Row]) -> dict[str, str]:
    iris = {term if isinstance(term, str) else term.datatype for row in rows for term in row} - {TYPE}
    return {prefix: start for prefix, start in prefixes.items() if any(iri.startswith(start) for iri in iris)}


class Shortener:
    def __init__(self, prefixes: Mapping[str, str]) -> None:
        self._prefixes = {iri: prefix for prefix, iri in sorted(prefixes.items(), reverse=True)}
        self._lengths = sorted({len(iri) for iri in self._prefixes}, reverse=True)

    def __call__(self, iri: str) -> str | None:
        """`prefix:name`, if a prefix fits."""
        for length in self._lengths:
            if iri[:length] in self._prefixes and _LOCAL_NAME.fullmatch(iri, length):
                return f"{self._prefixes[iri[:length]]}:{iri[length:]}"
        return None


class BlankNames(dict[str, str]):
    """Numbers blank nodes as they are written, so that writing a file again changes nothing."""

    def __missing__(self, node: str) -> str:
        self[node] = f"b{len(self) + 1}"
        return self[node]
