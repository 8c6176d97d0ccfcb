"""Parents for a plain list of terms: among themselves, or in a thesaurus."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from kgx.folding import Folding, tidy
from kgx.graph import BROADER, Edge, KnowledgeGraph, Node
from kgx.hierarchy.forest import Hierarchy
from kgx.hierarchy.placement import Parent, Taxonomy, place, place_in_list
from kgx.models.skos import SkosModel

_CONSIDERED = 5
# A thesaurus allows several parents if this share of its concepts has them.
_SEVERAL_PARENTS_SHARE = 0.1
_LEAST_FURTHER = 0.05
_FURTHER_PARENT = 0.4  # of the confidence that the better ones leave over


class TermList:
    """Spellings of one term are one concept, which has the first spelling as its label."""

    def __init__(self, terms: Sequence[str]) -> None:
        fold = Folding().term_key
        self.keys = {term: fold(term) or term for term in terms}
        self.labels: dict[str, str] = {}
        for term, key in self.keys.items():
            self.labels.setdefault(key, tidy(term))


@dataclass(frozen=True)
class Arrangement:
    """By term key, the parents chosen and those to list, best first. `name` gives a parent's preferred label.

    In a thesaurus, `known` has the terms that are concepts already, and `iris` the parents' IRIs.
    """

    terms: TermList
    name: Callable[[str], str]
    chosen: Mapping[str, Sequence[Parent]]
    listed: Mapping[str, Sequence[Parent]]
    known: Mapping[str, str] = field(default_factory=dict)
    iris: Mapping[str, str] = field(default_factory=dict)

    def rows(self) -> Iterator[tuple[str, str, float]]:
        """Term as given, parent and confidence."""
        for term, key in self.terms.keys.items():
            yield from ((term, " ".join(self.name(p.id).split()), p.confidence) for p in self.listed[key])

    def graph(self) -> KnowledgeGraph:
        nodes = {key: Node(key, label, True) for key, label in self.terms.labels.items() if key not in self.known}
        edges = [Edge(key, BROADER, p.id, p.confidence, p.method) for key in nodes for p in self.chosen[key]]
        return KnowledgeGraph("Arranged terms", nodes, edges, dict(self.iris), is_from_text=False)


def arrange_list(
    model: SkosModel, terms: TermList, *, top: int | None = None, least: float | None = None
) -> Arrangement:
    """A forest, with one parent for each term that has a likely one. With `top`, runners-up are listed too."""
    labels = dict(sorted(terms.labels.items()))
    taxonomy = Taxonomy(labels, {}, model.embed(list(labels.values())))
    placed = place_in_list(model, taxonomy, top=max(top or 0, _CONSIDERED))
    placed = _at_least(placed, model.least_in_a_list if least is None else least)
    hierarchy = Hierarchy()
    chosen: dict[str, list[Parent]] = {key: [] for key in labels}
    offers = [(key, parent) for key, parents in placed.items() for parent in parents]
    for key, parent in sorted(offers, key=lambda offer: -offer[1].confidence):
        if not chosen[key] and hierarchy.add(key, parent.id):
            chosen[key].append(parent)
    listed = {
        key: [parent for parent in parents if key not in hierarchy.ancestors(parent.id)][: top or 1]
        for key, parents in placed.items()
    }
    return Arrangement(terms, labels.__getitem__, chosen, listed)


def arrange_under(
    model: SkosModel,
    terms: TermList,
    taxonomy: Taxonomy,
    known: Mapping[str, str],
    name: Callable[[str], str],
    *,
    top: int | None = None,
    least: float | None = None,
) -> Arrangement:
    """Parents in the taxonomy, several if it has that habit. A term `known` as a concept has that one's parents."""
    new = {key: label for key, label in terms.labels.items() if key not in known}
    placed = _at_least(place(model, new, taxonomy, top=max(top or 0, _CONSIDERED)), least or 0)
    hierarchy = Hierarchy(taxonomy.parents)
    counts = [len(parents) for parents in taxonomy.parents.values() if parents]
    allows_several = sum(count > 1 for count in counts) > _SEVERAL_PARENTS_SHARE * len(counts)
    chosen: dict[str, list[Parent]] = {key: [] for key in new}
    for key, parents in placed.items():
        left_over = 1.0
        for parent in parents[: top if allows_several else 1]:
            is_likely = not chosen[key] or parent.confidence >= max(_FURTHER_PARENT * left_over, _LEAST_FURTHER)
            left_over -= parent.confidence
            if is_likely and not any(hierarchy.in_line(parent.id, other.id) for other in chosen[key]):
                chosen[key].append(parent)
    for key, concept in known.items():
        above = sorted(parent for parent in taxonomy.parents.get(concept, ()) if parent in taxonomy.labels)
        chosen[key] = placed[key] = [Parent(parent, 1.0, "thesaurus", 1.0) for parent in above]
    listed = {key: parents[:top] for key, parents in placed.items()} if top else chosen
    return Arrangement(terms, name, chosen, listed, known, {iri: iri for iri in taxonomy.labels})


def _at_least(placed: Mapping[str, Sequence[Parent]], least: float) -> dict[str, list[Parent]]:
    return {key: [parent for parent in parents if parent.confidence >= least] for key, parents in placed.items()}
