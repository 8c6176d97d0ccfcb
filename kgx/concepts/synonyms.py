"""Joins nodes that the corpus shows to be one thing."""

from kgx.concepts.tallies import Tallies
from kgx.folding import Folding
from kgx.graph import SAME_AS

_CONFIDENT = 0.7


def join_synonyms(tallies: Tallies, folding: Folding) -> Tallies:
    """Join capitalised plurals to their singular, then synonyms stated more than once. Uses up `tallies`."""
    plurals = {
        key: singular
        for key, node in tallies.nodes.items()
        if (singular := folding.key(folding.singular(node.label))) != key
        and singular in tallies.nodes
        and 2 * node.term_total >= node.frequency
    }
    plurals = {key: singular for key, singular in plurals.items() if singular not in plurals}
    tallies = _joined(_with_synonyms_one_way(tallies), plurals)

    stated = [
        (-tally.confidence, edge.subject, edge.object)
        for edge, tally in tallies.edges.items()
        if edge.relation == SAME_AS and len(tally.supports) > 1 and tally.confidence >= _CONFIDENT
    ]
    synonyms: dict[str, str] = {}
    used: set[str] = set()
    for _, *pair in sorted(stated):
        # A node joins once at most, so that two never meet through a third.
        if used.isdisjoint(pair):
            used.update(pair)
            rarer, commoner = sorted(pair, key=lambda key: (tallies.nodes[key].frequency, len(key), key))
            synonyms[rarer] = commoner
    return _joined(tallies, synonyms)


def _with_synonyms_one_way(tallies: Tallies) -> Tallies:
    for edge in [edge for edge in tallies.edges if edge.relation == SAME_AS and edge.subject > edge.object]:
        if (reverse := edge._replace(subject=edge.object, object=edge.subject)) in tallies.edges:
            tallies.edges[reverse].absorb(tallies.edges.pop(edge))
    return tallies


def _joined(tallies: Tallies, other_names: dict[str, str]) -> Tallies:
    result = Tallies()
    result.absorb(tallies, other_names)
    return result
