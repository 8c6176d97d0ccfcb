"""`kgx review`."""

from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kgx.cli.options import DeviceOption, ModelOption, OutputOption
from kgx.cli.progress import counted, say
from kgx.errors import OutputError
from kgx.options import Device

EXAMPLES = """\b
Examples:
  kgx review out.ttl -o review.html
  kgx review out.ttl --thesaurus thesaurus.ttl -o review.csv
  kgx review larger.ttl --thesaurus thesaurus.ttl --decisions decisions.csv -o review.html
"""


class ReviewFormat(StrEnum):
    HTML = "html"
    CSV = "csv"


def review(
    graph: Annotated[str, typer.Argument(metavar="GRAPH", help="What kgx extract wrote, or - for standard input.")],
    thesaurus: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Match the terms to this thesaurus and propose parents in it.")
    ] = None,
    output: OutputOption = None,
    format: Annotated[
        ReviewFormat | None,
        typer.Option("--format", "-f", case_sensitive=False, help="By default OUT's extension, or else html."),
    ] = None,
    decisions: Annotated[Path | None, typer.Option(metavar="CSV", help="Start from these earlier decisions.")] = None,
    device: DeviceOption = Device.AUTO,
    model: ModelOption = None,
) -> None:
    """Write a page or a spreadsheet for deciding what to merge."""
    from kgx.decisions import Kind, read_decisions
    from kgx.output import open_output, refuse_overwriting
    from kgx.rdf.extraction import read_extraction
    from kgx.review.agenda import make_agenda
    from kgx.review.page import write_page
    from kgx.review.rows import write_sheet
    from kgx.thesaurus.view import read_thesaurus

    write = write_sheet if (format or _format_of(output)) == ReviewFormat.CSV else write_page
    refuse_overwriting(output, filter(None, (Path(graph), thesaurus, decisions)))
    _refuse_losing_decisions(output)
    with open_output(output) as stream:
        earlier = read_decisions(decisions) if decisions else []
        extraction, concepts = read_extraction(graph), read_thesaurus(thesaurus) if thesaurus else None
        agenda = make_agenda(extraction, concepts, decisions=earlier, models=model or (), device=device)
        write(agenda, stream)

    kinds = Counter(item.kind for item in agenda.items)
    terms = counted(kinds[Kind.TERM], "new term" if thesaurus else "term")
    matches = f", {counted(kinds[Kind.MATCH], 'match', 'matches')}" if thesaurus else ""
    say(f"{terms}{matches} and {counted(len(agenda.edges), 'edge')} to review")
    if decisions:
        missing = len(agenda.decisions.missing)
        say(f"  {counted(len(earlier), 'earlier decision')} carried over, {missing:,} on terms that this graph lacks")


def _format_of(output: Path | None) -> ReviewFormat:
    extension = Path(output.name.lower().removesuffix(".gz")).suffix if output else ""
    if extension not in ("", ".html", ".htm", ".csv"):
        raise OutputError(f"A review is a page or a spreadsheet: end {output} in .html or .csv, or give -f.")
    return ReviewFormat.CSV if extension == ".csv" else ReviewFormat.HTML


def _refuse_losing_decisions(output: Path | None) -> None:
    """Running the same command again must not wipe out a sheet that the editor has filled in."""
    from kgx.decisions import holds_decisions

    if output and output.is_file() and holds_decisions(output):
        raise OutputError(f"{output} holds decisions: write to another path, with --decisions {output} to keep them.")
