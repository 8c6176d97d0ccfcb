"""The whole run: the network without the held-out vocabularies, the ranker on those, then the network on all."""

import logging
import random
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import torch

from kgx.errors import InputError, ModelError, OutputError
from kgx.models.folder import ModelFolder, open_folder, write_settings
from kgx.models.skos import SkosModel
from kgx.options import Device
from kgx.training.skos.calibration import fit_calibration
from kgx.training.skos.export import UNCALIBRATED, export, term_tokenizer
from kgx.training.skos.families import Families
from kgx.training.skos.fit import Schedule, Trainer
from kgx.training.skos.network import SkosNetwork
from kgx.training.skos.ranker import choices, export_ranker, fit_ranker
from kgx.training.skos.vocabularies import read_pairs, read_vocabulary

log = logging.getLogger(__name__)
_CHECKPOINT = "checkpoint.pt"
_HELD_OUT_CATCH_UP = 2.5


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Without `held_out`, the ranker is fitted on `files`, and its confidences run high."""

    files: Sequence[Path]
    base: str
    held_out: Sequence[Path] = ()
    without: Path | None = None
    schedule: Schedule = field(default_factory=Schedule)


def _weight(source: Families) -> float:
    """Large vocabularies must not drown the others, and related links and strict is-a links are the scarce ones."""
    return float(source.size**0.5 * (2 if source.vocabulary.records_related or source.vocabulary.is_strict else 1))


def _prepare_folders(folder: Path, work: Path, description: str) -> None:
    note = work / "run.txt"
    try:
        for path in folder, work:
            path.mkdir(parents=True, exist_ok=True)
        if (work / _CHECKPOINT).exists() and note.read_text("utf-8") != description:
            raise InputError(f"{work} is from a run with other files or options: delete it to start again.")
        note.write_text(description, "utf-8")
    except OSError as error:
        raise OutputError(f"Cannot use {error.filename}: {str(error.strerror).lower()}.") from error


def train(recipe: Recipe, folder: Path, work: Path) -> None:
    """`work` gets the checkpoint, and in "held-out" the model as it was before it saw those vocabularies."""
    schedule, unseen = recipe.schedule, work / "held-out"
    withheld = read_pairs(recipe.without) if recipe.without else set()
    vocabularies = [read_vocabulary(path).without(withheld) for path in (*recipe.files, *recipe.held_out)]
    if empty := next((vocabulary for vocabulary in vocabularies if not vocabulary.parents), None):
        raise InputError(f"{recipe.without} leaves none of the broader links of {empty.name}.")
    _prepare_folders(folder, work, repr((recipe, [len(vocabulary.parents) for vocabulary in vocabularies])))
    torch.manual_seed(schedule.seed)
    try:
        network, tokenizer = SkosNetwork(recipe.base), term_tokenizer(recipe.base)
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot load the encoder {recipe.base}: check its name and the connection.") from error
    sources = [Families(vocabulary, tokenizer, withheld) for vocabulary in vocabularies]
    seen, held_out = sources[: len(recipe.files)], sources[len(recipe.files) :]
    for source in sources:
        vocabulary = source.vocabulary
        log.info("%s: %d terms, %d with a parent", vocabulary.name, len(vocabulary.labels), len(vocabulary.parents))

    trainer = Trainer(network, tokenizer, schedule, work / _CHECKPOINT)
    weights = [_weight(source) for source in seen]
    alone_until = round(schedule.steps * (1 - schedule.shared_part)) if held_out else schedule.steps
    if trainer.step <= alone_until:
        trainer.run(seen, weights, alone_until)
        export(network, unseen)
    log.info("fitting the calibration and the ranker")
    rng, first = random.Random(schedule.seed), open_folder(unseen)
    raw = ModelFolder(unseen, first.settings | {"calibration": UNCALIBRATED})
    calibration = fit_calibration(SkosModel(raw, Device.CPU), held_out, rng)
    write_settings(unseen, "skos", first.settings | {"calibration": calibration})
    model = SkosModel(open_folder(unseen), Device.CPU)
    examples = [choice for source in held_out or seen for choice in choices(model, source.vocabulary, rng)]
    torch.manual_seed(schedule.seed)
    export_ranker(fit_ranker(examples, rng), unseen)

    trainer.run(sources, weights + [_HELD_OUT_CATCH_UP * _weight(source) for source in held_out], schedule.steps)
    export(network, folder, calibration)
    shutil.copy(unseen / "ranker.onnx", folder)
