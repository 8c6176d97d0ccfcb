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
from kgx.models.scores import log_odds
from kgx.models.skos_wording import OVERLAPS, Wording, overlaps, wording
from kgx.options import Device
from kgx.parallel import ordered_map

RELATIONS = ("broader", "narrower", "related", "none")
SWAPPED = [1, 0, 2, 3]
CALIBRATION_INPUTS = len(RELATIONS) + 2 * len(OVERLAPS) + 2
Floats = NDArray[np.float32]
Rows = NDArray[np.int64]
_TERMS_PER_BATCH = 32
_PAIRS_PER_BATCH = 512
_LEAST_PROBABILITY = 1e-4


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
    def broader_log_odds(self) -> Floats:
        return log_odds(self.relations[:, 0], _LEAST_PROBABILITY)

    @property
    def kind_log_odds(self) -> Floats:
        return log_odds(self.is_kind, _LEAST_PROBABILITY)

    @property
    def is_head(self) -> NDArray[np.bool_]:
        """Whether the second term is the head of the first, as "pig" is of "guinea pig"."""
        return self.overlaps[:, 0, OVERLAPS.index("is_head")] > 0

    @property
    def is_headed_by_first(self) -> NDArray[np.bool_]:
        return self.overlaps[:, 1, OVERLAPS.index("is_head")] > 0


def both_ways(logits: Floats, cosines: Floats, shared: Floats) -> list[Floats]:
    """What the calibration reads, for the pairs as given and swapped: (pairs, CALIBRATION_INPUTS) each."""
    relative = logits - logits[:, 3:]
    ways = (relative, shared[:, 0], shared[:, 1]), (relative[:, SWAPPED], shared[:, 1], shared[:, 0])
    return [np.column_stack([*way, cosines, np.ones_like(cosines)]) for way in ways]


class SkosModel:
    """Activations are quantised row by row, so no result depends on what else is in its batch."""

    def __init__(self, folder: ModelFolder, device: Device = Device.AUTO, jobs: int = 1) -> None:
        self._path, self._device, self._jobs = folder.path, device, jobs
        self._encoder, self._pairs, self._queries = (
            open_session(folder.path / f"{name}.onnx", device) for name in ("encoder", "pairs", "queries")
        )
        self._tokenizer = folder.tokenizer()
        self._dimensions: int = folder.settings["dimensions"]
        self._calibration = np.array(folder.settings["calibration"], dtype=np.float32)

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
        for batch, encoded in zip(batches, ordered_map(self._encode, batches, self._jobs), strict=True):
            vectors[[row_of[pieces] for pieces in batch]] = encoded
        return vectors[rows]

    def _encode(self, batch: list[tuple[int, ...]]) -> Floats:
        [states] = self._encoder.run(None, {"pieces": np.array(batch, dtype=np.int64)})
        # Pooled here, as onnxruntime's sums round differently in batches of different sizes.
        sums = states.sum(axis=1)
        vectors: Floats = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return vectors

    def classify(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """A probability for each of RELATIONS. "broader" means that the second term is broader than the first."""
        row_of: dict[str, int] = {}
        rows = np.array([row_of.setdefault(term, len(row_of)) for pair in pairs for term in pair], dtype=np.int64)
        terms = Terms(self.embed(list(row_of)), [wording(term) for term in row_of])
        return self.compare(terms, terms, rows.reshape(-1, 2)).relations

    def compare(self, firsts: Terms, seconds: Terms, pairs: Rows) -> PairScores:
        """Each of `pairs` is a row of `firsts` and a row of `seconds`. Swapping them swaps the result exactly."""

        def run(batch: slice) -> list[Floats]:
            first, second = firsts.vectors[pairs[batch, 0]], seconds.vectors[pairs[batch, 1]]
            shared = overlaps((firsts.wordings[a], seconds.wordings[b]) for a, b in pairs[batch].tolist())
            logits, kind_logits = self._pairs.run(None, {"first": first, "second": second, "overlaps": shared})
            ways = both_ways(logits, (first * second).sum(axis=1), shared)
            # No matrix product here: its rounding would depend on the size of the batch.
            ahead, back = ((way[:, :, None] * self._calibration).sum(axis=1) for way in ways)
            logits = logits + (ahead + back[:, SWAPPED])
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
