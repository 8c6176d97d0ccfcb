"""Directed links between names, and where they lead."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping


class Links(dict[str, list[str]]):
    """The sorted targets of each source; none for any other."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        targets = defaultdict(set)
        for source, target in pairs:
            targets[source].add(target)
        super().__init__((source, sorted(found)) for source, found in targets.items())

    def __missing__(self, source: str) -> list[str]:
        return []

    def pairs(self) -> Iterator[tuple[str, str]]:
        return ((source, target) for source, targets in self.items() for target in targets)


def reachable(starts: Iterable[str], links: Mapping[str, Iterable[str]]) -> set[str]:
    """Whatever one or more links lead to."""
    found: set[str] = set()
    waiting = list(starts)
    while waiting:
        for target in links.get(waiting.pop(), ()):
            if target not in found:
                found.add(target)
                waiting.append(target)
    return found
