"""An extraction in a thesaurus's own terms, for `kgx extract --thesaurus`."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace

from kgx.concepts.tallies import Tallies
from kgx.folding import Folding
from kgx.graph import KnowledgeGraph, Node
from kgx.models.skos import SkosModel
from kgx.rdf.extraction import GraphWithIris
from kgx.thesaurus.lookup import LabelLookup
from kgx.thesaurus.matching import Matcher
from kgx.thesaurus.view import Thesaurus

Select = Callable[[Tallies, Collection[str]], KnowledgeGraph]
"""Chooses a graph's nodes and edges, taking the given keys for concepts whatever their term score."""


class Adopter:
    def __init__(self, thesaurus: Thesaurus, model: SkosModel, folding: Folding) -> None:
        self._thesaurus, self._lookup = thesaurus, LabelLookup(thesaurus, folding)
        self._matcher = Matcher(thesaurus, self._lookup, model)

    def adopt(self, tallies: Tallies, select: Select) -> tuple[Tallies, GraphWithIris]:
        """Uses up `tallies`. The terms that are one concept of the thesaurus become one node, with its IRI."""
        labels = {key for key, tally in tallies.nodes.items() if self._lookup.find(tally.label)}
        matches = self._matcher.match(select(tallies, labels))
        terms_of = defaultdict(list)
        for key in sorted(matches, key=lambda key: not matches[key].hits[0].is_preferred):
            if not matches[key].doubt:
                terms_of[matches[key].hits[0].concept].append(key)
        joined = Tallies()
        joined.absorb(tallies, {key: keys[0] for keys in terms_of.values() for key in keys[1:]})
        iris = {keys[0]: iri for iri, keys in terms_of.items()}
        graph = select(joined, iris)
        nodes = {key: self._renamed(node, iris[key]) if key in iris else node for key, node in graph.nodes.items()}
        return joined, GraphWithIris(graph.title, nodes, graph.edges, iris)

    def _renamed(self, node: Node, iri: str) -> Node:
        """With a second preferred label, the two files could not be loaded side by side (S14)."""
        name, key = self._thesaurus.name(iri), self._lookup.key
        others = sorted(label for label in (node.label, *node.alt_labels) if key(label) != key(name))
        return replace(node, label=name, alt_labels=tuple(others))
