"""Completely labelled sentences, as JSON Lines. docs/training.md gives the format."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kgx.errors import InputError
from kgx.text.sources import one_source

Triple = tuple[str, str, str]


@dataclass(frozen=True)
class LabelledSentence:
    """An unlisted pair is a negative. `debatable` edges count as right when found, and are not required."""

    text: str
    terms: tuple[str, ...]
    edges: tuple[Triple, ...]
    debatable: tuple[Triple, ...] = ()
    uniform: bool = False


def _sentence(row: dict[str, Any]) -> LabelledSentence:
    text, terms = row["text"], tuple(row.get("terms", ()))
    edges, debatable = (tuple((a, name, b) for a, name, b in rows) for rows in (row["edges"], row.get("debatable", ())))
    if not all(part.strip() for part in (text, *terms, *(part for edge in edges for part in edge))):
        raise TypeError
    for phrase in *terms, *(edge[side] for edge in edges for side in (0, 2)):
        if phrase not in text:
            raise LookupError(phrase)
    return LabelledSentence(text, terms, edges, debatable, row.get("sampled") == "uniform")


def read_labelled(path: Path) -> list[LabelledSentence]:
    with one_source(path).open_text() as stream:
        lines = [(number, line) for number, line in enumerate(stream, 1) if line.strip()]
    sentences = []
    for number, line in lines:
        try:
            sentences.append(_sentence(json.loads(line)))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            expected = 'a JSON object with "text" and "edges" as [subject, relation, object] lists'
            raise InputError(f"{path}, line {number}: expected {expected}.") from error
        except LookupError as error:
            raise InputError(f'{path}, line {number}: "{error}" does not occur in the text.') from error
    if not sentences:
        raise InputError(f"{path} has no labelled sentences.")
    return sentences
