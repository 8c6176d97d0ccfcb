"""Statements that a rule can find between the model's mentions: is-a patterns and bracketed abbreviations."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import filterfalse, pairwise

from kgx.abbreviations import letters_fit
from kgx.errors import InputError
from kgx.graph import IS_A, SAME_AS
from kgx.rulebook import Rulebook
from kgx.statements.types import Mention, Statement
from kgx.text.sentences import Sentence

RULE_CONFIDENCE = 0.9
_PATTERN = re.compile(r"([^{}]*)\{(child|parent)\}([^{}]*\w[^{}]*)\{(?!\2)(?:child|parent)\}([^{}]*)")
_TOKEN = re.compile(r"\w+|\S")
_PASSED_OVER = frozenset({"a", "an", "the", ","})
_LIST_GAPS = ("", "and", "or")


@lru_cache(maxsize=5000)
def _plain(text: str) -> str:
    return " ".join(filterfalse(_PASSED_OVER.__contains__, _TOKEN.findall(text.lower())))


@dataclass(frozen=True)
class _IsAPattern:
    before: str
    after: str
    child_first: bool


class PatternMatcher:
    def __init__(self, rules: Rulebook) -> None:
        self._by_gap: dict[str, list[_IsAPattern]] = {}
        for text in rules.is_a_patterns:
            if not (parts := _PATTERN.fullmatch(text)):
                raise InputError(
                    f'The is-a pattern "{text}" needs one {{child}} and one {{parent}}, with words between.'
                )
            pattern = _IsAPattern(_plain(parts[1]), _plain(parts[4]), parts[2] == "child")
            self._by_gap.setdefault(_plain(parts[3]), []).append(pattern)

    def find(self, sentence: Sentence, mentions: Sequence[Mention]) -> Iterator[Statement]:
        """`mentions` are in order and do not overlap."""
        bounds = [0, *(at - sentence.start for m in mentions for at in (m.start, m.end)), len(sentence.text)]
        gaps = [sentence.text[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True)]
        for index, (left, right) in enumerate(pairwise(mentions)):
            before, between, after = gaps[index], _plain(gaps[index + 1]), gaps[index + 2]
            if between == "(" and _plain(after).startswith(")") and letters_fit(right.label, left.label):
                yield Statement(sentence, right, SAME_AS, left, RULE_CONFIDENCE, "rule")
            for pattern in self._by_gap.get(between, ()):
                if _plain(before).endswith(pattern.before) and _plain(after).startswith(pattern.after):
                    for child in _list_from(index, gaps, child_first=pattern.child_first):
                        parent = right if pattern.child_first else left
                        yield Statement(sentence, mentions[child], IS_A, parent, RULE_CONFIDENCE, "rule")


def _list_from(left: int, gaps: Sequence[str], *, child_first: bool) -> Iterator[int]:
    """The child next to the pattern's words, and the rest of its list. Mention i lies between gaps i and i + 1."""
    child, step = (left, -1) if child_first else (left + 1, 1)
    yield child
    while 0 <= child + step < len(gaps) - 1 and _plain(gaps[max(child, child + step)]) in _LIST_GAPS:
        child += step
        yield child
