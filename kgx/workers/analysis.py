"""Sentences into analyses, in order, a chunk at a time."""

import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from kgx.models.runtime import uses_gpu
from kgx.models.words import WORD
from kgx.options import Device
from kgx.parallel import ReadAhead, ordered_map
from kgx.statements.types import Analysis
from kgx.text.sentences import Sentence
from kgx.workers.cache import Cache, cache_file
from kgx.workers.cluster import ClusterWorkers
from kgx.workers.finder import Recipe
from kgx.workers.findings import Finding, analysis_of
from kgx.workers.local import LocalWorkers

CHUNK_SENTENCES = 512
# The model's working memory, and the wait after Ctrl-C, go by a chunk's length.
CHUNK_CHARACTERS, CHUNK_WORDS = 90_000, 18_000
_FIRST_CHUNK_SENTENCES = 4
_LARGER_FOR_A_GPU = 4
# A job needs 90 MB for a full chunk, so many jobs get smaller ones.
_FULL_CHUNKS_AT_ONCE, _SMALLEST_SHARE = 4, 1 / 3


class SentenceStage:
    """Holds a few chunks for each worker, whatever the length of the input."""

    def __init__(self, recipe: Recipe, *, jobs: int, cache: Path | None = None, cluster: str | None = None) -> None:
        self._workers = LocalWorkers(recipe, jobs) if cluster is None else ClusterWorkers(recipe, cluster)
        # A cluster's devices cannot be looked at from here, so it uses GPUs only when told to.
        on_gpu = uses_gpu(recipe.device) if cluster is None else recipe.device == Device.CUDA
        self._cache_file = None if cache is None else cache_file(cache, recipe, on_gpu=on_gpu)
        self._scale = _LARGER_FOR_A_GPU if on_gpu else 1

    def analyse(self, sentences: Iterable[Sentence]) -> Generator[Analysis, None, None]:
        """Closing the generator ends the workers."""
        with self._workers.open() as (find, callers):
            if self._cache_file:
                find = Cache(self._cache_file, find)

            def run(chunk: list[Sentence]) -> tuple[list[Sentence], list[Finding]]:
                return chunk, find([sentence.text for sentence in chunk])

            with (
                closing(ReadAhead(sentences, 2 * self._scale * CHUNK_SENTENCES)) as ready,
                closing(ordered_map(run, _chunks(ready, callers, self._scale), callers)) as results,
            ):
                for chunk, findings in results:
                    for sentence, finding in zip(chunk, findings, strict=True):
                        yield analysis_of(sentence, finding)


def _chunks(ready: ReadAhead[Sentence], callers: int, scale: int) -> Iterator[list[Sentence]]:
    """A chunk is what has arrived. The first ones are small, so that even a short text reaches every core."""
    taken, share = 0, scale * min(1, max(_SMALLEST_SHARE, _FULL_CHUNKS_AT_ONCE / callers))
    while arrived := ready.take(min(int(share * CHUNK_SENTENCES), _FIRST_CHUNK_SENTENCES + taken // (2 * callers))):
        taken += len(arrived)
        text = " ".join(sentence.text for sentence in arrived)
        parts = 1 + int(max(len(text) / CHUNK_CHARACTERS, len(WORD.findall(text)) / CHUNK_WORDS) / share)
        size = math.ceil(len(arrived) / parts)
        yield from (arrived[start : start + size] for start in range(0, len(arrived), size))
