"""Which of a concept's possible parents are sure enough to write into an extracted graph."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from kgx.concepts.appraisal import Appraisal, Question
from kgx.concepts.selection import admits_all
from kgx.graph import BROADER, Edge
from kgx.hierarchy.forest import Hierarchy
from kgx.hierarchy.placement import MEANING, SHARED_HEAD, STATED, Parent

_LEAST_CHANCE = 0.58
_LEAST_CHANCE_BY_MEANING = 0.62
# For a link that the graph can do without: a second parent, or a guess in a short text.
_HIGH_CHANCE = 0.75
_LEAST_VALIDITY = 0.6
# With nothing in the text or the words to go on, only a term's best guess is worth appraising, and only a likely one.
_LEAST_VALIDITY_BY_MEANING = 0.5


def broader_edges(
    placed: Mapping[str, Sequence[Parent]],
    stated: Mapping[tuple[str, str], Edge],
    appraisal: Appraisal,
    hierarchy: Hierarchy,
    *,
    min_confidence: float | None,
    is_large: bool,
) -> list[Edge]:
    """Links without a cycle or a redundant one. They are added to `hierarchy` too.

    What a short text or a rule states needs no appraisal. Nor does it with a low `min_confidence`, which lets in
    more of what the text states, but no more guesses.
    """
    offers, by_meaning = [], _LEAST_CHANCE_BY_MEANING if is_large else _HIGH_CHANCE
    for edge, parent in _appraised(placed, stated, appraisal):
        if parent.method == STATED and (not is_large or admits_all(min_confidence) or edge.method == "rule"):
            least = _LEAST_VALIDITY if min_confidence is None else min_confidence
            offers.append((replace(edge, confidence=min(0.99, round(parent.validity, 2))), least, least))
        else:
            first = by_meaning if parent.method == MEANING else _LEAST_CHANCE
            offers.append((edge, max(first, min_confidence or 0), max(_HIGH_CHANCE, min_confidence or 0)))
    # A guess from meaning alone never displaces a link that has evidence.
    offers.sort(key=lambda offer: (offer[0].method == MEANING, -offer[0].confidence, offer[0].subject, offer[0].object))
    kept = [
        edge
        for edge, as_first, as_further in offers
        if edge.confidence >= (as_further if hierarchy.parents.get(edge.subject) else as_first)
        and hierarchy.add(edge.subject, edge.object)
    ]
    return [edge for edge in kept if not hierarchy.is_redundant(edge.subject, edge.object)]


def _appraised(
    placed: Mapping[str, Sequence[Parent]], stated: Mapping[tuple[str, str], Edge], appraisal: Appraisal
) -> Iterator[tuple[Edge, Parent]]:
    options = [(key, parent) for key, parents in placed.items() for parent in _worth_appraising(parents)]
    edges = [
        replace(stated[key, parent.id], relation=BROADER)
        if (key, parent.id) in stated
        else Edge(key, BROADER, parent.id, 0, parent.method)
        for key, parent in options
    ]
    facts = (
        [*_facts(edge, parent, placed[key]), *family]
        for edge, (key, parent), family in zip(edges, options, _families(edges, appraisal), strict=True)
    )
    chances = appraisal.of_edges(Question.BROADER, edges, facts)
    for edge, (_, parent), chance in zip(edges, options, chances, strict=True):
        yield replace(edge, confidence=chance), parent


def _worth_appraising(parents: Sequence[Parent]) -> list[Parent]:
    guesses = [parent for parent in parents if parent.method == MEANING][:1]
    likely = [parent for parent in guesses if parent.validity >= _LEAST_VALIDITY_BY_MEANING]
    return [parent for parent in parents if parent.method != MEANING] + likely


def _facts(edge: Edge, parent: Parent, rivals: Sequence[Parent]) -> list[float]:
    is_guess = parent.method == MEANING
    return [
        *(parent.method == method for method in (STATED, SHARED_HEAD, MEANING)),
        edge.confidence,
        -math.log(1.01 - edge.confidence),
        math.log1p(edge.count),
        parent.validity,
        parent.confidence,
        parent.validity * is_guess,
        parent.confidence * is_guess,
        parent is rivals[0],
        any(rival.method == SHARED_HEAD for rival in rivals),
    ]


def _families(edges: Sequence[Edge], appraisal: Appraisal) -> list[tuple[float, ...]]:
    """How many would-be siblings each child has, and how like them it is. A head in another sense stands apart."""
    numbers = defaultdict(list)
    for number, edge in enumerate(edges):
        numbers[edge.object].append(number)
    families: list[tuple[float, ...]] = [(0, 0, 0)] * len(edges)
    for family in (family for family in numbers.values() if len(family) > 1):
        children = appraisal.vectors([edges[number].subject for number in family])
        likeness = (children @ children.sum(axis=0) - 1) / (len(family) - 1)
        usual = float(np.mean(likeness))
        for number, own in zip(family, likeness.tolist(), strict=True):
            families[number] = math.log(len(family)), own, usual
    return families
