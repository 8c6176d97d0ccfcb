"""Precision, recall and calibration of found statements."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgx.evaluation.labelled import LabelledSentence, Triple
from kgx.graph import SAME_AS
from kgx.statements.types import Statement
from kgx.text.sentences import Sentence

Matching = Callable[[str], str]


def whole_phrase(phrase: str) -> str:
    return " ".join(re.split(r"\W+", phrase.lower())).strip()


def head_word(phrase: str) -> str:
    return whole_phrase(phrase.partition(" of ")[0]).split(" ")[-1]


class Verdict(NamedTuple):
    """A found statement. It is right if it was wanted or is debatable."""

    confidence: float
    relation: str
    is_right: bool
    was_wanted: bool


class Figures(NamedTuple):
    wanted: int
    found: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Judgement:
    verdicts: Sequence[Verdict]
    wanted: Counter[str]

    def figures(self, threshold: float, relation: str | None = None) -> Figures:
        found = [v for v in self.verdicts if v.confidence >= threshold and relation in (None, v.relation)]
        wanted = self.wanted[relation] if relation else self.wanted.total()
        precision = sum(verdict.is_right for verdict in found) / max(1, len(found))
        recall = sum(verdict.was_wanted for verdict in found) / max(1, wanted)
        f1 = 2 * precision * recall / max(1e-9, precision + recall)
        return Figures(wanted, len(found), round(precision, 3), round(recall, 3), round(f1, 3))

    def curve(self) -> dict[float, Figures]:
        """The figures at each threshold that changes them, lowest first."""
        return {threshold: self.figures(threshold) for threshold in sorted({v.confidence for v in self.verdicts})}

    def calibration_error(self, threshold: float) -> float:
        """The mean gap between confidence and the share that is right, over ten bins of equal width."""
        found = np.array([(v.confidence, v.is_right) for v in self.verdicts if v.confidence >= threshold])
        if not len(found):
            return 0.0
        confidence, right = found.T
        gaps = np.bincount((confidence * 10).astype(int), weights=confidence - right)
        return round(float(np.abs(gaps).sum() / len(found)), 3)


def _key(edge: Triple, matching: Matching) -> Triple:
    ends = [matching(edge[0]), matching(edge[2])]
    subject, target = sorted(ends) if edge[1] == SAME_AS else ends
    return subject, edge[1], target


def as_sentences(labelled: Sequence[LabelledSentence]) -> list[Sentence]:
    return [Sentence("labelled", "labelled", "", 0, sentence.text) for sentence in labelled]


def judge(
    labelled: Sequence[LabelledSentence], found: Iterable[Sequence[Statement]], matching: Matching = head_word
) -> Judgement:
    """`found` has each sentence's statements. A labelled edge makes only one of them right, the most confident."""
    verdicts = []
    for sentence, statements in zip(labelled, found, strict=True):
        wanted = Counter(_key(edge, matching) for edge in set(sentence.edges))
        allowed = Counter(_key(edge, matching) for edge in {*sentence.edges, *sentence.debatable})
        seen: Counter[Triple] = Counter()
        for statement in sorted(statements, key=lambda statement: -statement.confidence):
            key = _key((statement.subject.text, statement.relation, statement.object.text), matching)
            seen[key] += 1
            is_right, was_wanted = seen[key] <= allowed[key], seen[key] <= wanted[key]
            verdicts.append(Verdict(statement.confidence, statement.relation, is_right, was_wanted))
    return Judgement(verdicts, Counter(edge[1] for sentence in labelled for edge in set(sentence.edges)))
