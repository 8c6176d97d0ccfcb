"""Writes a Turtle file back as its editor left it, comments and layout included, with kgx's rows in a section below."""

import io
import re
from collections.abc import Mapping, Sequence

from kgx.errors import InputError
from kgx.options import Format
from kgx.rdf.layout import used_prefixes
from kgx.rdf.reading import Document, read_rdf
from kgx.rdf.rows import Row, is_blank
from kgx.rdf.writing import write_rows
from kgx.text.sources import Source

_OPENING, _CLOSING = "# Added by kgx merge", "# End of kgx's additions"
_SECTION = re.compile(rf"\r?\n{_OPENING}\r?\n(?:(?!{_OPENING}).*\n)*?{_CLOSING}(?:\r?\n|\Z)")
_COMMENT = re.compile(rf"(?:^|[.;,][ \t]+)[ \t]*(?!{_OPENING}|{_CLOSING})#", re.MULTILINE)


def has_comments(text: str) -> bool:
    return bool(_COMMENT.search(text))


def with_section(text: str, rows: Sequence[Row], prefixes: Mapping[str, str]) -> str | None:
    """None if a row has a blank node, which cannot be named from outside its own statement."""
    if any(is_blank(term) for row in rows for term in row):
        return None
    if not rows:
        return text
    turtle = io.BytesIO()
    write_rows(rows, turtle, Format.TURTLE, used_prefixes(prefixes, rows))
    section = f"\n{_OPENING}\n{turtle.getvalue().decode()}\n{_CLOSING}\n"
    return text + (section.replace("\n", "\r\n") if "\r\n" in text else section)


def with_sections_redone(text: str, wanted: Document) -> str | None:
    """The text with only the rows of `wanted`. None unless all that it must lose is within kgx's sections."""
    own_text = ""
    for part in _SECTION.split(text):
        # What came before a section may end in a comment, with no line end.
        own_text += f"\n{part}" if part and own_text and not own_text.endswith("\n") else part
    try:
        own = set(read_rdf(Source(wanted.name, text=own_text)).rows)
    except InputError:  # someone has gone on to use a section's prefixes
        return None
    if not own.issubset(wanted.rows):
        return None
    return with_section(own_text, [row for row in wanted.rows if row not in own], wanted.prefixes)
