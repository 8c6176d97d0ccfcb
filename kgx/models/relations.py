"""The relation model in ONNX: one encoder pass a sentence, then all its likely pairs at once."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

import numpy as np

from kgx.errors import ModelError
from kgx.models.encoders import Encoded, has_output, open_encoder
from kgx.models.folder import ModelFolder
from kgx.models.runtime import open_session, uses_gpu
from kgx.models.scores import Explanation, SentenceScores, all_pairs, likely_arguments, mention_heads
from kgx.models.words import Floats, Words, split_words
from kgx.options import Device

PairOf = Callable[[Words], tuple[int, int]]
# Each pair attends to each word, so a batch of long lists would take hundreds of megabytes.
_CPU_PAIR_WORDS, _GPU_PAIR_WORDS = 8_000, 250_000


class RelationModel:
    """Safe to call from several threads. A sentence's scores are the same to the last bit, whatever comes with it."""

    def __init__(self, folder: ModelFolder, device: Device = Device.AUTO) -> None:
        self._encoder = open_encoder(folder.path, device)
        self._classifier = open_session(folder.path / "classifier.onnx", device)
        self._most_pair_words = _GPU_PAIR_WORDS if uses_gpu(device) else _CPU_PAIR_WORDS
        self._tokenizer = folder.tokenizer()
        self.relations: list[str] = folder.settings["relations"]
        self.threshold: float = folder.settings["threshold"]
        self.calibration: list[float] = folder.settings["calibration"]
        self._knows_task8: bool = folder.settings.get("task8", False)
        self.labels: list[str] | None = folder.settings.get("labels")
        self.reads_markers: bool = folder.settings.get("task8_markers", False)

    def count_pieces(self, word: str) -> int:
        return len(self._tokenizer.encode(word, add_special_tokens=False))

    def score(self, text: str) -> tuple[Words, SentenceScores]:
        return self.score_all([text])[0]

    def score_all(self, texts: Sequence[str]) -> list[tuple[Words, SentenceScores]]:
        """Fastest with a few hundred sentences."""
        sentences = [split_words(text, self._tokenizer) for text in dict.fromkeys(texts)]
        answers = {
            sentences[index].text: (sentences[index], scores)
            for batch in self._encoder.encode(sentences)
            for index, scores in zip(batch.members, self._score_batch(batch), strict=True)
        }
        return [answers[text] for text in texts]

    def _score_batch(self, batch: Encoded) -> Iterator[SentenceScores]:
        term, argument, capital = batch.tags.transpose(2, 0, 1)
        pairs = [all_pairs(likely_arguments(row)) for row in argument]
        counts = list(map(len, pairs))
        in_rows = np.column_stack([np.arange(len(pairs)).repeat(counts), np.concatenate(pairs)])
        relations = np.empty((len(in_rows), 2 * len(self.relations) + 1), dtype=np.float32)
        step = max(1, self._most_pair_words // term.shape[1])
        for part in (slice(start, start + step) for start in range(0, len(in_rows), step)):
            [relations[part]] = self._classifier.run(["relations"], {"states": batch.states, "pairs": in_rows[part]})
        for row, end in enumerate(accumulate(counts)):
            heads = mention_heads(term[row], argument[row])
            tags, bounds = (term[row], argument[row], capital[row]), (batch.starts[row, heads], batch.ends[row, heads])
            yield SentenceScores(*tags, heads, *bounds, pairs[row], relations[end - counts[row] : end])

    def score_task8(self, marked: Sequence[tuple[str, PairOf]]) -> list[Floats]:
        """For each text, the probabilities of Task 8's classes for the two head words that its function picks."""
        split = [(split_words(text, self._tokenizer), pair_of) for text, pair_of in marked]
        return [probabilities for [probabilities] in self._classify_pairs(split, ["task8"])]

    def explain_task8(self, text: str, pair_of: PairOf) -> Explanation:
        words = split_words(text, self._tokenizer)
        outputs = [name for name in ("task8", "attention", "types") if has_output(self._classifier, name)]
        [(probabilities, attention, *types)] = self._classify_pairs([(words, pair_of)], outputs)
        return Explanation(words, probabilities, attention, self._encoder.self_attention(words), *types)

    def _classify_pairs(self, marked: Sequence[tuple[Words, PairOf]], outputs: list[str]) -> list[list[Floats]]:
        if not self._knows_task8:
            raise ModelError("This model has not learnt to classify marked pairs: train it on a Task 8 file too.")
        heads = [pair_of(words) for words, pair_of in marked]
        answers: dict[int, list[Floats]] = {}
        for batch in self._encoder.encode([words for words, _ in marked]):
            pairs = np.array([(row, *heads[index]) for row, index in enumerate(batch.members)], dtype=np.int64)
            found = self._classifier.run(outputs, {"states": batch.states, "pairs": pairs})
            answers |= {index: [output[row] for output in found] for row, index in enumerate(batch.members)}
        return [answers[index] for index in range(len(marked))]
