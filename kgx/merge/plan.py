"""What a merge would do with each node of a graph."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from kgx.graph import Edge, Node


class Outcome(StrEnum):
    MATCHED = "matched"
    DOUBTFUL = "doubtful"
    NEW = "new"
    CANDIDATE = "candidate"
    SKIPPED = "skipped"


class Parent(NamedTuple):
    """`target` is an IRI of the thesaurus, or the key of another node if `is_new`.

    `confidence` is the chance that it is the best parent, and `validity` that it is broader than the term at all.
    A trusted parent is one that a merge without decisions would accept.
    """

    target: str
    label: str
    confidence: float
    is_new: bool = False
    method: str = ""
    validity: float = 1.0
    is_trusted: bool = False


@dataclass(frozen=True)
class Proposal:
    """`match` is the concept of a MATCHED node, and `rivals` are those that a DOUBTFUL one might mean.

    `parents` are best first; a NEW node goes under the first, or to the top if there is none.
    The last three fields hold an editor's decisions: another name, that the term is to be a label of its match,
    and that its match is another new node.
    """

    node: Node
    outcome: Outcome
    match: str | None = None
    matched_label: str = ""
    is_preferred: bool = False
    rivals: tuple[str, ...] = ()
    parents: tuple[Parent, ...] = ()
    reason: str = ""
    renamed: str | None = None
    is_synonym: bool = False
    twin: str | None = None


@dataclass
class Plan:
    """`proposals` are by node key.

    `edges` are to be added if both ends are there and they do no harm; `guesses` are not, as no sentence states them.
    In a union the thesaurus is itself an extraction, so everything comes along. In a decided plan, `decided` has the
    keys of the terms that the editor has decided on.
    """

    proposals: dict[str, Proposal]
    edges: list[Edge] = field(default_factory=list)
    guesses: list[Edge] = field(default_factory=list)
    is_union: bool = False
    decided: frozenset[str] | None = None

    def having(self, outcome: Outcome) -> list[Proposal]:
        """The best terms first."""
        found = (proposal for proposal in self.proposals.values() if proposal.outcome == outcome)
        return sorted(found, key=lambda proposal: (-proposal.node.score, proposal.node.key))
