"""Adds the links of a plan, with their figures and evidence."""

from collections.abc import Iterator

from kgx.graph import BROADER, RELATED, Edge
from kgx.merge.account import Account
from kgx.merge.additions import Additions, Details
from kgx.merge.nodes import NodeAdder
from kgx.merge.plan import Outcome, Parent
from kgx.merge.provenance import EVIDENCE_ONLY
from kgx.rdf.extraction import UNRECORDED, Extraction
from kgx.rdf.rows import TYPE, Literal, Row, Term
from kgx.rdf.vocabulary import KGX, SKOS, XSD, predicate_iri
from kgx.thesaurus.guard import ALREADY_THERE, LinkGuard, hierarchy_first

_NO_END = "one end was not added"
_NOT_STATED = "no sentence states it"
_NOT_KNOWN = "the graph does not say whether a sentence states it"
_ROUTINE_REASONS = ALREADY_THERE, _NOT_STATED, _NOT_KNOWN, _NO_END


class EdgeAdder:
    """To be used once `nodes` has added its concepts."""

    def __init__(
        self, account: Account, source: Extraction, additions: Additions, nodes: NodeAdder, *, evidence: bool
    ) -> None:
        self._account, self._source, self._additions, self._nodes = account, source, additions, nodes
        names = {iri: account.names[key] for key, iri in account.iris.items()}
        self._evidence, self._guard = evidence, LinkGuard(account.thesaurus, names)

    def add_edges(self) -> None:
        account = self._account
        self._add_parents()
        for edge in hierarchy_first(account.plan.edges):
            if not self._is_placing(edge):
                self._add_edge(edge)
        for edge in account.plan.guesses:
            if not (self._is_placing(edge) or self._is_known(edge)):
                self._leave_out(edge, _NOT_KNOWN if edge.method == UNRECORDED else _NOT_STATED)
        account.left_out.sort(key=lambda entry: entry[1] in _ROUTINE_REASONS)

    def _is_placing(self, edge: Edge) -> bool:
        """Whether the edge leads from a new concept to the parent that it was put under."""
        iris = self._account.iris
        parent = self._nodes.parents.get(iris.get(edge.subject, ""))
        return edge.relation == BROADER and parent is not None and parent == iris.get(edge.object)

    def _is_known(self, edge: Edge) -> bool:
        thesaurus, iris = self._account.thesaurus, self._account.iris
        links = thesaurus.parents if edge.relation == BROADER else thesaurus.related
        return iris.get(edge.object) in links[iris.get(edge.subject, "")]

    def _add_parents(self) -> None:
        iris = self._account.iris
        edges = {iris[edge.subject]: edge for edge in reversed(self._source.graph.edges) if self._is_placing(edge)}
        proposals = {iris[proposal.node.key]: proposal for proposal in self._account.plan.having(Outcome.NEW)[::-1]}
        for iri, parent in self._nodes.parents.items():
            if parent is None:
                self._guard.tops.add(iri)
            else:
                self._guard.add_broader(iri, parent)
                statements = self._source.statements_of(edges[iri]) if iri in edges else []
                self._link((iri, SKOS + "broader", parent), statements, _figures(proposals[iri].parents[:1]))

    def _add_edge(self, edge: Edge) -> None:
        if reason := self._why_no_ends(edge):
            self._leave_out(edge, reason)
            return
        subject, target = self._nodes.iri(edge.subject), self._nodes.iri(edge.object)
        predicate = self._source.graph.predicates.get(edge.relation) or predicate_iri(edge.relation)
        row, statements = (subject, predicate, target), self._source.statements_of(edge)
        if subject == target:
            reason = "both ends are the same concept"
        elif edge.relation not in (BROADER, RELATED):
            reason = ALREADY_THERE if row in self._additions else None
        elif not (self._nodes.is_concept(edge.subject) and self._nodes.is_concept(edge.object)):
            reason = "one end is not a concept"
        else:
            reason = self._guard.add(subject, edge.relation, target)
        if reason is None:
            self._link(row, statements, [(KGX + "method", Literal(edge.method))])
            self._account.added.append(self._in_words(edge))
            return
        self._leave_out(edge, reason)
        if self._account.plan.is_union or reason == ALREADY_THERE:
            self._keep_evidence(row, statements)

    def _why_no_ends(self, edge: Edge) -> str | None:
        plan, keys = self._account.plan, (edge.subject, edge.object)
        for key in keys:
            is_entity = plan.proposals[key].outcome == Outcome.SKIPPED and not plan.proposals[key].reason
            if key not in self._account.iris and not is_entity:
                return _NO_END
        return None if plan.is_union or any(map(self._nodes.is_concept, keys)) else "neither end is a concept"

    def _in_words(self, edge: Edge) -> str:
        return f"{self._account.names[edge.subject]} -{edge.relation}-> {self._account.names[edge.object]}"

    def _leave_out(self, edge: Edge, reason: str) -> None:
        self._account.left_out.append((self._in_words(edge), reason))

    def _link(self, row: Row, statements: list[str], otherwise: Details) -> None:
        self._additions.link(row, self._details(statements[0]) if statements else otherwise)
        self._keep_evidence(row, statements[1:])

    def _keep_evidence(self, row: Row, statements: list[str]) -> None:
        for statement in statements:
            is_known = self._account.thesaurus.index.objects(statement, TYPE)
            if self._evidence and not is_known:
                self._additions.support(row, statement, self._details(statement))

    def _details(self, statement: str) -> Iterator[tuple[str, Term]]:
        index = self._source.document.index
        for predicate, value in index.about(statement):
            if predicate.startswith(KGX) and predicate != EVIDENCE_ONLY and isinstance(value, Literal):
                yield predicate, value
            elif predicate == KGX + "evidence" and self._evidence:
                fields = (pair for pair in index.about(str(value)) if isinstance(pair[1], Literal))
                yield predicate, self._additions.record("evidence", value, fields)


def _figures(parents: tuple[Parent, ...]) -> Details:
    for parent in parents:
        if parent.method != UNRECORDED:
            yield KGX + "confidence", Literal(f"{parent.confidence:.2f}", "", XSD + "decimal")
        yield KGX + "method", Literal(parent.method)
