"""The relation model in ONNX: one encoder pass a sentence, then all its likely pairs at once."""

import numpy as np

from kgx.models.folder import ModelFolder
from kgx.models.runtime import open_session
from kgx.models.scores import SentenceScores, all_pairs, likely_arguments, mention_heads
from kgx.models.words import Words, split_words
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

    def count_pieces(self, word: str) -> int:
        return len(self._tokenizer.encode(word, add_special_tokens=False))

    def score(self, text: str) -> tuple[Words, SentenceScores]:
        words = split_words(text, self._tokenizer)
        inputs = {name: getattr(words, name)[None] for name in ("pieces", "first_piece", "last_piece", "shapes")}
        states, [tags], [starts], [ends] = self._encoder.run(None, inputs)
        term, argument, capital = tags.T
        pairs = all_pairs(likely_arguments(argument))
        relations = np.empty((0, 2 * len(self.relations) + 1), dtype=np.float32)
        if len(pairs):
            in_first_row = np.column_stack([np.zeros(len(pairs), dtype=np.int64), pairs])
            [relations] = self._classifier.run(["relations"], {"states": states, "pairs": in_first_row})
        heads = mention_heads(term, argument)
        return words, SentenceScores(term, argument, capital, heads, starts[heads], ends[heads], pairs, relations)
