"""The relation model in ONNX: one encoder pass a sentence, then all its likely pairs at once."""

from collections.abc import Callable

import numpy as np

from kgx.errors import ModelError
from kgx.models.folder import ModelFolder
from kgx.models.runtime import open_session
from kgx.models.scores import SentenceScores, all_pairs, likely_arguments, mention_heads
from kgx.models.words import Floats, Indices, Words, split_words
from kgx.options import Device


class RelationModel:
    """Safe to call from several threads.

    Sentences run one at a time: int8 scales depend on everything in a batch, and a
    sentence's result must not depend on its neighbours.
    """

    def __init__(self, folder: ModelFolder, device: Device = Device.AUTO) -> None:
        self._encoder = open_session(folder.path / "encoder.onnx", device)
        self._classifier = open_session(folder.path / "classifier.onnx", device)
        self._tokenizer = folder.tokenizer()
        self.relations: list[str] = folder.settings["relations"]
        self.threshold: float = folder.settings["threshold"]
        self.calibration: list[float] = folder.settings["calibration"]
        self._knows_task8: bool = folder.settings.get("task8", False)
        self.reads_markers: bool = folder.settings.get("task8_markers", False)

    def count_pieces(self, word: str) -> int:
        return len(self._tokenizer.encode(word, add_special_tokens=False))

    def score(self, text: str) -> tuple[Words, SentenceScores]:
        words = split_words(text, self._tokenizer)
        states, [tags], [starts], [ends] = self._encode(words)
        term, argument, capital = tags.T
        pairs = all_pairs(likely_arguments(argument))
        relations = np.empty((0, 2 * len(self.relations) + 1), dtype=np.float32)
        if len(pairs):
            relations = self._classify("relations", states, pairs)
        heads = mention_heads(term, argument)
        return words, SentenceScores(term, argument, capital, heads, starts[heads], ends[heads], pairs, relations)

    def score_task8(self, text: str, pair_of: Callable[[Words], tuple[int, int]]) -> Floats:
        """The probabilities of Task 8's classes, for the two head words that `pair_of` picks."""
        if not self._knows_task8:
            raise ModelError("This model has not learnt Task 8's classes: train it with --task8.")
        words = split_words(text, self._tokenizer)
        return self._classify("task8", self._encode(words)[0], np.array([pair_of(words)])).ravel()

    def _encode(self, words: Words) -> list[Floats]:
        inputs = {name: getattr(words, name)[None] for name in ("pieces", "first_piece", "last_piece", "shapes")}
        return list(self._encoder.run(None, inputs))

    def _classify(self, task: str, states: Floats, pairs: Indices) -> Floats:
        in_first_row = np.column_stack([np.zeros(len(pairs), dtype=np.int64), pairs])
        probabilities: Floats = self._classifier.run([task], {"states": states, "pairs": in_first_row})[0]
        return probabilities
