"""Tables that people open in a spreadsheet, and save again in whatever form it chooses."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from kgx.errors import InputError
from kgx.text.sources import Source

ROWS_SAMPLED = 100
_SEPARATORS = ",;\t|"
# With no header to go by, a tie goes to the separator that a term is least likely to hold.
_RAREST_FIRST = "\t;,"
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
# Apostrophes of the text's own count too, so that taking one off always undoes `as_text`.
FORMULA = re.compile(r"['\s]*[=+\-@]")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Header(NamedTuple):
    """`row` counts from 1. `line` is the header's last, and is greater if a cell so far holds a line end."""

    separator: str
    row: int
    line: int
    names: list[str]


def as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    """Undoes `as_text`, whether or not the spreadsheet has kept the apostrophe."""
    return cell.removeprefix("'") if FORMULA.match(cell) else cell


def plain_name(name: str) -> str:
    """One spelling for a column or a choice: "New parent" is "new_parent"."""
    return "_".join(re.findall(r"[^\W_]+", name.casefold()))


def find_header(lines: Sequence[str], is_header: Callable[[list[str]], bool]) -> Header | None:
    """The first row that passes, split the way that gives it most cells. A title may stand above it."""
    headers = []
    for separator in _SEPARATORS:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            for row, cells in enumerate(reader, 1):
                if is_header(cells):
                    headers.append(Header(separator, row, reader.line_num, cells))
                    break
    return min(headers, key=lambda header: (header.row, -len(header.names)), default=None)


def read_rows(source: Source, *, width: int) -> list[Row]:
    """The rows that are not empty, split at the separator that most often gives `width` cells or more."""
    text = _read_text(source)

    def wide_rows(separator: str) -> int:
        return sum(len(row.cells) >= width for row in _sample(source, text, separator))

    return list(_split(source, text, max(_RAREST_FIRST, key=wide_rows)))


def read_table(source: Source, *, required: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row under the header, which is the first row with the `required` names: its line, and cells by column."""
    text = _read_text(source)
    sample = list(islice(io.StringIO(text, newline=""), ROWS_SAMPLED))
    if not (header := find_header(sample, lambda cells: set(required) <= set(map(plain_name, cells)))):
        raise InputError(f"{source.shown_name} has no header row with the columns {' and '.join(required)}.")
    separator, titles = header.separator, [cell.strip() for cell in header.names]
    names = list(map(plain_name, titles))
    if repeated := next((name for name in names if name and names.count(name) > 1), None):
        raise InputError(f'{source.shown_name} has two columns named "{repeated}": rename or delete one.')

    def by_column(row: Row) -> dict[str, str]:
        if any(row.cells[len(names) :]):
            raise InputError(
                f"{source.shown_name}, line {row.line}: the row has more cells than the header; "
                f"put quotes around a cell that holds {separator!r}."
            )
        return dict(zip(names, map(from_text, row.cells), strict=False))

    rows = _split(source, text, separator)
    return ((row.line, by_column(row)) for row in rows if row.line > header.line and row.cells != titles)


def _read_text(source: Source) -> str:
    if source.name.lower().endswith(_WORKBOOKS):
        raise InputError(f"{source.shown_name} is a workbook: save it as CSV.")
    with source.open_text() as stream:
        return stream.read()


def _split(source: Source, text: str, separator: str) -> Iterator[Row]:
    # Strict, or a quote left open would swallow the rows below it without a word.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source.shown_name}, line {line}: a quotation mark is out of place.") from error


def _sample(source: Source, text: str, separator: str) -> Iterator[Row]:
    """The first rows, as far as this separator makes sense of them."""
    with suppress(InputError):
        yield from islice(_split(source, text, separator), ROWS_SAMPLED)
