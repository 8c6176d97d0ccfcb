"""The chance that an editor would keep a term or an edge, learnt from graded samples of extracted graphs."""

import math
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

from kgx.concepts.traits import WordTraits, traits_of
from kgx.graph import Edge, Node
from kgx.models.folder import SHIPPED
from kgx.models.scores import log_odds
from kgx.models.skos import SkosModel, Terms
from kgx.models.skos_wording import wording
from kgx.models.words import Floats
from kgx.rulebook import Rulebook

WEIGHTS = SHIPPED / "skos" / "appraisal.npz"
_AT_ONCE = 4096
_FIRST_WORD, _VOCABULARY = 1900, 30_000


class Question(StrEnum):
    TERM = "term"
    TYPED = "typed"
    BROADER = "broader"
    RELATED = "related"


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as stored:
        return dict(stored)


def chances_by(weights: Floats, facts: Floats, vectors: Floats) -> list[float]:
    """Logistic regression; the last weight is the bias. Trees and a small network did hardly better."""
    logits = np.vecdot(np.hstack([facts, vectors]), weights[:-1]).astype(np.float64) + weights[-1]
    chances: list[float] = (1 / (1 + np.exp(-logits))).round(2).clip(max=0.99).tolist()
    return chances


class Appraiser:
    """For one corpus, as it remembers each label's vector. `model` must be the shipped one, whose vectors it learnt."""

    def __init__(self, model: SkosModel, rules: Rulebook) -> None:
        self.model = model
        self._ambiguous = {noun.casefold() for noun in rules.ambiguous_nouns}
        self._everyday = {noun.casefold() for noun in rules.everyday_nouns}
        self._vectors: dict[str, NDArray[np.float16]] = {}
        self._words: dict[str, WordTraits] = {}

    def embed(self, labels: Sequence[str]) -> Floats:
        new = [label for label in labels if label not in self._vectors]
        for start in range(0, len(new), _AT_ONCE):
            part = new[start : start + _AT_ONCE]
            self._vectors.update(zip(part, self.model.embed(part).astype(np.float16), strict=True))
        return np.array([self._vectors[label] for label in labels], dtype=np.float32)

    def describe(self, word: str) -> WordTraits:
        if word not in self._words:
            # The tokenizer's vocabulary lists words from the commonest down, and it splits those that it lacks.
            pieces = self.model.pieces(word)
            rank = max(pieces[0] - _FIRST_WORD, 50) if len(pieces) == 1 else _VOCABULARY * len(pieces)
            self._words[word] = WordTraits(math.log1p(rank), word in self._ambiguous, word in self._everyday)
        return self._words[word]

    def chances(
        self, question: Question, items: Sequence[tuple[str, ...]], facts: Floats, vectors: Floats
    ) -> list[float]:
        """`items` names the rows, so that fitting can match them with their grades."""
        return chances_by(_weights()[question], facts, vectors)


class Appraisal:
    """Of some nodes, and of edges between them. `together` counts the sentences that two keys share."""

    def __init__(self, appraiser: Appraiser, nodes: Iterable[Node], together: Mapping[tuple[str, str], int]) -> None:
        self._appraiser, self._nodes, self._together = appraiser, list(nodes), together
        self._row_of = {node.key: row for row, node in enumerate(self._nodes)}
        labels = [node.label for node in self._nodes]
        self.terms = Terms(appraiser.embed(labels), [wording(label) for label in labels])
        self._traits = traits_of(self._nodes, self.terms.wordings, self.terms.vectors, appraiser.describe)

    def vectors(self, keys: Sequence[str]) -> Floats:
        return self.terms.vectors[[self._row_of[key] for key in keys]]

    def of_terms(self, facts: Sequence[Sequence[float]]) -> list[float]:
        """`facts` has a row for each node."""
        chances: list[float] = []
        for start in range(0, len(self._nodes), _AT_ONCE):
            part = slice(start, start + _AT_ONCE)
            known = np.hstack([np.array(facts[part], dtype=np.float32), self._traits[part]])
            items = [(node.key,) for node in self._nodes[part]]
            chances += self._appraiser.chances(Question.TERM, items, known, self.terms.vectors[part])
        return chances

    def of_edges(self, question: Question, edges: Sequence[Edge], facts: Sequence[Sequence[float]]) -> list[float]:
        """`facts` has a row for each edge, with what is particular to the question."""
        chances: list[float] = []
        for start in range(0, len(edges), _AT_ONCE):
            part = edges[start : start + _AT_ONCE]
            pairs = np.array([(self._row_of[edge.subject], self._row_of[edge.object]) for edge in part])
            first, second = self.terms.vectors[pairs.T]
            scores = self._appraiser.model.compare(self.terms, self.terms, pairs)
            known = np.column_stack(
                [
                    facts[start : start + _AT_ONCE],
                    [self._company(edge) for edge in part],
                    *self._traits[pairs.T],
                    np.vecdot(first, second),
                    scores.relations,
                    log_odds(np.column_stack([scores.relations, scores.is_kind, scores.are_siblings])),
                    scores.overlaps.reshape(len(pairs), -1),
                ]
            ).astype(np.float32)
            items = [(edge.subject, edge.relation, edge.object) for edge in part]
            vectors = np.hstack([first, second, first * second])
            chances += self._appraiser.chances(question, items, known, vectors)
        return chances

    def _company(self, edge: Edge) -> tuple[float, ...]:
        first, second = sorted((edge.subject, edge.object))
        count = self._together.get((first, second), 0)
        rarer, commoner = sorted(self._nodes[self._row_of[key]].frequency for key in (first, second))
        return count > 0, math.log1p(count), min(1, count / rarer), min(1, count / math.sqrt(rarer * commoner))
