"""Broader and related links for an extracted graph."""

from collections.abc import Mapping
from dataclasses import replace

from kgx.concepts.appraisal import Appraisal, Appraiser
from kgx.graph import IS_A, KnowledgeGraph
from kgx.hierarchy.broader import broader_edges
from kgx.hierarchy.forest import Hierarchy
from kgx.hierarchy.heads import CorpusHeads
from kgx.hierarchy.placement import Taxonomy, place
from kgx.hierarchy.related import related_edges
from kgx.models.skos import SkosModel
from kgx.rulebook import Rulebook

_PARENTS_CONSIDERED = 12


class Linker:
    """No link that it writes is less sure than `min_confidence`."""

    def __init__(
        self, model: SkosModel, appraiser: Appraiser, rules: Rulebook, min_confidence: float | None = None
    ) -> None:
        self._model, self._appraiser, self._rules, self._least = model, appraiser, rules, min_confidence

    def link(self, graph: KnowledgeGraph, together: Mapping[tuple[str, str], int]) -> KnowledgeGraph:
        """The graph with its is-a edges weighed and replaced. `together` counts the sentences that two keys share."""
        if not graph.concepts:
            return graph
        typed = [edge for edge in graph.edges if edge.relation != IS_A]
        heads = CorpusHeads(graph, self._rules)
        groups = {node.key: node for node in heads.groups()}
        grouped = replace(graph, nodes=dict(sorted((graph.nodes | groups).items())))
        labels = {node.key: node.label for node in grouped.concepts}
        appraisal = Appraisal(self._appraiser, grouped.concepts, together)
        is_shipped = self._model is self._appraiser.model
        vectors = appraisal.vectors(labels) if is_shipped else self._model.embed(list(labels.values()))
        is_a = [*heads.through_alt_labels(), *(edge for edge in graph.edges if edge.relation == IS_A)]
        stated = {(edge.subject, edge.object): edge for edge in is_a}
        claims = {link: edge.confidence for link, edge in stated.items()}
        concepts = Taxonomy(labels, {}, vectors)
        placed = place(self._model, labels, concepts, stated=claims, top=_PARENTS_CONSIDERED, rules=self._rules)
        hierarchy = Hierarchy()
        broader = broader_edges(
            placed, stated, appraisal, hierarchy, min_confidence=self._least, is_large=graph.is_large
        )
        related = related_edges(graph, appraisal, hierarchy, together, self._least or 0)
        # A group that nothing went under is no concept after all.
        parents = {edge.object for edge in broader}
        empty = groups.keys() - parents
        nodes = graph.nodes | {key: groups[key] for key in groups.keys() - empty}
        broader = [edge for edge in broader if edge.subject not in empty]
        return replace(graph, nodes=dict(sorted(nodes.items())), edges=[*broader, *related, *typed])
