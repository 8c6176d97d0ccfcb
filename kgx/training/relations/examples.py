"""Labelled sentences and Task 8 records, turned into targets for the network."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from tokenizers import Tokenizer

from kgx import task8
from kgx.evaluation.labelled import LabelledSentence
from kgx.folding import PREPOSITIONS
from kgx.models.scores import SentenceScores, relation_class
from kgx.models.words import WORD, Floats, Words, split_words
from kgx.training.relations.parts import MAX_WORDS_AFTER_HEAD, MAX_WORDS_BEFORE_HEAD


@dataclass(frozen=True)
class Example:
    """A whole sentence with its targets. A row of zeros in `targets.relations` is left out of the loss."""

    words: Words
    targets: SentenceScores


@dataclass(frozen=True)
class MarkedPair:
    """A Task 8 record: the head words of its two entities, and the index of its class."""

    words: Words
    pair: tuple[int, int]
    label: int


@dataclass(frozen=True)
class _Span:
    first: int
    head: int
    last: int

    def holds(self, other: "_Span") -> bool:
        return self != other and self.first <= other.first and other.last <= self.last


def to_marked_pair(record: task8.Record, tokenizer: Tokenizer, labels: Sequence[str]) -> MarkedPair:
    marked = record.with_markers()
    words = split_words(marked.text, tokenizer)
    return MarkedPair(words, marked.head_words(words), labels.index(record.label))


def _head(words: Words, first: int, last: int) -> int:
    """The last word before any preposition: "law" in "law of demand"."""
    tokens = [words.text[words.starts[i] : words.ends[i]] for i in range(first, last + 1)]
    for index in range(1, len(tokens) - 1):
        if tokens[index] in PREPOSITIONS and words.starts[first + index] > words.ends[first + index - 1]:
            tokens = tokens[:index]
            break
    return first + max((index for index, token in enumerate(tokens) if token[0].isalnum()), default=0)


def _locate(phrases: Iterable[str], words: Words) -> dict[str, list[_Span]]:
    """Each phrase's places, leaving out those inside a longer phrase unless it has no other."""
    places: dict[str, list[_Span]] = {}
    for phrase in phrases:
        places[phrase] = []
        for match in re.finditer(rf"(?<!\w){re.escape(phrase)}(?!\w)", words.text):
            first = int(np.searchsorted(words.ends, match.start(), side="right"))
            last = int(np.searchsorted(words.starts, match.end())) - 1
            places[phrase].append(_Span(first, _head(words, first, last), last))
    everything = [span for spans in places.values() for span in spans]
    return {
        phrase: [span for span in spans if not any(other.holds(span) for other in everything)] or spans
        for phrase, spans in places.items()
    }


def to_example(sentence: LabelledSentence, tokenizer: Tokenizer, relations: Sequence[str]) -> Example:
    """Labels name phrases, not places, so an edge is put on the nearest pair and the others are left out."""
    words = split_words(sentence.text, tokenizer)
    places = _locate({*sentence.terms, *(edge[side] for edge in sentence.edges for side in (0, 2))}, words)
    term, argument = np.zeros((2, len(words)), dtype=np.float32)
    mentions = {span.head: span for phrase in sentence.terms for span in places[phrase]}
    term[list(mentions)] = 1
    classes = np.eye(2 * len(relations) + 1, dtype=np.float32)
    pairs: dict[tuple[int, int], Floats] = {}
    for subject, relation, target in sentence.edges:
        options = [(a, b) for a, b in product(places[subject], places[target]) if a.head != b.head]
        for rank, (a, b) in enumerate(sorted(options, key=lambda pair: abs(pair[0].head - pair[1].head))):
            key = min(a.head, b.head), max(a.head, b.head)
            if rank:
                pairs.setdefault(key, np.zeros(len(classes), dtype=np.float32))
                continue
            pairs[key] = classes[relation_class(relations.index(relation), subject_first=a.head < b.head)]
            mentions |= {a.head: a, b.head: b}
            argument[[a.head, b.head]] = 1
    spans = [
        span
        for head, span in sorted(mentions.items())
        if head - span.first <= MAX_WORDS_BEFORE_HEAD and span.last - head <= MAX_WORDS_AFTER_HEAD
    ]
    one_hot = np.eye(len(words), dtype=np.float32)
    targets = SentenceScores(
        term,
        argument,
        np.full_like(term, np.nan),
        np.array([span.head for span in spans], dtype=np.int64),
        one_hot[[span.first for span in spans]],
        one_hot[[span.last for span in spans]],
        np.array(list(pairs), dtype=np.int64).reshape(-1, 2),
        np.array(list(pairs.values()), dtype=np.float32).reshape(-1, len(classes)),
    )
    return Example(words, targets)


def mark_capitals(examples: Sequence[Example]) -> None:
    """Set the capital targets from the text itself. A first word takes its habit elsewhere, if it has a clear one."""
    sentences = [WORD.findall(example.words.text) for example in examples]
    inner = Counter(word for sentence in sentences for word in sentence[2:])
    for example, sentence in zip(examples, sentences, strict=True):
        capital = example.targets.capital
        capital[:] = [word[0].isupper() for word in sentence]
        first = next((index for index, word in enumerate(sentence) if word[0].isalpha()), 0)
        upper, lower = inner[sentence[first]], inner[sentence[first].lower()]
        capital[first] = 1 if upper > 9 * lower else 0 if lower > 9 * upper else np.nan
