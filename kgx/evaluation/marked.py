"""The scores of SemEval-2010 Task 8, for its own classes or any others of that form."""

from collections import Counter
from collections.abc import Sequence

from kgx.evaluation.scoring import Figures
from kgx.task8 import OTHER, relation_of


def by_relation(labels: Sequence[str], answers: Sequence[str]) -> dict[str, Figures]:
    """Unrounded figures for each relation among the labels, without Other. A wrong direction is wrong."""
    wanted, found = Counter(map(relation_of, labels)), Counter(map(relation_of, answers))
    right = Counter(relation_of(label) for label, answer in zip(labels, answers, strict=True) if label == answer)
    return {
        name: Figures(
            wanted[name],
            found[name],
            precision=right[name] / max(1, found[name]),
            recall=right[name] / wanted[name],
            f1=2 * right[name] / (wanted[name] + found[name]),
        )
        for name in sorted(wanted.keys() - {OTHER})
    }


def macro_f1(labels: Sequence[str], answers: Sequence[str]) -> float:
    """The official score, from 0 to 100."""
    rows = by_relation(labels, answers).values()
    return 100 * sum(row.f1 for row in rows) / max(1, len(rows))


def confusion(labels: Sequence[str], answers: Sequence[str]) -> dict[str, dict[str, int]]:
    """For each true class, how often each class was the answer."""
    counts = Counter(zip(labels, answers, strict=True))
    classes = sorted({*labels, *answers}, key=lambda label: (label == OTHER, label))
    return {label: {answer: counts[label, answer] for answer in classes} for label in classes}
