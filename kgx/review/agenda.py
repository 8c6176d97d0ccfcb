"""What there is to decide, in the order in which it is worth deciding."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kgx.abbreviations import letters_fit
from kgx.decisions import Decision, Decisions, Kind, Reference
from kgx.errors import InputError
from kgx.graph import BROADER, Edge, KnowledgeGraph, Node
from kgx.merge.plan import Outcome, Parent, Proposal
from kgx.merge.planning import plan_merge
from kgx.options import Device
from kgx.rdf.extraction import UNKNOWN_METHOD, UNRECORDED, Extraction
from kgx.thesaurus.view import Thesaurus

# From this many mentions, a term that the thesaurus has only as an alternative label may deserve a concept.
_FREQUENT = 3
# A runner-up parent less likely than this is noise.
_WORTH_OFFERING = 0.02


@dataclass(frozen=True, slots=True)
class Item:
    """A node and kgx's proposals for it. `kind` is None for a name or everyday noun, which asks for no decision.

    A doubtful item is one that a merge without decisions would leave out: an unsure match, or an unsure parent.
    """

    node: Node
    kind: Kind | None
    parents: tuple[Parent, ...] = ()
    matches: tuple[str, ...] = ()
    is_doubtful: bool = False
    may_be_new: bool = False
    reason: str = ""

    @property
    def note(self) -> str:
        """What to bear in mind when deciding."""
        return " ".join(dict.fromkeys(filter(None, (self.reason, self.node.note))))


@dataclass(frozen=True)
class Agenda:
    """`items` has the new terms, best first, then the matches. `decisions` are those made before."""

    name: str
    graph: KnowledgeGraph
    thesaurus: Thesaurus | None
    items: list[Item]
    edges: list[Edge]
    decisions: Decisions

    def concept(self, iri: str) -> Reference:
        return Reference(self.thesaurus.name(iri) if self.thesaurus else "", iri)

    def parent(self, parent: Parent) -> Reference:
        return Reference(self.graph.nodes[parent.target].label) if parent.is_new else self.concept(parent.target)


def make_agenda(
    extraction: Extraction,
    thesaurus: Thesaurus | None = None,
    *,
    decisions: Sequence[Decision] = (),
    models: Sequence[Path] = (),
    device: Device = Device.AUTO,
) -> Agenda:
    graph, name = extraction.graph, extraction.document.name
    if not graph.nodes:
        raise InputError(f"{name} has no concepts to review.")
    earlier = Decisions(decisions, graph.nodes)
    if thesaurus:
        proposals = plan_merge(thesaurus, graph, models, device).proposals
        items = [_proposed_item(proposals[key], thesaurus) for key in graph.nodes]
    else:
        items = _own_items(graph)
    edges = sorted(graph.edges, key=lambda edge: (-edge.confidence, -edge.count))
    return Agenda(name, graph, thesaurus, sorted(items, key=_rank), edges, earlier)


def confidence_of(link: Edge | Parent) -> float | None:
    """None where the graph was written without evidence, and so does not say."""
    return None if link.method in (UNKNOWN_METHOD, UNRECORDED) else round(link.confidence, 2)


def _own_items(graph: KnowledgeGraph) -> list[Item]:
    parents = defaultdict(list)
    for edge in sorted(graph.edges, key=lambda edge: -edge.confidence):
        if edge.relation == BROADER:
            label = graph.nodes[edge.object].label
            parents[edge.subject].append(Parent(edge.object, label, edge.confidence, True, edge.method))
    return [
        Item(node, Kind.TERM if node.is_concept else None, tuple(parents[key])) for key, node in graph.nodes.items()
    ]


def _proposed_item(proposal: Proposal, thesaurus: Thesaurus) -> Item:
    node = proposal.node
    matches = tuple(dict.fromkeys(filter(None, (proposal.match, *proposal.rivals))))
    parents = (*proposal.parents[:1], *(p for p in proposal.parents[1:] if p.confidence >= _WORTH_OFFERING))
    if not matches:
        kind = None if proposal.outcome == Outcome.SKIPPED else Kind.TERM
        return Item(node, kind, parents, is_doubtful=proposal.outcome == Outcome.CANDIDATE)
    if proposal.outcome == Outcome.DOUBTFUL:
        reason = f"Check this match: {proposal.reason}."
        return Item(node, Kind.MATCH, parents, matches, is_doubtful=True, reason=reason)
    label, name = proposal.matched_label, thesaurus.name(matches[0])
    is_abbreviation = letters_fit(label, name) or letters_fit(name, label)
    if node.frequency >= _FREQUENT and not proposal.is_preferred and not is_abbreviation:
        reason = f'The thesaurus has "{label}" only as another label of {name}, and the text uses it often.'
        return Item(node, Kind.MATCH, parents, matches, may_be_new=True, reason=reason)
    return Item(node, Kind.MATCH, parents, matches)


def _rank(item: Item) -> tuple[object, ...]:
    node = item.node
    if item.kind == Kind.MATCH:
        return 1, not item.may_be_new, not item.is_doubtful, -node.frequency, node.key
    return 0 if item.kind else 2, -node.score, -node.frequency, node.key
