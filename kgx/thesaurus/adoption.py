"""An extraction in a thesaurus's own terms, for `kgx extract --thesaurus`."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace

from kgx.concepts.tallies import Tallies
from kgx.folding import Folding
from kgx.graph import BROADER, RELATED, Edge, KnowledgeGraph, Node
from kgx.models.skos import SkosModel
from kgx.thesaurus.guard import ALREADY_THERE, LinkGuard, hierarchy_first
from kgx.thesaurus.lookup import LabelLookup
from kgx.thesaurus.matching import Matcher
from kgx.thesaurus.view import Thesaurus

Select = Callable[[Tallies, Collection[str]], KnowledgeGraph]
"""Chooses a graph's nodes and edges, taking the given keys for concepts whatever their term score."""


class Adopter:
    def __init__(self, thesaurus: Thesaurus, model: SkosModel, folding: Folding) -> None:
        self._thesaurus, self._lookup = thesaurus, LabelLookup(thesaurus, folding)
        self._matcher = Matcher(thesaurus, self._lookup, model)

    def adopt(self, tallies: Tallies, select: Select) -> tuple[Tallies, KnowledgeGraph]:
        """Changes `tallies`. The terms that are one concept of the thesaurus become one node, with its IRI."""
        labels = {key for key, tally in tallies.nodes.items() if self._lookup.find(tally.label)}
        matches = self._matcher.match(select(tallies, labels))
        terms_of = defaultdict(list)
        for key in sorted(matches, key=lambda key: not matches[key].hits[0].is_preferred):
            if not matches[key].doubt:
                terms_of[matches[key].hits[0].concept].append(key)
        tallies.join({key: keys[0] for keys in terms_of.values() for key in keys[1:]})
        iris = {keys[0]: iri for iri, keys in terms_of.items()}
        graph = select(tallies, iris)
        nodes = {key: self._renamed(node, iris[key]) if key in iris else node for key, node in graph.nodes.items()}
        return tallies, replace(graph, nodes=nodes, iris=iris)

    def reconcile(self, adopted: KnowledgeGraph, linked: KnowledgeGraph) -> KnowledgeGraph:
        """Matches the head words that linking made concepts of, and drops the links that would harm the thesaurus."""
        before = {node.key for node in adopted.concepts}
        matches = self._matcher.match(linked, only=[node for node in linked.concepts if node.key not in before])
        nodes, key_of, moved = dict(linked.nodes), {iri: key for key, iri in linked.iris.items()}, {}
        for key, match in matches.items():
            if not match.doubt:
                concept = match.hits[0].concept
                head, moved[key] = nodes.pop(key), key_of.setdefault(concept, key)
                nodes.setdefault(moved[key], self._renamed(head, concept))
        edges = [
            replace(edge, subject=moved.get(edge.subject, edge.subject), object=moved.get(edge.object, edge.object))
            for edge in linked.edges
        ]
        iris = {key: iri for iri, key in key_of.items()}
        return replace(linked, nodes=nodes, edges=self._harmless(edges, iris), iris=iris)

    def _harmless(self, edges: list[Edge], iris: dict[str, str]) -> list[Edge]:
        """The two files may be loaded side by side. A link that the thesaurus has keeps its evidence."""
        guard = LinkGuard(self._thesaurus)

        def is_harmless(edge: Edge) -> bool:
            if edge.relation not in (BROADER, RELATED):
                return True
            subject, target = (iris.get(key, key) for key in (edge.subject, edge.object))
            return guard.add(subject, edge.relation, target) in (None, ALREADY_THERE)

        return [edge for edge in hierarchy_first(edges) if edge.subject != edge.object and is_harmless(edge)]

    def _renamed(self, node: Node, iri: str) -> Node:
        """With a second preferred label, the two files could not be loaded side by side (S14)."""
        name, key = self._thesaurus.name(iri), self._lookup.key
        others = sorted(label for label in (node.label, *node.alt_labels) if key(label) != key(name))
        return replace(node, label=name, alt_labels=tuple(others))
