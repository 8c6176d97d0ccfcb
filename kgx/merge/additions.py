"""The rows that one merge adds, each traceable to it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

from kgx.merge.provenance import (
    ADDED_BY,
    CHECKSUM,
    EVIDENCE_ONLY,
    STATEMENT_PARTS,
    TRUE,
    declaration,
    with_inverse,
)
from kgx.rdf.checksums import checksum, digest
from kgx.rdf.reading import Document
from kgx.rdf.rows import TYPE, Literal, Row, Term
from kgx.rdf.vocabulary import KGX, RDF, RDFS, SKOS

Details = Iterable[tuple[str, Term]]


class Additions:
    """A new resource is marked as a whole. A link, and anything said of an old resource, gets an rdf:Statement."""

    def __init__(self, document: Document, merge: str, title: str) -> None:
        self._index, self.merge, self._title = document.index, merge, title
        self._taken = {term.casefold() for term in document.terms if isinstance(term, str)}
        # A thesaurus that states its hierarchy in one direction only goes on doing so.
        unused = {link for link in (SKOS + "broader", SKOS + "narrower") if not self._index.subjects(link)}
        self._unused = unused if len(unused) == 1 else set()
        self._new: dict[str, list[Row]] = {}
        self._claimed: dict[Row, None] = {}
        self._records: defaultdict[str, dict[tuple[str, Term], None]] = defaultdict(dict)

    def __contains__(self, row: Row) -> bool:
        return row in self._claimed or row in self._index

    def mint(self, wanted: str) -> str:
        """A new resource. Its IRI gets a number if the thesaurus uses that one for anything, in any letter case."""
        choices = (f"{wanted}-{number}" if number > 1 else wanted for number in count(1))
        iri = next(choice for choice in choices if choice.casefold() not in self._taken)
        self._taken.add(iri.casefold())
        self._new[iri] = []
        return iri

    def describe(self, resource: str, row: Row) -> None:
        """Add a row that has `resource` at either end."""
        if resource not in self._new:
            if row not in self:
                self.link(row)
            return
        for added in with_inverse(row):
            for end in added[0], added[2]:
                if isinstance(end, str) and end in self._new:
                    self._new[end].append(added)

    def link(self, row: Row, details: Details = ()) -> None:
        self._claimed |= dict.fromkeys(added for added in with_inverse(row) if added[1] not in self._unused)
        self._statement(row, "", details)

    def support(self, row: Row, name: str, details: Details) -> None:
        """Keep the evidence for a row without adding the row."""
        self._statement(row, name, [(EVIDENCE_ONLY, TRUE), *details])

    def record(self, kind: str, content: object, details: Details) -> str:
        """A resource that belongs to this merge alone, as its IRI shows."""
        iri = f"{self.merge}:{kind}:{digest(content)}"
        self._records[iri] |= dict.fromkeys(details)
        return iri

    def _statement(self, row: Row, name: str, details: Details) -> None:
        parts = zip(STATEMENT_PARTS, row, strict=True)
        self.record("statement", [row, name], [(TYPE, RDF + "Statement"), *parts, (ADDED_BY, self.merge), *details])

    def rows(self, merge_class: str, *, even_if_empty: bool = False) -> list[Row]:
        rows = list(self._content())
        if rows or even_if_empty:
            rows += [(self.merge, TYPE, merge_class)]
            if not self._index.objects(self.merge, RDFS + "label"):
                rows += [(self.merge, RDFS + "label", Literal(f"kgx merge of {self._title}", "en"))]
        properties = {row[1] for row in rows if row[1].startswith(KGX)} - {CHECKSUM}
        rows += (row for iri in sorted(properties) for row in declaration(iri))
        return [row for row in dict.fromkeys(rows) if row not in self._index]

    def _content(self) -> Iterator[Row]:
        new = sorted(self._new.items())
        yield from (row for iri, rows in new for row in rows if row[0] == iri)
        yield from (row for _, rows in new for row in rows)
        yield from sorted(self._claimed, key=str)
        for iri, rows in new:
            yield iri, ADDED_BY, self.merge
            yield iri, CHECKSUM, checksum(rows)
        for iri, details in sorted(self._records.items()):
            yield from ((iri, predicate, value) for predicate, value in details)
