"""`kgx train skos`."""

from pathlib import Path
from typing import Annotated

import typer

from kgx.cli.progress import say
from kgx.errors import InputError, MissingExtraError
from kgx.options import PairFeature

EXAMPLES = """\b
Examples:
  kgx train skos my-thesaurus.ttl -o my-model
  kgx arrange terms.txt --thesaurus my-thesaurus.ttl --model my-model
  kgx train skos agrovoc.rdf stw.ttl -o published --vectors en_core_web_lg
"""


def skos(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="SKOS files, or tables with term, relation and target.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The model folder to write.")],
    hold_out: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Fit the rankers of parents on this before learning from it; repeatable."),
    ] = None,
    without: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Never learn these pairs (columns term and target).")
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(
            help="A kgx SKOS model's folder, or a BERT sentence encoder by name or folder.",
            show_default="the shipped model",
        ),
    ] = None,
    steps: Annotated[
        int | None, typer.Option(min=1, help="Batches to learn from.", show_default="by the size of the files")
    ] = None,
    vectors: Annotated[
        str | None,
        typer.Option(
            metavar="FILE|PIPELINE",
            help="Build the published classifier (Shishaev et al. 2023) on these GloVe, word2vec or spaCy vectors.",
        ),
    ] = None,
    corpus: Annotated[
        list[Path] | None,
        typer.Option(metavar="INPUT", help="Text or CoNLL-U, for --feature and --add-pairs; repeatable."),
    ] = None,
    feature: Annotated[
        list[PairFeature] | None,
        typer.Option(case_sensitive=False, help="Give the published classifier this from the corpus; repeatable."),
    ] = None,
    add_pairs: Annotated[
        bool, typer.Option("--add-pairs", help="Train it again with the corpus's pairs that it is 0.95 sure of.")
    ] = False,
) -> None:
    """Train a SKOS model. Run the same command again to resume."""
    if vectors and base:
        raise InputError("--vectors and --base each choose the encoder: give one of them.")
    if corpus and not vectors:
        raise InputError("--corpus is for the published classifier: give --vectors too.")
    if bool(corpus) != bool(feature or add_pairs):
        raise InputError("--corpus goes with --feature or --add-pairs, which say what to take from it.")
    try:
        from kgx.training.skos.recipe import Recipe, train
    except ModuleNotFoundError as error:
        raise MissingExtraError("Training", "train") from error

    recipe = Recipe(
        files=files,
        held_out=hold_out or (),
        without=without,
        base=base,
        steps=steps,
        vectors=vectors,
        corpus=corpus or (),
        features=sorted(set(feature or ())),
        add_pairs=add_pairs,
    )
    work = Path(f"{output.resolve()}.checkpoints")
    report = train(recipe, output, work)
    say(f"Wrote {output}. {' '.join(report)} You may delete {work}.")
