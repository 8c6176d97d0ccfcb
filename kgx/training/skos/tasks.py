"""Placing exercises cut from a vocabulary, for the rankers to learn from."""

import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgx.hierarchy.candidates import CandidateFinder, Candidates, Taxonomy
from kgx.hierarchy.lists import FirstGuesses
from kgx.links import Links, reachable
from kgx.models.skos import Floats, SkosModel
from kgx.training.skos.vocabularies import Pair, Vocabulary, pair_of

_LEAVES, _ROUNDS = 2_400, 6
_TERMS_WITHOUT_LINKS = 400
_TERMS_IN_LISTS = 9_000
_LIST_SIZES = range(20, 1_000)
_ASKED_PER_LIST = 200
_MIXED_SHARE, _THINNED_SHARE, _ROOTLESS_SHARE = 0.35, 0.4, 0.25


class Choice(NamedTuple):
    """One term's candidates: their features, and which of them are its parents."""

    features: Floats
    is_parent: NDArray[np.bool_]


class Tasks:
    def __init__(
        self, model: SkosModel, vocabulary: Vocabulary, withheld: Collection[Pair], rng: random.Random
    ) -> None:
        self._model, self._vocabulary, self._rng = model, vocabulary, rng
        self._labels, self._parents = vocabulary.labels, vocabulary.parents
        self._children = Links((parent, child) for child, parent in self._parents.pairs())
        self._vectors = dict(zip(self._labels, model.embed(list(self._labels.values())), strict=True))
        self._withheld, named = withheld, set[str]().union(*withheld)
        self._in_withheld = {key for key, label in self._labels.items() if pair_of(label, label) <= named}

    def placing(self) -> Iterator[Choice]:
        """Leaves put back into the vocabulary, and any terms placed with half of its links, or none, or in a list."""
        concepts, rng = list(self._labels), self._rng
        leaves = self._some([concept for concept in self._parents if not self._children[concept]], _LEAVES)
        for cut in (leaves[start::_ROUNDS] for start in range(_ROUNDS)):
            yield from self._place(cut, sorted({*concepts} - {*cut}), self._parents)
        for kept in Links(link for link in self._parents.pairs() if rng.random() < 0.5), Links(()):
            yield from self._place(self._some(concepts, _TERMS_WITHOUT_LINKS), concepts, kept)
        for terms in self.lists(_TERMS_IN_LISTS // 4):
            yield from self._place(self._some(terms, _ASKED_PER_LIST), terms, Links(()))

    def arranging(self) -> Iterator[Choice]:
        """Whole lists, as the second look sees them."""
        for terms in self.lists(_TERMS_IN_LISTS):
            found = FirstGuesses(self._model, self._taxonomy(terms, Links(()))).reconsidered()
            yield from self._choices(found, terms, terms, self._some(terms, _ASKED_PER_LIST))

    def lists(self, total: int) -> Iterator[list[str]]:
        """Branches as people might list them: whole or thinned, with or without the top term, alone or mixed."""
        rng = self._rng
        branches = {top: sorted(reachable([top], self._children)) for top in sorted(self._children)}
        tops = [top for top, below in branches.items() if len(below) in _LIST_SIZES] or list(branches)
        small = [top for top, below in branches.items() if len(below) < 3 * _LIST_SIZES.start] or tops
        total = min(total, 2 * len(self._labels))
        while total > 0:
            if rng.random() < _MIXED_SHARE:
                chosen = rng.choices(small, k=rng.randint(2, 8))
            else:
                chosen = rng.choices(tops, [len(branches[top]) ** 0.3 for top in tops])
            kept = rng.uniform(0.2, 0.8) if rng.random() < _THINNED_SHARE else 1
            terms = {top for top in chosen if rng.random() > _ROOTLESS_SHARE}
            terms |= {term for top in chosen for term in branches[top][: _LIST_SIZES.stop] if rng.random() < kept}
            total -= len(terms)
            if len(terms) > 1:
                yield sorted(terms)

    def _some(self, concepts: Sequence[str], count: int) -> list[str]:
        askable = [concept for concept in concepts if not self._vocabulary.doubtful[concept]]
        return self._rng.sample(askable, min(count, len(askable)))

    def _taxonomy(self, concepts: Sequence[str], parents: Links) -> Taxonomy:
        return Taxonomy({c: self._labels[c] for c in concepts}, parents, np.array([self._vectors[c] for c in concepts]))

    def _place(self, terms: Sequence[str], concepts: Sequence[str], parents: Links) -> Iterator[Choice]:
        if terms:
            finder = CandidateFinder(self._model, self._taxonomy(concepts, parents))
            search = finder.search({term: self._labels[term] for term in terms})
            yield from self._choices(finder.find(search, {}), terms, concepts, terms)

    def _choices(
        self, batches: Iterable[Candidates], terms: Sequence[str], concepts: Sequence[str], asked: Sequence[str]
    ) -> Iterator[Choice]:
        present = set(concepts)
        homes = {term: self.homes(term, present) for term in asked}
        for found in batches:
            starts = np.flatnonzero(np.diff(found.pairs[:, 0])) + 1
            for pairs, features in zip(np.split(found.pairs, starts), np.split(found.features, starts), strict=True):
                if (term := terms[pairs[0, 0]]) in homes:
                    offered = [concepts[row] for row in pairs[:, 1].tolist()]
                    usable = np.array([not self._is_withheld(term, concept) for concept in offered])
                    yield Choice(features[usable], np.array([concept in homes[term] for concept in offered])[usable])

    def homes(self, term: str, present: Collection[str]) -> set[str]:
        """The term's parents, or for one that is absent its nearest ancestors that are present."""
        absent = {term, *(concept for concept in reachable([term], self._parents) if concept not in present)}
        return reachable([term], {concept: self._parents[concept] for concept in absent}) - absent

    def _is_withheld(self, term: str, concept: str) -> bool:
        return {term, concept} <= self._in_withheld and self._vocabulary.pair(term, concept) in self._withheld
