"""Chooses the nodes and edges that mean something without their sentence, and ranks the terms."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from sys import intern
from typing import NamedTuple

from kgx.concepts.appraisal import Appraisal, Appraiser
from kgx.concepts.pruning import Degrees, telling_edges, with_likely_terms
from kgx.concepts.senses import two_meanings_note
from kgx.concepts.tallies import EdgeKey, EdgeTally, NodeTally, Tallies
from kgx.folding import Folding
from kgx.graph import INSTANCE_OF, IS_A, Edge, KnowledgeGraph, Node
from kgx.rulebook import Rulebook

SENTENCES_SHOWN = 3
# An edge of the graph is read without its sentence, so by default it must be surer than a statement.
DEFAULT_CONFIDENCE = 0.7
_CONFIDENCE_TO_APPRAISE = 0.6
# From this many nodes on, nobody reads every one, and there is enough text to tell the subject from the rest.
LARGE_CORPUS = 1000


class _LeastTermhood(NamedTuple):
    """Of a concept. A text vouches for a term by defining it, or by putting it in an is-a link."""

    name: float
    vouched_for: float
    other: float


_TO_KEEP = _LeastTermhood(name=0.75, vouched_for=0.35, other=0.6)
_TO_APPRAISE = _LeastTermhood(name=0.5, vouched_for=0.3, other=0.3)


def admits_all(min_confidence: float | None) -> bool:
    """Whether it turns off the appraisal of stated edges. A stricter one must not let back in what the default cuts."""
    return min_confidence is not None and min_confidence <= DEFAULT_CONFIDENCE


class Selector:
    """Without an `appraiser`, even a large corpus is not pruned."""

    def __init__(
        self,
        rules: Rulebook,
        folding: Folding,
        appraiser: Appraiser | None = None,
        *,
        min_confidence: float | None,
        min_count: int | None,
    ) -> None:
        self._folding, self._appraiser = folding, appraiser
        self._min_confidence, self._min_count = min_confidence, min_count
        self._stop_terms = {folding.term_key(term) for term in rules.stop_terms}
        self._stop_modifiers = {word.lower() for word in rules.stop_modifiers}
        self._roles = {folding.term_key(role) for role in rules.roles}

    def select(self, tallies: Tallies, title: str, known: Collection[str] = ()) -> KnowledgeGraph:
        """Stated is-a links between concepts come out as IS_A edges, for the hierarchy stage to weigh.

        The `known` keys are a thesaurus's terms, and are concepts whatever their term score.
        """
        usable = {key for key, node in tallies.nodes.items() if self._is_usable(key, node)}
        is_large = len(usable) >= LARGE_CORPUS
        appraiser = self._appraiser if is_large else None
        prunes_terms = appraiser is not None and self._min_count != 1
        prunes_edges = appraiser is not None and not admits_all(self._min_confidence)
        # The edges are read twice, so that only those that are kept need fit in memory.
        confident = partial(self._confident, tallies, usable, is_appraised=prunes_edges)
        degrees = Degrees(edge for edge, _ in confident())
        drops_passing = is_large and self._min_count is None
        mentioned = (
            (key, tally)
            for key, tally in tallies.nodes.items()
            if key in usable and not (drops_passing and _is_passing(tally) and key not in degrees and key not in known)
        )
        nodes = candidates = self._candidates(mentioned, degrees, known, _TO_APPRAISE if prunes_terms else _TO_KEEP)
        appraisal = Appraisal(appraiser, nodes.values(), tallies.together) if appraiser and nodes else None
        if appraisal and prunes_terms:
            nodes = with_likely_terms(candidates, degrees, appraisal, known)
        standing = (
            edge
            for key, tally in confident()
            if (edge := _standing_edge(key, tally, nodes if key.relation == IS_A else candidates))
        )
        edges = list(telling_edges(standing, appraisal, DEFAULT_CONFIDENCE) if appraisal and prunes_edges else standing)
        used = {key for edge in edges for key in (edge.subject, edge.object)}
        kept = {key: node for key, node in nodes.items() if node.is_concept or key in used}
        return KnowledgeGraph(title, kept, edges, is_large=is_large)

    def _candidates(
        self, tallies: Iterable[tuple[str, NodeTally]], degrees: Degrees, known: Collection[str], least: _LeastTermhood
    ) -> dict[str, Node]:
        """What may be a concept, and whatever else is in an edge."""
        nodes = {}
        for key, tally in tallies:
            is_vouched_for = _is_defined(tally) or key in degrees.below or key in degrees.above
            needed = least.name if tally.is_name else least.vouched_for if is_vouched_for else least.other
            is_concept = key in known or tally.termhood >= needed
            if is_concept or key in degrees:
                nodes[key] = self._node(key, tally, is_concept=is_concept, is_linked=key in degrees)
        return nodes

    def _is_usable(self, key: str, node: NodeTally) -> bool:
        leans_on_context = node.label.partition(" ")[0] in self._stop_modifiers
        is_rare = node.frequency < (self._min_count or 1)
        return len(key) > 1 and key not in self._stop_terms and not (is_rare or leans_on_context)

    def _confident(
        self, tallies: Tallies, usable: Collection[str], *, is_appraised: bool
    ) -> Iterator[tuple[EdgeKey, EdgeTally]]:
        default = _CONFIDENCE_TO_APPRAISE if is_appraised else DEFAULT_CONFIDENCE
        least = default if self._min_confidence is None else self._min_confidence
        return (
            (edge, tally)
            for edge, tally in tallies.edges.items()
            if edge.subject in usable
            and edge.object in usable
            and tally.confidence >= least
            and not (edge.relation == IS_A and edge.object.split(" of ")[0].rpartition(" ")[2] in self._roles)
        )

    def _node(self, key: str, tally: NodeTally, *, is_concept: bool, is_linked: bool) -> Node:
        termhood, is_defined = tally.termhood, _is_defined(tally)
        alt_labels = {self._folding.term_key(label): label for label in sorted(tally.alt_labels, reverse=True)}
        if alt_labels:
            alt_labels.pop(self._folding.term_key(tally.label), None)
        return Node(
            key,
            tally.label,
            is_concept,
            is_name=tally.is_name,
            alt_labels=tuple(sorted(alt_labels.values())),
            frequency=tally.frequency,
            document_count=tally.document_count,
            score=round(termhood**2 * (math.log2(1 + tally.frequency) + is_defined + is_linked / 2), 2),
            best_sentence=tally.quote.evidence if tally.quote else None,
            is_defined=is_defined,
            note=two_meanings_note(key, tally.contexts),
            termhood=termhood,
        )


def _is_defined(tally: NodeTally) -> bool:
    return tally.quote is not None and not tally.quote.is_passing


def _is_passing(tally: NodeTally) -> bool:
    return tally.frequency <= 1 and not _is_defined(tally)


def _standing_edge(key: EdgeKey, tally: EdgeTally, nodes: dict[str, Node]) -> Edge | None:
    """The edge, unless it is a loop or joins nothing but everyday nouns."""
    subject, target, supports = nodes[key.subject], nodes[key.object], tally.supports
    if subject is target or not any(node.is_concept or node.is_name for node in (subject, target)):
        return None
    edge = Edge(
        subject.key,
        intern(key.relation),
        target.key,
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
