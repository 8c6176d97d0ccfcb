"""Running totals for nodes and edges. They grow with distinct terms and edges, and keep only the best sentences."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from kgx.concepts.senses import CONTEXTS_KEPT, Context
from kgx.graph import Evidence

SENTENCES_POOLED = 5
# The model tends to repeat its mistakes, so a further sentence counts for less than the best one.
_REPEAT_WEIGHT = 0.4


class Quote(NamedTuple):
    """A sentence that shows a node. Quotes sort best first."""

    is_passing: bool
    awkwardness: float
    evidence: Evidence


class Support(NamedTuple):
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


@dataclass(slots=True)
class NodeTally:
    labels: Counter[str] = field(default_factory=Counter)
    alt_labels: set[str] = field(default_factory=set)
    frequency: int = 0
    as_name: int = 0
    term_total: float = 0.0
    documents: "array[int]" = field(default_factory=lambda: array("I"))
    quote: Quote | None = None
    contexts: list[Context] = field(default_factory=list)

    @property
    def label(self) -> str:
        return min(self.labels, key=lambda label: (-self.labels[label], not label.islower(), label))

    def offer(self, quote: Quote | None) -> None:
        if quote and (self.quote is None or quote < self.quote):
            self.quote = quote

    def absorb(self, other: "NodeTally", *, as_alternative: bool) -> None:
        if as_alternative:
            self.alt_labels.add(other.label)
            # "DNA" looks like a name, but the long form decides what the node is.
            self.as_name += other.frequency * (2 * self.as_name > self.frequency)
        else:
            self.labels.update(other.labels)
            self.as_name += other.as_name
        self.alt_labels |= other.alt_labels
        self.frequency += other.frequency
        self.term_total += other.term_total
        self.documents += other.documents
        self.offer(other.quote)
        self.contexts = sorted(self.contexts + other.contexts, reverse=True)[:CONTEXTS_KEPT]


@dataclass(slots=True)
class EdgeTally:
    count: int = 0
    supports: list[Support] = field(default_factory=list)

    @property
    def confidence(self) -> float:
        best, *others = (support.doubt for support in self.supports)
        return min(0.99, round(1 - best * math.prod(others) ** _REPEAT_WEIGHT, 2))

    def absorb(self, other: "EdgeTally") -> None:
        """Copies of one sentence add to the count, but not to the confidence."""
        self.count += other.count
        distinct: dict[str, Support] = {}
        for support in sorted(self.supports + other.supports):
            distinct.setdefault("".join(filter(str.isalpha, support.evidence.sentence.casefold())), support)
        self.supports = list(distinct.values())[:SENTENCES_POOLED]


@dataclass
class Tallies:
    """`together` counts the sentences that two terms share, under their keys in order."""

    nodes: defaultdict[str, NodeTally] = field(default_factory=lambda: defaultdict(NodeTally))
    edges: defaultdict[EdgeKey, EdgeTally] = field(default_factory=lambda: defaultdict(EdgeTally))
    together: Counter[tuple[str, str]] = field(default_factory=Counter)

    def absorb(self, other: "Tallies", joined: Mapping[str, str]) -> None:
        """Use up `other`, moving each key in `joined` to the node that it is another name of."""
        for key in sorted(other.nodes, key=lambda key: key in joined):
            if key in joined or key in self.nodes:
                self.nodes[joined.get(key, key)].absorb(other.nodes[key], as_alternative=key in joined)
            else:
                self.nodes[key] = other.nodes[key]
        for edge, tally in other.edges.items():
            subject, target = joined.get(edge.subject, edge.subject), joined.get(edge.object, edge.object)
            if subject != target:
                self.edges[edge._replace(subject=subject, object=target)].absorb(tally)
        for pair, count in other.together.items():
            first, second = sorted(joined.get(key, key) for key in pair)
            if first != second:
                self.together[first, second] += count
