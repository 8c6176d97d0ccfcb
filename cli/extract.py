"""`kgx extract`."""

import logging
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kgx.cli.options import DeviceOption, MinConfidenceOption, ModelOption, OutputOption, RulesOption
from kgx.cli.progress import ReadingProgress, counted, say
from kgx.errors import InputError
from kgx.options import DEFAULT_BASE, Device, Format, format_of

if TYPE_CHECKING:
    from kgx.statements.types import Statement
    from kgx.text.reading import CorpusReader

EXAMPLES = """\b
Examples:
  kgx extract corpus.txt -o out.ttl
  kgx extract docs/ --base https://example.org/terms/ --min-count 2 -o out.jsonld
  kgx extract docs/ --cache .kgx-cache -f jsonl -o statements.jsonl
  kgx extract statements.jsonl --min-count 2 -o out.ttl
  cat corpus.txt | kgx extract - -f jsonl | head
"""


def extract(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Files, folders, or - for standard input: text, or saved statements."),
    ],
    output: OutputOption = None,
    format: Annotated[
        Format | None,
        typer.Option("--format", "-f", case_sensitive=False, help="By default OUT's extension, or else ttl."),
    ] = None,
    thesaurus: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Give the terms that this SKOS file has its IRIs.")
    ] = None,
    base: Annotated[str, typer.Option(metavar="IRI", help="What the IRIs of concepts start with.")] = DEFAULT_BASE,
    graph: Annotated[str | None, typer.Option(metavar="IRI", help="Name the graph, in nq or jsonld.")] = None,
    min_confidence: MinConfidenceOption = None,
    min_count: Annotated[int | None, typer.Option(metavar="N", min=1, help="Keep nodes mentioned this often.")] = None,
    no_evidence: Annotated[bool, typer.Option("--no-evidence", help="Leave out the source sentences.")] = False,
    rules: RulesOption = None,
    text_field: Annotated[
        str | None, typer.Option(metavar="NAME", help="In JSON Lines, CSV or TSV, the field that holds the text.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=1024, help="Cores to use; all by default.")
    ] = None,
    cache: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the model's results here, to resume or rerun quickly.")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the model on this Dask scheduler's workers.")
    ] = None,
    device: DeviceOption = Device.AUTO,
    model: ModelOption = None,
) -> None:
    """Turn text into a graph, or into a list of statements."""
    started = time.monotonic()
    from kgx.output import open_output, refuse_overwriting
    from kgx.pipeline import Pipeline, Settings
    from kgx.rdf.vocabulary import PREFIXES, checked_iri
    from kgx.rdf.writing import WITH_NAMED_GRAPHS, write_triples
    from kgx.statements.writing import write_statements
    from kgx.text.documents import is_output
    from kgx.text.sources import find_sources

    format = format or format_of(output) or Format.TURTLE
    if graph is not None and checked_iri(graph, "--graph") and format not in WITH_NAMED_GRAPHS:
        raise InputError("--graph needs a format that has named graphs: add -f nq or -f jsonld.")
    sources = find_sources(inputs)
    refuse_overwriting(output, (source.path or Path("/dev/stdin") for source in sources if not is_output(source)))
    refuse_overwriting(output, [thesaurus] if thesaurus else [])
    if thesaurus and not format.is_rdf:
        say(f"kgx: --thesaurus is ignored, as {format} has no IRIs.")
    if min_count and not format.is_rdf:
        say(f"kgx: --min-count is ignored, as {format} lists statements without counting them.")
    if cluster:
        logging.disable()  # Dask logs a traceback for each failure, which kgx reports in a sentence
    settings = Settings(
        base=base,
        thesaurus=thesaurus if format.is_rdf else None,
        min_confidence=min_confidence,
        min_count=min_count,
        evidence=not no_evidence,
        rules=rules,
        text_field=text_field,
        models=model or (),
        device=device,
        jobs=jobs,
        cache=cache,
        cluster=cluster,
    )
    relations: Counter[str] = Counter()
    streams_to_terminal = not format.is_rdf and not output and sys.stdout.isatty()
    with _unwinding_on_closed_pipe(), open_output(output) as stream:
        pipeline = Pipeline(settings)
        reader = pipeline.read(sources)
        refuse_overwriting(output, (source.path for source in reader.sources if source.path))
        _say_news(reader)
        progress = ReadingProgress(reader.sources, visible=not streams_to_terminal)
        with progress, closing(pipeline.analyse(reader)) as untracked:
            analyses = progress.track(untracked)
            if format.is_rdf:
                found = pipeline.build_graph(analyses)
                triples = pipeline.triples(found)
            else:
                statements = _tallied(pipeline.statements(analyses), relations)
                write_statements(statements, stream, format, evidence=settings.evidence)
        if format.is_rdf:
            write_triples(triples, stream, format, PREFIXES, graph)
            relations.update(edge.relation for edge in found.edges)
            concepts, others = len(found.concepts), len(found.nodes) - len(found.concepts)
            totals = f"{counted(concepts, 'concept')}, {counted(others, 'entity', 'entities')}, "
            totals += counted(relations.total(), "edge")
        else:
            totals = counted(relations.total(), "statement")

    _say_news(reader)
    say(f"{totals} from {counted(progress.words, 'word')} in {time.monotonic() - started:.1f} s")
    if relations:
        say("  " + ", ".join(f"{relation} {count:,}" for relation, count in relations.most_common()))
    if reader.problems:
        raise typer.Exit(1)


@contextmanager
def _unwinding_on_closed_pipe() -> Iterator[None]:
    """`| head` still ends kgx by SIGPIPE, but a write to a dead worker or scheduler must give an error instead."""
    if not hasattr(signal, "SIGPIPE"):
        yield
        return
    usual = signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    try:
        yield
    except BrokenPipeError:
        signal.signal(signal.SIGPIPE, usual)
        signal.raise_signal(signal.SIGPIPE)
        raise
    finally:
        signal.signal(signal.SIGPIPE, usual)


def _say_news(reader: "CorpusReader") -> None:
    for message in reader.news():
        say(f"kgx: {message}")


def _tallied(statements: Iterable["Statement"], relations: Counter[str]) -> Iterator["Statement"]:
    for statement in statements:
        relations[statement.relation] += 1
        yield statement
