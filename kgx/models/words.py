"""A sentence as the relation model sees it: words, their shapes and their word pieces.

The model scores words, not pieces, so that a teacher and a student with different
tokenizers agree on every index.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Indices = NDArray[np.int64]
Floats = NDArray[np.float32]

# Combining accents and soft hyphens are not \w, but belong to their word.
WORD = re.compile(r"\w[\w\u0300-\u036f\u00ad]*|[^\w\s]")
_WHITESPACE = re.compile(r"[^\S ]")
SHAPE_COUNT = 12


@dataclass(frozen=True, slots=True)
class Words:
    """One sentence. Every array but `pieces` has one entry a word."""

    text: str
    starts: Indices
    ends: Indices
    shapes: Indices
    pieces: Indices
    first_piece: Indices
    last_piece: Indices

    def __len__(self) -> int:
        return len(self.starts)


@lru_cache(maxsize=20_000)
def _letter_case(written: str) -> int:
    word = normalize("NFC", written)
    if word.islower():
        return 0
    if word.istitle():
        return 1
    if word.isupper():
        return 2
    if word.isdigit():
        return 3
    return 4 if word[0].isalnum() else 5


def split_words(text: str, tokenizer: Tokenizer) -> Words:
    """Split a sentence of at least one word, and align the words with the tokenizer's pieces."""
    encoding = tokenizer.encode(_WHITESPACE.sub(" ", text))
    found = [(*word.span(), _letter_case(word[0])) for word in WORD.finditer(text)]
    starts, ends, cases = np.array(found, dtype=np.int64).T
    shapes = 2 * cases
    shapes[1:] += starts[1:] == ends[:-1]
    piece_starts, piece_ends = np.array(encoding.offsets[1:-1], dtype=np.int64).reshape(-1, 2).T
    first = np.searchsorted(piece_ends, starts, side="right") + 1
    last = np.searchsorted(piece_starts, ends, side="left")
    return Words(text, starts, ends, shapes, np.array(encoding.ids, dtype=np.int64), first, last)
