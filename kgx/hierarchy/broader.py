"""Which of a concept's possible parents are sure enough to write into an extracted graph."""

from dataclasses import replace

from kgx.graph import BROADER, IS_A, Edge, KnowledgeGraph
from kgx.hierarchy.forest import Hierarchy
from kgx.hierarchy.placement import SHARED_HEAD, STATED, Parent, Taxonomy, place
from kgx.models.skos import SkosModel

_CONSIDERED = 8


def broader_edges(
    model: SkosModel, graph: KnowledgeGraph, concepts: Taxonomy, hierarchy: Hierarchy, min_confidence: float
) -> list[Edge]:
    """Links without a cycle or a redundant one. They are added to `hierarchy` too."""
    stated = {(edge.subject, edge.object): edge for edge in graph.edges if edge.relation == IS_A}
    claims = {link: edge.confidence for link, edge in stated.items()}
    placed = place(model, concepts.labels, concepts, stated=claims, top=_CONSIDERED)
    offers = []
    for key, parents in placed.items():
        for parent in filter(_is_sure, parents):
            edge = stated.get((key, parent.id), Edge(key, BROADER, parent.id, 0, parent.method))
            offers.append(replace(edge, relation=BROADER, confidence=min(0.99, round(parent.validity, 2))))
    offers.sort(key=lambda edge: (-edge.confidence, edge.subject, edge.object))
    kept = [edge for edge in offers if edge.confidence >= min_confidence and hierarchy.add(edge.subject, edge.object)]
    return [edge for edge in kept if not hierarchy.is_redundant(edge.subject, edge.object)]


def _is_sure(parent: Parent) -> bool:
    if parent.method in (STATED, SHARED_HEAD):
        return parent.validity >= 0.5
    return parent.validity >= 0.9 and parent.confidence >= 0.4
