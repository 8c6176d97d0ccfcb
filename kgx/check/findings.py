"""What a check finds, and how its messages name things."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from kgx.thesaurus.view import Thesaurus

Fault = tuple[tuple[str, ...], str]
"""What a rule yields: the resources concerned, and a sentence about them."""

_NAMES_SHOWN = 5


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True, slots=True)
class Finding:
    """`resources` starts with the one to look at first, and is empty for a fault of the whole file."""

    rule: str
    severity: Severity
    resources: tuple[str, ...]
    message: str


def quoted(text: str, language: str = "") -> str:
    return json.dumps(text, ensure_ascii=False) + (f"@{language}" if language else "")


def named(thesaurus: Thesaurus, iri: str) -> str:
    return quoted(thesaurus.name(iri))


def listed(names: Iterable[str]) -> str:
    *first, last = names = list(names)
    if len(names) > _NAMES_SHOWN:
        first, last = first[: _NAMES_SHOWN - 1], f"{len(names) - _NAMES_SHOWN + 1:,} more"
    return f"{', '.join(first)} and {last}" if first else last
