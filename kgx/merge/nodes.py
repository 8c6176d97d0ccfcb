"""Adds the concepts, entities and labels of a plan."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from kgx.errors import InputError
from kgx.graph import Node
from kgx.merge.account import Account
from kgx.merge.additions import Additions
from kgx.merge.plan import Outcome, Proposal
from kgx.options import DEFAULT_BASE
from kgx.rdf.checksums import digest
from kgx.rdf.extraction import Extraction
from kgx.rdf.rows import TYPE, Literal, Row, is_blank
from kgx.rdf.vocabulary import KGX, RDFS, SKOS, Namespace
from kgx.thesaurus.lookup import LabelLookup
from kgx.thesaurus.style import LabelStyle, Membership
from kgx.thesaurus.view import SKOSXL

_QUOTES = SKOS + "definition", SKOS + "example", KGX + "quotedFrom"
_NOTES = (SKOS + "editorialNote",)
_FIGURES = KGX + "frequency", KGX + "documentCount", KGX + "termScore"


class NodeAdder:
    """Fills in the account's `iris` and `names`. `parents` has each new concept's parent, or None for a top one."""

    def __init__(
        self,
        account: Account,
        source: Extraction,
        additions: Additions,
        lookup: LabelLookup,
        *,
        base: str | None,
        evidence: bool,
    ) -> None:
        self._account, self._source, self._additions, self._lookup = account, source, additions, lookup
        self._thesaurus, self._is_union, self._base = account.thesaurus, account.plan.is_union, base
        self._copied_properties = _QUOTES * evidence + _FIGURES * self._is_union + _NOTES
        self._style, self._membership = LabelStyle(self._thesaurus, lookup.singular), Membership(self._thesaurus)
        self.parents: dict[str, str | None] = {}
        self._anchors: dict[str, str | None] = {}  # the old concept that each new one is under
        self._label_owners: dict[str, str] = {}  # the node key that each new label key went to

    def add_concepts(self) -> None:
        account = self._account
        matched = account.plan.having(Outcome.MATCHED)
        for proposal in matched:
            if match := proposal.match:
                account.iris[proposal.node.key], account.names[proposal.node.key] = match, self._thesaurus.name(match)
        for proposal in _parents_first(account.plan.having(Outcome.NEW)):
            self._add_concept(proposal)
        for proposal in matched:
            if proposal.twin:
                self._identify(proposal.node.key, proposal.twin)

    def add_alt_labels(self, *, to_old_concepts: bool) -> None:
        plan = self._account.plan
        for proposal in *plan.having(Outcome.NEW), *plan.having(Outcome.MATCHED):
            if proposal.is_synonym:
                self._add_alt_label(proposal, proposal.renamed or proposal.node.label, is_wanted=True)
            elif proposal.renamed:  # so that the next extraction finds it
                self._add_alt_label(proposal, proposal.node.label, is_wanted=True)
            # A term that matched another label may be narrower than its concept, and so may its abbreviation.
            if proposal.outcome == Outcome.NEW or (to_old_concepts and proposal.is_preferred):
                for label in proposal.node.alt_labels:
                    self._add_alt_label(proposal, label)

    def is_concept(self, key: str) -> bool:
        iri = self._account.iris.get(key)
        return iri in self.parents or iri in self._thesaurus.current

    def iri(self, key: str) -> str:
        """A name or an everyday noun comes along, when first asked for, as an entity outside the scheme."""
        if key not in self._account.iris:
            node = self._source.graph.nodes[key]
            label_key = self._lookup.key(node.label)
            if label_key not in self._entities:
                iri = self._entities[label_key] = self._mint(node, as_concept=False)
                rows: list[Row] = [(iri, TYPE, KGX + "Entity"), (iri, RDFS + "label", Literal(node.label, "en"))]
                if self._is_union:
                    rows += [(iri, SKOS + "altLabel", Literal(label, "en")) for label in node.alt_labels]
                for row in *rows, *self._copied(node, iri):
                    self._additions.describe(iri, row)
            self._account.iris[key] = self._entities[label_key]
        return self._account.iris[key]

    def _identify(self, key: str, other: str) -> None:
        self._account.iris[key], self._account.names[key] = self._account.iris[other], self._account.names[other]

    @cached_property
    def _entities(self) -> dict[str, str]:
        index = self._thesaurus.index
        return {self._lookup.key(index.text(iri, RDFS + "label")): iri for iri in index.instances(KGX + "Entity")}

    @cached_property
    def _namespace(self) -> Namespace:
        with suppress(InputError):  # the thesaurus's IRIs may be invalid
            return Namespace(self._base or self._membership.namespace)
        return Namespace(DEFAULT_BASE)

    def _mint(self, node: Node, renamed: str | None = None, *, as_concept: bool = True) -> str:
        """A graph's own IRIs hold if it was given a base."""
        given = self._source.graph.iris[node.key]
        if not (self._base or renamed or is_blank(given) or given.startswith(DEFAULT_BASE)):
            return self._additions.mint(given)
        names = self._namespace if as_concept or self._is_union else Namespace(f"{self._namespace.base}entity/")
        return self._additions.mint(names.node(self._lookup.folding.key(renamed or "") or node.key))

    def _add_concept(self, proposal: Proposal) -> None:
        node, parent, iris = proposal.node, proposal.parents[0] if proposal.parents else None, self._account.iris
        label_key = self._lookup.key(proposal.renamed or node.label)
        if (owner := self._label_owners.setdefault(label_key, node.key)) != node.key:
            self._identify(node.key, owner)
            return
        # Between extractions, one's entity may be the other's concept.
        entity = self._is_union and self._entities.get(label_key)
        iri = iris[node.key] = entity or self._mint(node, proposal.renamed)
        above = self.parents[iri] = (iris[parent.target] if parent.is_new else parent.target) if parent else None
        anchor = self._anchors[iri] = self._anchors.get(above, above) if above else None
        schemes = self._membership.schemes(anchor)
        rows: list[Row] = [(iri, TYPE, kind) for kind in self._membership.types(anchor)]
        rows += [(iri, SKOS + "inScheme", scheme) for scheme in schemes]
        rows += [(collection, SKOS + "member", iri) for collection in self._membership.collections(anchor)]
        rows += [(iri, SKOS + "topConceptOf", scheme) for scheme in schemes if not above]
        for row in *rows, *self._copied(node, iri):
            self._additions.describe(iri, row)
        label = self._preferred_label(proposal)
        self._account.names[node.key] = label.text
        self._add_label(iri, "pref", label)

    def _preferred_label(self, proposal: Proposal) -> Literal:
        if proposal.renamed or self._is_union:
            return self._style.as_typed(proposal.renamed or proposal.node.label)
        quote = proposal.node.best_sentence
        return self._style.preferred(proposal.node.label, quote.sentence if quote else "")

    def _copied(self, node: Node, iri: str) -> Iterator[Row]:
        for predicate in self._copied_properties:
            for value in self._source.document.index.literals(self._source.graph.iris[node.key], predicate):
                yield iri, predicate, value

    def _add_label(self, iri: str, kind: str, label: Literal) -> None:
        additions = self._additions
        if self._style.is_plain:
            additions.describe(iri, (iri, f"{SKOS}{kind}Label", label))
        if self._style.is_reified:
            resource = additions.mint(f"{self._namespace.base}label-{digest([iri, label])}")
            additions.describe(resource, (resource, TYPE, SKOSXL + "Label"))
            additions.describe(resource, (resource, SKOSXL + "literalForm", label))
            additions.describe(iri, (iri, f"{SKOSXL}{kind}Label", resource))

    @cached_property
    def _term_keys(self) -> set[str]:
        return {self._lookup.key(node.label) for node in self._source.graph.nodes.values()}

    def _add_alt_label(self, proposal: Proposal, label: str, *, is_wanted: bool = False) -> None:
        account, key, label_key = self._account, proposal.node.key, self._lookup.key(label)
        owners = {hit.concept for hit in self._lookup.find(label) if not hit.is_loose}
        if label_key in self._label_owners:
            owners.add(account.iris[self._label_owners[label_key]])
        if not self.is_concept(key) or account.iris[key] in owners:
            return
        words = f'label "{label}" for {account.names[key]}'
        if owners:
            account.left_out.append((words, "another concept has that label"))
        elif label_key in self._term_keys and not is_wanted:
            account.left_out.append((words, "the graph also has it as a term of its own"))
        else:
            self._label_owners[label_key] = key
            styled = self._style.as_typed(label) if label == proposal.renamed else self._style.cased(label)
            self._add_label(account.iris[key], "alt", styled)
            account.added.append(words)


def _parents_first(proposals: list[Proposal]) -> list[Proposal]:
    under: dict[str | None, list[Proposal]] = {}
    for proposal in proposals:
        parent = proposal.parents[0] if proposal.parents else None
        under.setdefault(parent.target if parent and parent.is_new else None, []).append(proposal)
    ordered = under.get(None, [])
    for proposal in ordered:
        ordered += under.get(proposal.node.key, [])
    return ordered
