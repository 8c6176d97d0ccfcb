"""A second look at a plain list, once every term has a first guess at its parent.

The guesses show which terms are general, what the list is about, and where a term's fellows went.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kgx.hierarchy.candidates import LINKED_SHARE, CandidateFinder, Candidates, Taxonomy, gaps_to_best, locate
from kgx.models.skos import Floats, Rows, SkosModel

_GUESSES = 4
_LEAST_TO_VOTE = 0.25
_TOPICS = 3
_HEAD_BONUS = 2.0  # in log odds


def favouring_heads(logits: Floats, found: Candidates) -> Floats:
    """The model remembers where its training thesauri put a term. With no links to follow, the words count for more."""
    return np.where(found.scores.is_head, logits + _HEAD_BONUS, logits)


def shares_of(logits: Floats, numbers: Rows) -> NDArray[np.float64]:
    """Each candidate's chance, given its log odds against the term having no parent among its candidates."""
    odds = np.exp(logits.astype(np.float64))
    return odds / (1 + np.bincount(numbers, odds)[numbers])


class FirstGuesses:
    """The likeliest parents of each concept of a taxonomy that has no links. Terms and concepts are both rows."""

    def __init__(self, model: SkosModel, taxonomy: Taxonomy) -> None:
        self._model, self._taxonomy = model, taxonomy
        size, vectors = len(taxonomy.labels), taxonomy.vectors
        self._rows, self._shares = np.zeros((size, _GUESSES), dtype=np.int64), np.zeros((size, _GUESSES), np.float32)
        # For each concept: how many terms had it as a candidate, took it for broader or narrower, or end in it.
        self._opinions = np.zeros((size, 4))
        finder = CandidateFinder(model, taxonomy)
        self._search = finder.search()
        for found in finder.find(self._search, {}):
            self._note(found)
        self._children = np.bincount(self._rows.ravel(), self._shares.ravel(), size)
        self._grandchildren = np.bincount(self._rows.ravel(), (self._shares * self._children[:, None]).ravel(), size)
        self._as_topic = np.vecdot(vectors, self._search.queries.mean(0))

    def _note(self, found: Candidates) -> None:
        (numbers, rows), scores = found.pairs.T, found.scores
        logits = favouring_heads(self._model.rank(found.features), found)
        shares = shares_of(np.where(scores.is_headed_by_first, -np.inf, logits), numbers)
        order = np.lexsort((-shares, numbers))
        ranks = np.arange(len(order)) - np.searchsorted(numbers, numbers)
        best, ranks = order[ranks < _GUESSES], ranks[ranks < _GUESSES]
        self._rows[numbers[best], ranks], self._shares[numbers[best], ranks] = rows[best], shares[best]
        np.add.at(self._opinions, rows, np.column_stack([np.ones(len(rows)), scores.relations[:, :2], scores.is_head]))

    def reconsidered(self) -> Iterator[Candidates]:
        """Candidates again, as if the surer guesses were links, with the features that the list ranker reads."""
        ids = self._search.ids
        sure = np.flatnonzero(self._shares[:, 0] >= _LEAST_TO_VOTE)
        linked = replace(self._taxonomy, parents={ids[row]: [ids[self._rows[row, 0]]] for row in sure})
        fame = (self._children + self._grandchildren).astype(np.float32)
        topics = {ids[row] for scores in (fame, self._as_topic) for row in np.argsort(-scores, stable=True)[:_TOPICS]}
        standing = self._standing(fame)
        for found in CandidateFinder(self._model, linked).find(self._search, dict.fromkeys(ids, topics)):
            numbers, rows = found.pairs.T
            # A feature of the whole list would only let the ranker tell its few training lists apart.
            features = np.delete(found.features, LINKED_SHARE, axis=1)
            features = np.hstack([features, standing[numbers], standing[rows], self._between(found)])
            yield found._replace(features=features.astype(np.float32))

    def _standing(self, fame: Floats) -> Floats:
        """What the list says of each term, whatever it is paired with."""
        size, (candidacies, broader, narrower, heads) = len(fame), self._opinions.T
        return np.column_stack(
            [
                *np.log1p([self._children, self._grandchildren, heads, broader, narrower]),
                broader / (candidacies + 1),
                fame / (fame.max() + 0.1),
                np.sqrt(self._children / size),
                self._shares[:, 0],
                self._shares.sum(1),
            ]
        )

    def _between(self, found: Candidates) -> Floats:
        """How the guesses join a term and its candidate: directly, the other way round, or through a third term."""
        numbers, rows = found.pairs.T
        steps = list(zip(self._rows[numbers].T, self._shares[numbers].T, strict=True))
        # The term's other candidates speak for their own guesses, as its siblings or as what it is a kind of.
        places, is_found = locate(found.pairs, numbers[:, None], self._rows[rows])
        shares = self._shares[rows] * is_found
        through = [
            np.bincount(places.ravel(), (shares * weights[:, None]).ravel(), len(rows))
            for weights in (found.scores.are_siblings, found.scores.relations[:, 0])
        ]
        chances = np.column_stack(
            [
                self._share(numbers, rows),
                self._share(rows, numbers),
                sum(share * self._share(third, rows) for third, share in steps),
                sum(share * self._share(rows, third) for third, share in steps),
                *through,
            ]
        )
        return np.hstack([np.sqrt(chances), gaps_to_best(np.sqrt(chances), numbers)])

    def _share(self, terms: Rows, parents: Rows) -> Floats:
        shares: Floats = (self._shares[terms] * (self._rows[terms] == parents[:, None])).sum(1)
        return shares
