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
  kgx eval TEST_FILE_FULL.TXT
"""


def evaluate(
    labelled: Annotated[Path, typer.Argument(metavar="LABELLED", help="JSON Lines or a Task 8 file.")],
    plot: Annotated[Path | None, typer.Option(metavar="OUT.svg", help="Draw the precision-recall curve.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    min_confidence: MinConfidenceOption = None,
    rules: RulesOption = None,
    device: DeviceOption = Device.AUTO,
    model: ModelOption = None,
) -> None:
    """Score a relation model on labelled sentences.

    A Task 8 file gets the official macro-F1 and a confusion matrix.
    """
    from kgx import task8
    from kgx.errors import InputError, OutputError
    from kgx.evaluation.labelled import read_either
    from kgx.evaluation.plot import precision_recall_svg
    from kgx.evaluation.reports import figures_table, marked_json, marked_report
    from kgx.evaluation.scoring import as_sentences, judge, whole_phrase
    from kgx.models.folder import choose_folder
    from kgx.models.relations import RelationModel
    from kgx.output import open_output
    from kgx.pipeline import Pipeline, Settings

    if plot and plot.suffix.lower() != ".svg":
        raise OutputError(f"The plot is an SVG picture: name it {plot.stem}.svg.")
    sentences, records = read_either(labelled)
    if records:
        if plot or rules or min_confidence is not None:
            raise InputError("--plot, --rules and --min-confidence are for JSON Lines, not for a Task 8 file.")
        labels = [record.label for record in records]
        answers = task8.classify_all(RelationModel(choose_folder("relations", model or ()), device), records)
        typer.echo(json.dumps(marked_json(labels, answers)) if as_json else "\n".join(marked_report(labels, answers)))
        return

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
    typer.echo("\n".join(figures_table(rows)))
    typer.echo(f"\nThreshold {threshold}; calibration error {error:.3f}.")
