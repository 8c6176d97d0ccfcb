"""A hierarchy that grows link by link and never has a cycle of its own making."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from kgx.links import reachable


class Hierarchy:
    """Add links strongest first, and the weakest link of a cycle is the one refused."""

    def __init__(self, parents: Mapping[str, Iterable[str]] | None = None) -> None:
        self.parents = defaultdict(set, {child: set(above) for child, above in (parents or {}).items()})

    def add(self, child: str, parent: str) -> bool:
        """Whether the link could be added without closing a cycle."""
        if child == parent or child in self.ancestors(parent):
            return False
        self.parents[child].add(parent)
        return True

    def ancestors(self, concept: str) -> set[str]:
        return reachable([concept], self.parents)

    def in_line(self, first: str, second: str) -> bool:
        """Whether one is the other or above it, so that SKOS (S27) forbids a related link."""
        return first == second or first in self.ancestors(second) or second in self.ancestors(first)

    def is_redundant(self, child: str, parent: str) -> bool:
        """Whether another of the child's parents already leads to this one."""
        return any(parent in self.ancestors(other) for other in self.parents.get(child, set()) - {parent})
