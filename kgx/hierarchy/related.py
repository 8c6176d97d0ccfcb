"""Related links for an extracted graph: the text must bring two concepts together, and the model must agree."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from kgx.graph import IS_A, RELATED, SAME_AS, Edge, KnowledgeGraph
from kgx.hierarchy.forest import Hierarchy
from kgx.hierarchy.placement import Taxonomy
from kgx.models.skos import SkosModel, Terms
from kgx.models.skos_wording import wording

CO_OCCURRENCE, TYPED_EDGE = "co-occurrence", "typed-edge"
_PER_CONCEPT = 3
_CANDIDATES_PER_CONCEPT = 10
_FEWEST_SENTENCES = 2
_LEAST_ASSOCIATION = 0.15
_LEAST_TYPED_EDGE = 0.6
_LEAST_CHANCE = 0.4  # of related among the model's four classes
_LEAST_CONFIDENCE = 0.6


def related_edges(
    model: SkosModel,
    graph: KnowledgeGraph,
    concepts: Taxonomy,
    hierarchy: Hierarchy,
    together: Mapping[tuple[str, str], int],
    min_confidence: float,
) -> list[Edge]:
    """A few links for each concept, and none to its ancestors or descendants (S27)."""
    candidates = [edge for edge in _candidates(graph, together) if not hierarchy.in_line(edge.subject, edge.object)]
    row_of = {key: row for row, key in enumerate(concepts.labels)}
    terms = Terms(concepts.vectors, [wording(label) for label in concepts.labels.values()])
    pairs = np.array([(row_of[edge.subject], row_of[edge.object]) for edge in candidates], dtype=np.int64)
    chances = model.compare(terms, terms, pairs).relations.tolist()
    # The hierarchy is settled by now, so the choice that remains is between related and none.
    judged = [
        replace(edge, confidence=round(related / (related + none), 2))
        for edge, (_, _, related, none) in zip(candidates, chances, strict=True)
        if related >= _LEAST_CHANCE
    ]
    least = max(_LEAST_CONFIDENCE, min_confidence)
    return _strongest([edge for edge in judged if edge.confidence >= least], _PER_CONCEPT)


def _candidates(graph: KnowledgeGraph, together: Mapping[tuple[str, str], int]) -> list[Edge]:
    """Pairs that a typed edge joins, or that often share a sentence. Confidence is how strongly the text ties them."""
    frequency = {node.key: node.frequency for node in graph.concepts}
    found: dict[frozenset[str], Edge] = {}
    for (first, second), count in together.items():
        if count >= _FEWEST_SENTENCES and first in frequency and second in frequency:
            association = count / (frequency[first] * frequency[second]) ** 0.5
            if association >= _LEAST_ASSOCIATION:
                found[frozenset((first, second))] = Edge(first, RELATED, second, association, CO_OCCURRENCE, count)
    typed = [edge for edge in graph.edges if edge.relation != IS_A and {edge.subject, edge.object} <= frequency.keys()]
    for edge in sorted(typed, key=lambda edge: (edge.confidence, edge.subject, edge.relation)):
        if edge.confidence >= _LEAST_TYPED_EDGE:
            plain = Edge(edge.subject, RELATED, edge.object, edge.confidence, TYPED_EDGE, edge.count, edge.evidence)
            found[frozenset((edge.subject, edge.object))] = plain
    for edge in typed:
        if edge.relation == SAME_AS:
            found.pop(frozenset((edge.subject, edge.object)), None)
    return _strongest(list(found.values()), _CANDIDATES_PER_CONCEPT)


def _strongest(edges: list[Edge], per_concept: int) -> list[Edge]:
    degrees: Counter[str] = Counter()
    kept = []
    for edge in sorted(edges, key=lambda edge: (-edge.confidence, edge.subject, edge.object)):
        if max(degrees[edge.subject], degrees[edge.object]) < per_concept:
            degrees.update((edge.subject, edge.object))
            kept.append(edge)
    return kept
