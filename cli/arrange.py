"""`kgx arrange`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kgx.cli.options import DeviceOption, ModelOption, OutputOption
from kgx.cli.progress import counted, say
from kgx.errors import OutputError
from kgx.options import DEFAULT_BASE, Device, Format, format_of

EXAMPLES = """\b
Examples:
  kgx arrange terms.txt -o hierarchy.ttl
  kgx arrange terms.txt --thesaurus thesaurus.ttl --top 5 -f tsv
"""


class Layout(StrEnum):
    TURTLE = "ttl"
    TSV = "tsv"


def arrange(
    terms: Annotated[str, typer.Argument(metavar="TERMS", help="A term on each line, or - for standard input.")],
    output: OutputOption = None,
    thesaurus: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Propose parents in this SKOS file, not in the list.")
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="In tsv, list each term's N likeliest parents; in ttl, keep N at most."),
    ] = None,
    format: Annotated[
        Layout | None,
        typer.Option("--format", "-f", case_sensitive=False, help="By default OUT's extension, or else ttl."),
    ] = None,
    min_confidence: Annotated[
        float | None, typer.Option(metavar="P", min=0, max=1, help="Keep parents this sure.")
    ] = None,
    base: Annotated[str, typer.Option(metavar="IRI", help="What the IRIs of concepts start with.")] = DEFAULT_BASE,
    device: DeviceOption = Device.AUTO,
    model: ModelOption = None,
) -> None:
    """Build a hierarchy from a list of terms, or place them in a thesaurus.

    Rows of tsv: term, parent, confidence.
    """
    from kgx.hierarchy.arranging import TermList, arrange_list
    from kgx.hierarchy.term_lists import read_terms
    from kgx.models.folder import choose_folder
    from kgx.models.runtime import usable_cores
    from kgx.models.skos import SkosModel
    from kgx.output import open_output, refuse_overwriting
    from kgx.rdf.triples import graph_triples
    from kgx.rdf.vocabulary import PREFIXES, Namespace
    from kgx.rdf.writing import write_rows
    from kgx.text.sources import one_source
    from kgx.thesaurus.taxonomy import arrange_in
    from kgx.thesaurus.view import read_thesaurus

    rdf_format, names = _rdf_format(format, output), Namespace(base)
    source = one_source(terms)
    refuse_overwriting(output, [source.path or Path("/dev/stdin"), *filter(None, [thesaurus])])
    with open_output(output) as stream:
        listed = TermList(read_terms(source))
        skos = SkosModel(choose_folder("skos", model or ()), device, usable_cores())
        if thesaurus:
            found = arrange_in(read_thesaurus(thesaurus), skos, listed, top=top, least=min_confidence)
        else:
            found = arrange_list(skos, listed, top=top, least=min_confidence)
        if rdf_format:
            write_rows(graph_triples(found.graph(), names), stream, rdf_format, PREFIXES)
        else:
            stream.writelines(f"{term}\t{parent}\t{sure:.2f}\n".encode() for term, parent, sure in found.rows())
    summary = f"{counted(len(listed.labels), 'term')}, {sum(map(bool, found.chosen.values())):,} with a parent"
    say(summary + (f", {len(found.known):,} already in {thesaurus}" if found.known else ""))


def _rdf_format(layout: Layout | None, output: Path | None) -> Format | None:
    """None stands for tsv."""
    if layout:
        return Format.TURTLE if layout == Layout.TURTLE else None
    if output and output.name.lower().removesuffix(".gz").endswith(".tsv"):
        return None
    if not (implied := format_of(output) or Format.TURTLE).is_rdf:
        raise OutputError(f"kgx arrange does not write {implied}: name the output .ttl or .tsv, or give -f.")
    return implied
