"""The SKOS model in ONNX: a term encoder, a feed-forward network over two terms' vectors, and a ranker of parents."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from kgx.folding import tidy
from kgx.models.folder import ModelFolder
from kgx.models.runtime import open_session
from kgx.models.skos_wording import OVERLAPS, Wording, overlaps, wording
from kgx.options import Device
from kgx.parallel import ordered_map

RELATIONS = ("broader", "narrower", "related", "none")
Floats = NDArray[np.float32]
Rows = NDArray[np.int64]
_TERMS_PER_BATCH = 32
_PAIRS_PER_BATCH = 512


class Terms(NamedTuple):
    """Terms as the pair network reads them."""

    vectors: Floats
    wordings: Sequence[Wording]


class PairScores(NamedTuple):
    """`relations` has a probability for each of RELATIONS.

    A broader term may also be a whole or a field. `is_kind` is the chance that the first term is strictly a kind
    of the second.
    """

    relations: Floats
    is_kind: Floats
    overlaps: Floats

    @property
    def is_head(self) -> Floats:
        """Whether the second term is the head of the first, as "pig" is of "guinea pig"."""
        return self.overlaps[:, 0, OVERLAPS.index("is_head")]


class SkosModel:
    """Activations are quantised row by row, so no result depends on what else is in its batch."""

    def __init__(self, folder: ModelFolder, device: Device = Device.AUTO, jobs: int = 1) -> None:
        self._path, self._device, self._jobs = folder.path, device, jobs
        self._encoder, self._pairs, self._queries = (
            open_session(folder.path / f"{name}.onnx", device) for name in ("encoder", "pairs", "queries")
        )
        self._tokenizer = folder.tokenizer()
        self._dimensions: int = folder.settings["dimensions"]

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the vectors would."""
        content = b"".join((self._path / name).read_bytes() for name in ("encoder.onnx", "tokenizer.json"))
        return hashlib.sha256(content).hexdigest()[:20]

    def embed(self, terms: Sequence[str]) -> Floats:
        """A unit vector for each term."""
        row_of: dict[tuple[int, ...], int] = {}
        rows = [row_of.setdefault(tuple(self._tokenizer.encode(tidy(term)).ids), len(row_of)) for term in terms]
        by_length = defaultdict(list)  # so that nothing is padded
        for pieces in row_of:
            by_length[len(pieces)].append(pieces)
        batches = [
            same[start : start + _TERMS_PER_BATCH]
            for same in by_length.values()
            for start in range(0, len(same), _TERMS_PER_BATCH)
        ]
        vectors = np.empty((len(row_of), self._dimensions), dtype=np.float32)
        encoded = ordered_map(lambda batch: self._encoder.run(None, {"pieces": np.array(batch)}), batches, self._jobs)
        for batch, [batch_vectors] in zip(batches, encoded, strict=True):
            vectors[[row_of[pieces] for pieces in batch]] = batch_vectors
        return vectors[rows]

    def classify(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """A probability for each of RELATIONS. "broader" means that the second term is broader than the first."""
        row_of: dict[str, int] = {}
        rows = np.array([row_of.setdefault(term, len(row_of)) for pair in pairs for term in pair], dtype=np.int64)
        terms = Terms(self.embed(list(row_of)), [wording(term) for term in row_of])
        return self.compare(terms, terms, rows.reshape(-1, 2)).relations

    def compare(self, firsts: Terms, seconds: Terms, pairs: Rows) -> PairScores:
        """Each of `pairs` is a row of `firsts` and a row of `seconds`. Swapping them swaps the result exactly."""

        def run(batch: slice) -> list[Floats]:
            first, second = pairs[batch].T
            shared = overlaps((firsts.wordings[a], seconds.wordings[b]) for a, b in pairs[batch].tolist())
            inputs = {"first": firsts.vectors[first], "second": seconds.vectors[second], "overlaps": shared}
            logits, kind_logits = self._pairs.run(None, inputs)
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            # Added in this order, the total is the same to the last bit for a swapped pair.
            total = (odds[:, 0] + odds[:, 1]) + (odds[:, 2] + odds[:, 3])
            return [odds / total[:, None], 1 / (1 + np.exp(-kind_logits.clip(-30, 30))), shared]

        if not len(pairs):
            return PairScores(np.empty((0, len(RELATIONS)), np.float32), np.empty(0, np.float32), overlaps([]))
        return PairScores(*self._in_batches(run, len(pairs)))

    def parent_queries(self, vectors: Floats) -> Floats:
        """For each term, a unit vector near those of its likely parents."""
        return self._in_batches(lambda batch: self._queries.run(None, {"vectors": vectors[batch]}), len(vectors))[0]

    def rank(self, features: Floats) -> Floats:
        """For each candidate parent, the log odds against the term having no parent among its candidates."""
        return self._in_batches(lambda batch: self._ranker.run(None, {"features": features[batch]}), len(features))[0]

    @cached_property
    def _ranker(self) -> InferenceSession:
        # Opened late, because training fits it to the other parts' output.
        return open_session(self._path / "ranker.onnx", self._device)

    def _in_batches(self, run: Callable[[slice], list[Floats]], count: int) -> list[Floats]:
        batches = [slice(start, start + _PAIRS_PER_BATCH) for start in range(0, count, _PAIRS_PER_BATCH)]
        return [np.concatenate(parts) for parts in zip(*ordered_map(run, batches, self._jobs), strict=True)]
