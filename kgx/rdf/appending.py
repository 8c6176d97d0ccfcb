"""Writes a Turtle file back as its editor left it, comments and layout included, with kgx's rows in a section below."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence

from kgx.errors import InputError
from kgx.options import Format
from kgx.rdf.layout import used_prefixes
from kgx.rdf.reading import Document, read_rdf
from kgx.rdf.rows import Row, is_blank
from kgx.rdf.writing import write_rows
from kgx.text.sources import Source

_OPENING, _CLOSING = "# Added by kgx merge", "# End of kgx's additions"
_SECTION = re.compile(rf"\r?\n{_OPENING}\r?\n((?:(?!{_OPENING}).*\n)*?){_CLOSING}(?:\r?\n|\Z)")
# A "#" starts no comment in a string or an IRI, or after a backslash.
_TOKEN = re.compile(r"""("{3}|'{3}|"|')(?:\\.|[^\\])*?\1|<[^<>]*>|\\.|(?P<comment>#[^\r\n]*)""")


def _comments(turtle: str) -> Iterator[str]:
    return (token[0] for token in _TOKEN.finditer(turtle) if token["comment"] not in (None, _OPENING, _CLOSING))


def has_comments(turtle: str) -> bool:
    return any(_comments(turtle))


def _line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def with_section(text: str, rows: Sequence[Row], prefixes: Mapping[str, str]) -> str | None:
    """None if a row has a blank node, which cannot be named from outside its own statement."""
    if any(is_blank(term) for row in rows for term in row):
        return None
    if not rows:
        return text
    turtle = io.BytesIO()
    write_rows(rows, turtle, Format.TURTLE, used_prefixes(prefixes, rows))
    section = f"\n{_OPENING}\n{turtle.getvalue().decode()}\n{_CLOSING}\n"
    return text + section.replace("\n", _line_end(text))


def with_sections_redone(text: str, wanted: Document) -> str | None:
    """The text with only the rows of `wanted`. None unless all that it must lose is within kgx's sections.

    A comment that someone has typed into a section stays where the section was.
    """
    own_text = ""
    parts, line_end = _SECTION.split(text), _line_end(text)
    parts[1::2] = ["".join(comment + line_end for comment in _comments(section)) for section in parts[1::2]]
    for part in parts:
        # What came before a section may end in a comment, with no line end.
        own_text += line_end + part if part and own_text and not own_text.endswith("\n") else part
    try:
        own = set(read_rdf(Source(wanted.name, text=own_text)).rows)
    except InputError:  # someone has gone on to use a section's prefixes
        return None
    if not own.issubset(wanted.rows):
        return None
    return with_section(own_text, [row for row in wanted.rows if row not in own], wanted.prefixes)
