"""The tables that `kgx eval` prints."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from kgx.evaluation.marked import by_relation, confusion, macro_f1
from kgx.evaluation.scoring import Figures


def figures_table(rows: Mapping[str, Figures]) -> Iterator[str]:
    width = max(22, *(len(name) for name in ("", *rows)))
    yield f"{'relation':{width}}{'wanted':>8}{'found':>8}{'precision':>11}{'recall':>8}{'F1':>8}"
    for name, row in rows.items():
        yield f"{name:{width}}{row.wanted:8}{row.found:8}{row.precision:11.3f}{row.recall:8.3f}{row.f1:8.3f}"


def _confusion_table(matrix: Mapping[str, Mapping[str, int]]) -> Iterator[str]:
    """Columns go by the number of their row, as the names are too wide."""
    width = max(map(len, matrix))
    cell = 1 + max(len(str(number)) for row in matrix.values() for number in (len(matrix), *row.values()))
    yield f"{'':{width + 4}}" + "".join(f"{number:{cell}}" for number in range(1, len(matrix) + 1))
    for number, (label, row) in enumerate(matrix.items(), 1):
        yield f"{number:3} {label:{width}}" + "".join(f"{count or '.':>{cell}}" for count in row.values())


def marked_report(labels: Sequence[str], answers: Sequence[str]) -> Iterator[str]:
    yield "Confusion matrix: a row for each label, a column for each answer."
    yield from _confusion_table(confusion(labels, answers))
    yield ""
    yield from figures_table(by_relation(labels, answers))
    yield ""
    yield f"Macro-F1 {macro_f1(labels, answers):.2f} on {len(labels):,} sentences, with direction and without Other."


def marked_json(labels: Sequence[str], answers: Sequence[str]) -> dict[str, Any]:
    rows = by_relation(labels, answers)
    return {
        "macro_f1": round(macro_f1(labels, answers), 2),
        "sentences": len(labels),
        "relations": {
            name: {key: round(value, 3) for key, value in row._asdict().items()} for name, row in rows.items()
        },
        "confusion": confusion(labels, answers),
    }
