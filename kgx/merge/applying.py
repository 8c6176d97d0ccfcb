"""Carries out a plan: the rows to add, and an account of them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath

from kgx.errors import InputError
from kgx.graph import BROADER, RELATED, Edge, Node
from kgx.merge.additions import Additions
from kgx.merge.guard import ALREADY_THERE, LinkGuard
from kgx.merge.plan import Outcome, Plan, Proposal
from kgx.merge.provenance import EVIDENCE_ONLY, digest, merge_iri
from kgx.options import DEFAULT_BASE
from kgx.rdf.extraction import Extraction
from kgx.rdf.rows import TYPE, Literal, Row, Term, is_blank
from kgx.rdf.vocabulary import KGX, RDFS, SKOS, XSD, Namespace, predicate_iri
from kgx.thesaurus.lookup import LabelLookup
from kgx.thesaurus.style import LabelStyle, Membership
from kgx.thesaurus.view import SKOSXL, Thesaurus

_NO_END = "one end was not added"
_NOT_STATED = "no sentence states it"
_QUOTES = SKOS + "definition", SKOS + "example", KGX + "quotedFrom"
_NOTES = (SKOS + "editorialNote",)
_FIGURES = KGX + "frequency", KGX + "documentCount", KGX + "termScore"


@dataclass
class Account:
    """What became of one graph in `thesaurus`, as it then was.

    `iris` and `names` are by node key. Links and labels are given in words, and `left_out` also says why.
    """

    name: str
    thesaurus: Thesaurus
    plan: Plan
    iris: dict[str, str]
    names: dict[str, str] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)


class Applier:
    def __init__(
        self, thesaurus: Thesaurus, lookup: LabelLookup, source: Extraction, *, base: str | None, evidence: bool
    ) -> None:
        self._thesaurus, self._lookup, self._source = thesaurus, lookup, source
        self._base, self._evidence = base, evidence or thesaurus.is_extraction
        self._style, self._membership = LabelStyle(thesaurus), Membership(thesaurus)
        self._guard = LinkGuard(thesaurus)
        self._additions = Additions(thesaurus.document, merge_iri(source.graph), PurePath(source.document.name).name)
        self._iris: dict[str, str] = {}
        self._new_concepts: dict[str, str] = {}  # by label key
        self._anchors: dict[str, str | None] = {}  # the old concept that each new one is under
        self._label_keys = {lookup.key(node.label) for node in source.graph.nodes.values()}
        self._new_names: dict[str, Literal] = {}
        self._placed: set[Row] = set()

    def apply(self, plan: Plan, *, add_labels: bool = True, always_record: bool = False) -> Account:
        self._account = account = Account(self._source.document.name, self._thesaurus, plan, self._iris)
        matched = plan.having(Outcome.MATCHED)
        self._iris |= {proposal.node.key: proposal.match for proposal in matched if proposal.match}
        for proposal in _parents_first(plan.having(Outcome.NEW)):
            self._add_concept(proposal)
        self._iris |= {proposal.node.key: self._iris[proposal.twin] for proposal in matched if proposal.twin}
        for proposal in *plan.having(Outcome.NEW), *matched:
            if proposal.is_synonym:
                self._add_alt_label(proposal, proposal.renamed or proposal.node.label, is_wanted=True)
            # A term that matched another label may be narrower than its concept, and so may its abbreviation.
            if proposal.outcome == Outcome.NEW or (add_labels and proposal.is_preferred):
                for label in proposal.node.alt_labels:
                    self._add_alt_label(proposal, label)
        # The hierarchy comes first, as it decides which related links may follow.
        for edge in sorted(plan.edges, key=lambda edge: (edge.relation != BROADER, -edge.confidence)):
            self._add_edge(edge)
        for edge in plan.guesses:
            if (self._iris.get(edge.subject), SKOS + "broader", self._iris.get(edge.object)) not in self._placed:
                account.left_out.append((self._in_words(edge), _NOT_STATED))
        account.left_out.sort(key=lambda entry: entry[1] in (ALREADY_THERE, _NOT_STATED, _NO_END))
        account.names = {key: self._name(key) for key in plan.proposals}
        account.rows = self._additions.rows(even_if_empty=always_record)
        return account

    @cached_property
    def _names(self) -> Namespace:
        with suppress(InputError):  # the thesaurus's IRIs may be invalid
            return Namespace(self._base or self._membership.namespace)
        return Namespace(DEFAULT_BASE)

    def _mint(self, node: Node, renamed: str | None = None, *, as_concept: bool = True) -> str:
        """A graph's own IRIs hold if it was given a base."""
        given = self._source.iris[node.key]
        if not (self._base or renamed or is_blank(given) or given.startswith(DEFAULT_BASE)):
            return self._additions.mint(given)
        apart = not (as_concept or self._thesaurus.is_extraction)
        names = Namespace(f"{self._names.base}entity/") if apart else self._names
        return self._additions.mint(names.node(self._lookup.folding.key(renamed or "") or node.key))

    def _add_concept(self, proposal: Proposal) -> None:
        node, parent = proposal.node, proposal.parents[0] if proposal.parents else None
        label_key = self._lookup.key(proposal.renamed or node.label)
        if label_key in self._new_concepts:
            self._iris[node.key] = self._new_concepts[label_key]
            return
        # Between extractions, one's entity may be the other's concept.
        entity = self._thesaurus.is_extraction and self._entities.get(label_key)
        iri = self._iris[node.key] = self._new_concepts[label_key] = entity or self._mint(node, proposal.renamed)
        above = parent and (self._iris[parent.target] if parent.is_new else parent.target)
        anchor = self._anchors[iri] = self._anchors.get(above, above) if above else None
        schemes = self._membership.schemes(anchor)
        rows: list[Row] = [(iri, TYPE, kind) for kind in self._membership.types(anchor)]
        rows += [(iri, SKOS + "inScheme", scheme) for scheme in schemes]
        rows += [(collection, SKOS + "member", iri) for collection in self._membership.collections(anchor)]
        if parent and above:
            row: Row = iri, SKOS + "broader", above
            self._guard.add_broader(iri, above)
            self._placed.add(row)
            stated = (edge for edge in self._broader_edges.get(node.key, ()) if self._iris.get(edge.object) == above)
            figures = {KGX + "confidence": Literal(f"{parent.confidence:.2f}", "", XSD + "decimal")}
            figures[KGX + "method"] = Literal(parent.method)
            self._link(row, next(stated, None), list(figures.items()))
        else:
            rows += [(iri, SKOS + "topConceptOf", scheme) for scheme in schemes]
            self._guard.tops.add(iri)
        for row in *rows, *self._copied(node, iri):
            self._additions.describe(iri, row)
        label = self._new_names[iri] = self._preferred_label(proposal)
        self._add_label(iri, "pref", label)

    def _preferred_label(self, proposal: Proposal) -> Literal:
        if proposal.renamed or self._thesaurus.is_extraction:
            return self._style.as_typed(proposal.renamed or proposal.node.label)
        quote = proposal.node.best_sentence
        return self._style.preferred(proposal.node.label, quote.sentence if quote else "")

    @cached_property
    def _broader_edges(self) -> dict[str, list[Edge]]:
        edges: dict[str, list[Edge]] = {}
        for edge in self._source.graph.edges:
            if edge.relation == BROADER:
                edges.setdefault(edge.subject, []).append(edge)
        return edges

    def _copied(self, node: Node, iri: str) -> Iterator[Row]:
        for predicate in _QUOTES * self._evidence + _FIGURES * self._thesaurus.is_extraction + _NOTES:
            for value in self._source.document.index.literals(self._source.iris[node.key], predicate):
                yield iri, predicate, value

    def _add_label(self, iri: str, kind: str, label: Literal) -> None:
        additions = self._additions
        if self._style.is_plain:
            additions.describe(iri, (iri, f"{SKOS}{kind}Label", label))
        if self._style.is_reified:
            resource = additions.mint(f"{self._names.base}label-{digest([iri, label])}")
            additions.describe(resource, (resource, TYPE, SKOSXL + "Label"))
            additions.describe(resource, (resource, SKOSXL + "literalForm", label))
            additions.describe(iri, (iri, f"{SKOSXL}{kind}Label", resource))

    def _add_alt_label(self, proposal: Proposal, label: str, *, is_wanted: bool = False) -> None:
        iri, key = self._iris[proposal.node.key], self._lookup.key(label)
        if not self._is_concept(iri):
            return
        owners = {hit.concept for hit in self._lookup.find(label) if not hit.is_loose}
        owners |= {self._new_concepts[key]} if key in self._new_concepts else set()
        if iri in owners:
            return
        words = f'label "{label}" for {self._name(proposal.node.key)}'
        if owners:
            self._account.left_out.append((words, "another concept has that label"))
        elif key in self._label_keys and not is_wanted:
            self._account.left_out.append((words, "the graph also has it as a term of its own"))
        else:
            self._new_concepts[key] = iri
            self._add_label(iri, "alt", self._style.as_typed(label) if proposal.renamed else self._style.cased(label))
            self._account.added.append(words)

    def _is_concept(self, iri: str | None) -> bool:
        return iri in self._anchors or iri in self._thesaurus.current

    def _name(self, key: str) -> str:
        iri = self._iris.get(key, "")
        if iri in self._new_names:
            return self._new_names[iri].text
        return self._thesaurus.name(iri) if iri in self._thesaurus.current else self._source.graph.nodes[key].label

    def _in_words(self, edge: Edge) -> str:
        return f"{self._name(edge.subject)} -{edge.relation}-> {self._name(edge.object)}"

    def _add_edge(self, edge: Edge) -> None:
        words = self._in_words(edge)
        if reason := self._why_no_ends(edge):
            self._account.left_out.append((words, reason))
            return
        subject, target = self._end(edge.subject), self._end(edge.object)
        row = subject, predicate_iri(edge.relation), target
        if row in self._placed:
            return
        if subject == target:
            reason = "both ends are the same concept"
        elif edge.relation not in (BROADER, RELATED):
            reason = ALREADY_THERE if row in self._additions else None
        elif not (self._is_concept(subject) and self._is_concept(target)):
            reason = "one end is not a concept"
        else:
            reason = (self._guard.add_broader if edge.relation == BROADER else self._guard.add_related)(subject, target)
        if reason is None:
            self._link(row, edge)
            self._account.added.append(words)
            return
        self._account.left_out.append((words, reason))
        if self._thesaurus.is_extraction or (self._evidence and reason == ALREADY_THERE):
            self._keep_evidence(row, self._source.statements_of(edge))

    def _why_no_ends(self, edge: Edge) -> str | None:
        proposals = [self._account.plan.proposals[key] for key in (edge.subject, edge.object)]
        for proposal in proposals:
            is_entity = proposal.outcome == Outcome.SKIPPED and not proposal.reason
            if proposal.node.key not in self._iris and not is_entity:
                return _NO_END
        if self._thesaurus.is_extraction or any(self._is_concept(self._iris.get(p.node.key)) for p in proposals):
            return None
        return "neither end is a concept"

    @cached_property
    def _entities(self) -> dict[str, str]:
        index = self._thesaurus.index
        return {self._lookup.key(index.text(iri, RDFS + "label")): iri for iri in index.instances(KGX + "Entity")}

    def _end(self, key: str) -> str:
        """A name or an everyday noun comes along as an entity outside the scheme."""
        if key not in self._iris:
            node = self._source.graph.nodes[key]
            label_key = self._lookup.key(node.label)
            if label_key not in self._entities:
                iri = self._entities[label_key] = self._mint(node, as_concept=False)
                rows: list[Row] = [(iri, TYPE, KGX + "Entity"), (iri, RDFS + "label", Literal(node.label, "en"))]
                if self._thesaurus.is_extraction:
                    rows += [(iri, SKOS + "altLabel", Literal(label, "en")) for label in node.alt_labels]
                for row in *rows, *self._copied(node, iri):
                    self._additions.describe(iri, row)
            self._iris[key] = self._entities[label_key]
        return self._iris[key]

    def _link(self, row: Row, edge: Edge | None, figures: list[tuple[str, Term]] | None = None) -> None:
        statements = self._source.statements_of(edge) if edge else []
        self._additions.link(row, self._details(statements[0]) if statements else figures or [])
        self._keep_evidence(row, statements[1:])

    def _keep_evidence(self, row: Row, statements: list[str]) -> None:
        for statement in statements:
            is_known = self._thesaurus.index.objects(statement, TYPE)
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


def _parents_first(proposals: list[Proposal]) -> list[Proposal]:
    under: dict[str | None, list[Proposal]] = {}
    for proposal in proposals:
        parent = proposal.parents[0] if proposal.parents else None
        under.setdefault(parent.target if parent and parent.is_new else None, []).append(proposal)
    ordered = under.get(None, [])
    for proposal in ordered:
        ordered += under.get(proposal.node.key, [])
    return ordered
