"""`kgx train skos`."""

from pathlib import Path
from typing import Annotated

import typer

from kgx.cli.progress import say
from kgx.errors import MissingExtraError

EXAMPLES = """\b
Examples:
  kgx train skos agrovoc.rdf stw.ttl links.tsv --hold-out unesco.ttl -o my-model
  kgx arrange terms.txt --model my-model
"""


def skos(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="SKOS files, or tables with term, relation and target.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The model folder to write.")],
    hold_out: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Fit the ranker of parents on this before learning from it; repeatable."),
    ] = None,
    without: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Never learn these pairs (columns term and target).")
    ] = None,
    base: Annotated[
        str, typer.Option(help="A BERT sentence encoder, by name or folder.")
    ] = "sentence-transformers/all-MiniLM-L6-v2",
    steps: Annotated[int, typer.Option(min=1, help="Batches to learn from, of about 200 terms each.")] = 2400,
) -> None:
    """Train a SKOS model. Run the same command again to resume."""
    try:
        from kgx.training.skos.fit import Schedule
        from kgx.training.skos.recipe import Recipe, train
    except ModuleNotFoundError as error:
        raise MissingExtraError("Training", "train") from error

    recipe = Recipe(files=files, base=base, held_out=hold_out or (), without=without, schedule=Schedule(steps=steps))
    work = Path(f"{output.resolve()}.checkpoints")
    train(recipe, output, work)
    say(f"Wrote {output}. You may delete {work}.")
