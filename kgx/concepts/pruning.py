"""Cuts a large graph, which nobody reads in full, down to the terms and typed edges that an editor would keep."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from kgx.concepts.appraisal import Appraisal, Question
from kgx.concepts.tallies import EdgeKey
from kgx.graph import IS_A, Edge, Node
from kgx.parallel import in_parts

_LEAST_TERM = 0.5
_LEAST_CLASSIFIED_TERM = 0.4
_LEAST_DEFINED_TERM = 0.35
_FEWEST_HEADED = 3
_LEAST_TYPED_EDGE = 0.7
_EDGES_AT_ONCE = 20_000
# The appraisal knows nothing of the relations of a user's own model.
_APPRAISED = (
    "causes component_of contained_in has_topic instance_of member_of moves_to originates_from produced_by same_as "
    "used_by"
).split()
_DEFINITE = re.compile(r"\b(?:the|this|these|those|its|their|his|her) (?:\S+ )?\Z", re.IGNORECASE)
_RESTRICTED = re.compile(r" (?:of|in|on|for|from|with|to)\b")
_PAST = re.compile(r"\b(?:was|were|had)\b")


class Degrees:
    """For each node, the is-a links in which it stands below, those in which it stands above, and its typed edges."""

    def __init__(self, edges: Iterable[EdgeKey]) -> None:
        self.below, self.above, self.typed = Counter[str](), Counter[str](), Counter[str]()
        for edge in edges:
            subjects, objects = (self.below, self.above) if edge.relation == IS_A else (self.typed, self.typed)
            subjects[edge.subject] += 1
            objects[edge.object] += 1

    def __contains__(self, key: str) -> bool:
        return key in self.typed or key in self.below or key in self.above

    def facts(self, key: str) -> list[float]:
        return [math.log1p(counts.get(key, 0)) for counts in (self.below, self.above, self.typed)]


def with_likely_terms(
    nodes: dict[str, Node], degrees: Degrees, appraisal: Appraisal, known: Collection[str]
) -> dict[str, Node]:
    """The nodes, of which only the likely terms and the `known` ones stay concepts."""
    chances = appraisal.of_terms([math.log(node.frequency), *degrees.facts(key)] for key, node in nodes.items())
    likely = {
        key
        for (key, node), chance in zip(nodes.items(), chances, strict=True)
        if key in known or (node.is_concept and chance >= _least(node, key in degrees.below))
    }
    # The hierarchy would make a group of such a word anyway, but without its definition and its stated children.
    headed = Counter(words.head_word for key, words in zip(nodes, appraisal.wordings, strict=True) if key in likely)
    likely |= {
        key for key, node in nodes.items() if node.is_concept and not node.is_name and headed[key] >= _FEWEST_HEADED
    }
    return {
        key: replace(node, is_concept=key in likely, score=round(node.score * chance, 2))
        for (key, node), chance in zip(nodes.items(), chances, strict=True)
    }


def _least(node: Node, has_class: bool) -> float:
    """A text that defines a word, or says what kind of thing it is, vouches for it."""
    if node.is_defined:
        return _LEAST_DEFINED_TERM
    return _LEAST_CLASSIFIED_TERM if has_class and not node.is_name else _LEAST_TERM


def telling_edges(edges: Iterable[Edge], appraisal: Appraisal, least_unappraised: float) -> Iterator[Edge]:
    """Without the typed edges that are probably false, or of no use without their sentence."""
    for part in in_parts(edges, _EDGES_AT_ONCE):
        typed = [edge for edge in part if edge.relation in _APPRAISED]
        chances = iter(appraisal.of_edges(Question.TYPED, typed, map(_facts, typed)))
        for edge in part:
            if edge.relation in _APPRAISED:
                is_kept = next(chances) >= _LEAST_TYPED_EDGE
            else:
                is_kept = edge.relation == IS_A or edge.confidence >= least_unappraised
            if is_kept:
                yield edge


def _facts(edge: Edge) -> list[float]:
    """Of the edge and its best sentence. "The cells of the liver" tells less about cells than "cells" does."""
    best = edge.evidence[0]
    spans = [[offset - best.start for offset in span or (0, 0)] for span in (best.subject, best.object)]
    (_, gap_start), (gap_end, _) = sorted(spans)
    between = best.sentence[gap_start:gap_end]
    return [
        edge.confidence,
        -math.log(1 - edge.confidence),
        math.log(len(edge.evidence)),
        math.log(edge.count),
        bool(edge.hedge),
        bool(edge.subject_trend or edge.object_trend),
        *(edge.relation == relation for relation in _APPRAISED),
        *(bool(_DEFINITE.search(best.sentence[max(0, start - 30) : start])) for start, _ in spans),
        *(bool(_RESTRICTED.match(best.sentence, max(0, end))) for _, end in spans),
        spans[0] < spans[1],
        math.log1p(max(0, gap_end - gap_start)),
        between in (" of ", " of the ", " of a "),
        "," in between,
        bool(_PAST.search(best.sentence)),
    ]
