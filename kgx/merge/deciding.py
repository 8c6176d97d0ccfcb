"""A plan as an editor has decided it: what was not accepted stays out."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from kgx.decisions import Decisions, Reference, TermDecision, Verdict
from kgx.graph import BROADER, KnowledgeGraph
from kgx.links import Links, reachable
from kgx.merge.plan import Outcome, Parent, Plan, Proposal
from kgx.merge.provenance import ADDED_BY
from kgx.thesaurus.lookup import LabelLookup
from kgx.thesaurus.view import Thesaurus

DECIDED = "decided"
_TOP = "(top)"
_HANGS_LOOSE = "the term that it hangs from was left out, or hangs from it"


class _Unusable(Exception):
    """Why a decision cannot be carried out."""


class Decider:
    """`problems` names each accepted term that could not be merged, with its row and the cause.

    `notes` name those that were merged although the thesaurus may have them.
    """

    def __init__(self, thesaurus: Thesaurus, lookup: LabelLookup, decisions: Decisions) -> None:
        self._thesaurus, self._lookup, self._decisions = thesaurus, lookup, decisions
        self.problems: list[str] = []
        self.notes: list[str] = []
        self._accepted: defaultdict[str, set[str]] = defaultdict(set)  # node keys by label key
        self._proposals: dict[str, Proposal] = {}

    def decide(self, plan: Plan, graph: KnowledgeGraph) -> Plan:
        decided = {key: found for key, node in graph.nodes.items() if (found := self._decisions.on_term(node))}
        verdicts = [(edge, row.accepted) for edge in graph.edges if (row := self._decisions.on_edge(edge))]
        wanted, barred = (
            Links((edge.subject, edge.object) for edge, given in verdicts if edge.relation == BROADER and given == kind)
            for kind in (True, False)
        )
        for key, proposal in plan.proposals.items():
            self._proposals[key] = self._without_targets(proposal, decided.get(key))
            if self._proposals[key].outcome in (Outcome.MATCHED, Outcome.NEW):
                for label in filter(None, (proposal.node.label, self._proposals[key].renamed)):
                    self._accepted[self._lookup.key(label)].add(key)

        def with_parent(proposal: Proposal, decision: TermDecision) -> Proposal:
            key = proposal.node.key
            return self._with_parent(proposal, decision, wanted[key], barred[key], may_be_top=plan.is_union)

        # Matches first, so that a parent that is a matched term has its concept by then.
        self._revise(decided, Outcome.MATCHED, self._with_match)
        self._revise(decided, Outcome.MATCHED, self._at_end_of_chain)
        self._revise(decided, Outcome.NEW, with_parent)
        self._drop_loose(decided)
        self.notes += filter(None, (self._note_on_rivals(self._proposals[key], row) for key, row in decided.items()))
        edges = [edge for edge, accepted in verdicts if accepted]
        return Plan(self._proposals, edges, is_union=plan.is_union, decided=frozenset(decided))

    def _revise(
        self, decided: dict[str, TermDecision], outcome: Outcome, step: Callable[[Proposal, TermDecision], Proposal]
    ) -> None:
        for key, decision in decided.items():
            if self._proposals[key].outcome == outcome:
                try:
                    self._proposals[key] = step(self._proposals[key], decision)
                except _Unusable as error:
                    self._refuse(key, decision, str(error))

    def _without_targets(self, proposal: Proposal, decision: TermDecision | None) -> Proposal:
        if decision is None:
            is_new = proposal.outcome == Outcome.NEW
            return replace(proposal, outcome=Outcome.CANDIDATE, reason="it was not accepted") if is_new else proposal
        if decision.verdict == Verdict.REJECT:
            return Proposal(proposal.node, Outcome.SKIPPED, reason="it was rejected")
        proposal = replace(proposal, renamed=decision.label, reason="")
        if decision.verdict in (Verdict.MATCH, Verdict.SYNONYM):
            match = None if decision.concept else proposal.match
            return replace(
                proposal, outcome=Outcome.MATCHED, match=match, is_synonym=decision.verdict == Verdict.SYNONYM
            )
        if existing := self._existing(proposal, decision):
            return replace(proposal, outcome=Outcome.MATCHED, match=existing, is_preferred=True)
        return replace(proposal, outcome=Outcome.NEW, match=None)

    def _existing(self, proposal: Proposal, decision: TermDecision) -> str | None:
        """The concept that an accepted term already is, as after an earlier merge of the same decisions."""
        owners = self._owners(decision.label or proposal.node.label)
        if added := [iri for iri in owners if self._thesaurus.index.objects(iri, ADDED_BY)]:
            return added[0]
        if decision.verdict == Verdict.SPLIT:
            return None
        return owners[0] if decision.label and len(owners) == 1 else proposal.match

    def _owners(self, label: str) -> list[str]:
        """The concepts that an editor may mean by a label: the closest kind of hit outranks the others."""
        ranked = defaultdict(set)
        for hit in self._lookup.find(label):
            if hit.concept in self._thesaurus.current and not hit.is_clash:
                is_verbatim = hit.is_preferred and hit.label.text.casefold() == label.casefold()
                ranked[not is_verbatim, hit.is_loose, not hit.is_preferred].add(hit.concept)
        return sorted(ranked[min(ranked)]) if ranked else []

    def _with_match(self, proposal: Proposal, decision: TermDecision) -> Proposal:
        if proposal.match:
            return proposal
        if decision.concept:
            found = self._resolve(decision.concept, proposal)
            return replace(proposal, twin=found.target) if found.is_new else replace(proposal, match=found.target)
        if len(proposal.rivals) == 1 and proposal.rivals[0] in self._thesaurus.current:
            return replace(proposal, match=proposal.rivals[0])
        raise _Unusable("the row does not say which concept it matches")

    def _at_end_of_chain(self, proposal: Proposal, _decision: TermDecision) -> Proposal:
        """A synonym of a synonym is a label of the same concept."""
        if not (home := self._home(proposal.node.key)):
            raise _Unusable(_HANGS_LOOSE)
        return replace(proposal, twin=home.target) if home.is_new else replace(proposal, twin=None, match=home.target)

    def _home(self, key: str) -> Parent | None:
        """The concept that a term ends up as."""
        seen = set()
        while (term := self._proposals[key]).twin and key not in seen:
            seen.add(key)
            key = term.twin
        if term.outcome == Outcome.NEW:
            return Parent(key, term.renamed or term.node.label, 1, True, DECIDED)
        return Parent(term.match, self._thesaurus.name(term.match), 1, False, DECIDED) if term.match else None

    def _as_merged(self, parent: Parent) -> Parent | None:
        """A parent that is another term may be a synonym by now, or left out."""
        if not parent.is_new:
            return parent
        home = self._home(parent.target)
        return home and parent._replace(target=home.target, label=home.label, is_new=home.is_new)

    def _with_parent(
        self, proposal: Proposal, decision: TermDecision, wanted: list[str], barred: list[str], *, may_be_top: bool
    ) -> Proposal:
        """`wanted` and `barred` are the far ends of the term's accepted and rejected broader edges."""
        rejected = {home.target for home in map(self._home, barred) if home}
        if decision.concept and decision.concept.label.casefold() == _TOP:
            return replace(proposal, parents=())
        if decision.concept:
            if not (parent := self._as_merged(self._resolve(decision.concept, proposal))):
                raise _Unusable(_HANGS_LOOSE)
            if parent.target in rejected:
                raise _Unusable(f'its broader edge to "{parent.label}" was rejected, so give another new_parent')
            return replace(proposal, parents=(parent,))
        if rivals := self._rivals(proposal, decision):
            raise _Unusable(f"it may be {rivals}, so give that as its synonym_of, or give a new_parent")
        trusted = (self._as_merged(parent) for parent in proposal.parents if parent.is_trusted)
        offers = filter(None, [*map(self._home, wanted), *trusted])
        parents = tuple(parent for parent in offers if parent.target not in (*rejected, proposal.node.key))
        if not (parents or may_be_top):
            raise _Unusable("it has no confident parent, so give a new_parent")
        return replace(proposal, parents=parents)

    def _rivals(self, proposal: Proposal, decision: TermDecision) -> str:
        """In words, the concepts that a new term might duplicate, unless the editor has ruled them out."""
        iris = self._owners(decision.label) if decision.label else proposal.rivals
        named = (str(Reference(self._thesaurus.name(iri), iri)) for iri in iris)
        return "" if decision.verdict == Verdict.SPLIT else " or ".join(named)

    def _note_on_rivals(self, proposal: Proposal, decision: TermDecision) -> str | None:
        rivals = proposal.outcome == Outcome.NEW and self._rivals(proposal, decision)
        return f'{decision.place}: "{decision.term}" is a new concept, though it may be {rivals}.' if rivals else None

    def _resolve(self, reference: Reference, proposal: Proposal) -> Parent:
        thesaurus = self._thesaurus
        if reference.iri:
            iri = thesaurus.replacement(reference.iri) if reference.iri in thesaurus.deprecated else reference.iri
            if not iri or iri not in thesaurus.current:
                raise _Unusable(f"<{reference.iri}> is not a current concept of the thesaurus")
            return Parent(iri, thesaurus.name(iri), 1, False, DECIDED)
        keys = sorted(self._accepted[self._lookup.key(reference.label)] - {proposal.node.key})
        owners = self._owners(reference.label)
        new = [key for key in keys if self._proposals[key].outcome == Outcome.NEW]
        if new or (keys and len(owners) != 1):
            return Parent((new or keys)[0], reference.label, 1, True, DECIDED)
        if len(owners) > 1:
            raise _Unusable(f'several concepts are called "{reference.label}", so give the IRI')
        if not owners:
            raise _Unusable(f'"{reference.label}" is neither in the thesaurus nor an accepted term')
        return Parent(owners[0], thesaurus.name(owners[0]), 1, False, DECIDED)

    def _drop_loose(self, decided: dict[str, TermDecision]) -> None:
        """A term cannot hang from one that was refused, or from itself."""
        needs = {}
        for key, proposal in self._proposals.items():
            if proposal.outcome == Outcome.NEW:
                needs[key] = proposal.parents[0].target if proposal.parents and proposal.parents[0].is_new else ""
            elif proposal.twin:
                needs[key] = proposal.twin
        rooted = reachable([""], Links((needed, key) for key, needed in needs.items()))
        for key in sorted(needs.keys() - rooted):
            self._refuse(key, decided[key], _HANGS_LOOSE)

    def _refuse(self, key: str, decision: TermDecision, cause: str) -> None:
        self._proposals[key] = Proposal(self._proposals[key].node, Outcome.SKIPPED, reason=cause)
        self.problems.append(f'{decision.place}: "{decision.term}" was left out: {cause}.')
