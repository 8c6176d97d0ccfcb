"""What can be told of each node from its label, its counts and the rest of its corpus."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kgx.graph import Node
from kgx.models.scores import log_odds
from kgx.models.skos_wording import Wording
from kgx.models.words import Floats
from kgx.parallel import in_parts

_KEY_TERMS = 300
_NEAREST_KEY_TERMS = 5
_AT_ONCE = 4096
_OFTEN = 30
VectorsAt = Callable[[Sequence[int]], Floats]


class WordTraits(NamedTuple):
    """Of a word in English at large."""

    rarity: float
    is_ambiguous: bool
    is_everyday: bool


def traits_of(
    nodes: Sequence[Node], wordings: Sequence[Wording], vectors_at: VectorsAt, describe: Callable[[str], WordTraits]
) -> Floats:
    """A row for each node."""
    parts = in_parts(_own_traits(nodes, wordings, describe), _AT_ONCE)
    own = np.concatenate([np.array(rows, dtype=np.float32) for rows in parts])
    return np.column_stack([own, log_odds(own[:, 0], 0.01), _topicality(nodes, vectors_at)])


def _own_traits(
    nodes: Sequence[Node], wordings: Sequence[Wording], describe: Callable[[str], WordTraits]
) -> Iterator[tuple[float, ...]]:
    headed = Counter(head for words in wordings for head in words.heads)
    mentions: Counter[str] = Counter()
    for node, words in zip(nodes, wordings, strict=True):
        for word in words.words:
            mentions[word] += node.frequency
    for node, words in zip(nodes, wordings, strict=True):
        parts, label = words.key.split() or [""], node.label
        head, is_one_word = describe(words.head_word), len(parts) == 1
        rarities = [describe(part).rarity for part in parts]
        in_corpus = [math.log1p(mentions[part]) for part in parts]
        yield (
            node.termhood,
            math.log(min(node.frequency, _OFTEN)),
            node.frequency == 1,
            node.is_defined,
            node.is_name,
            bool(node.alt_labels),
            math.log1p(headed[words.key]),
            node.frequency / max(node.frequency, min(mentions[part] for part in parts)),
            is_one_word,
            min(len(parts), 5),
            words.head_word != parts[-1],
            "and" in parts or "or" in parts,
            label[0].isupper(),
            label.isupper(),
            not label.replace(" ", "").replace("-", "").isalpha(),
            "-" in label,
            len(label) < 4,
            rarities[0],
            *head,
            head.is_ambiguous and is_one_word,
            head.is_everyday and is_one_word,
            max(rarities),
            max(rarities) * is_one_word,
            in_corpus[0],
            in_corpus[-1],
            min(in_corpus),
        )


def _topicality(nodes: Sequence[Node], vectors_at: VectorsAt) -> Floats:
    """How near each node is to the corpus's key terms: to all of them, and to the nearest few."""
    weights = np.array([node.score for node in nodes])
    keys = vectors_at(np.argsort(-weights, kind="stable")[:_KEY_TERMS].tolist())
    parts = []
    for rows in in_parts(range(len(nodes)), _AT_ONCE):
        cosines = np.sort(vectors_at(rows) @ keys.T)
        parts.append(np.column_stack([cosines.mean(axis=1), cosines[:, -_NEAREST_KEY_TERMS:].mean(axis=1)]))
    nearness = np.concatenate(parts)
    relative: Floats = nearness - nearness.mean(axis=0)
    return relative
