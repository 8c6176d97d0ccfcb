"""Turn English text into a SKOS knowledge graph. Names load on first use, so importing kgx is quick."""

from importlib import import_module
from typing import TYPE_CHECKING

from kgx.errors import KgxError, SkippedTextWarning

if TYPE_CHECKING:
    from kgx.api import Extractor, extract
    from kgx.merge.merger import MergeResult, MergeSettings, merge_graphs, undo_merge
    from kgx.pipeline import Settings
    from kgx.statements.types import Mention, Statement

__all__ = [
    "Extractor",
    "KgxError",
    "Mention",
    "MergeResult",
    "MergeSettings",
    "Settings",
    "SkippedTextWarning",
    "Statement",
    "extract",
    "merge_graphs",
    "undo_merge",
]
_HOMES = {
    "Extractor": "kgx.api",
    "extract": "kgx.api",
    "MergeResult": "kgx.merge.merger",
    "MergeSettings": "kgx.merge.merger",
    "merge_graphs": "kgx.merge.merger",
    "undo_merge": "kgx.merge.merger",
    "Settings": "kgx.pipeline",
    "Mention": "kgx.statements.types",
    "Statement": "kgx.statements.types",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'kgx' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
