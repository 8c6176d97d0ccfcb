"""Trains the published classifier as the paper does: three balanced classes, random negatives and a 3:1 split."""

import logging
import random
from collections.abc import Collection, Sequence
from itertools import islice
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from kgx.errors import InputError
from kgx.models.skos import Floats
from kgx.options import PairFeature
from kgx.training.skos.corpus import LONGEST_TERM, Meetings, Token, Words, read_corpus, words_of
from kgx.training.skos.fit import Schedule, Trainer
from kgx.training.skos.published import CLASSES, PublishedNetwork
from kgx.training.skos.vocabularies import Pair, Vocabulary, pair_of
from kgx.training.word_vectors import WordVectors, read_word_vectors, word_tokenizer

log = logging.getLogger(__name__)
_BROADER, _RELATED, _NONE = range(len(CLASSES))
_EPOCHS, _PAIRS_PER_STEP = 20, 128
_SCHEDULE = Schedule(0, 1e-3, report_steps=500, checkpoint_steps=1_000)
_FEWEST_PER_CLASS, _DRAWS_PER_NEGATIVE = 4, 100
_SURE, _CORPUS_PAIRS = 0.95, 50_000
_TAG_WEIGHT = 0.1  # of a usual word vector's length, so that the tags hardly move a term among its neighbours


class Example(NamedTuple):
    first: Words
    second: Words
    answer: int


def _is_withheld(first: Words, second: Words, withheld: Collection[Pair]) -> bool:
    return bool(withheld) and pair_of(" ".join(first), " ".join(second)) in withheld


def balanced_examples(
    vocabularies: Sequence[Vocabulary], known: Collection[str], withheld: Collection[Pair]
) -> list[Example]:
    """In random order. Terms have one or two words, all with vectors. A pair occurs once, whatever its order."""
    linked: dict[frozenset[Words], Example] = {}
    for vocabulary in vocabularies:
        terms = {concept: words_of(label) for concept, label in vocabulary.labels.items()}
        usable = {c for c, words in terms.items() if 0 < len(words) <= LONGEST_TERM and all(w in known for w in words)}
        for answer, links in (_BROADER, vocabulary.parents), (_RELATED, vocabulary.related):
            for a, b in sorted(link for link in links.pairs() if usable.issuperset(link)):
                linked.setdefault(frozenset((terms[a], terms[b])), Example(terms[a], terms[b], answer))
    rng = random.Random(0)
    broader, related = (
        [e for e in linked.values() if e.answer == c and e.first != e.second] for c in (_BROADER, _RELATED)
    )
    if (size := min(len(broader), len(related))) < _FEWEST_PER_CLASS:
        raise InputError(
            f"The published classifier needs {_FEWEST_PER_CLASS} broader and {_FEWEST_PER_CLASS} related links between "
            f"terms of one or two words that have vectors; there are {len(broader)} and {len(related)}."
        )
    pool = sorted({term for example in broader for term in example[:2]})
    unlinked: dict[frozenset[Words], Example] = {}
    for first, second in (rng.sample(pool, 2) for _ in range(_DRAWS_PER_NEGATIVE * size) if len(unlinked) < size):
        if frozenset((first, second)) not in linked and not _is_withheld(first, second, withheld):
            unlinked[frozenset((first, second))] = Example(first, second, _NONE)
    shuffled = (rng.sample([e.first, e.second], 2) for e in rng.sample(related, size))
    either_way = [Example(first, second, _RELATED) for first, second in shuffled]
    examples = [*rng.sample(broader, size), *either_way, *unlinked.values()]
    return rng.sample(examples, len(examples))


class Features:
    """Turns pairs of terms into the funnel's inputs."""

    def __init__(
        self,
        vectors: WordVectors,
        sentences: Sequence[Sequence[Token]],
        meetings: Meetings,
        chosen: Collection[PairFeature],
    ) -> None:
        tokens = {token for sentence in sentences for token in sentence if token.tag}
        if not tokens and {*chosen} - {PairFeature.SENTENCE}:
            raise InputError("--feature pos and --feature role need a parsed --corpus, in a .conllu file.")
        self._row_of, self._meetings = {word: row for row, word in enumerate(vectors.words)}, meetings
        self._roles = sorted({token.role for token in tokens}) if PairFeature.ROLE in chosen else []
        self.width = vectors.matrix.shape[1]
        self._sentence_width = self.width if PairFeature.SENTENCE in chosen else 0
        self.context = 2 * len(self._roles) + self._sentence_width
        tags = sorted({token.tag for token in tokens}) if PairFeature.POS in chosen else []
        counts = np.zeros((len(vectors.words), len(tags)), dtype=np.float32)
        for token in (token for sentence in sentences for token in sentence if tags and token.tag):
            counts[self._row_of.get(token.word, 0), tags.index(token.tag)] += token.word in self._row_of
        scale = _TAG_WEIGHT * np.median(np.linalg.norm(vectors.matrix, axis=1))
        self.table: Floats = np.hstack([vectors.matrix, scale * counts / counts.sum(1, keepdims=True).clip(1)])

    def of(self, examples: Sequence[Example]) -> list[Tensor]:
        """The first terms, the second terms, the contexts and the answers."""
        rows = [(self._sum(e.first), self._sum(e.second), self._context(e), e.answer) for e in examples]
        first, second, context, answers = (torch.from_numpy(np.array(column)) for column in zip(*rows, strict=True))
        return [normalize(first), normalize(second), context, answers]

    def _sum(self, words: Sequence[str]) -> Floats:
        total: Floats = self.table[[self._row_of.get(word, 0) for word in words]].sum(0)
        return total

    def _context(self, example: Example) -> Floats:
        if not (self.context and (meeting := self._meetings.of(example.first, example.second))):
            return np.zeros(self.context, dtype=np.float32)
        roles = [meeting.roles[term] == role for term in (example.first, example.second) for role in self._roles]
        sentence = self._sum([token.word for token in meeting.sentence])[: self._sentence_width]
        return np.concatenate([roles, sentence / (np.linalg.norm(sentence) or 1)]).astype(np.float32)


class PublishedRun:
    """Reads everything when it is made, so that bad input is reported before any training."""

    def __init__(
        self,
        vocabularies: Sequence[Vocabulary],
        withheld: Collection[Pair],
        *,
        vectors: str,
        corpus: Sequence[Path],
        features: Collection[PairFeature],
    ) -> None:
        labels = [label for vocabulary in vocabularies for label in vocabulary.labels.values()]
        read, sentences = read_word_vectors(vectors, labels), read_corpus(corpus)
        known, self._withheld = set(read.words), withheld
        self.tokenizer = word_tokenizer(read.words)
        examples = balanced_examples(vocabularies, known, withheld)
        self._test, self._training = examples[: len(examples) // 4], examples[len(examples) // 4 :]
        terms = {words for words in map(words_of, labels) if known.issuperset(words)}
        self._meetings = Meetings(sentences, terms)
        self._features = Features(read, sentences, self._meetings, features)

    def train(self, work: Path, steps: int | None, *, add_pairs: bool) -> tuple[PublishedNetwork, list[str]]:
        """The network, and sentences that say how it did."""
        network = self._fit(self._training, work / "checkpoint.pt", steps)
        report = [f"Trained on {len(self._training):,} pairs. {self._score(network)}"]
        if add_pairs:
            log.info("%s", report[0])
            added = self._confident_pairs(network)
            network = self._fit(self._training + added, work / "with-corpus.pt", steps)
            counts = (f"{sum(e.answer == answer for e in added):,} {name}" for answer, name in enumerate(CLASSES))
            report.append(f"Trained again with pairs from the corpus ({', '.join(counts)}). {self._score(network)}")
        return network, report

    def _fit(self, examples: Sequence[Example], checkpoint: Path, steps: int | None) -> PublishedNetwork:
        columns, per_epoch = self._features.of(examples), ceil(len(examples) / _PAIRS_PER_STEP)

        def loss_at(network: PublishedNetwork, step: int) -> Tensor:
            epoch, batch = divmod(step - 1, per_epoch)
            rows = np.random.default_rng(epoch).permutation(len(examples))[batch::per_epoch]
            *inputs, answers = (column[rows].to(network.encoder.rows.device) for column in columns)
            return cross_entropy(network.pairs.logits(*inputs), answers)

        torch.manual_seed(0)
        network = PublishedNetwork(self._features.table, self._features.width, self._features.context)
        trainer, steps = Trainer(network, _SCHEDULE, checkpoint), steps or _EPOCHS * per_epoch
        trainer.run(loss_at, steps, of=steps)
        return trainer.averaged

    def _chances(self, network: PublishedNetwork, examples: Sequence[Example]) -> Tensor:
        return network.pairs.logits(*self._features.of(examples)[:-1]).softmax(1)

    def _score(self, network: PublishedNetwork) -> str:
        wanted, given = torch.tensor([e.answer for e in self._test]), self._chances(network, self._test).argmax(1)
        found = ((name, given[wanted == answer] == answer) for answer, name in enumerate(CLASSES))
        by_class = ", ".join(f"{name} {right.float().mean():.1%}" for name, right in found if len(right))
        return (
            f"On {len(wanted):,} test pairs the accuracy is {(given == wanted).float().mean():.1%} ({by_class}), "
            f"and {((given == _NONE) == (wanted == _NONE)).float().mean():.1%} for linked against none."
        )

    def _confident_pairs(self, network: PublishedNetwork) -> list[Example]:
        """Among the commonest pairs of the corpus that are in neither split, each in its surer order."""
        taken = {frozenset(example[:2]) for example in self._training + self._test}
        new = (pair for pair, _ in self._meetings.counts.most_common() if frozenset(pair) not in taken)
        pairs = list(islice((pair for pair in new if not _is_withheld(*pair, self._withheld)), _CORPUS_PAIRS))
        if not pairs:
            return []
        both_ways = [Example(*way, _NONE) for a, b in pairs for way in ((a, b), (b, a))]
        chances, best = self._chances(network, both_ways).reshape(len(pairs), -1).max(1)
        surest = ((number, *divmod(int(best[number]), len(CLASSES))) for number in np.flatnonzero(chances >= _SURE))
        return [both_ways[2 * number + way]._replace(answer=answer) for number, way, answer in surest]
