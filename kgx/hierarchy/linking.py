"""Broader and related links for an extracted graph."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from kgx.graph import IS_A, KnowledgeGraph
from kgx.hierarchy.broader import broader_edges
from kgx.hierarchy.forest import Hierarchy
from kgx.hierarchy.placement import Taxonomy
from kgx.hierarchy.related import related_edges
from kgx.models.folder import choose_folder
from kgx.models.skos import SkosModel
from kgx.options import Device


class Linker:
    """Loads the model when first needed. No link that it writes is less sure than `min_confidence`."""

    def __init__(self, models: Sequence[Path], device: Device, jobs: int, min_confidence: float = 0.0) -> None:
        self._folder, self._device, self._jobs = choose_folder("skos", models), device, jobs
        self._min_confidence = min_confidence

    @cached_property
    def _model(self) -> SkosModel:
        return SkosModel(self._folder, self._device, self._jobs)

    def link(self, graph: KnowledgeGraph, together: Counter[tuple[str, str]]) -> KnowledgeGraph:
        """The graph with its is-a edges weighed and replaced. `together` counts the sentences that two keys share."""
        typed = [edge for edge in graph.edges if edge.relation != IS_A]
        labels = dict(sorted((node.key, node.label) for node in graph.concepts))
        concepts = Taxonomy(labels, {}, self._model.embed(list(labels.values())))
        hierarchy = Hierarchy()
        broader = broader_edges(self._model, graph, concepts, hierarchy, self._min_confidence)
        related = related_edges(self._model, graph, concepts, hierarchy, together, self._min_confidence)
        return replace(graph, edges=[*broader, *related, *typed])
