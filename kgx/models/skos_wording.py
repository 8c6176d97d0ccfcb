"""What the words of two terms have in common. Vectors blur this, so the SKOS network is told outright."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import chain, takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgx.folding import PREPOSITIONS, Folding

OVERLAPS = ("is_head", "is_contained", "same_head_word", "head_word_shared", "words_shared", "stems_shared", "length")
_QUALIFIER = re.compile(r"(?<=\S)\s*\([^()]*\)\s*$")
_PREPOSITIONS = PREPOSITIONS | {"against", "between", "at"}
_SMALL_WORDS = _PREPOSITIONS | {"and", "or", "the", "a", "an"}
_STEM_LETTERS = 5
_LONG_TERM = 4
_SHORTEST_ENDING, _SHORTEST_PREFIX, _LONGEST_PREFIX = 4, 2, 15  # letters


class Wording(NamedTuple):
    """A term's folded words. `heads` are the shorter terms that it may name a kind of, longest first."""

    key: str
    heads: tuple[str, ...]
    head_word: str
    words: frozenset[str]
    stems: frozenset[str]


@cache
def _folding() -> Folding:
    return Folding()


@lru_cache(maxsize=50_000)
def _folded_words(word: str) -> list[str]:
    return _folding().term_key(word).casefold().split()


@lru_cache(maxsize=20_000)
def wording(term: str) -> Wording:
    """The heads of "high rate of interest" are "rate of interest", "high rate" and "rate"."""
    written = [_folded_words(word) for word in _QUALIFIER.sub("", term).split()]
    words = [word for parts in written for word in parts]
    # The "to" of "mass-to-charge ratio" is no word of its own.
    before = takewhile(lambda parts: " ".join(parts) not in _PREPOSITIONS, written[1:])
    end = sum(map(len, [*written[:1], *before]))
    starts = range(max(0, end - _LONG_TERM), end)
    heads = [words[start:stop] for stop in sorted({len(words), end}, reverse=True) for start in starts]
    content = frozenset(words) - _SMALL_WORDS
    return Wording(
        " ".join(words),
        tuple(" ".join(head) for head in heads if head != words),
        words[end - 1] if words else "",
        content,
        frozenset(word[:_STEM_LETTERS] for word in content),
    )


def endings(term: Wording) -> list[str]:
    """What the head word would be a kind of, were it a closed compound: "chemistry" for "biochemistry"."""
    last_start = min(len(term.head_word) - _SHORTEST_ENDING, _LONGEST_PREFIX)
    return [term.head_word[start:] for start in range(_SHORTEST_PREFIX, last_start + 1)]


def _overlap(term: Wording, other: Wording) -> tuple[float, ...]:
    """How much of `other` is in `term`."""
    size = len(other.words) or 1
    return (
        other.key in term.heads,
        len(other.key) > 3 and other.key in term.key,
        other.head_word == term.head_word,
        other.head_word in term.words,
        len(other.words & term.words) / size,
        len(other.stems & term.stems) / size,
        size / _LONG_TERM if size < _LONG_TERM else 1.0,
    )


def overlaps(pairs: Iterable[tuple[Wording, Wording]]) -> NDArray[np.float32]:
    """Shape (pairs, 2, OVERLAPS): the second term within the first, then the first within the second."""
    rows = (_overlap(first, second) + _overlap(second, first) for first, second in pairs)
    return np.fromiter(chain.from_iterable(rows), np.float32).reshape(-1, 2, len(OVERLAPS))
