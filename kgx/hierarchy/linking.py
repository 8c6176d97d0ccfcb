"""Broader and related links for an extracted graph."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from kgx.graph import IS_A, KnowledgeGraph
from kgx.hierarchy.broader import broader_edges
from kgx.hierarchy.forest import Hierarchy
from kgx.hierarchy.heads import CorpusHeads
from kgx.hierarchy.placement import Taxonomy, place
from kgx.hierarchy.related import related_edges
from kgx.models.folder import choose_folder
from kgx.models.skos import SkosModel
from kgx.options import Device
from kgx.rulebook import Rulebook

_PARENTS_CONSIDERED = 12


class Linker:
    """Loads the model when first needed. No link that it writes is less sure than `min_confidence`."""

    def __init__(
        self,
        models: Sequence[Path],
        device: Device,
        jobs: int,
        rules: Rulebook | None = None,
        min_confidence: float | None = None,
    ) -> None:
        self._folder, self._device, self._jobs = choose_folder("skos", models), device, jobs
        self._rules, self._least = rules, min_confidence

    @cached_property
    def _model(self) -> SkosModel:
        return SkosModel(self._folder, self._device, self._jobs)

    def link(self, graph: KnowledgeGraph, together: Mapping[tuple[str, str], int]) -> KnowledgeGraph:
        """The graph with its is-a edges weighed and replaced. `together` counts the sentences that two keys share."""
        typed = [edge for edge in graph.edges if edge.relation != IS_A]
        heads = CorpusHeads(graph, self._rules)
        graph = replace(graph, nodes=dict(sorted((graph.nodes | {node.key: node for node in heads.groups()}).items())))
        labels = {node.key: node.label for node in graph.concepts}
        concepts = Taxonomy(labels, {}, self._model.embed(list(labels.values())))
        is_a = [*heads.through_alt_labels(), *(edge for edge in graph.edges if edge.relation == IS_A)]
        stated = {(edge.subject, edge.object): edge for edge in is_a}
        claims = {link: edge.confidence for link, edge in stated.items()}
        placed = place(self._model, labels, concepts, stated=claims, top=_PARENTS_CONSIDERED, rules=self._rules)
        hierarchy = Hierarchy()
        broader = broader_edges(placed, stated, hierarchy, self._least)
        related = related_edges(self._model, graph, concepts, hierarchy, together, self._least or 0)
        return replace(graph, edges=[*broader, *related, *typed])
