"""Chooses the nodes and edges that mean something without their sentence, and ranks the terms."""

import math
from collections.abc import Collection
from dataclasses import replace

from kgx.concepts.senses import two_meanings_note
from kgx.concepts.tallies import EdgeKey, EdgeTally, NodeTally, Tallies
from kgx.folding import Folding
from kgx.graph import INSTANCE_OF, IS_A, Edge, KnowledgeGraph, Node
from kgx.rulebook import Rulebook

SENTENCES_SHOWN = 3
# The least mean term score of a concept.
_TERM = 0.6
_TERM_WITH_CAPITAL = 0.75
_TERM_EXPLAINED = 0.35
# An edge of the graph is read without its sentence, so by default it must be surer than a statement.
DEFAULT_CONFIDENCE = 0.7
# From this many nodes on, nobody reads every one, so the defaults are choosier about terms and typed edges.
LARGE_CORPUS = 1000
_TYPED_IN_LARGE_CORPUS = 0.85


class Selector:
    def __init__(
        self, rules: Rulebook, folding: Folding, *, min_confidence: float | None, min_count: int | None
    ) -> None:
        self._folding, self._min_confidence, self._min_count = folding, min_confidence, min_count
        self._stop_terms = {folding.term_key(term) for term in rules.stop_terms}
        self._stop_modifiers = {word.lower() for word in rules.stop_modifiers}
        self._roles = {folding.term_key(role) for role in rules.roles}

    def select(self, tallies: Tallies, title: str, known: Collection[str] = ()) -> KnowledgeGraph:
        """Stated is-a links between concepts come out as IS_A edges, for the hierarchy stage to weigh.

        The `known` keys are a thesaurus's terms, and are concepts whatever their term score.
        """
        usable = {key: node for key, node in tallies.nodes.items() if self._is_usable(key, node)}
        least = DEFAULT_CONFIDENCE if self._min_confidence is None else self._min_confidence
        is_large = len(usable) >= LARGE_CORPUS
        confident = {
            edge: tally
            for edge, tally in tallies.edges.items()
            if edge.subject in usable
            and edge.object in usable
            and tally.confidence >= least
            and not (edge.relation == IS_A and edge.object.split(" of ")[0].rpartition(" ")[2] in self._roles)
        }
        classified = {key for edge in confident if edge.relation == IS_A for key in (edge.subject, edge.object)}
        linked = {key for edge in confident for key in (edge.subject, edge.object)}
        nodes = {key: self._node(key, node, key in classified, key in linked) for key, node in usable.items()}
        if self._min_count is None and is_large:
            wanted = linked.union(known)
            nodes = {key: node for key, node in nodes.items() if node.frequency > 1 or node.is_defined or key in wanted}
        nodes |= {key: replace(nodes[key], is_concept=True) for key in known if key in nodes}
        edges = [edge for key, tally in sorted(confident.items()) if (edge := _standing_edge(key, tally, nodes))]
        if self._min_confidence is None and is_large:
            edges = [edge for edge in edges if _is_telling(edge, nodes)]
        used = {key for edge in edges for key in (edge.subject, edge.object)}
        kept = {key: node for key, node in sorted(nodes.items()) if node.is_concept or key in used}
        return KnowledgeGraph(title, kept, edges)

    def _is_usable(self, key: str, node: NodeTally) -> bool:
        leans_on_context = node.label.partition(" ")[0] in self._stop_modifiers
        is_rare = node.frequency < (self._min_count or 1)
        return len(key) > 1 and key not in self._stop_terms and not (is_rare or leans_on_context)

    def _node(self, key: str, tally: NodeTally, classified: bool, linked: bool) -> Node:
        termhood, is_name = tally.term_total / tally.frequency, 2 * tally.as_name > tally.frequency
        is_defined = tally.quote is not None and not tally.quote.is_passing
        least = _TERM_WITH_CAPITAL if is_name else _TERM_EXPLAINED if classified or is_defined else _TERM
        alt_labels = {self._folding.term_key(label): label for label in sorted(tally.alt_labels, reverse=True)}
        alt_labels.pop(self._folding.term_key(tally.label), None)
        return Node(
            key,
            tally.label,
            is_concept=termhood >= least,
            is_name=is_name,
            alt_labels=tuple(sorted(alt_labels.values())),
            frequency=tally.frequency,
            document_count=tally.document_count,
            score=round(termhood**2 * (math.log2(1 + tally.frequency) + is_defined + linked / 2), 2),
            best_sentence=tally.quote.evidence if tally.quote else None,
            is_defined=is_defined,
            note=two_meanings_note(key, tally.contexts),
        )


def _is_telling(edge: Edge, nodes: dict[str, Node]) -> bool:
    """On the dev edges, half of those that end in an everyday noun were of no use."""
    if edge.relation == IS_A:
        return True
    ends = nodes[edge.subject], nodes[edge.object]
    is_specific = edge.relation == INSTANCE_OF or all(node.is_concept or node.is_name for node in ends)
    return is_specific and edge.confidence >= _TYPED_IN_LARGE_CORPUS


def _standing_edge(key: EdgeKey, tally: EdgeTally, nodes: dict[str, Node]) -> Edge | None:
    """The edge, unless it is a loop or joins nothing but everyday nouns."""
    subject, target, supports = nodes[key.subject], nodes[key.object], tally.supports
    if subject is target or not any(node.is_concept or node.is_name for node in (subject, target)):
        return None
    edge = Edge(
        key.subject,
        key.relation,
        key.object,
        tally.confidence,
        supports[0].method,
        tally.count,
        tuple(support.evidence for support in supports[:SENTENCES_SHOWN]),
        hedge=supports[0].hedge if all(support.hedge for support in supports) else None,
        subject_trend=key.subject_trend or None,
        object_trend=key.object_trend or None,
    )
    if key.relation != IS_A or (subject.is_concept and target.is_concept):
        return edge
    return replace(edge, relation=INSTANCE_OF) if subject.is_name and not subject.is_concept else None
