"""The Python API."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from kgx.collecting import fewer_collections
from kgx.errors import SkippedTextWarning
from kgx.inputs import Inputs
from kgx.pipeline import Pipeline, Settings
from kgx.rdf.vocabulary import PREFIXES
from kgx.rdf.writing import rows_to_rdflib
from kgx.statements.types import Statement
from kgx.text.sources import Source, find_sources

if TYPE_CHECKING:
    import rdflib


class Extractor:
    """Loads the models once. Its methods read the files and folders in `paths`, and the string `text`.

    They raise KgxError for bad input, and give a SkippedTextWarning for text that they leave out.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self._pipeline = Pipeline(settings or Settings())

    @fewer_collections()
    def graph(self, *paths: str | Path, text: str | None = None) -> "rdflib.Graph":
        """The graph that `kgx extract` writes."""
        inputs = self._read(paths, text)
        with closing(self._pipeline.analyse(inputs)) as analyses:
            graph = self._pipeline.build_graph(analyses)
        _warn(inputs)
        return rows_to_rdflib(self._pipeline.triples(graph), PREFIXES)

    def statements(self, *paths: str | Path, text: str | None = None) -> Iterator[Statement]:
        """The statements of `kgx extract -f jsonl`, in input order, as they are found."""
        inputs = self._read(paths, text)
        with closing(self._pipeline.analyse(inputs)) as analyses:
            yield from self._pipeline.statements(analyses)
        _warn(inputs)

    def _read(self, paths: tuple[str | Path, ...], text: str | None) -> Inputs:
        return self._pipeline.read([*find_sources(paths), *([] if text is None else [Source("text", text=text)])])


def _warn(inputs: Inputs) -> None:
    for message in *inputs.problems, *inputs.notes:
        warnings.warn(message, SkippedTextWarning, stacklevel=3)


def extract(*paths: str | Path, text: str | None = None, settings: Settings | None = None) -> "rdflib.Graph":
    """The graph of the files and folders in `paths` and the string `text`."""
    return Extractor(settings).graph(*paths, text=text)
