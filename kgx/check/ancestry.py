"""Cycles and ancestors of a hierarchy of any depth, without listing every concept's ancestors."""

from collections.abc import Iterable, Iterator

from kgx.links import Links


def _walk(starts: Iterable[str], links: Links, seen: set[str]) -> Iterator[tuple[str, int]]:
    """Depth first: each unseen node as it is finished, with the number that were finished when it was entered."""
    finished = 0
    path = [("", iter(starts), 0)]
    while path:
        node, targets, entered = path[-1]
        if (target := next((target for target in targets if target not in seen), None)) is not None:
            seen.add(target)
            path.append((target, iter(links[target]), finished))
            continue
        path.pop()
        if path:
            yield node, entered
            finished += 1


class Ancestry:
    """Concepts that lie above each other form a group, which counts as one node (Kosaraju's algorithm).

    The groups are numbered in the order that a walk from the top finishes them. All that lies below a group then has
    a number from its `_lowest` to its own, and whatever the walk first reached through it, from its `_first`.
    In a tree the two ranges are the same, and answer every question without a search.
    """

    def __init__(self, parents: Links) -> None:
        children = Links((parent, child) for child, parent in parents.pairs())
        from_top = [node for node, _ in _walk(children, children, set())][::-1]
        seen: set[str] = set()
        groups = [group for top in from_top if (group := sorted(node for node, _ in _walk([top], parents, seen)))]
        self.cycles = [group for group in groups if len(group) > 1 or group[0] in parents[group[0]]]
        self._group = {node: group[0] for group in groups for node in group}
        self._cyclic = {group[0] for group in self.cycles}

        links = ((self._group[child], self._group[parent]) for child, parent in parents.pairs())
        self._parents = Links((child, parent) for child, parent in links if child != parent)
        below = Links((parent, child) for child, parent in self._parents.pairs())
        self._first = dict(_walk((group[0] for group in groups), below, set()))
        self._number = {group: number for number, group in enumerate(self._first)}
        self._lowest: dict[str, int] = {}
        for name, first in self._first.items():
            self._lowest[name] = min([first, *(self._lowest[child] for child in below[name])])

    def share_cycle(self, first: str, second: str) -> bool:
        return (group := self._group.get(first)) in self._cyclic and group == self._group.get(second)

    def is_above(self, upper: str, lower: str) -> bool:
        """Whether one or more parent links lead from `lower` to `upper`."""
        if upper not in self._group or lower not in self._group:
            return False
        goal, start = self._group[upper], self._group[lower]
        if goal == start:
            return goal in self._cyclic
        waiting, seen = [start], {start}
        while waiting:
            group = waiting.pop()
            if self._lowest[goal] <= self._number[group] <= self._number[goal]:
                if self._number[group] >= self._first[goal]:
                    return True
                waiting += [parent for parent in self._parents[group] if parent not in seen]
                seen.update(self._parents[group])
        return False
