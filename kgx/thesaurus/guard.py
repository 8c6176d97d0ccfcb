"""Refuses the links that would damage a thesaurus."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from kgx.graph import BROADER, Edge
from kgx.links import reachable
from kgx.rdf.vocabulary import SKOS
from kgx.thesaurus.view import Thesaurus

ALREADY_THERE = "the thesaurus has it"


def hierarchy_first(edges: Iterable[Edge]) -> list[Edge]:
    """The order in which to offer links: the hierarchy decides which related links may follow."""
    return sorted(edges, key=lambda edge: (edge.relation != BROADER, -edge.confidence))


class LinkGuard:
    """Each `add` method takes the link and returns None, or returns why it does not.

    Mapping and transitive links count, as SKOS makes them imply the plain ones.
    """

    def __init__(self, thesaurus: Thesaurus, new_names: Mapping[str, str] | None = None) -> None:
        self._thesaurus, self._new_names = thesaurus, new_names or {}
        self.tops = set(thesaurus.top_concepts)
        self._parents: defaultdict[str, list[str]] = defaultdict(list)
        self._children: defaultdict[str, list[str]] = defaultdict(list)
        self._related: defaultdict[str, list[str]] = defaultdict(list)
        self._exact: defaultdict[str, list[str]] = defaultdict(list)
        downward = self._pairs("narrowMatch", "narrowerTransitive")
        upward = [*self._pairs("broadMatch", "broaderTransitive"), *((child, parent) for parent, child in downward)]
        for child, parent in *thesaurus.parents.pairs(), *upward:
            self._link(child, parent)
        for links, names in (self._related, ("related", "relatedMatch")), (self._exact, ("exactMatch",)):
            for first, second in self._pairs(*names):
                links[first].append(second)
                links[second].append(first)

    def add(self, subject: str, relation: str, target: str) -> str | None:
        """`relation` is broader or related."""
        return (self.add_broader if relation == BROADER else self.add_related)(subject, target)

    def add_broader(self, child: str, parent: str) -> str | None:
        if parent in self._thesaurus.parents[child]:
            return ALREADY_THERE
        above = {parent, *reachable([parent], self._parents)}
        if child in above:
            return "it would make a cycle"
        if child in self.tops:
            return "a top concept would get a parent"
        if parent in reachable([child], self._parents):
            route = (via for via in self._parents[child] if parent in reachable([via], self._parents))
            return f"it is redundant, as {self._name(child)} is under {self._name(min(route, default=parent))}"
        if parent in reachable([child], self._exact):
            return "the two are an exact match (S46)"
        below = {child, *reachable([child], self._children)}
        if link := self._link_between(below, above, self._parents):
            return "it would make the link from {} up to {} redundant".format(*link)
        if link := self._link_between(below, above, self._related):
            return "{} would be under {}, which it is related to (S27)".format(*link)
        self._link(child, parent)
        return None

    def add_related(self, first: str, second: str) -> str | None:
        if second in self._related[first]:
            return ALREADY_THERE
        if second in reachable([first], self._parents) or first in reachable([second], self._parents):
            return "one is above the other (S27)"
        if second in reachable([first], self._exact):
            return "the two are an exact match (S46)"
        self._related[first].append(second)
        self._related[second].append(first)
        return None

    def _name(self, iri: str) -> str:
        return self._new_names.get(iri) or self._thesaurus.name(iri)

    def _link_between(self, below: set[str], above: set[str], links: Mapping[str, list[str]]) -> list[str]:
        """The names at the ends of one such link, if there is any."""
        found = ((lower, upper) for lower in below for upper in links[lower] if upper in above)
        return [self._name(end) for end in min(found, default=())]

    def _pairs(self, *names: str) -> Iterator[tuple[str, str]]:
        return (pair for name in names for pair in self._thesaurus.index.links(SKOS + name))

    def _link(self, child: str, parent: str) -> None:
        self._parents[child].append(parent)
        self._children[parent].append(child)
