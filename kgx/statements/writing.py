"""Statements as JSON Lines or CSV, written as they are found."""

import codecs
import csv
import json
from collections.abc import Iterable
from typing import Any, BinaryIO

from kgx.options import Format
from kgx.statements.types import Mention, Statement
from kgx.text.spreadsheet import as_text

_MENTION_FIELDS = ("text", "label", "start", "end", "trend")
_CSV_COLUMNS = (
    *(f"subject_{name}" for name in _MENTION_FIELDS),
    "relation",
    *(f"object_{name}" for name in _MENTION_FIELDS),
    *("confidence", "method", "hedge", "source", "location", "sentence"),
)


def _present(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _mention(mention: Mention, trend: str | None) -> dict[str, Any]:
    values = mention.text, mention.label, mention.start, mention.end, trend
    fields = _present(dict(zip(_MENTION_FIELDS, values, strict=True)))
    return fields | {"term_score": round(mention.term_score, 2), "is_name": mention.is_name}


def as_record(statement: Statement, *, evidence: bool = True) -> dict[str, Any]:
    return _present(
        {
            "source": statement.sentence.source,
            "location": statement.sentence.location or None,
            "sentence": statement.sentence.text if evidence and statement.sentence.text else None,
            "sentence_start": statement.sentence.start,
            "relation": statement.relation,
            "confidence": statement.confidence,
            "method": statement.method,
            "subject": _mention(statement.subject, statement.subject_trend),
            "object": _mention(statement.object, statement.object_trend),
            "hedge": statement.hedge,
        }
    )


def write_statements(statements: Iterable[Statement], stream: BinaryIO, format: Format, *, evidence: bool) -> None:
    text = codecs.getwriter("utf-8")(stream)
    table = csv.DictWriter(text, _CSV_COLUMNS, extrasaction="ignore")
    if format == Format.CSV:
        table.writeheader()
    for statement in statements:
        record = as_record(statement, evidence=evidence)
        if format == Format.CSV:
            for side in "subject", "object":
                record |= {f"{side}_{name}": value for name, value in record.pop(side).items()}
            table.writerow({name: as_text(str(value)) for name, value in record.items()})
        else:
            text.write(json.dumps(record, ensure_ascii=False).translate(_LINE_SEPARATORS) + "\n")
        stream.flush()


# JSON allows these raw, but many line readers split on them.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
