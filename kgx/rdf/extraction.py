"""The RDF that `kgx extract` wrote, read back as a knowledge graph."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from kgx.errors import InputError
from kgx.folding import Folding
from kgx.graph import BROADER, RELATED, SAME_AS, Edge, Evidence, KnowledgeGraph, Node
from kgx.rdf.reading import Document, read_rdf
from kgx.rdf.rows import Index
from kgx.rdf.vocabulary import GRAPH_FORMAT_VERSION, KGX, RDF, RDFS, RELATION_NAME, SKOS, predicate_iri, property_label
from kgx.text.sources import Source

# The methods of an edge that has no rdf:Statement. Its confidence is given as 1, and means nothing.
UNKNOWN_METHOD = "unknown"
"""Someone wrote the edge, as in plain SKOS."""
UNRECORDED = "unrecorded"
"""kgx wrote it with --no-evidence, so it may be a guess."""

_RELATIONS = {predicate_iri(relation): relation for relation in (BROADER, RELATED, SAME_AS)}


@dataclass
class Extraction:
    """Every node of `graph` has its IRI. `statements` are the rdf:Statements of each edge, surest first."""

    graph: KnowledgeGraph
    document: Document
    statements: dict[tuple[str, str, str], list[str]]

    @property
    def is_by_kgx(self) -> bool:
        return bool(self.document.index.subjects(KGX + "formatVersion"))

    def statements_of(self, edge: Edge) -> list[str]:
        return self.statements.get((edge.subject, edge.relation, edge.object), [])


def read_extraction(given: str | Path | Source) -> Extraction:
    return extraction_of(read_rdf(given))


def extraction_of(document: Document) -> Extraction:
    """Plain SKOS reads too: its concepts have no figures and its edges no evidence."""
    try:
        return _Reader(document).extraction()
    except ValueError as error:
        raise InputError(f"{document.name} has a count, offset or confidence that is not a number.") from error


def _relation(predicate: str, known: Mapping[str, str]) -> str | None:
    if predicate in known:
        return known[predicate]
    return property_label(predicate).replace(" ", "_") if predicate.startswith(KGX) else None


class _Reader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._index: Index = document.index
        names = {iri: self._index.text(iri, RELATION_NAME) for iri in self._index.subjects(RELATION_NAME)}
        self._predicates = {name: iri for iri, name in sorted(names.items())}
        self._relations = names | _RELATIONS
        self._keys: dict[str, str] = {}
        self._statements: dict[tuple[str, str, str], list[str]] = {}

    def extraction(self) -> Extraction:
        index, folding = self._index, Folding()
        schemes = list(index.subjects(KGX + "formatVersion"))
        if any(self._integer(scheme, "formatVersion") > GRAPH_FORMAT_VERSION for scheme in schemes):
            raise InputError(f"{self._document.name} was written by a newer kgx: upgrade to read it.")
        graph = KnowledgeGraph(index.text(schemes[0], RDFS + "label") if schemes else self._document.name)
        iris, graph.predicates = graph.iris, self._predicates
        concepts = set(index.instances(SKOS + "Concept"))
        for iri in sorted({*concepts, *index.instances(KGX + "Entity")}):
            labels = self._english(iri, SKOS + "prefLabel") or self._english(iri, RDFS + "label")
            if labels and (key := folding.key(labels[0])):
                self._keys[iri] = key
                if key not in iris or (iri in concepts and iris[key] not in concepts):
                    iris[key], graph.nodes[key] = iri, self._node(iri, key, labels[0], is_concept=iri in concepts)
        # The statements of a merge do not show that the extraction had any.
        has_evidence = any(not index.objects(iri, KGX + "addedBy") for iri in index.instances(RDF + "Statement"))
        edges = self._edges(UNRECORDED if schemes and not has_evidence else UNKNOWN_METHOD)
        graph.edges = sorted(edges, key=lambda edge: (edge.subject, edge.relation, edge.object))
        return Extraction(graph, self._document, self._statements)

    def _english(self, iri: str, predicate: str) -> list[str]:
        return sorted(label.text for label in self._index.literals(iri, predicate) if label.is_english)

    def _integer(self, iri: str, name: str, default: int = 0) -> int:
        return int(self._index.text(iri, KGX + name) or default)

    def _node(self, iri: str, key: str, label: str, *, is_concept: bool) -> Node:
        definitions = self._english(iri, SKOS + "definition")
        sentences = definitions or self._english(iri, SKOS + "example")
        source, _, location = self._index.text(iri, KGX + "quotedFrom").rpartition(", ")
        return Node(
            key,
            label,
            is_concept,
            is_name=not is_concept and label[:1].isupper(),
            alt_labels=tuple(self._english(iri, SKOS + "altLabel")),
            frequency=self._integer(iri, "frequency", 1),
            document_count=self._integer(iri, "documentCount", 1),
            score=float(self._index.text(iri, KGX + "termScore") or is_concept),
            best_sentence=Evidence(source, 0, location, sentences[0]) if sentences else None,
            is_defined=bool(definitions),
            note=self._index.text(iri, SKOS + "editorialNote") or None,
        )

    def _ends(self, subject: str, predicate: str, target: str) -> tuple[str, str, str] | None:
        if predicate == SKOS + "narrower":
            subject, predicate, target = target, SKOS + "broader", subject
        first, second = self._keys.get(subject), self._keys.get(target)
        if first and second and first != second and (relation := _relation(predicate, self._relations)):
            return first, relation, second
        return None

    def _edges(self, bare_method: str) -> Iterator[Edge]:
        statements = self._statements
        for iri in sorted(self._index.instances(RDF + "Statement"), key=lambda iri: (-self._confidence(iri), iri)):
            parts = [self._index.iris(iri, RDF + part) for part in ("subject", "predicate", "object")]
            if all(parts) and (ends := self._ends(*(part[0] for part in parts))):
                statements.setdefault(ends, []).append(iri)
        stated = {self._ends(row[0], row[1], row[2]) for row in self._document.rows if isinstance(row[2], str)}
        for ends in filter(None, stated):
            reverse = ends[::-1]
            is_mirror = (reverse in statements, ends) > (ends in statements, reverse)
            if not (ends[1] == RELATED and reverse in stated and is_mirror):
                yield self._edge(ends, statements[ends][0]) if ends in statements else Edge(*ends, 1.0, bare_method)

    def _confidence(self, statement: str) -> float:
        return float(self._index.text(statement, KGX + "confidence") or 1)

    def _edge(self, ends: tuple[str, str, str], statement: str) -> Edge:
        def text(name: str) -> str:
            return self._index.text(statement, KGX + name)

        return Edge(
            *ends,
            confidence=self._confidence(statement),
            method=text("method") or UNKNOWN_METHOD,
            count=self._integer(statement, "count"),
            evidence=tuple(map(self._evidence, self._index.iris(statement, KGX + "evidence"))),
            hedge=text("hedge") or None,
            subject_trend=text("subjectTrend") or None,
            object_trend=text("objectTrend") or None,
        )

    def _evidence(self, place: str) -> Evidence:
        def span(side: str) -> tuple[int, int] | None:
            start, end = self._integer(place, f"{side}Start"), self._integer(place, f"{side}End")
            return (start, end) if end else None

        source, location, sentence = (
            self._index.text(place, KGX + part) for part in ("source", "location", "sentence")
        )
        start = self._integer(place, "sentenceStart")
        return Evidence(source, start, location, sentence, span("subject"), span("object"))
