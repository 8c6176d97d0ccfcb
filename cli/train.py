"""`kgx train relations`."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from kgx.cli.progress import say
from kgx.errors import InputError, MissingExtraError
from kgx.options import Ablation

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
EXAMPLES = """\b
Examples:
  kgx train relations labelled.jsonl -o my-model
  kgx extract corpus.txt --model my-model
  kgx train relations TRAIN_FILE.TXT -o published --vectors en_core_web_lg
"""


def show_progress() -> None:
    """Train a model of your own."""
    handler = logging.StreamHandler()
    handler.addFilter(logging.Filter("kgx"))  # the libraries' advice is for kgx's developers
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X", handlers=[handler])
    logging.getLogger("kgx").setLevel(logging.INFO)


def _predicates(assignments: list[str]) -> dict[str, str]:
    if bare := next((assignment for assignment in assignments if "=" not in assignment), None):
        raise InputError(f'--predicate needs NAME=IRI, such as eats=https://example.org/eats, not "{bare}".')
    return {name.strip(): iri.strip() for name, iri in (assignment.split("=", 1) for assignment in assignments)}


def relations(
    labelled: Annotated[list[Path], typer.Argument(metavar="LABELLED...", help="JSON Lines or Task 8 files.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The model folder to write.")],
    predicate: Annotated[
        list[str] | None, typer.Option(metavar="NAME=IRI", help="Write this relation with this IRI; repeatable.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(help="A BERT or RoBERTa encoder, by name or folder.", show_default=DEFAULT_ENCODER)
    ] = None,
    layers: Annotated[int | None, typer.Option(min=1, help="Use only the lowest layers of the encoder.")] = None,
    frozen_layers: Annotated[int, typer.Option(min=0, help="Leave the lowest layers as they are.")] = 0,
    dropout: Annotated[float, typer.Option(min=0, max=0.9, help="Dropout inside the encoder.")] = 0.0,
    vectors: Annotated[
        str | None,
        typer.Option(
            metavar="FILE|PIPELINE|random",
            help="Build the published network (Lee, Seo and Choi 2019) on these GloVe, word2vec or spaCy vectors.",
        ),
    ] = None,
    without: Annotated[
        list[Ablation] | None,
        typer.Option(case_sensitive=False, help="Leave this out of the published network; repeatable."),
    ] = None,
    average: Annotated[int, typer.Option(min=1, help="Average the published network over this many epochs.")] = 1,
    epochs: Annotated[
        int | None,
        typer.Option(min=1, help="Passes over the sentences.", show_default="4, or 20 with --vectors; more for few"),
    ] = None,
    rate: Annotated[
        float | None, typer.Option(min=0, help="The encoder's learning rate.", show_default="2e-4, or 1 with --vectors")
    ] = None,
    batch_words: Annotated[int | None, typer.Option(min=1, help="Words in a batch.", show_default="640")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="For the first weights and the order of batches.")] = 0,
    task8: Annotated[Path | None, typer.Option(metavar="FILE", help="Learn this Task 8 file as a second task.")] = None,
    task8_repeats: Annotated[int, typer.Option(min=1, help="Passes over that file in each epoch.")] = 1,
    start_from: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Start from another run's checkpoint.")
    ] = None,
    prune: Annotated[
        float, typer.Option(metavar="SHARE", min=0, max=0.8, help="First remove this share of its encoder, for speed.")
    ] = 0.0,
    teacher: Annotated[Path | None, typer.Option(metavar="DIR", help="Learn from this model's answers too.")] = None,
    text: Annotated[list[Path] | None, typer.Option(metavar="INPUT", help="Text for the teacher; repeatable.")] = None,
    taught: Annotated[int, typer.Option(min=1, help="Sentences for the teacher to label.")] = 100_000,
    taught_passes: Annotated[float, typer.Option(min=0, help="Passes over those, in the whole run.")] = 1.0,
) -> None:
    """Train a relation model. Run the same command again to resume."""
    if bool(teacher) != bool(text):
        raise InputError("--teacher and --text go together: the teacher labels that text.")
    if vectors and (base or layers or frozen_layers or dropout or batch_words):
        raise InputError("--vectors takes no --base, --layers, --frozen-layers, --dropout or --batch-words.")
    if prune and (vectors or not start_from):
        raise InputError("--prune needs a trained BERT or RoBERTa encoder: give --start-from, and no --vectors.")
    if not vectors and (without or average > 1):
        raise InputError("--without and --average are for the published network: give --vectors too.")
    try:
        from kgx.training.relations.recipe import Recipe, train
        from kgx.training.relations.schedule import TABLE_1, Schedule
    except ModuleNotFoundError as error:
        raise MissingExtraError("Training", "train") from error

    usual = TABLE_1 if vectors else Schedule()
    schedule = replace(
        usual,
        epochs=epochs,
        encoder_rate=usual.encoder_rate if rate is None else rate,
        batch_size=batch_words or usual.batch_size,
        frozen_layers=frozen_layers,
        taught_passes=taught_passes,
        task8_repeats=task8_repeats,
        averaged_epochs=average,
        seed=seed,
    )
    recipe = Recipe(
        labelled=labelled,
        base=vectors or base or DEFAULT_ENCODER,
        layers=layers,
        encoder_dropout=dropout,
        without=without or (),
        schedule=schedule,
        task8=task8,
        teacher=teacher,
        texts=text or (),
        taught=taught,
        start_from=start_from,
        prune=prune,
        predicates=_predicates(predicate or []),
    )
    work = Path(f"{output.resolve()}.checkpoints")
    outcome = train(recipe, output, work)
    say(f"Wrote {output}. {outcome.summary()} You may delete {work}.")
