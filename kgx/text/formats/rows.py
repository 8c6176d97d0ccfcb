"""JSON Lines, CSV and TSV, read as they come. One field of each row is a document."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TextIO

from kgx.errors import InputError
from kgx.text.lines import Line, string_stream, text_lines
from kgx.text.sources import Source
from kgx.text.spreadsheet import ROWS_SAMPLED, Header, find_header, plain_name

_JSON_EXTENSIONS = ".jsonl", ".ndjson", ".json"
_TABLE_EXTENSIONS = ".csv", ".tsv", ".tab"
_JSON_START = re.compile(r'[\s\[]*\{\s*"')
_MAX_CELL = 1 << 26


def _position(field: str, names: Sequence[str]) -> int | None:
    """Where `field` is among `names`: as written, or else without regard to case and spacing."""
    if field in names:
        return names.index(field)
    return next((index for index, name in enumerate(names) if plain_name(name) == plain_name(field) != ""), None)


def _find_header(sample: Sequence[str], field: str) -> Header | None:
    return find_header(sample, lambda cells: _position(field, cells) is not None)


def _likely_names(sample: Sequence[str]) -> list[str]:
    """The first row that splits into several cells, or else the first row."""
    header = find_header(sample, lambda cells: sum(map(bool, cells)) > 1) or find_header(sample, bool)
    return header.names if header else []


def _no_such_field(source: Source, field: str | None, names: Iterable[str]) -> InputError:
    problem = f'has no field "{field}" with text' if field else "is a table"
    known = ", ".join(" ".join(name.split())[:40] for name in islice(filter(None, names), 20))
    return InputError(f"{source.shown_name} {problem}: choose one with --text-field; its fields are {known}.")


def _is_quoted(sample: Sequence[str], separator: str) -> bool:
    """A spreadsheet puts quotes round awkward cells. Other programs write tab-separated text with none."""
    try:
        list(csv.reader(sample, delimiter=separator, strict=True))
    except csv.Error as error:
        return separator != "\t" or (len(sample) == ROWS_SAMPLED and "end of data" in str(error))
    return True


def _table_cells(source: Source, rows: Iterator[list[str]], header: Header, field: str) -> Iterator[tuple[int, object]]:
    number, column = 0, _position(field, header.names) or 0
    try:
        for number, cells in enumerate(rows, 1):
            if number <= header.row or cells == header.names or not any(map(str.strip, cells)):
                continue
            if len(header.names) == 1:
                cells = [header.separator.join(cells)]
            if any(map(str.strip, cells[len(header.names) :])):
                raise InputError(f"{source.shown_name}, row {number}: there are more cells than the header has.")
            yield number, cells[column] if column < len(cells) else None
    except csv.Error as error:
        raise InputError(f"{source.shown_name}, row {number + 1}: a quotation mark is out of place.") from error


def _table_values(source: Source, text: TextIO, field: str | None) -> Iterator[tuple[int, object]]:
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL))
    sample = list(islice(text, ROWS_SAMPLED))
    if not field or not (header := _find_header(sample, field)):
        raise _no_such_field(source, field, _likely_names(sample))
    lines, separator = chain(sample, text), header.separator
    if _is_quoted(sample, separator):
        is_padded = f"{separator} " in sample[header.line - 1]
        reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=is_padded)
    else:
        reader = csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_NONE)
    return _table_cells(source, reader, header, field)


def _json_records(source: Source, text: TextIO) -> Iterator[tuple[int, dict[str, object]]]:
    for number, line in enumerate(text, 1):
        if line.strip():
            try:
                record = json.loads(line, strict=False)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise InputError(f"{source.shown_name}, row {number}: JSON Lines needs one whole object on each line.")
            yield number, record


def _json_values(source: Source, text: TextIO, field: str | None) -> Iterator[tuple[int, object]]:
    def value(record: dict[str, object]) -> object:
        position = _position(field, list(record)) if field else None
        return None if position is None else list(record.values())[position]

    records, sample = _json_records(source, text), []
    for number, record in islice(records, 10 * ROWS_SAMPLED):
        sample.append((number, record))
        if isinstance(value(record), str):
            return ((number, value(record)) for number, record in chain(sample, records))
    if sample:
        raise _no_such_field(source, field, {name: None for _, record in sample for name in record})
    return iter(())


def _documents(source: Source, values: Iterable[tuple[int, object]]) -> Iterator[Line]:
    without_text = 0
    for number, value in values:
        source.note_position()
        if isinstance(value, str) and value.strip():
            text = string_stream(value)
            yield from text_lines(text, f"{source.name}, row {number}", f"row {number}")
        else:
            without_text += 1
            source.omission = f"{without_text:,} {'row' if without_text == 1 else 'rows'} with no text"


def has_rows(source: Source, head: str, field: str | None) -> bool:
    if source.extension in _JSON_EXTENSIONS + _TABLE_EXTENSIONS or _JSON_START.match(head):
        return True
    if not field or source.size is None:
        return bool(field)
    # Excel gives its "Unicode text" tables the extension .txt.
    header = _find_header(head.splitlines()[:1], field)
    return header is not None and len(header.names) > 1


def read(source: Source, text: TextIO, head: str, field: str | None) -> Iterator[Line]:
    is_json = source.extension in _JSON_EXTENSIONS or _JSON_START.match(head)
    return _documents(source, (_json_values if is_json else _table_values)(source, text, field))
