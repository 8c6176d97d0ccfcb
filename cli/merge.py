"""`kgx merge`."""

import gc
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kgx.cli.options import DeviceOption, ModelOption, OutputOption
from kgx.cli.progress import counted, say
from kgx.errors import InputError, OutputError
from kgx.options import DEFAULT_PARENT_CONFIDENCE, Device, Format, format_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from kgx.merge.merger import MergeResult

EXAMPLES = """\b
Examples:
  kgx merge thesaurus.ttl out.ttl --dry-run
  kgx merge thesaurus.ttl out.ttl -o merged.ttl
  kgx extract corpus.txt | kgx merge thesaurus.ttl - > merged.ttl
  kgx merge merged.ttl out.ttl --undo -o restored.ttl
"""
_ENTRIES_SHOWN = 15


def merge(
    thesaurus: Annotated[str, typer.Argument(metavar="THESAURUS", help="A SKOS file, or - for standard input.")],
    graphs: Annotated[list[str], typer.Argument(metavar="GRAPH...", help="What kgx extract wrote, or -.")],
    output: OutputOption = None,
    format: Annotated[
        Format | None,
        typer.Option(
            "--format",
            "-f",
            case_sensitive=False,
            metavar="[ttl|nt|nq|xml|jsonld]",
            help="By default OUT's extension, or else ttl.",
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the whole report, and write nothing.")] = False,
    only_new: Annotated[bool, typer.Option("--only-new", help="Write the additions without the thesaurus.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take the graphs' additions out again.")] = False,
    decisions: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Merge only what this file from kgx review accepts.")
    ] = None,
    base: Annotated[
        str | None,
        typer.Option("--base", "--namespace", metavar="IRI", help="What the IRIs of new concepts start with."),
    ] = None,
    min_confidence: Annotated[
        float, typer.Option(metavar="P", min=0, max=1, help="Add a term if its parent is this sure.")
    ] = DEFAULT_PARENT_CONFIDENCE,
    evidence: Annotated[bool, typer.Option("--evidence", help="Bring the source sentences along.")] = False,
    device: DeviceOption = Device.AUTO,
    model: ModelOption = None,
) -> None:
    """Add extracted graphs to a thesaurus, and change nothing that it has."""
    from kgx.merge.merger import MergeSettings, merge_graphs, undo_merge
    from kgx.output import open_output, refuse_overwriting

    if undo and (only_new or decisions):
        raise InputError(
            "--undo takes out all that the graphs added, so it goes with neither --only-new nor --decisions."
        )
    format = format or format_of(output)
    if format and not format.is_rdf:
        raise OutputError(f"A thesaurus cannot be written as {format}: choose ttl, nt, nq, xml or jsonld.")
    protected = [*graphs, decisions, thesaurus if only_new else None]
    refuse_overwriting(output, [Path(given) for given in protected if given])
    in_place = bool(output and output.exists() and Path(thesaurus).exists() and output.samefile(thesaurus))
    settings = MergeSettings(
        base=base,
        min_confidence=min_confidence,
        evidence=evidence,
        decisions=decisions,
        models=model or (),
        device=device,
    )
    gc.disable()  # millions of rows and no cycles: collecting only costs time
    with nullcontext() if dry_run or in_place else open_output(output) as stream:
        result = undo_merge(thesaurus, *graphs) if undo else merge_graphs(thesaurus, *graphs, settings=settings)
        if stream:
            result.write(stream, format or Format.TURTLE, only_new=only_new)
    if in_place and not dry_run and (result.added or result.removed):
        with open_output(output) as stream:
            result.write(stream, format or result.thesaurus.document.format)

    gc.freeze()  # or Python would collect once more on exit

    for line in _report(result, dry_run=dry_run, undo=undo):
        typer.echo(line, err=not dry_run)
    for message in *result.notes, *result.problems:
        say(f"kgx: {message}")
    if result.problems:
        raise typer.Exit(1)


def _report(result: "MergeResult", *, dry_run: bool, undo: bool) -> "Iterator[str]":
    from kgx.merge.report import report_lines, summary

    for account in result.accounts:
        yield from report_lines(account, None if dry_run else _ENTRIES_SHOWN)
        triples = f"{counted(len(account.rows), 'triple')} {'to add' if dry_run else 'added'}"
        yield f"{account.name}: {summary(account)}; {triples}"
    if undo:
        yield f"{counted(len(result.removed), 'triple')} {'to remove' if dry_run else 'removed'}"
