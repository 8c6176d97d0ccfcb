"""Notices a term whose company differs sharply between documents, as "bond" does in finance and chemistry."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

CONTEXTS_KEPT = 4
MIN_MENTIONS = 10
_COMPANIONS_KEPT = 60
_MIN_COMPANIONS = 15
_MAX_SIMILARITY = 0.03


class Context(NamedTuple):
    """The terms that share a sentence with a term in one document, commonest first."""

    mentions: int
    document: str
    companions: tuple[tuple[str, int], ...]


def companions_of(keys: Collection[str], together: Mapping[tuple[str, str], int]) -> dict[str, list[tuple[str, int]]]:
    companions: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for pair, count in together.items():
        for key, other in pair, pair[::-1]:
            if key in keys:
                companions[key][other] = count
    return {key: seen.most_common(_COMPANIONS_KEPT) for key, seen in companions.items() if len(seen) >= _MIN_COMPANIONS}


def _word_weights(key: str, context: Context) -> dict[str, float]:
    words: Counter[str] = Counter()
    for companion, count in context.companions:
        words.update(dict.fromkeys((word for word in companion.split() if word not in (*key.split(), "of")), count))
    return {word: math.sqrt(count / words.total()) for word, count in words.items()}


def two_meanings_note(key: str, contexts: Sequence[Context]) -> str | None:
    """A note for the editor, if two documents that use the term a lot surround it with quite different words."""
    for pair in combinations(contexts, 2):
        first, second = (_word_weights(key, context) for context in pair)
        if sum(weight * second.get(word, 0) for word, weight in first.items()) < _MAX_SIMILARITY:
            uses = (f"with {', '.join(name for name, _ in use.companions[:3])} in {use.document}" for use in pair)
            return f"May have two meanings: it goes {', but '.join(uses)}."
    return None
