"""`kgx train relations`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from kgx.cli.progress import say
from kgx.errors import InputError, MissingExtraError

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
EXAMPLES = """\b
Examples:
  kgx train relations labelled.jsonl -o my-model
  kgx extract corpus.txt --model my-model
"""


def show_progress() -> None:
    """Train a model of your own."""
    handler = logging.StreamHandler()
    handler.addFilter(logging.Filter("kgx"))  # the libraries' advice is for kgx's developers
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X", handlers=[handler])
    logging.getLogger("kgx").setLevel(logging.INFO)


def relations(
    labelled: Annotated[list[Path], typer.Argument(metavar="LABELLED...", help="Labelled sentences, as JSON Lines.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The model folder to write.")],
    base: Annotated[str, typer.Option(help="A BERT or RoBERTa encoder, by name or folder.")] = DEFAULT_ENCODER,
    layers: Annotated[int | None, typer.Option(min=1, help="Use only the lowest layers of the encoder.")] = None,
    frozen_layers: Annotated[int, typer.Option(min=0, help="Leave the lowest layers as they are.")] = 0,
    dropout: Annotated[float, typer.Option(min=0, max=0.9, help="Dropout inside the encoder.")] = 0.0,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the labelled sentences.")] = 4,
    rate: Annotated[float, typer.Option(min=0, help="The peak learning rate of the encoder's top layer.")] = 2e-4,
    batch_words: Annotated[int, typer.Option(min=1, help="Words in a batch.")] = 640,
    task8: Annotated[Path | None, typer.Option(metavar="FILE", help="Learn this Task 8 file as a second task.")] = None,
    task8_repeats: Annotated[int, typer.Option(min=1, help="Passes over that file in each epoch.")] = 1,
    start_from: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Start from another run's checkpoint.")
    ] = None,
    teacher: Annotated[Path | None, typer.Option(metavar="DIR", help="Learn from this model's answers too.")] = None,
    text: Annotated[list[Path] | None, typer.Option(metavar="INPUT", help="Text for the teacher; repeatable.")] = None,
    taught: Annotated[int, typer.Option(min=1, help="Sentences for the teacher to label.")] = 100_000,
    taught_passes: Annotated[float, typer.Option(min=0, help="Passes over those, in the whole run.")] = 1.0,
) -> None:
    """Train a relation model. Run the same command again to resume."""
    try:
        from kgx.training.relations.fit import Schedule
        from kgx.training.relations.recipe import Recipe, train
    except ModuleNotFoundError as error:
        raise MissingExtraError("Training", "train") from error

    if bool(teacher) != bool(text):
        raise InputError("--teacher and --text go together: the teacher labels that text.")
    schedule = Schedule(
        epochs=epochs,
        encoder_rate=rate,
        frozen_layers=frozen_layers,
        batch_words=batch_words,
        taught_passes=taught_passes,
        task8_repeats=task8_repeats,
    )
    recipe = Recipe(
        labelled=labelled,
        base=base,
        layers=layers,
        encoder_dropout=dropout,
        schedule=schedule,
        task8=task8,
        teacher=teacher,
        texts=text or (),
        taught=taught,
        start_from=start_from,
    )
    work = Path(f"{output.resolve()}.checkpoints")
    dev = train(recipe, output, work)
    say(f"Wrote {output}: precision {dev.precision}, recall {dev.recall} on its dev split. You may delete {work}.")
