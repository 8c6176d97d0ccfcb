"""Labelled files: whole sentences as JSON Lines, or Task 8's marked pairs. docs/training.md gives the formats."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from kgx import task8
from kgx.errors import InputError
from kgx.text.sentences import MAX_SENTENCE
from kgx.text.sources import Source, one_source

Triple = tuple[str, str, str]


@dataclass(frozen=True)
class LabelledSentence:
    """An unlisted pair is a negative. `debatable` edges count as right when found, and are not required."""

    text: str
    terms: tuple[str, ...]
    edges: tuple[Triple, ...]
    debatable: tuple[Triple, ...] = ()
    uniform: bool = False


def _phrases(values: object, count: int | None = None) -> tuple[str, ...]:
    if not isinstance(values, list) or count not in (None, len(values)) or not all(map(str.strip, values)):
        raise TypeError
    return tuple(map(str.strip, values))


def _triples(rows: list[object]) -> tuple[Triple, ...]:
    return tuple((subject, name, target) for subject, name, target in (_phrases(row, 3) for row in rows))


def _sentence(line: str) -> LabelledSentence:
    try:
        row = json.loads(line)
        edges, debatable = _triples(row["edges"]), _triples(row.get("debatable") or [])
        arguments = list(dict.fromkeys(edge[side] for edge in edges for side in (0, 2)))
        [text], terms = _phrases([row["text"]]), _phrases(row.get("terms", arguments) or [])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(
            'expected a JSON object with "text" and "edges" as [subject, relation, object] lists'
        ) from error
    if len(text) > 2 * MAX_SENTENCE:
        raise InputError(f"the text is over {2 * MAX_SENTENCE} characters long, and should be one sentence")
    for phrase in *terms, *arguments:
        if phrase not in text:
            raise InputError(f'"{phrase}" does not occur in the text')
    for _, relation, _ in edges:
        if not any(map(str.isalnum, relation)):
            raise InputError(f'the relation "{relation}" needs a letter or digit in its name')
    return LabelledSentence(text, terms, edges, debatable, row.get("sampled") == "uniform")


def read_labelled(given: Path | Source) -> list[LabelledSentence]:
    source, sentences = one_source(given), []
    with source.open_text() as stream:
        for number, line in enumerate(stream, 1):
            try:
                sentences += [_sentence(line)] if line.strip() else []
            except InputError as error:
                raise InputError(f"{source.shown_name}, line {number}: {error}.") from error
    if not sentences:
        raise InputError(f"{source.shown_name} has no labelled sentences.")
    return sentences


def read_marked(given: Path | Source) -> list[task8.Record]:
    source = one_source(given)
    records = task8.read_records(source)
    if bare := next((record for record in records if not record.label), None):
        raise InputError(f"{source.shown_name}, line {bare.line}: the sentence has no label on the line after it.")
    if not records:
        raise InputError(f"{source.shown_name} has no labelled sentences.")
    return records


def read_either(path: Path) -> tuple[list[LabelledSentence], list[task8.Record]]:
    """The file's sentences or its marked pairs; the other list is empty."""
    source = one_source(path)
    with source.open_text() as stream:
        source.text = stream.read()  # a pipe can be read only once
    is_marked = re.search("<e1>", source.text, re.I) and not source.text.lstrip().startswith("{")
    return ([], read_marked(source)) if is_marked else (read_labelled(source), [])
