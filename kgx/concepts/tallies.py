"""Running totals for nodes and edges. They grow with distinct terms and edges, and keep only the best sentences.

Tallies may be merged in any order and grouping with the very same result, which is what lets them spill to disk.
"""

import math
import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import msgspec
import numpy as np

from kgx.concepts.senses import CONTEXTS_KEPT, Context
from kgx.concepts.tables import HeldTable, StoredTable, Table
from kgx.graph import Evidence

SENTENCES_POOLED = 5
# The model tends to repeat its mistakes, so a further sentence counts for less than the best one.
_REPEAT_WEIGHT = 0.4
_NUMBER_BYTES = 4


class _Light(msgspec.Struct, array_like=True, gc=False):
    """Like a dataclass, but quicker to make and to store, and no work for the garbage collector."""


class Quote(_Light, order=True):
    """A sentence that shows a node. Quotes sort best first."""

    is_passing: bool
    awkwardness: float
    evidence: Evidence


class Support(_Light, order=True):
    """A sentence that states an edge. Supports sort best first."""

    doubt: float
    evidence: Evidence
    method: str
    hedge: str


class EdgeKey(NamedTuple):
    subject: str
    relation: str
    object: str
    subject_trend: str = ""
    object_trend: str = ""


def packed_number(document: int) -> bytes:
    return document.to_bytes(_NUMBER_BYTES, "big")


def _union(first: bytearray, second: bytearray) -> bytearray:
    """Of two sorted runs of packed numbers."""
    if (last := first[-_NUMBER_BYTES:]) <= second[:_NUMBER_BYTES]:
        return first + second.removeprefix(last)
    kind = f">u{_NUMBER_BYTES}"
    return bytearray(np.union1d(np.frombuffer(first, kind), np.frombuffer(second, kind)).astype(kind).tobytes())


class NodeTally(_Light):
    """`labels` and `names` count only the mentions under the node's own key, and `frequency` its short forms too.

    The documents are listed, not just counted, so that the count stays exact when two nodes are joined.
    """

    labels: dict[str, int] = msgspec.field(default_factory=dict)
    alt_labels: frozenset[str] = frozenset()
    frequency: int = 0
    names: int = 0
    term_total: float = 0.0
    document_numbers: bytearray = msgspec.field(default_factory=bytearray)
    quote: Quote | None = None
    contexts: tuple[Context, ...] = ()

    @property
    def label(self) -> str:
        if len(self.labels) == 1:
            return next(iter(self.labels))
        return min(self.labels, key=lambda label: (-self.labels[label], not label.islower(), label))

    @property
    def is_name(self) -> bool:
        """In most mentions. "DNA" looks like one, but the long form decides what the node is."""
        return 2 * self.names > sum(self.labels.values())

    @property
    def termhood(self) -> float:
        """The mean term score."""
        return self.term_total / self.frequency

    @property
    def document_count(self) -> int:
        return len(self.document_numbers) // _NUMBER_BYTES

    def offer(self, quote: Quote | None) -> None:
        if quote and (self.quote is None or quote < self.quote):
            self.quote = quote

    def add_contexts(self, *contexts: Context) -> None:
        best = {context.document: context for context in sorted(self.contexts + contexts)}
        self.contexts = tuple(sorted(best.values(), reverse=True)[:CONTEXTS_KEPT])

    def absorb(self, other: "NodeTally", *, as_alternative: bool = False) -> Self:
        if as_alternative:
            self.alt_labels |= {other.label}
        else:
            for label, count in other.labels.items():
                self.labels[label] = self.labels.get(label, 0) + count
            self.names += other.names
        self.alt_labels |= other.alt_labels
        self.frequency += other.frequency
        self.term_total += other.term_total
        self.document_numbers = _union(self.document_numbers, other.document_numbers)
        self.offer(other.quote)
        if other.contexts:
            self.add_contexts(*other.contexts)
        return self


def _wording(evidence: Evidence) -> object:
    """Equal for copies of a sentence. A statement saved without its sentence has only its place to go by."""
    return "".join(filter(str.isalpha, evidence.sentence.casefold())) or (evidence.source, evidence.location)


class EdgeTally(_Light):
    count: int = 0
    supports: tuple[Support, ...] = ()

    @property
    def confidence(self) -> float:
        best, *others = (support.doubt for support in self.supports)
        return min(0.99, round(1 - best * math.prod(others) ** _REPEAT_WEIGHT, 2))

    def absorb(self, other: "EdgeTally") -> Self:
        """Copies of one sentence add to the count, but not to the confidence."""
        self.count += other.count
        if len(self.supports) < SENTENCES_POOLED or other.supports[0] < self.supports[-1]:
            distinct: dict[object, Support] = {}
            for support in sorted(self.supports + other.supports):
                distinct.setdefault(_wording(support.evidence), support)
            self.supports = tuple(distinct.values())[:SENTENCES_POOLED]
        return self


@dataclass
class Tallies:
    """`together` counts the sentences that two terms share, under their keys in order.

    The tables may be on disk. Their `items()` then stream, so keep no more of them than is needed.
    """

    nodes: Table[str, NodeTally] = field(default_factory=HeldTable)
    edges: Table[EdgeKey, EdgeTally] = field(default_factory=HeldTable)
    together: Table[tuple[str, str], int] = field(default_factory=HeldTable)

    def sort(self) -> None:
        """The nodes and edges. Nothing depends on the order of the pairs, which are far more."""
        self.nodes.sort()
        self.edges.sort()

    def move_edge(self, old: EdgeKey, new: EdgeKey) -> None:
        tally = self.edges.pop(old)
        if new.subject != new.object:
            self.edges[new] = self.edges.get(new, EdgeTally()).absorb(tally)

    def join(self, other_names: Mapping[str, str]) -> None:
        """Move each key of `other_names` to the node that it is another name of."""
        if not other_names:
            return
        for key, target in other_names.items():
            self.nodes[target] = self.nodes[target].absorb(self.nodes.pop(key), as_alternative=True)
        for edge in self.edges.keys_with(other_names.keys()):
            subject, target = (other_names.get(key, key) for key in (edge.subject, edge.object))
            self.move_edge(edge, edge._replace(subject=subject, object=target))
        for pair in self.together.keys_with(other_names.keys()):
            count, (first, second) = self.together.pop(pair), sorted(other_names.get(key, key) for key in pair)
            if first != second:
                self.together[first, second] = self.together.get((first, second), 0) + count
        self.edges.sort()


class Spill:
    """Tallies on disk, to which more are added."""

    def __init__(self) -> None:
        self._nodes = StoredTable[str, NodeTally](1, operator.itemgetter(0), NodeTally, NodeTally.absorb)
        self._edges = StoredTable(len(EdgeKey._fields), EdgeKey._make, EdgeTally, EdgeTally.absorb)
        self._together = StoredTable[tuple[str, str], int](2, tuple, int, operator.add)
        self.tallies = Tallies(self._nodes, self._edges, self._together)

    def absorb(self, other: Tallies) -> None:
        self._nodes.absorb(other.nodes)
        self._edges.absorb(other.edges)
        self._together.absorb(other.together)
