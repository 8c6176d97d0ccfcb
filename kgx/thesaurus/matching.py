"""Which of a graph's terms a thesaurus has. `kgx merge` and `kgx extract --thesaurus` both ask here."""

from collections.abc import Iterable
from typing import NamedTuple

from kgx.graph import KnowledgeGraph, Node
from kgx.models.skos import SkosModel
from kgx.rdf.vocabulary import KGX
from kgx.thesaurus.lookup import Hit, LabelLookup
from kgx.thesaurus.sense import SenseCheck
from kgx.thesaurus.view import Thesaurus

_CLEARLY_BETTER = 0.05


class Match(NamedTuple):
    """Without a `doubt` there is one hit. With one, `hits` are the concepts that the term might mean."""

    hits: tuple[Hit, ...]
    doubt: str = ""


class Matcher:
    def __init__(self, thesaurus: Thesaurus, lookup: LabelLookup, model: SkosModel) -> None:
        self._thesaurus, self._lookup, self._model = thesaurus, lookup, model

    def match(self, graph: KnowledgeGraph, only: Iterable[Node] | None = None) -> dict[str, Match]:
        """By node key, for the nodes that share a label with a concept."""
        matches: dict[str, Match] = {}
        unsettled: dict[str, list[Hit]] = {}
        for node in graph.nodes.values() if only is None else only:
            if hits := self._hits(node):
                if match := self._by_labels(node, hits, graph.iris.get(node.key)):
                    matches[node.key] = match
                else:
                    unsettled[node.key] = hits
        if not unsettled:
            return matches
        pairs = [(graph.nodes[key], hit) for key, hits in unsettled.items() for hit in hits]
        sense = SenseCheck(self._model, self._thesaurus, graph, pairs)
        for key, hits in unsettled.items():
            own, *others = [sense.score(graph.nodes[key], hit) for hit in hits]
            if any(score > max(own + _CLEARLY_BETTER, 0) for score in others):
                matches[key] = Match(tuple(hits), "several concepts have this label")
            elif own >= 0:
                matches[key] = Match((hits[0],))
            elif self._lookup.find(graph.nodes[key].label) or not hits[0].label.text.isupper():
                # Otherwise the two share nothing but an abbreviation, and the term is new.
                matches[key] = Match(tuple(hits), "the text may mean something else")
        return matches

    def _hits(self, node: Node) -> list[Hit]:
        """The best hit on each concept, best first. A node's other labels count only if its own finds nothing."""
        hits = self._lookup.find(node.label) or [
            hit._replace(is_loose=True) for label in node.alt_labels for hit in self._lookup.find(label)
        ]
        best: dict[str, Hit] = {}
        for hit in sorted(
            hits, key=lambda hit: (self._rank(hit), hit.is_loose, self._thesaurus.name(hit.concept), hit)
        ):
            best.setdefault(hit.concept, hit)
        return [hit for hit in best.values() if hit.concept in self._thesaurus.current] or list(best.values())

    def _rank(self, hit: Hit) -> int:
        """A concept's own name outranks the same words as another concept's alternative or qualified label."""
        return 2 if hit.is_clash else int(hit.is_loose or not hit.is_preferred)

    def _by_labels(self, node: Node, hits: list[Hit], iri: str | None) -> Match | None:
        """The answer, where the sense of the words has no say in it."""
        best = hits[0]
        if best.concept in self._thesaurus.deprecated:
            return Match(tuple(hits), "the concept is deprecated, and has no one replacement")
        if best.concept not in self._thesaurus.current:
            return Match(tuple(hits), "the concept has no IRI, or is also a scheme or a collection")
        for hit in hits:
            is_from_text = not self._rank(hit) and self._thesaurus.index.objects(hit.concept, KGX + "addedBy")
            if hit.concept == iri or is_from_text:
                return Match((hit,))
        if len(hits) > 1 and self._rank(hits[1]) == self._rank(best):
            return Match(tuple(hits), "several concepts have this label")
        if best.is_clash:
            return Match(tuple(hits), "the label is an abbreviation, and the term is not")
        if node.note:
            return Match(tuple(hits), "the text seems to use the term in two senses")
        if node.is_name and not node.is_concept and self._is_common_noun(node, best):
            return Match(tuple(hits), "the term is a name, and the label is not")
        if best.is_preferred and not best.is_loose and " " in node.label:
            return Match((best,))  # a phrase seldom has two senses
        return None

    def _is_common_noun(self, name: Node, hit: Hit) -> bool:
        """The company "Shell" is neither "shell" nor "Shells"."""
        text = hit.label.text
        return text.islower() or text.casefold() in (f"{name.label.casefold()}s", f"{name.label.casefold()}es")
