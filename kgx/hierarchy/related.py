"""Related links for an extracted graph: the text must bring two concepts together, and the appraisal must agree."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from kgx.concepts.appraisal import Appraisal, Question
from kgx.graph import IS_A, RELATED, SAME_AS, Edge, KnowledgeGraph
from kgx.hierarchy.forest import Hierarchy

CO_OCCURRENCE, TYPED_EDGE = "co-occurrence", "typed-edge"
_PER_CONCEPT = 3
_CANDIDATES_PER_CONCEPT = 10
_FEWEST_SENTENCES = 2
_LEAST_ASSOCIATION = 0.1
_LEAST_TYPED_EDGE = 0.6
_LEAST_CHANCE = 0.55
# A short text cannot repeat a pair, which the appraisal counts against it.
_LEAST_CHANCE_IN_SHORT_TEXT = 0.35


def related_edges(
    graph: KnowledgeGraph,
    appraisal: Appraisal,
    hierarchy: Hierarchy,
    together: Mapping[tuple[str, str], int],
    min_confidence: float,
) -> list[Edge]:
    """A few links for each concept, and none to its ancestors or descendants (S27)."""
    candidates = _candidates(graph, together)
    facts = [[edge.method == TYPED_EDGE, math.log(max(1, edge.count))] for edge in candidates]
    chances = appraisal.of_edges(Question.RELATED, candidates, facts)
    least = max(_LEAST_CHANCE if graph.is_large else _LEAST_CHANCE_IN_SHORT_TEXT, min_confidence)
    likely = [
        replace(edge, confidence=confidence)
        for edge, confidence in zip(candidates, chances, strict=True)
        if confidence >= least and not hierarchy.in_line(edge.subject, edge.object)
    ]
    return _strongest(likely, _PER_CONCEPT)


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
