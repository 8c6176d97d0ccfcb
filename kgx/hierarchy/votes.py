"""Where a taxonomy keeps the concepts that are like a term, in meaning or in their words."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from kgx.models.skos import Floats
from kgx.models.skos_wording import Wording

_SHARPNESS = 12
_COMMON_WORD = 60  # labels
_MOST_VOTED = 14


@dataclass(slots=True)
class Votes:
    """The say of a term's neighbours on one concept. A neighbour's weight is its share of the closeness."""

    as_neighbour: float = 0.0
    as_parent: float = 0.0
    as_grandparent: float = 0.0
    near_children: int = 0
    nearest_child: float = 0.0
    nearest_child_gap: float = 1.0
    # The share of the labels with one of the term's words that are the concept's children.
    by_head_word: float = 0.0
    by_other_words: float = 0.0
    ends_the_term: bool = False


vote_row = attrgetter(*Votes.__slots__)


class Electorate:
    """Concepts are rows. `own` is the row of the term itself, whose links have no say."""

    def __init__(self, parents: Sequence[Sequence[int]], wordings: Sequence[Wording]) -> None:
        self._parents = parents
        self._by_word: dict[str, list[int]] = defaultdict(list)
        for row, words in enumerate(wordings):
            for word in words.words if parents[row] else ():
                self._by_word[word].append(row)

    def votes(self, term: Wording, neighbours: Sequence[int], cosines: Floats, own: int) -> dict[int, Votes]:
        weights = np.exp(_SHARPNESS * cosines)
        votes: dict[int, Votes] = defaultdict(Votes)
        for row, weight, cosine in zip(neighbours, (weights / weights.sum()).tolist(), cosines.tolist(), strict=True):
            votes[row].as_neighbour = weight
            for parent in self._parents[row]:
                if parent == own:
                    continue
                vote = votes[parent]
                if not vote.near_children:
                    vote.nearest_child, vote.nearest_child_gap = cosine, cosines[0] - cosine
                vote.as_parent += weight
                vote.near_children += 1
                for grandparent in self._parents[parent]:
                    votes[grandparent].as_grandparent += weight
        for word in sorted(term.words & self._by_word.keys()):
            if len(self._by_word[word]) <= _COMMON_WORD:
                rows = [row for row in self._by_word[word] if row != own]
                share = 1 / (len(rows) + 1)
                for parent in (parent for row in rows for parent in self._parents[row]):
                    if word == term.head_word:
                        votes[parent].by_head_word += share
                    else:
                        votes[parent].by_other_words += share
        return votes


def most_voted(votes: Mapping[int, Votes]) -> list[int]:
    support = {
        row: vote.as_parent + vote.as_grandparent / 4 + (vote.by_head_word + vote.by_other_words) / 8
        for row, vote in votes.items()
    }
    return sorted(filter(support.__getitem__, support), key=lambda row: -support[row])[:_MOST_VOTED]
