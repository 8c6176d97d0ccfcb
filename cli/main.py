"""The `kgx` command."""

import os
import signal
import sys
from typing import Annotated

import typer

from kgx.cli import arrange, check, classify, eval, extract, merge, relate, review, train, train_skos
from kgx.collecting import fewer_collections
from kgx.errors import KgxError
from kgx.options import SWITCH_INTERVAL

EXAMPLES = """\b
Examples:
  kgx extract corpus.txt -o out.ttl
  kgx review out.ttl --thesaurus thesaurus.ttl -o review.html
  kgx merge thesaurus.ttl out.ttl -o merged.ttl
  cat corpus.txt | kgx extract - -f jsonl | head
"""

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog=EXAMPLES,
)
app.command(epilog=extract.EXAMPLES)(extract.extract)
app.command(epilog=merge.EXAMPLES)(merge.merge)
app.command(epilog=review.EXAMPLES)(review.review)
app.command(epilog=check.EXAMPLES)(check.check)
app.command(epilog=relate.EXAMPLES)(relate.relate)
app.command(epilog=arrange.EXAMPLES)(arrange.arrange)
app.command(epilog=classify.EXAMPLES)(classify.classify)
app.command("eval", epilog=eval.EXAMPLES)(eval.evaluate)
train_app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, callback=train.show_progress)
train_app.command(epilog=train.EXAMPLES)(train.relations)
train_app.command(epilog=train_skos.EXAMPLES)(train_skos.skos)
app.add_typer(train_app, name="train")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"kgx {version('kgx-extract')}")
        raise typer.Exit


@app.callback()
def kgx(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Turn English text into a SKOS knowledge graph with evidence, offline."""


def _unwind(number: int, _frame: object) -> None:
    """So that no draft file stays behind. A second Ctrl-C ends kgx at once, without waiting for the model."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)


@fewer_collections()
def main() -> None:
    for number in signal.Signals:
        if number.name in ("SIGINT", "SIGTERM", "SIGHUP") and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _unwind)
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # `| head` ends kgx quietly, as it does any filter
    sys.setswitchinterval(SWITCH_INTERVAL)
    try:
        app()
    except KgxError as error:
        typer.echo(f"kgx: {error}", err=True)
        # Python would flush standard output again on exit, and report a full disk a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        sys.exit(2)
