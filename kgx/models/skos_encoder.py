"""The SKOS model's encoder, which reads one term or two together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kgx.folding import tidy
from kgx.models.batching import same_length_batches
from kgx.models.folder import ModelFolder
from kgx.models.runtime import open_session
from kgx.options import Device
from kgx.parallel import ordered_map

_PIECES_PER_BATCH = 192
_Text = tuple[tuple[int, ...], int]  # its pieces, and how many of them are the first term's


class TermReader:
    def __init__(self, folder: ModelFolder, device: Device, jobs: int) -> None:
        self._session, self._jobs = open_session(folder.path / "encoder.onnx", device), jobs
        self._inputs = [given.name for given in self._session.get_inputs()]
        self.tokenizer = folder.tokenizer()
        self.dimensions: int = folder.settings["dimensions"]

    def read(self, texts: Sequence[Sequence[str]], terms_each: int) -> NDArray[np.float32]:
        """Shape (texts, terms_each, dimensions): the mean of each term's states, at unit length."""
        row_of: dict[_Text, int] = {}
        encodings = (self.tokenizer.encode(tidy(first), tidy(rest[0]) if rest else None) for first, *rest in texts)
        rows = [row_of.setdefault((tuple(text.ids), text.type_ids.count(0)), len(row_of)) for text in encodings]
        distinct = list(row_of)
        vectors = np.empty((len(distinct), terms_each, self.dimensions), dtype=np.float32)

        def encode(batch: list[int]) -> NDArray[np.float32]:
            pieces = np.array([distinct[row][0] for row in batch], dtype=np.int64)
            segments = (np.arange(pieces.shape[1]) >= [[distinct[row][1]] for row in batch]).astype(np.int64)
            feed = {"pieces": pieces, "segments": segments}
            [states] = self._session.run(["states"], {name: feed[name] for name in self._inputs})
            # Pooled here, as onnxruntime's sums round differently in batches of different sizes.
            sums = np.stack([(states * (segments == term)[..., None]).sum(axis=1) for term in range(terms_each)], 1)
            units: NDArray[np.float32] = sums / np.linalg.norm(sums, axis=2, keepdims=True).clip(1e-12)
            return units

        batches = list(same_length_batches((len(pieces) for pieces, _ in distinct), _PIECES_PER_BATCH))
        for batch, encoded in zip(batches, ordered_map(encode, batches, self._jobs), strict=True):
            vectors[batch] = encoded
        return vectors[rows]
