"""The part of the relation model that does not depend on a pair: from word pieces to states, tags and bounds."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from onnxruntime import InferenceSession

from kgx.models.batching import same_length_batches
from kgx.models.runtime import open_session, uses_gpu
from kgx.models.words import Floats, Words
from kgx.options import Device

# On a CPU, a batch's activations should stay in the core's own cache.
_CPU_ROWS, _GPU_ROWS = 256, 4096


class Encoded(NamedTuple):
    """Sentences of one word count. `members` are their places among those that were given.

    states: (batch, words, state); tags: (batch, words, 3); starts, ends: (batch, words, words).
    """

    members: list[int]
    states: Floats
    tags: Floats
    starts: Floats
    ends: Floats


_OUTPUTS = list(Encoded._fields[1:])


class StagedEncoder:
    """A transformer over batches of one piece count, then a tagger over batches of one word count."""

    def __init__(self, transformer: InferenceSession, tagger: InferenceSession, most_rows: int) -> None:
        self._transformer, self._tagger, self._most_rows = transformer, tagger, most_rows

    def encode(self, sentences: Sequence[Words]) -> Iterator[Encoded]:
        edges: dict[int, Floats] = {}
        for batch in same_length_batches((len(words.pieces) for words in sentences), self._most_rows):
            [states] = self._transformer.run(["states"], {"pieces": np.array([sentences[n].pieces for n in batch])})
            for index, pieces in zip(batch, states, strict=True):
                words = sentences[index]
                edges[index] = pieces[np.column_stack([words.first_piece, words.last_piece])].reshape(len(words), -1)
        for batch in same_length_batches(map(len, sentences), self._most_rows):
            inputs = {
                "edges": np.array([edges.pop(index) for index in batch]),
                "shapes": np.array([sentences[index].shapes for index in batch]),
            }
            yield Encoded(batch, *self._tagger.run(_OUTPUTS, inputs))

    def self_attention(self, words: Words) -> Floats | None:
        """The last layer's, as (heads, words, words): from a word's last piece to all the pieces of each word."""
        if not has_output(self._transformer, "queries"):
            return None
        [queries], [keys] = self._transformer.run(["queries", "keys"], {"pieces": words.pieces[None]})
        logits = np.einsum("whs,phs->hwp", queries[words.last_piece], keys) / np.sqrt(keys.shape[-1])
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        piece = np.arange(len(words.pieces))[:, None]
        in_word = (words.first_piece <= piece) & (piece <= words.last_piece)
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True) @ in_word, dtype=np.float32)


class WholeEncoder:
    """One graph, given one sentence at a time: in folders of format 1, its int8 scales depend on the whole batch."""

    def __init__(self, session: InferenceSession) -> None:
        self._session = session
        self._inputs = [argument.name for argument in session.get_inputs()]

    def encode(self, sentences: Sequence[Words]) -> Iterator[Encoded]:
        return (Encoded([index], *self._run(_OUTPUTS, words)) for index, words in enumerate(sentences))

    def self_attention(self, words: Words) -> Floats | None:
        return self._run(["self_attention"], words)[0][0] if has_output(self._session, "self_attention") else None

    def _run(self, outputs: list[str], words: Words) -> list[Floats]:
        return list(self._session.run(outputs, {name: getattr(words, name)[None] for name in self._inputs}))


def open_encoder(folder: Path, device: Device) -> StagedEncoder | WholeEncoder:
    session = open_session(folder / "encoder.onnx", device)
    if has_output(session, "tags"):
        return WholeEncoder(session)
    most_rows = _GPU_ROWS if uses_gpu(device) else _CPU_ROWS
    return StagedEncoder(session, open_session(folder / "tagger.onnx", device), most_rows)


def has_output(session: InferenceSession, name: str) -> bool:
    return any(output.name == name for output in session.get_outputs())
