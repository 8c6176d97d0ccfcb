"""`kgx check`."""

from enum import StrEnum
from typing import Annotated

import typer

from kgx.cli.progress import counted, say

EXAMPLES = """\b
Examples:
  kgx check thesaurus.ttl
  kgx check thesaurus.rdf.gz --strict --ignore orphan
  kgx extract corpus.txt | kgx check - -f json

\b
Exit status: 0 passed, 1 failed, 2 the file cannot be read.
"""
_SHOWN_PER_RULE = 10


class ReportFormat(StrEnum):
    TABLE = "table"
    JSON = "json"


def check(
    file: Annotated[str, typer.Argument(metavar="THESAURUS", help="An RDF file, or - for standard input.")],
    format: Annotated[
        ReportFormat, typer.Option("--format", "-f", case_sensitive=False, help="How to write the findings.")
    ] = ReportFormat.TABLE,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings as well as errors.")] = False,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="RULE", help="Skip this rule; repeat it or use commas.")
    ] = None,
    show_all: Annotated[
        bool, typer.Option("--all", help=f"List every finding in the table, not {_SHOWN_PER_RULE} a rule.")
    ] = False,
) -> None:
    """Report breaches of SKOS, and structural faults, in a thesaurus."""
    from kgx.check import Severity, check_thesaurus
    from kgx.check.report import as_json, as_table
    from kgx.output import open_output
    from kgx.thesaurus.view import read_thesaurus

    thesaurus = read_thesaurus(file)
    findings = check_thesaurus(thesaurus, ignore=[name for names in ignore or () for name in names.split(",")])
    if format == ReportFormat.JSON:
        report = as_json(thesaurus, findings)
    else:
        report = as_table(findings, per_rule=None if show_all else _SHOWN_PER_RULE)
    with open_output(None) as stream:
        stream.write(report.encode(errors="replace"))

    for note in thesaurus.document.notes:
        say(f"kgx: {note}")
    errors = sum(finding.severity == Severity.ERROR for finding in findings)
    totals = f"{counted(errors, 'error')} and {counted(len(findings) - errors, 'warning')}"
    say(f"{thesaurus.document.name}: {totals} in {counted(len(thesaurus.concepts), 'concept')}")
    if errors or (strict and findings):
        raise typer.Exit(1)
