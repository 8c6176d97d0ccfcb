"""Lists of terms and of pairs of terms, as people type them or save them from a spreadsheet."""

import re
from collections.abc import Sequence

from kgx.errors import InputError
from kgx.text.sources import Source
from kgx.text.spreadsheet import Row, plain_name, read_rows

LONGEST_TERM = 300
_TERM_COLUMN = re.compile(
    r"(?:(?:first|second|pref|preferred|skos_pref|broader|narrower)_?)?(?:term|label|concept|word|keyword|descriptor)s?"
    r"(?:_?[12ab])?"
)
_PAIRED_COLUMNS = {
    frozenset(names.split())
    for names in (
        "a b",
        "first second",
        "left right",
        "source target",
        "subject object",
        "child parent",
        "term parent",
        "term target",
        "term broader",
        "narrower broader",
        "hyponym hypernym",
    )
}
_TITLE_ROWS = 5


def read_pairs(source: Source) -> list[tuple[str, str]]:
    """The two columns that a header names, or else the first two that are not row numbers."""
    return [(first, second) for first, second in _terms(source, read_rows(source, width=2), 2)]


def read_terms(source: Source) -> list[str]:
    """A term on each line, commas and all, or one column of a table."""
    with source.open_text() as stream:
        text = stream.read()
    lines = [Row(number, [line.strip()]) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    split_lines = [Row(line, re.split(r"\s*[;,]\s*", cell)) for line, [cell] in lines[:_TITLE_ROWS]]
    is_table = any("\t" in cell for _, [cell] in lines) or any(len(r.cells) > 1 and _named(r, 1) for r in split_lines)
    if is_table:
        rows = read_rows(Source(source.name, text=text), width=2)
    else:
        rows = [Row(line, [term]) for line, [cell] in lines if (term := _unquoted(cell.rstrip(",; ")))]
    return [term for [term] in _terms(source, rows, 1)]


def _unquoted(cell: str) -> str:
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell)
    return quoted[1].replace('""', '"').strip() if quoted else cell


def _named(row: Row, count: int) -> list[int]:
    """The columns of terms, if the row is a header."""
    names = [plain_name(cell) for cell in row.cells]
    columns = [column for column, name in enumerate(names) if _TERM_COLUMN.fullmatch(name)]
    if len(columns) < count == 2:
        columns = next(
            ([c for c, n in enumerate(names) if n in pair] for pair in _PAIRED_COLUMNS if pair <= {*names}), []
        )
    return columns[:count] if len(columns) >= count else []


def _width(row: Row) -> int:
    return max(column for column, cell in enumerate(row.cells, 1) if cell)


def _layout(rows: Sequence[Row], count: int) -> tuple[int, list[int]]:
    """Where the data starts, and its columns of terms. Only a title, which is one cell, may stand above a header."""
    for number, row in enumerate(rows[:_TITLE_ROWS]):
        # In a plain list "concept" may well be a term, so only the first line can be a header.
        if (columns := _named(row, count)) and (number == 0 or len(row.cells) > 1):
            return number + 1, columns
        if sum(map(bool, row.cells)) > 1:
            break
    width = max(map(_width, rows), default=0)
    worded = [
        c for c in range(width) if any(cell and not cell.isdigit() for row in rows for cell in row.cells[c : c + 1])
    ]
    return 0, worded[:count] if len(worded) >= count else list(range(count))


def _terms(source: Source, rows: Sequence[Row], count: int) -> list[list[str]]:
    start, columns = _layout(rows, count)
    found = []
    for row in rows[start:]:
        place = f"{source.shown_name}, line {row.line}"
        terms = [" ".join(re.split(r"[\t\r\n]+", row.cells[c])) for c in columns if c < len(row.cells) and row.cells[c]]
        if len(terms) < count:
            wanted = "two terms, with a tab, comma or semicolon between them" if count == 2 else "a term"
            raise InputError(f"{place}: expected {wanted}.")
        if _width(row) > len(rows[max(0, start - 1)].cells):
            raise InputError(f"{place}: the row has more cells than the first; put quotes around a term with a comma.")
        if max(map(len, terms)) > LONGEST_TERM:
            raise InputError(f"{place}: a term may have {LONGEST_TERM} characters at most; for text, use kgx extract.")
        found.append(terms)
    return found
