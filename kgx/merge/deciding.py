"""A plan as an editor has decided it: what was not accepted stays out."""

from collections import defaultdict
from dataclasses import replace

from kgx.decisions import Decisions, Reference, TermDecision, Verdict
from kgx.graph import KnowledgeGraph
from kgx.merge.plan import Outcome, Parent, Plan, Proposal
from kgx.merge.provenance import ADDED_BY
from kgx.thesaurus.lookup import LabelLookup
from kgx.thesaurus.view import Links, Thesaurus, reachable

DECIDED = "decided"


class _Unusable(Exception):
    """Why a decision cannot be carried out."""


class Decider:
    """`problems` names each accepted term that could not be merged, with its row and the cause."""

    def __init__(self, thesaurus: Thesaurus, lookup: LabelLookup, decisions: Decisions) -> None:
        self._thesaurus, self._lookup, self._decisions = thesaurus, lookup, decisions
        self.problems: list[str] = []
        self._accepted: defaultdict[str, set[str]] = defaultdict(set)  # node keys by label key
        self._proposals: dict[str, Proposal] = {}

    def decide(self, plan: Plan, graph: KnowledgeGraph) -> Plan:
        decided = {key: found for key, node in graph.nodes.items() if (found := self._decisions.on_term(node))}
        for key, proposal in plan.proposals.items():
            self._proposals[key] = self._without_targets(proposal, decided.get(key))
            if self._proposals[key].outcome in (Outcome.MATCHED, Outcome.NEW):
                for label in filter(None, (proposal.node.label, self._proposals[key].renamed)):
                    self._accepted[self._lookup.key(label)].add(key)
        # Matches first, so that a parent that is a matched term has its concept by then.
        for key, decision in sorted(decided.items(), key=lambda item: self._proposals[item[0]].outcome == Outcome.NEW):
            try:
                self._proposals[key] = self._with_target(self._proposals[key], decision)
            except _Unusable as error:
                self._refuse(key, decision, str(error))
        self._drop_loose(decided)
        edges = [edge for edge in graph.edges if (verdict := self._decisions.on_edge(edge)) and verdict.accepted]
        return Plan(self._proposals, edges)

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

    def _with_target(self, proposal: Proposal, decision: TermDecision) -> Proposal:
        if proposal.outcome == Outcome.NEW:
            if decision.concept:
                return replace(proposal, parents=(self._resolve(decision.concept, proposal),))
            usable = (p for p in proposal.parents if not p.is_new or self._proposals[p.target].outcome == Outcome.NEW)
            return replace(proposal, parents=tuple(usable))
        if proposal.outcome != Outcome.MATCHED or proposal.match:
            return proposal
        if decision.concept:
            found = self._resolve(decision.concept, proposal)
            return replace(proposal, twin=found.target) if found.is_new else replace(proposal, match=found.target)
        if len(proposal.rivals) == 1 and proposal.rivals[0] in self._thesaurus.current:
            return replace(proposal, match=proposal.rivals[0])
        raise _Unusable("the row does not say which concept it matches")

    def _resolve(self, reference: Reference, proposal: Proposal) -> Parent:
        thesaurus = self._thesaurus
        if reference.iri:
            iri = thesaurus.replacement(reference.iri) if reference.iri in thesaurus.deprecated else reference.iri
            if not iri or iri not in thesaurus.current:
                raise _Unusable(f"<{reference.iri}> is not a current concept of the thesaurus")
            return Parent(iri, thesaurus.name(iri), 1, False, DECIDED)
        keys = self._accepted[self._lookup.key(reference.label)] - {proposal.node.key}
        terms = [self._proposals[key] for key in sorted(keys)]
        for term in terms:
            if term.outcome == Outcome.NEW or term.twin:
                return Parent(term.twin or term.node.key, term.renamed or term.node.label, 1, True, DECIDED)
        owners = self._owners(reference.label)
        if len(owners) != 1:
            owners = [term.match for term in terms if term.match][:1] or owners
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
            self._refuse(key, decided[key], "the term that it hangs from was left out, or hangs from it")

    def _refuse(self, key: str, decision: TermDecision, cause: str) -> None:
        self._proposals[key] = Proposal(self._proposals[key].node, Outcome.SKIPPED, reason=cause)
        self.problems.append(f'{decision.place}: "{decision.term}" was left out: {cause}.')
