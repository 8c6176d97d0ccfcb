"""The SKOS model in ONNX: a term encoder, a feed-forward network over two terms' vectors, and a ranker of parents."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgx.models.folder import ModelFolder
from kgx.models.runtime import open_session
from kgx.models.scores import log_odds
from kgx.models.skos_encoder import TermReader
from kgx.models.skos_wording import OVERLAPS, Wording, overlaps, wording
from kgx.options import Device
from kgx.parallel import ordered_map

RELATIONS = ("broader", "narrower", "related", "none")
SWAPPED = [1, 0, 2, 3]
CALIBRATION_INPUTS = len(RELATIONS) + 2 * len(OVERLAPS) + 2
Floats = NDArray[np.float32]
Rows = NDArray[np.int64]
_PAIRS_PER_BATCH = 512
_LEAST_PROBABILITY = 1e-4
_LEAST_IN_A_LIST = 0.15  # for a folder that names no threshold


class Terms(NamedTuple):
    """Terms as the pair network reads them."""

    vectors: Floats
    wordings: Sequence[Wording]


class PairScores(NamedTuple):
    """`relations` has a probability for each of RELATIONS.

    A broader term may also be a whole or a field. `is_kind` is the chance that the first term is strictly a kind
    of the second, and `are_siblings` that they share a parent.
    """

    relations: Floats
    is_kind: Floats
    overlaps: Floats
    are_siblings: Floats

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


def _calibrated(logits: Floats, cosines: Floats, shared: Floats, calibration: Floats) -> Floats:
    # No matrix product here: its rounding would depend on the size of the batch.
    ahead, back = (np.vecdot(way[:, None], calibration.T) for way in both_ways(logits, cosines, shared))
    logits = logits + (ahead + back[:, SWAPPED])
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    # Added in this order, the total is the same to the last bit for a swapped pair.
    chances: Floats = odds / ((odds[:, :1] + odds[:, 1:2]) + (odds[:, 2:3] + odds[:, 3:]))
    return chances


class SkosModel:
    """Activations are quantised row by row, so no result depends on what else is in its batch.

    A folder of format 1 has no list ranker. It cannot read two terms together, and nor can one built on word vectors.
    """

    def __init__(self, folder: ModelFolder, device: Device = Device.AUTO, jobs: int = 1) -> None:
        self._path, self._jobs, self._reader = folder.path, jobs, TermReader(folder, device, jobs)
        # Not all are opened now: few commands need them all, and training fits the rankers to the others' output.
        self._session = cache(lambda name: open_session(folder.path / f"{name}.onnx", device))
        for needed in "pairs", "queries":
            self._session(needed)
        settings = folder.settings
        self._calibration = np.array(settings["calibration"], dtype=np.float32)
        self._joint_calibration = np.array(settings.get("joint_calibration", []), dtype=np.float32)
        self.dimensions = self._reader.dimensions
        self.ranks_lists: bool = settings["format_version"] > 1
        self.least_in_a_list: float = settings.get("thresholds", {}).get("parent_in_a_list", _LEAST_IN_A_LIST)

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the vectors would."""
        content = b"".join((self._path / name).read_bytes() for name in ("encoder.onnx", "tokenizer.json"))
        return hashlib.sha256(content).hexdigest()[:20]

    def pieces(self, word: str) -> list[int]:
        ids: list[int] = self._reader.tokenizer.encode(word, add_special_tokens=False).ids
        return ids

    def embed(self, terms: Sequence[str]) -> Floats:
        """A unit vector for each term, or zeros if a model on word vectors knows none of its words."""
        return self._reader.read([(term,) for term in terms], 1)[:, 0]

    def classify(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """A probability for each of RELATIONS. "broader" means that the second term is broader than the first.

        It also reads the two terms together, so it is surer than `compare`, and far slower for many pairs of few terms.
        """
        if not pairs:
            return np.empty((0, len(RELATIONS)), np.float32)
        first, second = (self.embed(terms) for terms in zip(*pairs, strict=True))
        shared = overlaps((wording(a), wording(b)) for a, b in pairs)
        logits, calibration = self._judge("pairs", first, second, shared), self._calibration
        if self._joint_calibration.size:
            together = self._together(pairs) + self._together([(b, a) for a, b in pairs])[:, SWAPPED]
            logits, calibration = (logits / 2 + together / 4).astype(np.float32), self._joint_calibration
        return _calibrated(logits, (first * second).sum(axis=1), shared, calibration)

    def _together(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        first, second = np.ascontiguousarray(self._reader.read(pairs, 2).swapaxes(0, 1))
        return self._judge("joint", first, second, overlaps((wording(a), wording(b)) for a, b in pairs))

    def compare(self, firsts: Terms, seconds: Terms, pairs: Rows) -> PairScores:
        """Each of `pairs` is a row of `firsts` and a row of `seconds`. Swapping them swaps the result exactly."""

        def run(batch: slice) -> list[Floats]:
            first, second = firsts.vectors[pairs[batch, 0]], seconds.vectors[pairs[batch, 1]]
            shared = overlaps((firsts.wordings[a], seconds.wordings[b]) for a, b in pairs[batch].tolist())
            logits = self._logits("pairs", first, second, shared)
            relations = _calibrated(logits[:, :4], (first * second).sum(axis=1), shared, self._calibration)
            is_kind, are_siblings = 1 / (1 + np.exp(-logits[:, 4:].T.clip(-30, 30)))
            return [relations, is_kind, shared, are_siblings]

        if not len(pairs):
            nothing = np.empty(0, np.float32)
            return PairScores(nothing.reshape(0, len(RELATIONS)), nothing, overlaps([]), nothing)
        return PairScores(*self._in_batches(run, len(pairs)))

    def parent_queries(self, vectors: Floats) -> Floats:
        """For each term, a unit vector near those of its likely parents."""
        session = self._session("queries")
        return self._in_batches(lambda batch: session.run(None, {"vectors": vectors[batch]}), len(vectors))[0]

    def rank(self, features: Floats, ranker: Literal["ranker", "list_ranker"] = "ranker") -> Floats:
        """For each candidate parent, the log odds against the term having no parent among its candidates."""
        session = self._session(ranker)
        known = features[:, : session.get_inputs()[0].shape[1]]
        return self._in_batches(lambda batch: session.run(None, {"features": known[batch]}), len(known))[0]

    def _judge(self, network: str, first: Floats, second: Floats, shared: Floats) -> Floats:
        """The uncalibrated logits of RELATIONS."""
        [logits] = self._in_batches(lambda b: [self._logits(network, first[b], second[b], shared[b])], len(first))
        return logits[:, : len(RELATIONS)]

    def _logits(self, network: str, first: Floats, second: Floats, shared: Floats) -> Floats:
        """Of RELATIONS, of being a kind and of being siblings. Not every network gives the last: then it is zero."""
        session, feed = self._session(network), {"first": first, "second": second, "overlaps": shared}
        answers = session.run(None, {given.name: feed[given.name] for given in session.get_inputs()})
        return np.column_stack([*answers, np.zeros(len(first), np.float32)])[:, : len(RELATIONS) + 2]

    def _in_batches(self, run: Callable[[slice], list[Floats]], count: int) -> list[Floats]:
        batches = [slice(start, start + _PAIRS_PER_BATCH) for start in range(0, count, _PAIRS_PER_BATCH)]
        wholes: list[Floats] = []
        for batch, parts in zip(batches, ordered_map(run, batches, self._jobs), strict=True):
            wholes = wholes or [np.empty((count, *part.shape[1:]), part.dtype) for part in parts]
            for whole, part in zip(wholes, parts, strict=True):
                whole[batch] = part
        return wholes
