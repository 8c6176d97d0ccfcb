"""Decides for each node of a graph: a match, a new concept under some parent, or neither."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path

from kgx.graph import BROADER, RELATED, Edge, KnowledgeGraph, Node
from kgx.hierarchy.forest import Hierarchy
from kgx.hierarchy.placement import MEANING, SHARED_HEAD, STATED, Taxonomy, place
from kgx.links import Links, reachable
from kgx.merge.plan import Outcome, Parent, Plan, Proposal
from kgx.merge.undo import is_pure_extraction
from kgx.models.folder import choose_folder
from kgx.models.runtime import usable_cores
from kgx.models.skos import SkosModel
from kgx.options import DEFAULT_PARENT_CONFIDENCE, Device
from kgx.rdf.extraction import UNKNOWN_METHOD, UNRECORDED
from kgx.rdf.vocabulary import KGX, RDFS
from kgx.thesaurus.lookup import LabelLookup
from kgx.thesaurus.matching import Match, Matcher
from kgx.thesaurus.taxonomy import taxonomy_of
from kgx.thesaurus.vectors import RememberingModel
from kgx.thesaurus.view import Thesaurus

_PARENTS_SHOWN = 5
# The best of a poor lot can look confident, so a guessed parent must also be broader than the term.
_LEAST_VALIDITY = {SHARED_HEAD: 0.5, MEANING: 0.8}


def is_stated(edge: Edge) -> bool:
    """Whether a sentence says so. An edge that a person wrote is taken at its word."""
    is_guess = edge.relation == RELATED or (edge.relation == BROADER and not edge.count)
    return not is_guess or edge.method == UNKNOWN_METHOD


def load_model(models: Sequence[str | Path] = (), device: Device | str = Device.AUTO) -> SkosModel:
    return RememberingModel(choose_folder("skos", models), Device.named(device), usable_cores())


def plan_merge(
    thesaurus: Thesaurus,
    graph: KnowledgeGraph,
    models: Sequence[str | Path] = (),
    device: Device | str = Device.AUTO,
) -> Plan:
    """What `kgx merge` would do, before its guards have had their say on the links."""
    return Planner(thesaurus, LabelLookup(thesaurus), load_model(models, device)).plan(graph)


class Planner:
    def __init__(
        self,
        thesaurus: Thesaurus,
        lookup: LabelLookup,
        model: SkosModel,
        min_confidence: float = DEFAULT_PARENT_CONFIDENCE,
    ) -> None:
        self._thesaurus, self._lookup, self._model, self._least = thesaurus, lookup, model, min_confidence

    def plan(self, graph: KnowledgeGraph) -> Plan:
        if is_pure_extraction(self._thesaurus):
            return self._union(graph)
        matches = Matcher(self._thesaurus, self._lookup, self._model).match(graph)
        proposals = {key: _proposal(node, matches.get(key)) for key, node in graph.nodes.items()}
        doubted = {iri for proposal in proposals.values() for iri in proposal.rivals}
        avoided = doubted - {proposal.match for proposal in proposals.values()}
        for key, parents in self._parents(graph, proposals).items():
            judged = (parent._replace(is_trusted=self._is_trusted(parent, avoided)) for parent in parents)
            proposals[key] = replace(proposals[key], parents=tuple(judged)[:_PARENTS_SHOWN])
        _settle(proposals)

        def is_worth_adding(edge: Edge) -> bool:
            """A guess of the model's may relate a new concept, but never reshapes the editor's own work."""
            has_new_end = Outcome.NEW in (proposals[edge.subject].outcome, proposals[edge.object].outcome)
            return is_stated(edge) or (edge.relation == RELATED and has_new_end)

        guesses = list(filterfalse(is_worth_adding, graph.edges))
        return Plan(proposals, list(filter(is_worth_adding, graph.edges)), guesses)

    def _is_trusted(self, parent: Parent, avoided: set[str]) -> bool:
        is_sure = parent.confidence >= self._least and parent.validity >= _LEAST_VALIDITY.get(parent.method, 0)
        return is_sure and parent.target not in avoided

    def _union(self, graph: KnowledgeGraph) -> Plan:
        """Between two extractions, one term is one node, and every concept comes along."""
        index, folding = self._thesaurus.index, self._lookup.folding
        known = {folding.key(self._thesaurus.name(iri)): iri for iri in sorted(self._thesaurus.current, reverse=True)}
        entities = {folding.key(index.text(iri, RDFS + "label")): iri for iri in index.instances(KGX + "Entity")}
        proposals = {}
        for key, node in graph.nodes.items():
            hits = {hit.concept for hit in self._lookup.find(node.label) if not (hit.is_loose or hit.is_clash)}
            match = known.get(key) or (min(hits) if len(hits) == 1 and hits <= self._thesaurus.current.keys() else None)
            if match := match or (None if node.is_concept else entities.get(key)):
                proposals[key] = Proposal(node, Outcome.MATCHED, match, self._thesaurus.name(match), is_preferred=True)
            else:
                proposals[key] = _proposal(node, None)
        for key, parents in self._linked_parents(graph, proposals, with_matched=True).items():
            trusted = (parent._replace(is_trusted=True) for parent in parents)
            proposals[key] = replace(proposals[key], parents=tuple(sorted(trusted, key=_best_first)))
        _settle(proposals, may_be_top=True)
        return Plan(proposals, graph.edges, is_union=True)

    def _parents(self, graph: KnowledgeGraph, proposals: Mapping[str, Proposal]) -> dict[str, list[Parent]]:
        """Also for terms that are only doubtfully, or only by an alternative label, in the thesaurus."""
        terms = {
            key: proposal.node.label
            for key, proposal in proposals.items()
            if proposal.outcome != Outcome.SKIPPED and not proposal.is_preferred
        }
        if not terms:
            return {}
        stated = {
            (edge.subject, match): edge.confidence
            for edge in graph.edges
            if edge.relation == BROADER and is_stated(edge) and (match := proposals[edge.object].match)
        }
        taxonomy = taxonomy_of(self._thesaurus, self._model)
        options = self._linked_parents(graph, proposals, with_matched=False)
        self._weigh_unrecorded(options, terms)
        for key, parents in place(self._model, terms, taxonomy, stated=stated, top=_PARENTS_SHOWN).items():
            for found in parents:
                # The best of a poor lot can look confident, but is no likelier than it is broader at all.
                confidence = min(found.confidence, found.validity) if found.method == MEANING else found.confidence
                name = self._thesaurus.name(found.id)
                options[key].append(Parent(found.id, name, confidence, False, found.method, found.validity))
        return {key: sorted(parents, key=_best_first) for key, parents in options.items()}

    def _weigh_unrecorded(self, options: dict[str, list[Parent]], terms: Mapping[str, str]) -> None:
        """A graph without evidence does not say how sure its links are, so the model is asked again."""
        links = {(key, p.target) for key, parents in options.items() for p in parents if p.method == UNRECORDED}
        children, above = ({key: terms[key] for key in sorted(link[end] for link in links)} for end in (0, 1))
        taxonomy = Taxonomy(above, {}, self._model.embed(list(above.values())))
        for key, placed in place(self._model, children, taxonomy, top=len(above)).items():
            options[key] = [parent for parent in options[key] if parent.method != UNRECORDED] + [
                Parent(p.id, above[p.id], p.validity, True, p.method, p.validity)
                for p in placed
                if (key, p.id) in links
            ]

    def _linked_parents(
        self, graph: KnowledgeGraph, proposals: Mapping[str, Proposal], *, with_matched: bool
    ) -> defaultdict[str, list[Parent]]:
        """The parents that the graph's own hierarchy offers."""
        options = defaultdict(list)
        for edge in graph.edges:
            above, method = proposals[edge.object], STATED if is_stated(edge) else edge.method
            if edge.relation == BROADER and proposals[edge.subject].outcome == Outcome.CANDIDATE:
                if above.outcome == Outcome.CANDIDATE:
                    options[edge.subject].append(Parent(edge.object, above.node.label, edge.confidence, True, method))
                elif with_matched and above.match and above.match in self._thesaurus.current:
                    options[edge.subject].append(Parent(above.match, above.node.label, edge.confidence, False, method))
        return options


def _best_first(parent: Parent) -> tuple[float, str]:
    return -parent.confidence, parent.target


def _stated_first(option: tuple[str, Parent]) -> tuple[bool, float, str, str]:
    key, parent = option
    return parent.method != STATED, *_best_first(parent), key


def _proposal(node: Node, match: Match | None) -> Proposal:
    if match is None:
        return Proposal(node, Outcome.CANDIDATE if node.is_concept else Outcome.SKIPPED)
    hit = match.hits[0]
    if match.doubt:
        rivals = tuple(hit.concept for hit in match.hits)
        return Proposal(node, Outcome.DOUBTFUL, None, hit.label.text, rivals=rivals, reason=match.doubt)
    return Proposal(node, Outcome.MATCHED, hit.concept, hit.label.text, hit.is_preferred)


def _settle(proposals: dict[str, Proposal], *, may_be_top: bool = False) -> None:
    """A candidate becomes NEW if a chain of trusted parents leads from it into the thesaurus."""
    candidates = {key: proposal for key, proposal in proposals.items() if proposal.outcome == Outcome.CANDIDATE}
    options = [
        (key, parent) for key, proposal in candidates.items() for parent in proposal.parents if parent.is_trusted
    ]
    # A term whose text names its parent waits for that one, and is not filed under a guess.
    told = {key for key, parent in options if parent.method == STATED}
    options = [(key, parent) for key, parent in options if parent.method != MEANING or key not in told]

    def rooted(links: list[tuple[str, Parent]]) -> set[str]:
        children = Links((parent.target if parent.is_new else "", key) for key, parent in links)
        return set(candidates) if may_be_top else reachable([""], children)

    possible, hierarchy, chosen = rooted(options), Hierarchy(), {}
    for key, parent in sorted(options, key=_stated_first):
        if key not in chosen and (
            not parent.is_new or (parent.target in possible and hierarchy.add(key, parent.target))
        ):
            chosen[key] = parent
    placed, had_options = rooted(list(chosen.items())), {key for key, _ in options}
    for key, proposal in candidates.items():
        if key in placed:
            parents = tuple(dict.fromkeys([chosen[key], *proposal.parents])) if key in chosen else ()
            proposals[key] = replace(proposal, outcome=Outcome.NEW, parents=parents)
        else:
            reason = "its parent is only a candidate too" if key in had_options else "no confident parent"
            proposals[key] = replace(proposal, reason=reason)
