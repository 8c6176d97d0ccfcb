"""Tells what kind of file a source is, and hands it to the reader for that kind."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TextIO

from kgx.errors import InputError
from kgx.text.formats import html, markdown, pdf, rows, word
from kgx.text.lines import Line, plain_lines, string_stream
from kgx.text.sources import Source

Keep = Callable[[Source, TextIO], None]
"""Takes a file of saved statements, which then has no lines of text."""

_HEAD_BYTES = 1 << 14
_PROLOG = r"\s*(?:(?>(?s:<!--.*?-->)|<\?[^>]*>)\s*)*+"
_HTML = re.compile(_PROLOG + r"<(?:!doctype html|(?:html|head|body|div|p|h1)[\s>])", re.IGNORECASE)
_TURTLE = r"(?:\s*#.*+\n)*+\s*(?:@(?:prefix|base)\s|(?:PREFIX\s+[\w-]*:|BASE)\s*<|(?:<\w+:[^\s>]*>|_:\S+)\s+<\w+:)"
_JSON_LD = r'[\s\[]*\{\s*"@(?:context|graph|id)"'
_RDF = re.compile(rf"{_TURTLE}|{_JSON_LD}|{_PROLOG}<(?:!DOCTYPE\s+)?rdf:RDF")
# What extract -f jsonl writes, in any spacing and order of keys. A shard cut by size starts with the end of a record.
_STATEMENTS = re.compile(
    r"(?:[^\n]*\}\r?\n)??[\s\[]*\{"
    r'(?=.*?"(?:subject|object)"\s*:\s*\{.{0,2000}?"label"\s*:)(?=.*?"(?:relation|confidence)"\s*:)',
    re.DOTALL,
)
_OWN_OUTPUT = re.compile(
    r""" "?subject_text"?[,;\t]"?subject_label                              # extract -f csv
    | "?decision"?[,;\t]"?kind"?[,;\t]"?term                               # review, and its decisions
    | <.{0,300}<meta\ name="generator"\ content="kgx">                     # a review page
    | \{\s*"file":\ "[^\n]*\s*"concepts":\ \d | SEVERITY\ +RULE\ +FINDING  # check
    | [^\t\n]+\t[^\t\n]*\t(?:(?:broader|narrower|related|none)\t)?[01]\.\d+\r?\n  # relate and arrange
    """,
    re.VERBOSE | re.DOTALL,
)
_HTML_EXTENSIONS = ".html", ".htm", ".xhtml"
_MARKDOWN_EXTENSIONS = ".md", ".markdown", ".mdown", ".mkd", ".mdx", ".rmd", ".qmd"
_NOT_PROSE = {
    **dict.fromkeys([".css", ".js", ".py", ".ipynb", ".sh", ".sql", ".rq", ".toml", ".yaml", ".yml", ".ini"], "code"),
    ".rtf": "Rich Text",
    ".svg": "a drawing",
    ".tex": "LaTeX",
    ".xml": "XML",
}


def _head(text: "io.TextIOWrapper[io.BufferedReader]") -> str:
    return text.buffer.peek()[:_HEAD_BYTES].decode(text.encoding, "ignore")


def _is_rdf(source: Source, head: str) -> bool:
    return source.extension not in (".jsonl", ".ndjson") and bool(_RDF.match(head))


def _handed_over(source: Source, text: TextIO, keep: Keep) -> Iterator[Line]:
    keep(source, text)
    yield from ()


def _reader(source: Source, stream: io.BufferedReader, text_field: str | None, keep: Keep | None) -> Iterator[Line]:
    """Every reader checks what it quickly can when it is called, and leaves the rest to the iterator it returns."""
    magic, extension = stream.peek()[:1024], source.extension
    if magic.startswith(b"%PDF-") or (extension == ".pdf" and magic):
        return pdf.read(source, stream)
    if magic.startswith((word.ZIP_MAGIC, word.OLE_MAGIC)):
        return word.read(source, stream)
    text = source.decode(stream)
    head = _head(text)
    if extension in _MARKDOWN_EXTENSIONS:
        return markdown.read(source, text)
    if extension in _HTML_EXTENSIONS or (extension != ".txt" and _HTML.match(head)):
        return html.read(source, text)
    if kind := "RDF" if _is_rdf(source, head) else _NOT_PROSE.get(".rtf" if head.startswith("{\\rtf") else extension):
        raise InputError(f"{source.shown_name} is {kind}, which kgx does not read as text.")
    if keep and _STATEMENTS.match(head):
        return _handed_over(source, text, keep)
    if magic and rows.has_rows(source, head, text_field):
        return rows.read(source, text, head, text_field)
    return plain_lines(source, text)


def read_lines(source: Source, text_field: str | None = None, keep: Keep | None = None) -> Iterator[Line]:
    """The text of a source in any format. `text_field` names the field of a row that holds its text."""
    if source.text is not None:
        yield from plain_lines(source, string_stream(source.text))
        return
    with source.open_bytes() as stream:
        yield from _reader(source, stream, text_field, keep)


def check_readable(source: Source, text_field: str | None = None, keep: Keep | None = None) -> None:
    """Raise a KgxError now if the source cannot be used. A pipe can be read only once, so it is left alone."""
    if source.size is not None:
        with source.open_bytes() as stream:
            _reader(replace(source), stream, text_field, keep)


def _head_of(source: Source) -> str:
    with source.open_bytes() as stream:
        return _head(source.decode(stream))


def holds_statements(source: Source) -> bool:
    return bool(_STATEMENTS.match(_head_of(source)))


def is_output(source: Source) -> bool:
    """Whether a file found in a folder is one that kgx may have written: RDF, one of its own tables, or empty."""
    if not source.in_folder or source.extension in _MARKDOWN_EXTENSIONS:
        return False
    try:
        head = _head_of(source)
    except InputError:
        return False
    return not head or _is_rdf(source, head) or bool(_OWN_OUTPUT.match(head) or _STATEMENTS.match(head))
