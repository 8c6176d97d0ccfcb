"""A knowledge graph as sorted triples. docs/graph.md describes the shape."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import chain
from sys import intern

from kgx.graph import BROADER, RELATED, Edge, Evidence, KnowledgeGraph, Node
from kgx.rdf.checksums import EXTRACTION_CHECKSUM, extraction_checksum
from kgx.rdf.rows import TYPE, Literal, Row, Term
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


@lru_cache(maxsize=4096, typed=True)
def _decimal(number: float) -> Literal:
    return Literal(str(round(number, 2)), datatype=XSD + "decimal")


@lru_cache(maxsize=4096)
def _integer(number: int) -> Literal:
    return Literal(str(number), datatype=XSD + "integer")


class _Describer:
    def __init__(self, names: Namespace, known_iris: Mapping[str, str], *, evidence: bool) -> None:
        self._names, self._known_iris, self._evidence = names, known_iris, evidence
        self._iri = cache(lambda key: known_iris.get(key) or names.node(key))
        self._statements: dict[str, tuple[Edge, str, list[str]]] = {}
        self._places: dict[str, Evidence] = {}

    def graph(self, graph: KnowledgeGraph) -> Iterator[Row]:
        """All but the statements and their evidence, which are only noted for `statements`."""
        scheme = self._names.scheme
        yield scheme, TYPE, SKOS + "ConceptScheme"
        yield scheme, RDFS + "label", _text(graph.title)
        yield scheme, KGX + "formatVersion", _integer(GRAPH_FORMAT_VERSION)
        children = {edge.subject for edge in graph.edges if edge.relation == BROADER}
        for node in graph.nodes.values():
            yield from self._node(node, is_top=node.key not in children)
        predicate = cache(lambda relation: graph.predicates.get(relation) or predicate_iri(relation))
        for edge in graph.edges:
            yield from self._edge(edge, predicate(edge.relation))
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
        yield iri, KGX + "termScore", _decimal(node.score)
        if node.note:
            yield iri, SKOS + "editorialNote", _text(node.note)
        # A thesaurus's concept has its place in the thesaurus's scheme, and gets none in this one.
        if is_own := node.key not in self._known_iris:
            yield iri, SKOS + "inScheme", scheme
        if is_own and is_top:
            yield iri, SKOS + "topConceptOf", scheme
            yield scheme, SKOS + "hasTopConcept", iri
        if self._evidence and (quote := node.best_sentence):
            note = SKOS + ("definition" if node.is_defined else "example")
            yield iri, note, _text(" ".join(quote.sentence.split()))
            yield iri, KGX + "quotedFrom", _text(f"{quote.source}, {quote.location}".removesuffix(", "), "")

    def _edge(self, edge: Edge, predicate: str) -> Iterator[Row]:
        subject, target = self._iri(edge.subject), self._iri(edge.object)
        yield subject, predicate, target
        if edge.relation in (BROADER, RELATED):
            yield target, SKOS + ("narrower" if edge.relation == BROADER else "related"), subject
        if not self._evidence:
            return
        places = {self._names.hashed("evidence", *_evidence_fields(item).values()): item for item in edge.evidence}
        figures = edge.confidence, edge.count, edge.method
        iri = self._names.hashed("statement", subject, predicate, target, figures, _qualifiers(edge), list(places))
        self._statements[iri] = edge, predicate, list(places)
        self._places |= places

    def statements(self) -> Iterator[list[Row]]:
        """The rows of each statement, then of each piece of evidence."""
        for iri in sorted(self._statements):
            yield list(self._statement(iri, *self._statements[iri]))
        for iri in sorted(self._places):
            yield list(_place(iri, self._places[iri]))

    def _statement(self, iri: str, edge: Edge, predicate: str, places: list[str]) -> Iterator[Row]:
        yield iri, TYPE, RDF + "Statement"
        yield iri, RDF + "subject", self._iri(edge.subject)
        yield iri, RDF + "predicate", predicate
        yield iri, RDF + "object", self._iri(edge.object)
        yield iri, KGX + "confidence", _decimal(edge.confidence)
        yield iri, KGX + "count", _integer(edge.count)
        yield iri, KGX + "method", Literal(edge.method)
        yield from ((iri, KGX + name, _text(value)) for name, value in _qualifiers(edge).items() if value)
        yield from ((iri, KGX + "evidence", place) for place in places)


def _qualifiers(edge: Edge) -> dict[str, str | None]:
    return {"hedge": edge.hedge, "subjectTrend": edge.subject_trend, "objectTrend": edge.object_trend}


def _place(iri: str, evidence: Evidence) -> Iterator[Row]:
    for name, value in _evidence_fields(evidence).items():
        if isinstance(value, int):
            yield iri, KGX + name, _integer(value)
        elif value:  # a saved statement may lack its sentence or location
            yield iri, KGX + name, _text(value, "en" if name == "sentence" else "")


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


class Triples:
    """The scheme, nodes, statements, evidence and properties, each sorted.

    Statements and evidence are most of a graph's rows, so those are made only as they are asked for.
    """

    def __init__(self, graph: KnowledgeGraph, names: Namespace, *, evidence: bool = True) -> None:
        self._scheme, self._describer = names.scheme, _Describer(names, graph.iris, evidence=evidence)
        self._held: defaultdict[str, list[Row]] = defaultdict(list)
        for subject, predicate, value in self._describer.graph(graph):
            self._held[subject].append((subject, intern(predicate), intern(value) if isinstance(value, str) else value))
        if graph.is_from_text:
            self._held[names.scheme].append((names.scheme, EXTRACTION_CHECKSUM, extraction_checksum(self.held())))

    def held(self) -> Iterable[Row]:
        """The other rows use no namespace that these do not, but for kgx's usual prefixes."""
        return chain.from_iterable(self._held.values())

    def by_subject(self) -> Iterator[list[Row]]:
        subjects = [self._scheme, *sorted(self._held.keys() - {self._scheme})]
        held = (_in_order(self._held[iri]) for iri in subjects if not iri.startswith(KGX))
        predicates: set[str] = set()
        for rows in chain(held, map(sorted, self._describer.statements())):
            predicates.update([predicate for _, predicate, _ in rows])
            yield rows
        for iri in sorted(iri for iri in chain(predicates, self._held.keys() - predicates) if iri.startswith(KGX)):
            declared = (iri, TYPE, RDF + "Property"), (iri, RDFS + "label", _text(property_label(iri)))
            yield _in_order([*self._held.get(iri, ()), *(declared if iri in predicates else ())])

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(self.by_subject())


def _in_order(rows: list[Row]) -> list[Row]:
    def order(row: Row) -> tuple[str, bool, Term]:
        return row[1], isinstance(row[2], str), row[2]

    return sorted(set(rows), key=order)


def graph_triples(graph: KnowledgeGraph, names: Namespace, *, evidence: bool = True) -> list[Row]:
    return list(Triples(graph, names, evidence=evidence))
