"""`kgx eval`."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from kgx.cli.options import DeviceOption, MinConfidenceOption, ModelOption, RulesOption
from kgx.options import Device

EXAMPLES = """\b
Examples:
  kgx eval labelled.jsonl
  kgx eval labelled.jsonl --model my-model --plot curve.svg
"""


def evaluate(
    labelled: Annotated[Path, typer.Argument(metavar="LABELLED", help="Labelled sentences, as JSON Lines.")],
    plot: Annotated[Path | None, typer.Option(metavar="OUT.svg", help="Draw the precision-recall curve.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    min_confidence: MinConfidenceOption = None,
    rules: RulesOption = None,
    device: DeviceOption = Device.AUTO,
    model: ModelOption = None,
) -> None:
    """Score a relation model on labelled sentences."""
    from kgx.errors import OutputError
    from kgx.evaluation.labelled import read_labelled
    from kgx.evaluation.plot import precision_recall_svg
    from kgx.evaluation.scoring import as_sentences, judge, whole_phrase
    from kgx.output import open_output
    from kgx.pipeline import Pipeline, Settings

    if plot and plot.suffix.lower() != ".svg":
        raise OutputError(f"The plot is an SVG picture: name it {plot.stem}.svg.")
    sentences = read_labelled(labelled)
    pipeline = Pipeline(Settings(min_confidence=min_confidence, rules=rules, models=model or (), device=device))
    threshold = pipeline.threshold
    with open_output(plot) if plot else nullcontext() as picture:
        found = [analysis.statements for analysis in pipeline.analyse(as_sentences(sentences))]
        by_head = judge(sentences, found)
        if picture:
            picture.write(precision_recall_svg(by_head, threshold).encode())

    relations = sorted({*by_head.wanted, *(v.relation for v in by_head.verdicts if v.confidence >= threshold)})
    rows = {relation: by_head.figures(threshold, relation) for relation in relations}
    totals = {"head": by_head.figures(threshold), "exact": judge(sentences, found, whole_phrase).figures(threshold)}
    error = by_head.calibration_error(threshold)
    if as_json:
        report = {name: figures._asdict() for name, figures in totals.items()}
        by_relation = {name: figures._asdict() for name, figures in rows.items()}
        typer.echo(json.dumps({"threshold": threshold, **report, "calibration_error": error, "relations": by_relation}))
        return
    rows |= {"all, by head word": totals["head"], "all, by whole phrase": totals["exact"]}
    typer.echo(f"{'relation':22}{'wanted':>8}{'found':>8}{'precision':>11}{'recall':>8}{'F1':>8}")
    for name, row in rows.items():
        typer.echo(f"{name:22}{row.wanted:8}{row.found:8}{row.precision:11.3f}{row.recall:8.3f}{row.f1:8.3f}")
    typer.echo(f"\nThreshold {threshold}; calibration error {error:.3f}.")
