"""Joins nodes that the corpus shows to be one thing."""

from kgx.concepts.tallies import EdgeKey, Tallies
from kgx.folding import Folding
from kgx.graph import SAME_AS

_CONFIDENT = 0.7


def join_synonyms(tallies: Tallies, folding: Folding) -> Tallies:
    """Join capitalised plurals to their singular, then synonyms stated more than once. Changes `tallies`."""
    plurals = {
        key: singular
        for key, node in tallies.nodes.items()
        if 2 * node.term_total >= node.frequency
        and (label := folding.singular(node.label)) != node.label
        and (singular := folding.key(label)) != key
        and singular in tallies.nodes
    }
    tallies.join({key: singular for key, singular in plurals.items() if singular not in plurals})

    stated = [
        (-tally.confidence, edge.subject, edge.object)
        for edge in _synonyms_one_way(tallies)
        if len((tally := tallies.edges[edge]).supports) > 1 and tally.confidence >= _CONFIDENT
    ]
    synonyms: dict[str, str] = {}
    used: set[str] = set()
    for _, *pair in sorted(stated):
        # A node joins once at most, so that two never meet through a third.
        if used.isdisjoint(pair):
            used.update(pair)
            rarer, commoner = sorted(pair, key=lambda key: (tallies.nodes[key].frequency, len(key), key))
            synonyms[rarer] = commoner
    tallies.join(synonyms)
    return tallies


def _synonyms_one_way(tallies: Tallies) -> list[EdgeKey]:
    """The same-as edges, once those that are stated both ways have been merged."""
    kept = []
    for edge in (edge for edge in tallies.edges.keys_with({SAME_AS}) if edge.relation == SAME_AS):
        reverse = edge._replace(subject=edge.object, object=edge.subject)
        if edge.subject > edge.object and reverse in tallies.edges:
            tallies.move_edge(edge, reverse)
        else:
            kept.append(edge)
    return kept
