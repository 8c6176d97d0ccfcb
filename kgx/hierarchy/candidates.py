"""The few concepts worth weighing as a term's parent, and what speaks for each."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgx.hierarchy.neighbours import nearest
from kgx.hierarchy.votes import Electorate, most_voted, vote_row
from kgx.models.scores import log_odds
from kgx.models.skos import Floats, PairScores, Rows, SkosModel, Terms
from kgx.models.skos_wording import OVERLAPS, endings, wording

LINKED_SHARE = 46  # the feature that is the share of concepts with a parent
_NEIGHBOURS = 20
_BY_QUERY = 10
_BY_COSINE = 5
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


class Search(NamedTuple):
    """What the labels of a taxonomy say of some terms, whatever its links. Each field has a row for each term.

    `own` is the term's row among the concepts. `near` are the concepts most like it, and `likely` most like a parent.
    """

    ids: list[str]
    own: Rows
    terms: Terms
    queries: Floats
    near: Rows
    cosines: Floats
    likely: Rows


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
        self._electorate = Electorate(self._parents, self._concepts.wordings)
        links = [(child, parent) for child, above in enumerate(self._parents) for parent in above]
        children, parents = np.array(links, dtype=np.int64).reshape(-1, 2).T
        self._child_counts = np.bincount(parents, minlength=len(self.row_of))
        self._inner_children = np.bincount(parents, self._child_counts[children] > 0, len(self.row_of))
        self._child_sums = np.zeros(taxonomy.vectors.shape, np.float32)  # takes no memory until it is written
        for child, parent in links:
            self._child_sums[parent] += taxonomy.vectors[child]
        self._parent_counts = np.bincount(children, minlength=len(self.row_of))

    def search(self, terms: Mapping[str, str] | None = None) -> Search:
        """For `terms`, or else for the taxonomy's own concepts."""
        ids, described = list(self.row_of if terms is None else terms), self._concepts
        own = np.array([self.row_of.get(term, _ABSENT) for term in ids], dtype=np.int64)
        if terms is not None:
            labels, vectors = list(terms.values()), self._concepts.vectors[own]
            vectors[own == _ABSENT] = self._model.embed([labels[number] for number in np.flatnonzero(own == _ABSENT)])
            described = Terms(vectors, [wording(label) for label in labels])
        queries = self._model.parent_queries(described.vectors)
        near, cosines = nearest(described.vectors, self._concepts.vectors, _NEIGHBOURS)
        likely, _ = nearest(queries, self._concepts.vectors, _BY_QUERY)
        return Search(ids, own, described, queries, near, cosines, likely)

    def find(self, search: Search, also: Mapping[str, Collection[str]]) -> Iterator[Candidates]:
        """Candidates for a batch of terms at a time. `also` names concepts to weigh whatever the search found."""
        ids, own, described, queries, near, cosines, likely = search
        for start in range(0, len(ids), _TERMS_AT_ONCE):
            pairs, votes = [], []
            for number in range(start, min(start + _TERMS_AT_ONCE, len(ids))):
                words, own_row = described.wordings[number], int(own[number])
                neighbours = [row for row in near[number].tolist() if row != own_row]
                voted = self._electorate.votes(words, neighbours, cosines[number][near[number] != own_row], own_row)
                rows = {*neighbours[:_BY_COSINE], *likely[number].tolist(), *most_voted(voted)}
                rows |= {self._by_key[head] for head in words.heads if head in self._by_key}
                rows |= {self.row_of[concept] for concept in also.get(ids[number], ())}
                for row in (self._by_key[ending] for ending in endings(words) if ending in self._by_key):
                    voted[row].ends_the_term = True
                    rows.add(row)
                for row in sorted(rows - {own_row}):
                    pairs.append((number, row))
                    votes.append(vote_row(voted[row]))
            if pairs:
                yield self._describe(np.array(pairs), np.array(votes, dtype=np.float32), described, queries, own)

    def _describe(self, pairs: Rows, votes: Floats, terms: Terms, queries: Floats, own: Rows) -> Candidates:
        """The ranker's features. It sees a contested one also as the gap to the term's best candidate.

        New features go last, as the ranker of an older model folder reads only as many as it knows.
        """
        numbers, rows = pairs.T
        scores = self._model.compare(terms, self._concepts, pairs)
        vectors, concepts = terms.vectors[numbers], self._concepts.vectors[rows]
        is_own_parent = np.zeros(len(pairs), dtype=bool)
        is_own_parent[self._among_parents(pairs, own[numbers])[1]] = True
        child_counts = self._child_counts[rows] - is_own_parent
        child_sums = self._child_sums[rows] - vectors * is_own_parent[:, None]
        to_children = np.vecdot(vectors, child_sums)
        contested = np.column_stack(
            [
                np.vecdot(vectors, concepts),
                np.vecdot(queries[numbers], concepts),
                to_children / np.maximum(child_counts, 1),
                to_children / np.maximum(np.sqrt(np.vecdot(child_sums, child_sums)), 0.1),
                scores.broader_log_odds,
                scores.kind_log_odds,
                scores.is_head * scores.overlaps[:, 0, OVERLAPS.index("length")],
                votes[:, 1],
            ]
        )
        features = np.column_stack(
            [
                contested,
                gaps_to_best(contested, numbers),
                np.log(scores.relations + 1e-4),
                scores.overlaps.reshape(len(pairs), -1),
                votes[:, :6],
                np.log(votes[:, :3] + 1e-3),
                np.log1p(child_counts),
                child_counts == 0,
                self._parent_counts[rows] > 0,
                np.full(len(pairs), np.mean(self._parent_counts > 0)),
                np.sqrt(votes[:, 6:]),
                log_odds(scores.are_siblings, 1e-3),
                np.minimum(self._inner_children[rows] / np.maximum(child_counts, 1), 1),
                np.vecdot(concepts, child_sums) / np.maximum(child_counts, 1),
                self._kin_features(pairs, scores, votes),
            ]
        )
        return Candidates(pairs, scores, features.astype(np.float32))

    def _kin_features(self, pairs: Rows, scores: PairScores, votes: Floats) -> Floats:
        """What the pair network makes of a candidate's children and parents, where those are candidates too."""
        lower, upper = self._among_parents(pairs, pairs[:, 1])
        opinions = np.column_stack([scores.relations[:, :2], scores.are_siblings, scores.is_head, votes[:, 1]])
        of_children, of_parents = np.zeros((2, *opinions.shape), dtype=np.float32)
        np.maximum.at(of_children, upper, opinions[lower])
        np.maximum.at(of_parents, lower, opinions[upper])
        as_siblings = np.bincount(upper, (scores.are_siblings * votes[:, 0])[lower], len(pairs))
        return np.column_stack([of_children, of_parents, np.sqrt(as_siblings)])

    def _among_parents(self, pairs: Rows, children: Rows) -> tuple[Rows, Rows]:
        """Each pair whose row in `children` has a parent among the term's candidates, and that candidate's pair."""
        asked = np.flatnonzero((children != _ABSENT) & (self._parent_counts[children] > 0))
        parents = [parent for child in children[asked].tolist() for parent in self._parents[child]]
        asked = asked.repeat(self._parent_counts[children[asked]])
        places, is_found = locate(pairs, pairs[asked, 0], np.array(parents, dtype=np.int64))
        return asked[is_found], places[is_found]


def locate(pairs: Rows, numbers: Rows, rows: Rows) -> tuple[Rows, NDArray[np.bool_]]:
    """The place of each term's number and concept's row among sorted pairs, and whether they are there at all."""
    keys, sought = pairs[:, 0] << 32 | pairs[:, 1], numbers << 32 | rows
    places = np.searchsorted(keys, sought) % len(keys)
    return places, keys[places] == sought


def gaps_to_best(values: Floats, numbers: Rows) -> Floats:
    """How far each row falls short of the best row of the same term."""
    _, starts, groups = np.unique(numbers, return_index=True, return_inverse=True)
    gaps: Floats = values - np.maximum.reduceat(values, starts)[groups]
    return gaps
