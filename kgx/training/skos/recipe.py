"""The whole run of `kgx train skos`: read the vocabularies, train either network, and write the model folder."""

import logging
import random
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from torch import Tensor

from kgx.errors import InputError
from kgx.models.folder import SHIPPED, ModelFolder, open_folder, write_settings
from kgx.models.skos import SkosModel
from kgx.options import Device, PairFeature
from kgx.output import make_work_folder, open_output, open_output_folder
from kgx.training.skos.calibration import fit_calibrations
from kgx.training.skos.card import model_card, placing_report
from kgx.training.skos.export import export
from kgx.training.skos.families import Families, draw_batch
from kgx.training.skos.fit import Schedule, Trainer
from kgx.training.skos.losses import batch_loss
from kgx.training.skos.network import SkosNetwork
from kgx.training.skos.published_recipe import PublishedRun
from kgx.training.skos.ranker import write_rankers
from kgx.training.skos.starting import Start, start_from
from kgx.training.skos.vocabularies import Pair, Vocabulary, read_pairs, read_vocabulary

log = logging.getLogger(__name__)
_FROM_AN_ENCODER, _FROM_A_MODEL = Schedule(1.3e-4, 7e-4), Schedule(5e-5, 2e-4)
_STEPS, _FEWEST_STEPS, _TERMS_FOR_A_STEP = 2_400, 10, 15
_FIRST_PART = 0.75  # of the steps
_HELD_OUT_CATCH_UP = 2.0
_LEAVES_TESTED, _FEWEST_LEAVES_TESTED = 300, 20
_FITTED = "calibration", "joint_calibration", "thresholds"
_RANKERS = "ranker.onnx", "list_ranker.onnx"


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """With `vectors`, the network is the published one. Otherwise it starts from `base`, or the shipped model."""

    files: Sequence[Path]
    held_out: Sequence[Path] = ()
    without: Path | None = None
    base: str | None = None
    steps: int | None = None
    vectors: str | None = None
    corpus: Sequence[Path] = ()
    features: Collection[PairFeature] = ()
    add_pairs: bool = False


def train(recipe: Recipe, folder: Path, work: Path) -> list[str]:
    """Returns sentences that say how the model did. `work` gets the checkpoints."""
    withheld = read_pairs(recipe.without) if recipe.without else set()
    vocabularies = [read_vocabulary(path).without(withheld) for path in (*recipe.files, *recipe.held_out)]
    for vocabulary in vocabularies:
        if not vocabulary.parents:
            raise InputError(f"{recipe.without} leaves none of the broader links of {vocabulary.name}.")
        log.info("%s: %d terms, %d with a parent", vocabulary.name, len(vocabulary.labels), len(vocabulary.parents))
    seen, held_out = vocabularies[: len(recipe.files)], vocabularies[len(recipe.files) :]
    if recipe.vectors:
        run = PublishedRun(seen, withheld, vectors=recipe.vectors, corpus=recipe.corpus, features=recipe.features)
        _claim(work, folder, (recipe, vocabularies))
        network, report = run.train(work, recipe.steps, add_pairs=recipe.add_pairs)
    else:
        start = start_from(recipe.base or str(SHIPPED / "skos"))
        _claim(work, folder, (recipe, vocabularies))
        tuned, report = _fine_tune(start, seen, held_out, withheld, recipe.steps, work)
    with open_output_folder(folder) as draft:
        if recipe.vectors:
            settings = export(network, run.tokenizer, draft)
            settings["thresholds"] = write_rankers(_model(draft, settings), held_out or seen, withheld, draft)
        else:
            settings = export(tuned, start.tokenizer, draft) | _copy_fitted(open_folder(work / "held-out"), draft)
        write_settings(draft, "skos", settings)
        card = model_card(recipe.vectors, recipe.base, recipe.features, seen, held_out, report)
        (draft / "MODEL_CARD.md").write_text(card, "utf-8")
    return report


def _claim(work: Path, folder: Path, run: object) -> None:
    make_work_folder(work, for_model=folder)
    note, digest = work / "run.txt", sha256(repr(run).encode()).hexdigest().encode()
    if any(work.glob("*.pt")) and not (note.exists() and note.read_bytes() == digest):
        raise InputError(f"{work} is from a run with other files or options: delete it to start again.")
    with open_output(note) as stream:
        stream.write(digest)


def _fine_tune(
    start: Start,
    seen: Sequence[Vocabulary],
    held_out: Sequence[Vocabulary],
    withheld: set[Pair],
    steps: int | None,
    work: Path,
) -> tuple[SkosNetwork, list[str]]:
    """First without the held-out vocabularies and some leaves of the largest other one, then on everything.

    In between, work/"held-out" gets the model as it is, with the calibration and the rankers.
    """
    for_size = sum(len(vocabulary.labels) for vocabulary in (*seen, *held_out)) // _TERMS_FOR_A_STEP
    steps = steps or (min(max(for_size, _FEWEST_STEPS), _STEPS) if start.folder else _STEPS)
    tested = max(held_out[:1] or seen, key=lambda vocabulary: len(vocabulary.parents))
    leaves = _leaves_to_test(tested)
    hidden = set() if held_out else {tested.pair(leaf, other) for leaf in leaves for other in tested.linked_to(leaf)}
    trainer = Trainer(start.network, _FROM_A_MODEL if start.folder else _FROM_AN_ENCODER, work / "checkpoint.pt")

    def learn(sources: Sequence[Families], weights: Sequence[float], until: int) -> None:
        def loss_at(network: SkosNetwork, step: int) -> Tensor:
            return batch_loss(network, start.tokenizer, draw_batch(sources, weights, random.Random(step)))

        trainer.run(loss_at, until, of=steps)

    sources = [Families(vocabulary, start.tokenizer, withheld) for vocabulary in (*seen, *held_out)]
    first = (
        [Families(v.without(hidden), start.tokenizer, withheld | hidden) for v in seen]
        if hidden
        else sources[: len(seen)]
    )
    if trainer.step <= (first_steps := round(_FIRST_PART * steps)):
        learn(first, [source.weight for source in first], first_steps)
        with open_output_folder(work / "held-out") as draft:
            settings = export(trainer.averaged, start.tokenizer, draft)
            if start.folder and not held_out:
                settings |= _copy_fitted(start.folder, draft)
            else:
                settings |= fit_calibrations(_model(draft, settings), sources[len(seen) :], random.Random(0))
                settings["thresholds"] = write_rankers(_model(draft, settings), held_out or seen, withheld, draft)
            write_settings(draft, "skos", settings)
    report = placing_report(tested, leaves, start.folder, open_folder(work / "held-out"))
    catch_up = [1.0] * len(seen) + [_HELD_OUT_CATCH_UP] * len(held_out)
    learn(sources, [source.weight * factor for source, factor in zip(sources, catch_up, strict=True)], steps)
    return trainer.averaged, [f"Trained for {steps:,} steps.", report]


def _leaves_to_test(vocabulary: Vocabulary) -> list[str]:
    """A tenth of them, or none where so few would say nothing."""
    leaves = sorted(vocabulary.parents.keys() - {parent for _, parent in vocabulary.parents.pairs()})
    count = min(len(leaves) // 10, _LEAVES_TESTED)
    return random.Random(0).sample(leaves, count) if count >= _FEWEST_LEAVES_TESTED else []


def _model(folder: Path, settings: dict[str, Any]) -> SkosModel:
    write_settings(folder, "skos", settings)
    return SkosModel(open_folder(folder), Device.CPU)


def _copy_fitted(source: ModelFolder, folder: Path) -> dict[str, Any]:
    """Copies the rankers, and returns the settings that go with them."""
    for name in _RANKERS:
        shutil.copyfile(source.path / name, folder / name)
    return {name: source.settings[name] for name in _FITTED}
