"""The chance that an editor would keep a term or an edge, learnt from graded samples of extracted graphs."""

import math
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cache
from itertools import count

import numpy as np

from kgx.concepts.traits import WordTraits, traits_of
from kgx.graph import Edge, Node
from kgx.models.folder import SHIPPED
from kgx.models.scores import log_odds
from kgx.models.skos import Rows, SkosModel, Terms
from kgx.models.skos_wording import wording
from kgx.models.words import Floats
from kgx.parallel import in_parts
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
        self._row_of: dict[str, int] = {}
        self._vectors = np.empty((0, model.dimensions), dtype=np.float16)
        self._words: dict[str, WordTraits] = {}

    def rows_of(self, labels: Sequence[str]) -> Rows:
        """Where `vectors` has the labels, of which it embeds the new ones."""
        if new := [label for label in dict.fromkeys(labels) if label not in self._row_of]:
            self._vectors.resize((len(self._row_of) + len(new), self.model.dimensions), refcheck=False)
        for part in in_parts(new, _AT_ONCE):
            start = len(self._row_of)
            self._vectors[start : start + len(part)] = self.model.embed(part)
            self._row_of.update(zip(part, count(start)))
        return np.array([self._row_of[label] for label in labels], dtype=np.int64)

    def vectors(self, rows: Rows) -> Floats:
        return self._vectors[rows].astype(np.float32)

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
        self._vector_rows = appraiser.rows_of([node.label for node in self._nodes])
        self.wordings = [wording(node.label) for node in self._nodes]
        self._traits = traits_of(self._nodes, self.wordings, self._vectors, appraiser.describe)

    def vectors(self, keys: Iterable[str]) -> Floats:
        return self._vectors([self._row_of[key] for key in keys])

    def _vectors(self, rows: Sequence[int]) -> Floats:
        return self._appraiser.vectors(self._vector_rows[rows])

    def of_terms(self, facts: Iterable[Sequence[float]]) -> list[float]:
        """`facts` has a row for each node."""
        chances: list[float] = []
        for part in in_parts(facts, _AT_ONCE):
            rows = range(len(chances), len(chances) + len(part))
            known = np.hstack([np.array(part, dtype=np.float32), self._traits[rows]])
            items = [(self._nodes[row].key,) for row in rows]
            chances += self._appraiser.chances(Question.TERM, items, known, self._vectors(rows))
        return chances

    def of_edges(self, question: Question, edges: Iterable[Edge], facts: Iterable[Sequence[float]]) -> list[float]:
        """`facts` has a row for each edge, with what is particular to the question."""
        chances: list[float] = []
        for part, part_facts in zip(in_parts(edges, _AT_ONCE), in_parts(facts, _AT_ONCE), strict=True):
            ends = [self._row_of[edge.subject] for edge in part], [self._row_of[edge.object] for edge in part]
            subjects, targets = (Terms(self._vectors(rows), [self.wordings[row] for row in rows]) for rows in ends)
            first, second = subjects.vectors, targets.vectors
            scores = self._appraiser.model.compare(subjects, targets, np.arange(len(part)).repeat(2).reshape(-1, 2))
            known = np.column_stack(
                [
                    part_facts,
                    [self._company(edge) for edge in part],
                    *(self._traits[rows] for rows in ends),
                    np.vecdot(first, second),
                    scores.relations,
                    log_odds(np.column_stack([scores.relations, scores.is_kind, scores.are_siblings])),
                    scores.overlaps.reshape(len(part), -1),
                ]
            ).astype(np.float32)
            items = [(edge.subject, edge.relation, edge.object) for edge in part]
            vectors = np.hstack([first, second, first * second])
            chances += self._appraiser.chances(question, items, known, vectors)
        return chances

    def _company(self, edge: Edge) -> tuple[float, ...]:
        first, second = sorted((edge.subject, edge.object))
        shared = self._together.get((first, second), 0)
        rarer, commoner = sorted(self._nodes[self._row_of[key]].frequency for key in (first, second))
        return shared > 0, math.log1p(shared), min(1, shared / rarer), min(1, shared / math.sqrt(rarer * commoner))
