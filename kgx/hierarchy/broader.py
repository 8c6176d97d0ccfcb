"""Which of a concept's possible parents are sure enough to write into an extracted graph."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from kgx.graph import BROADER, Edge
from kgx.hierarchy.forest import Hierarchy
from kgx.hierarchy.placement import MEANING, SHARED_HEAD, STATED, Parent

_LEAST_VALIDITY = {STATED: 0.6, SHARED_HEAD: 0.65, MEANING: 0.86}
# With nothing in the text or the words to go on, a parent must also outweigh all its rivals.
_LEAST_SHARE_BY_MEANING = 0.5


def broader_edges(
    placed: Mapping[str, Sequence[Parent]],
    stated: Mapping[tuple[str, str], Edge],
    hierarchy: Hierarchy,
    min_confidence: float | None,
) -> list[Edge]:
    """Links without a cycle or a redundant one. They are added to `hierarchy` too."""
    offers = []
    for key, parents in placed.items():
        for parent in parents:
            edge = stated.get((key, parent.id)) or Edge(key, BROADER, parent.id, 0, parent.method)
            confidence = min(0.99, round(parent.validity, 2))
            if confidence >= _least(parent, min_confidence):
                offers.append(replace(edge, relation=BROADER, confidence=confidence))
    # A guess from meaning alone never displaces a link that has evidence.
    offers.sort(key=lambda edge: (edge.method == MEANING, -edge.confidence, edge.subject, edge.object))
    kept = [edge for edge in offers if hierarchy.add(edge.subject, edge.object)]
    return [edge for edge in kept if not hierarchy.is_redundant(edge.subject, edge.object)]


def _least(parent: Parent, min_confidence: float | None) -> float:
    """A low `min_confidence` lets in more of what the text states, but no more guesses."""
    if parent.method == STATED and min_confidence is not None:
        return min_confidence
    if parent.method == MEANING and parent.confidence < _LEAST_SHARE_BY_MEANING:
        return 1.0
    return max(_LEAST_VALIDITY[parent.method], min_confidence or 0)
