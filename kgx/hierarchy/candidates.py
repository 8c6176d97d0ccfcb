"""The few concepts worth weighing as a term's parent, and what speaks for each."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from kgx.hierarchy.neighbours import nearest
from kgx.models.skos import Floats, PairScores, Rows, SkosModel, Terms
from kgx.models.skos_wording import OVERLAPS, wording

_NEIGHBOURS = 20
_BY_QUERY = 10
_BY_COSINE = 5
_BY_VOTE = 14
_VOTE_SHARPNESS = 12
_TERMS_AT_ONCE = 500
_ABSENT = -1


@dataclass(frozen=True)
class Taxonomy:
    """Concepts by id. `vectors` are those of the labels, in their order. Parents without a label are ignored."""

    labels: Mapping[str, str]
    parents: Mapping[str, Collection[str]]
    vectors: Floats


class Candidates(NamedTuple):
    """Each of `pairs` is a term's number and a concept's row, sorted. The other fields have a row for each pair."""

    pairs: Rows
    scores: PairScores
    features: Floats


@dataclass(slots=True)
class _Votes:
    """The say of a term's neighbours on one concept. A neighbour's weight is its share of the closeness."""

    as_neighbour: float = 0.0
    as_parent: float = 0.0
    as_grandparent: float = 0.0
    near_children: int = 0
    nearest_child: float = 0.0
    nearest_child_gap: float = 1.0


_vote_row = attrgetter(*_Votes.__slots__)


class CandidateFinder:
    """A term that is itself in the taxonomy is treated as if its own links were not there."""

    def __init__(self, model: SkosModel, taxonomy: Taxonomy) -> None:
        self._model = model
        self.row_of = {concept: row for row, concept in enumerate(taxonomy.labels)}
        self._concepts = Terms(taxonomy.vectors, [wording(label) for label in taxonomy.labels.values()])
        self._by_key = {words.key: row for row, words in enumerate(self._concepts.wordings)}
        self._parents = [
            sorted({self.row_of[parent] for parent in taxonomy.parents.get(concept, ()) if parent in self.row_of})
            for concept in taxonomy.labels
        ]
        links = np.array([(child, up) for child, above in enumerate(self._parents) for up in above], dtype=np.int64)
        self._child_counts = np.bincount(links.reshape(-1, 2)[:, 1], minlength=len(self.row_of))
        self._child_sums = np.zeros_like(taxonomy.vectors)
        for child, parent in links.tolist():
            self._child_sums[parent] += taxonomy.vectors[child]
        self._has_parent = np.array([bool(above) for above in self._parents])

    def find(self, terms: Mapping[str, str], also: Mapping[str, Collection[str]]) -> Iterator[Candidates]:
        """Candidates for a batch of terms at a time. `also` names concepts to weigh whatever the search finds."""
        own = np.array([self.row_of.get(term, _ABSENT) for term in terms], dtype=np.int64)
        labels, vectors = list(terms.values()), self._concepts.vectors[own]
        vectors[own == _ABSENT] = self._model.embed([labels[number] for number in np.flatnonzero(own == _ABSENT)])
        described = Terms(vectors, [wording(label) for label in labels])
        queries = self._model.parent_queries(vectors)
        near, cosines = nearest(vectors, self._concepts.vectors, _NEIGHBOURS)
        likely, _ = nearest(queries, self._concepts.vectors, _BY_QUERY)
        ids = list(terms)
        for start in range(0, len(ids), _TERMS_AT_ONCE):
            pairs, votes = [], []
            for number in range(start, min(start + _TERMS_AT_ONCE, len(ids))):
                neighbours = [row for row in near[number].tolist() if row != own[number]]
                voted = self._votes(neighbours, cosines[number][near[number] != own[number]], own[number])
                rows = {*neighbours[:_BY_COSINE], *likely[number].tolist(), *_most_voted(voted)}
                rows |= {self._by_key[head] for head in described.wordings[number].heads if head in self._by_key}
                rows |= {self.row_of[concept] for concept in also.get(ids[number], ())}
                for row in sorted(rows - {own[number]}):
                    pairs.append((number, row))
                    votes.append(_vote_row(voted[row]))
            if pairs:
                yield self._describe(np.array(pairs), np.array(votes, dtype=np.float32), described, queries, own)

    def _votes(self, neighbours: Sequence[int], cosines: Floats, own: int) -> dict[int, _Votes]:
        weights = np.exp(_VOTE_SHARPNESS * cosines)
        votes: dict[int, _Votes] = defaultdict(_Votes)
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
        return votes

    def _describe(self, pairs: Rows, votes: Floats, terms: Terms, queries: Floats, own: Rows) -> Candidates:
        """The ranker's features. It sees a contested one also as the gap to the term's best candidate."""
        numbers, rows = pairs.T
        scores = self._model.compare(terms, self._concepts, pairs)
        vectors, concepts = terms.vectors[numbers], self._concepts.vectors[rows]
        is_own_parent = np.array([own[n] != _ABSENT and row in self._parents[own[n]] for n, row in pairs.tolist()])
        child_counts = self._child_counts[rows] - is_own_parent
        child_sums = self._child_sums[rows] - vectors * is_own_parent[:, None]
        contested = np.column_stack(
            [
                np.vecdot(vectors, concepts),
                np.vecdot(queries[numbers], concepts),
                np.vecdot(vectors, child_sums) / np.maximum(child_counts, 1),
                np.vecdot(vectors, child_sums) / np.maximum(np.linalg.norm(child_sums, axis=1), 0.1),
                scores.broader_log_odds,
                scores.kind_log_odds,
                scores.is_head * scores.overlaps[:, 0, OVERLAPS.index("length")],
                votes[:, 1],
            ]
        )
        features = np.column_stack(
            [
                contested,
                contested - _best_of_term(contested, numbers),
                np.log(scores.relations + 1e-4),
                scores.overlaps.reshape(len(pairs), -1),
                votes,
                np.log(votes[:, :3] + 1e-3),
                np.log1p(child_counts),
                child_counts == 0,
                self._has_parent[rows],
                np.full(len(pairs), self._has_parent.mean()),
            ]
        )
        return Candidates(pairs, scores, features.astype(np.float32))


def _most_voted(votes: Mapping[int, _Votes]) -> list[int]:
    support = {row: vote.as_parent + vote.as_grandparent / 4 for row, vote in votes.items()}
    return sorted(filter(support.__getitem__, support), key=lambda row: -support[row])[:_BY_VOTE]


def _best_of_term(values: Floats, numbers: Rows) -> Floats:
    _, starts, groups = np.unique(numbers, return_index=True, return_inverse=True)
    return np.maximum.reduceat(values, starts)[groups]
