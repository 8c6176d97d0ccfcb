"""Broader and related links for an extracted graph."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kgx.graph import BROADER, IS_A, KnowledgeGraph
from kgx.options import Device


class Linker:
    def __init__(self, models: Sequence[Path], device: Device, jobs: int) -> None:
        pass

    def link(self, graph: KnowledgeGraph, together: Counter[tuple[str, str]]) -> KnowledgeGraph:
        return replace(graph, edges=[replace(e, relation=BROADER) if e.relation == IS_A else e for e in graph.edges])
