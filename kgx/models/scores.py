"""What the relation model says about one sentence. Labels and a teacher's answers take the same form."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgx.models.words import Floats, Indices, Words

MENTION_FLOOR = 0.1
ARGUMENT_FLOOR = 0.05
MAX_ARGUMENTS = 32


@dataclass(frozen=True, slots=True)
class SentenceScores:
    """Probabilities over a sentence's words. A mention is anchored at its head word.

    term, argument: (words,), that the word heads a term, or an argument of a statement.
    capital: (words,), that the word has a capital wherever it stands. As a target, NaN means unknown.
    heads: (mentions,), the words for which bounds are given, in order.
    starts, ends: (mentions, words), that the mention begins, or ends, at each word.
    pairs: (pairs, 2), head words, the earlier one first.
    relations: (pairs, classes), as `relation_class` numbers them.
    """

    term: Floats
    argument: Floats
    capital: Floats
    heads: Indices
    starts: Floats
    ends: Floats
    pairs: Indices
    relations: Floats


class Explanation(NamedTuple):
    """What the model looked at for one pair. None stands for something that a model folder lacks.

    probabilities: (classes,); attention: (heads, words); self_attention: (heads, words, words).
    types: (2, latent types), each entity's likeness to each type.
    """

    words: Words
    probabilities: Floats
    attention: Floats
    self_attention: Floats | None = None
    types: Floats | None = None


def relation_class(relation: int, *, subject_first: bool) -> int:
    """Class 0 is no relation; then come two classes a relation, one for each direction."""
    return 2 * relation + (1 if subject_first else 2)


def mention_heads(term: Floats, argument: Floats) -> Indices:
    return np.flatnonzero((term > MENTION_FLOOR) | (argument > ARGUMENT_FLOOR))


def likely_arguments(argument: Floats, most: int = MAX_ARGUMENTS) -> Indices:
    """The words worth pairing, in order. The cap bounds the work for a sentence."""
    likely = np.flatnonzero(argument > ARGUMENT_FLOOR)
    if len(likely) > most:
        likely = np.sort(np.argsort(-argument, kind="stable")[:most])
    return likely


def all_pairs(heads: Indices) -> Indices:
    earlier, later = np.nonzero(heads[:, None] < heads)
    return np.stack([heads[earlier], heads[later]], axis=1)


def likeliest_relations(scores: SentenceScores) -> tuple[Indices, Floats]:
    """Each pair's likeliest class other than none, and its probability."""
    return 1 + scores.relations[:, 1:].argmax(axis=1), scores.relations[:, 1:].max(axis=1)


def log_odds(probability: Floats, margin: float = 1e-3) -> Floats:
    """Finite, as no probability counts as nearer than `margin` to 0 or 1."""
    bounded = probability.clip(margin, 1 - margin)
    logarithms: Floats = np.log(bounded / (1 - bounded))
    return logarithms
