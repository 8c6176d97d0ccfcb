"""Whether a sentence asserts a link, and with what hedge or trend."""

import re
from dataclasses import replace

from kgx.graph import SAME_AS
from kgx.rulebook import Rulebook
from kgx.statements.phrases import any_phrase
from kgx.statements.types import Statement

_QUESTION = re.compile(r"""\?["'”’)]*$""")
_NEW_QUESTION = re.compile(r"[;:—]|\b(?:but|so)\b")
# "Metals such as tin" and "the roots of trees" hold even inside a doubted claim.
_TAKEN_FOR_GRANTED = re.compile(r"\b(?:such\s+as|including|other)\s*$|^\W*(?:of\b|s\b|$)")


class ClaimChecker:
    def __init__(self, rules: Rulebook) -> None:
        self._denial = any_phrase(rules.denials)
        self._negation = any_phrase(rules.negations)
        self._false_negation = any_phrase(rules.false_negations)
        self._prevention = any_phrase(rules.preventions, r"\s+(?:\w+\s+)?{}\s+(?:(?:the|a|an)\s+)?")
        self._clause_break = any_phrase(rules.clause_breaks)
        self._hedge = any_phrase(rules.hedges)
        self._trend = any_phrase(rules.trends, r"{}\s+(?:(?:the|a|an)\s+)?\Z")

    def asserted(self, statement: Statement) -> Statement | None:
        """The statement with its hedge and trends, or None if the sentence denies or only asks it."""
        text, origin = statement.sentence.text, statement.sentence.start
        first, second = sorted((statement.subject, statement.object), key=lambda mention: mention.start)
        before, between = text[: first.start - origin], text[first.end - origin : second.start - origin]
        if self._is_denied(statement.relation, before, between, text[second.end - origin :]):
            return None
        hedge = self._hedge.search(between)
        statement = replace(statement, hedge=_phrase(hedge)) if hedge and hedge[0].islower() else statement
        if statement.relation != "causes":
            return statement
        subject_trend, object_trend = (
            _phrase(self._trend.search(text, max(0, mention.start - origin - 40), mention.start - origin))
            for mention in (statement.subject, statement.object)
        )
        return replace(statement, subject_trend=subject_trend, object_trend=object_trend)

    def _is_denied(self, relation: str, before: str, between: str, after: str) -> bool:
        if relation == "causes" and self._prevention.fullmatch(between):
            return True
        before, between = (self._false_negation.sub("", part) for part in (before, between))
        if relation == SAME_AS or self._clause_break.search(between) or _TAKEN_FOR_GRANTED.search(between):
            return False
        if self._negation.search(between) or (_QUESTION.search(after) and not _NEW_QUESTION.search(after)):
            return True
        denials = list(self._denial.finditer(before))
        return bool(denials) and not self._clause_break.search(re.sub(r"\bthat\b", "", before[denials[-1].end() :]))


def _phrase(match: re.Match[str] | None) -> str | None:
    return " ".join(match["phrase"].lower().split()) if match else None
