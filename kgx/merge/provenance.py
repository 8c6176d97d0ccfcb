"""The marks that tell a merge's additions from the editor's work. docs/merge.md describes them."""

from collections.abc import Iterator

from kgx.graph import KnowledgeGraph
from kgx.rdf.checksums import digest
from kgx.rdf.rows import TYPE, Index, Literal, Row
from kgx.rdf.vocabulary import KGX, RDF, RDFS, SKOS, XSD, property_label

ADDED_BY = KGX + "addedBy"
CHECKSUM = KGX + "checksum"
EVIDENCE_ONLY = KGX + "evidenceOnly"
MERGE = KGX + "Merge"
DECIDED_MERGE = KGX + "DecidedMerge"
MERGES = "urn:kgx:merge:"
TRUE = Literal("true", "", XSD + "boolean")

STATEMENT_PARTS = RDF + "subject", RDF + "predicate", RDF + "object"
_INVERSES = {
    SKOS + "broader": SKOS + "narrower",
    SKOS + "related": SKOS + "related",
    SKOS + "topConceptOf": SKOS + "hasTopConcept",
}


def merge_iri(graph: KnowledgeGraph) -> str:
    """Depends on what the graph says, and not on its file, format or base."""
    edges = sorted((edge.subject, edge.relation, edge.object) for edge in graph.edges)
    return MERGES + digest([sorted(graph.nodes), edges])


def with_inverse(row: Row) -> list[Row]:
    subject, predicate, value = row
    return [row, (value, _INVERSES[predicate], subject)] if predicate in _INVERSES and isinstance(value, str) else [row]


def claimed_rows(index: Index, statement: str) -> list[Row]:
    """The rows that a merge added along with this statement of its own."""
    subject, predicate, value = (index.objects(statement, part)[:1] for part in STATEMENT_PARTS)
    if not (subject and predicate and value) or index.objects(statement, EVIDENCE_ONLY):
        return []
    return with_inverse((str(subject[0]), str(predicate[0]), value[0]))


def declaration(property_iri: str) -> Iterator[Row]:
    """Skosmos hides a property that has no label."""
    yield property_iri, TYPE, RDF + "Property"
    yield property_iri, RDFS + "label", Literal(property_label(property_iri), "en")
