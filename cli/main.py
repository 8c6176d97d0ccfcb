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


@fewer_collections()
def main() -> None:
    # Unwind on a kill as on Ctrl-C, so that no draft file stays behind.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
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
