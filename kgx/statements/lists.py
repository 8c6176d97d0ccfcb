"""A list under its lead-in, read as the one sentence that it would be in prose: "Fuels include coal, oil and gas."."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kgx.graph import IS_A
from kgx.statements.rewording import Rewording
from kgx.statements.types import Analysis, Statement
from kgx.text.lists import Span, read_list
from kgx.text.sentences import MAX_SENTENCE, Sentence

FRESH_START = "\u2029"
"""Stands before each item. The model takes it for a space, and a capital after it may only open the item."""

_LONGEST_NAME = 6  # words
_SURELY_A_KIND = 0.95
_INCLUDES = re.compile(r"\bincludes\b", re.IGNORECASE)
# An item's name ends where its description starts.
_AFTER_NAME = re.compile(r"[:;—]|\s[-–(]|[.,](?:\s|\Z)|\s(?:and|or)\Z|\Z")
_BEFORE_MENTION = re.compile(r"""(?:(?:an?|the|\d+)\s+|.*\s(?:and|or)\s+)?["“‘*_]*""", re.IGNORECASE)
_AFTER_MENTION = re.compile(r"""["”’*_]*(?:\s(?:and|or)\s.*)?""")


@dataclass(frozen=True)
class ListInProse(Rewording):
    """`names` span the items' names in the source's text."""

    names: list[Span]

    def restored(self, analysis: Analysis) -> Analysis:
        """Only what joins the lead-in to an item. The rest, and every mention, is found in their own sentences."""
        found = super().restored(analysis).statements
        return Analysis(self.source, (), tuple(s for s in found if self._joins_an_item(s) and not self._is_loose(s)))

    def _is_loose(self, statement: Statement) -> bool:
        """What one thing "includes" may be its kinds, but also its parts, steps or signs."""
        is_doubtful_kind = statement.relation == IS_A and statement.confidence < _SURELY_A_KIND
        return is_doubtful_kind and bool(_INCLUDES.search(self.text))

    def _joins_an_item(self, statement: Statement) -> bool:
        """The mention must be the whole name, which the "cover" of "Remove the cover" is not."""
        text, offset = self.source.text, self.source.start
        lead, (start, end) = sorted((m.start - offset, m.end - offset) for m in (statement.subject, statement.object))
        return any(
            _BEFORE_MENTION.fullmatch(text, first, start) and _AFTER_MENTION.fullmatch(text, end, last)
            for first, last in self.names
            if lead[1] < self.names[0][0] and first <= start and end <= last
        )


def _names(text: str, items: list[Span]) -> Iterator[Span]:
    for start, end in items:
        name = _AFTER_NAME.split(text[start:end], maxsplit=1)[0].rstrip()
        if 0 < len(name.split()) <= _LONGEST_NAME:
            yield start, start + len(name)


def in_prose(sentence: Sentence) -> ListInProse | None:
    """None unless the sentence is the passage of a list."""
    text = sentence.text
    if not (found := read_list(text)) or len(found.items) < 2:
        return None
    names = list(_names(text, found.items))
    if 2 * len(names) < len(found.items):  # a list of sentences, of which a few happen to be short
        names = []
    prose = found.lead_in.rstrip(".: ")
    origins = list(range(len(prose)))
    for number, (start, end) in enumerate(names):
        if len(prose) + end - start > MAX_SENTENCE:
            break
        joint = (":" if number == 0 else "," if number < len(names) - 1 else " and") + FRESH_START
        prose += joint + text[start:end]
        origins += [*[start] * len(joint), *range(start, end)]
    return ListInProse(sentence, f"{prose}.", [*origins, len(text) - 1], names)
