"""The model card that a trained folder gets."""

from collections import Counter
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from kgx.evaluation.scoring import Figures
from kgx.training.relations.material import Material
from kgx.training.relations.parts import Architecture
from kgx.training.relations.schedule import Schedule


class Outcome(NamedTuple):
    """The dev figures are those of the exported model, and None for a task that it has not learnt."""

    epoch_kept: int
    epochs: int
    statements: Figures | None
    macro_f1: float | None

    def summary(self) -> str:
        found, parts = self.statements, []
        if found:
            parts.append(f"statements have precision {found.precision} and recall {found.recall}")
        if self.macro_f1 is not None:
            parts.append(f"marked pairs have macro-F1 {self.macro_f1}")
        if not parts:
            return "There was no dev split to score."
        is_useless = (found is not None and not found.f1) or self.macro_f1 == 0
        return f"On the dev split, {', and '.join(parts)}{': it needs more sentences or epochs' * is_useless}."


def cell(text: str) -> str:
    return "`" + " ".join(text.replace("`", "'").replace("|", "\\|").split()) + "`"


def _network(architecture: Architecture, schedule: Schedule) -> str:
    # A folder's path is of no use to those who are given the model.
    base = cell(Path(architecture.base).name if Path(architecture.base).exists() else architecture.base)
    if not architecture.words:
        layers = f"The lowest {architecture.layers} layers of" if architecture.layers else "All layers of"
        return f"{layers} {base}, then a BLSTM and entity-aware attention. AdamW, {schedule.batch_size} words a batch"
    without = f", without {' and '.join(architecture.without)}" if architecture.without else ""
    averaged = f", weights averaged over {schedule.averaged_epochs} epochs" if schedule.averaged_epochs > 1 else ""
    return (
        f"The network of Lee, Seo and Choi (2019){without}, on {len(architecture.words):,} word vectors from {base}. "
        f"AdaDelta, {schedule.batch_size} sentences a batch{averaged}"
    )


def model_card(
    architecture: Architecture, schedule: Schedule, material: Material, settings: Mapping[str, Any], outcome: Outcome
) -> str:
    lines = [
        "# A kgx relation model",
        "",
        f"Made by `kgx train relations`, version {version('kgx-extract')}. The weights are int8.",
        "",
        f"{_network(architecture, schedule)}, rate {schedule.encoder_rate}, seed {schedule.seed}. "
        f"Epoch {outcome.epoch_kept} of {outcome.epochs} was kept.",
        "",
        "| file | sentences |",
        "|---|---|",
        *(f"| {cell(name)} | {size:,} |" for name, size in material.sizes),
        "",
        f"{outcome.summary()} That split also guided the training, so expect a little less on other text.",
    ]
    if material.relations:
        edges = Counter(edge[1] for sentence in material.sentences for edge in sentence.edges)
        lines += [
            "",
            "## For `kgx extract`",
            "",
            f"{len(material.sentences):,} sentences were trained on and {len(material.dev_sentences):,} held out. "
            f"The default threshold is {settings['threshold']}.",
            "",
            "| relation | predicate | edges trained on |",
            "|---|---|---|",
            *(f"| {cell(name)} | {cell(iri)} | {edges[name]:,} |" for name, iri in settings["predicates"].items()),
        ]
    if material.records:
        pairs = Counter(record.label for record in material.records)
        lines += [
            "",
            "## For `kgx classify`",
            "",
            f"{len(material.records):,} marked pairs were trained on and {len(material.dev_records):,} held out.",
            "",
            "| class | pairs trained on |",
            "|---|---|",
            *(f"| {cell(label)} | {pairs[label]:,} |" for label in material.labels),
        ]
    return "\n".join(lines) + "\n"
