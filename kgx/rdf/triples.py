"""A knowledge graph as sorted triples. docs/graph.md describes the shape."""

from collections.abc import Iterator, Mapping
from functools import cache

from kgx.graph import BROADER, RELATED, Edge, Evidence, KnowledgeGraph, Node
from kgx.rdf.checksums import EXTRACTION_CHECKSUM, extraction_checksum
from kgx.rdf.rows import TYPE, Literal, Row
from kgx.rdf.vocabulary import (
    GRAPH_FORMAT_VERSION,
    KGX,
    RDF,
    RDFS,
    RELATION_NAME,
    SKOS,
    XSD,
    Namespace,
    predicate_iri,
    property_label,
)
from kgx.rdf.xml import NOT_IN_XML


def _text(text: str, language: str = "en") -> Literal:
    # One space for each, so that offsets still hold. Line ends go too, as XML parsers rewrite them.
    return Literal(NOT_IN_XML.sub(" ", text).replace("\r", " ").replace("\n", " "), language)


def _decimal(number: float) -> Literal:
    return Literal(str(round(number, 2)), datatype=XSD + "decimal")


def _integer(number: int) -> Literal:
    return Literal(str(number), datatype=XSD + "integer")


class _Describer:
    def __init__(self, names: Namespace, known_iris: Mapping[str, str], *, evidence: bool) -> None:
        self._names, self._known_iris, self._evidence = names, known_iris, evidence

    def _iri(self, key: str) -> str:
        return self._known_iris.get(key) or self._names.node(key)

    def graph(self, graph: KnowledgeGraph) -> Iterator[Row]:
        scheme = self._names.scheme
        yield scheme, TYPE, SKOS + "ConceptScheme"
        yield scheme, RDFS + "label", _text(graph.title)
        yield scheme, KGX + "formatVersion", _integer(GRAPH_FORMAT_VERSION)
        children = {edge.subject for edge in graph.edges if edge.relation == BROADER}
        for node in graph.nodes.values():
            yield from self._node(node, is_top=node.key not in children)
        for edge in graph.edges:
            yield from self._edge(edge, graph.predicates.get(edge.relation) or predicate_iri(edge.relation))
        for relation in graph.predicates.keys() & {edge.relation for edge in graph.edges}:
            iri = graph.predicates[relation]
            yield iri, TYPE, RDF + "Property"
            yield iri, RELATION_NAME, _text(relation, "")

    def _node(self, node: Node, *, is_top: bool) -> Iterator[Row]:
        iri, scheme = self._iri(node.key), self._names.scheme
        yield iri, KGX + "frequency", _integer(node.frequency)
        yield iri, KGX + "documentCount", _integer(node.document_count)
        yield from ((iri, SKOS + "altLabel", _text(label)) for label in node.alt_labels)
        if not node.is_concept:
            yield iri, TYPE, KGX + "Entity"
            yield iri, RDFS + "label", _text(node.label)
            return
        yield iri, TYPE, SKOS + "Concept"
        yield iri, SKOS + "prefLabel", _text(node.label)
        yield iri, SKOS + "inScheme", scheme
        yield iri, KGX + "termScore", _decimal(node.score)
        if node.note:
            yield iri, SKOS + "editorialNote", _text(node.note)
        if is_top:
            yield iri, SKOS + "topConceptOf", scheme
            yield scheme, SKOS + "hasTopConcept", iri
        if self._evidence and (quote := node.best_sentence):
            note = SKOS + ("definition" if node.is_defined else "example")
            yield iri, note, _text(" ".join(quote.sentence.split()))
            yield iri, KGX + "quotedFrom", _text(f"{quote.source}, {quote.location}", "")

    def _edge(self, edge: Edge, predicate: str) -> Iterator[Row]:
        subject, target = self._iri(edge.subject), self._iri(edge.object)
        yield subject, predicate, target
        if edge.relation in (BROADER, RELATED):
            yield target, SKOS + ("narrower" if edge.relation == BROADER else "related"), subject
        if not self._evidence:
            return
        qualifiers = {"hedge": edge.hedge, "subjectTrend": edge.subject_trend, "objectTrend": edge.object_trend}
        places = {self._names.hashed("evidence", *_evidence_fields(item).values()): item for item in edge.evidence}
        figures = edge.confidence, edge.count, edge.method
        iri = self._names.hashed("statement", subject, predicate, target, figures, qualifiers, list(places))
        yield iri, TYPE, RDF + "Statement"
        yield iri, RDF + "subject", subject
        yield iri, RDF + "predicate", predicate
        yield iri, RDF + "object", target
        yield iri, KGX + "confidence", _decimal(edge.confidence)
        yield iri, KGX + "count", _integer(edge.count)
        yield iri, KGX + "method", Literal(edge.method)
        yield from ((iri, KGX + name, _text(value)) for name, value in qualifiers.items() if value)
        for place, item in places.items():
            yield iri, KGX + "evidence", place
            for name, value in _evidence_fields(item).items():
                language = "en" if name == "sentence" else ""
                yield place, KGX + name, _text(value, language) if isinstance(value, str) else _integer(value)


def _evidence_fields(evidence: Evidence) -> dict[str, str | int]:
    fields: dict[str, str | int] = {
        "sentence": evidence.sentence,
        "source": evidence.source,
        "location": evidence.location,
        "sentenceStart": evidence.start,
    }
    for side, span in ("subject", evidence.subject), ("object", evidence.object):
        if span:
            fields[f"{side}Start"], fields[f"{side}End"] = span
    return fields


def graph_triples(graph: KnowledgeGraph, names: Namespace, *, evidence: bool = True) -> list[Row]:
    """The scheme, nodes, statements, evidence and properties, each sorted."""
    rows = set(_Describer(names, graph.iris, evidence=evidence).graph(graph))
    if graph.is_from_text:
        rows.add((names.scheme, EXTRACTION_CHECKSUM, extraction_checksum(rows)))
    for iri in {predicate for _, predicate, _ in rows if predicate.startswith(KGX)}:
        rows |= {(iri, TYPE, RDF + "Property"), (iri, RDFS + "label", _text(property_label(iri)))}
    sections = names.scheme, "", f"{names.base}statement/", f"{names.base}evidence/", KGX

    @cache
    def section(iri: str) -> int:
        return next((number for number, start in enumerate(sections) if start and iri.startswith(start)), 1)

    return sorted(rows, key=lambda row: (section(row[0]), row[0], row[1], isinstance(row[2], str), row[2]))
