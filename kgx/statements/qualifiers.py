"""The words that qualify a statement: "may cause", "a higher price", "a lack of iron"."""

import re
from dataclasses import replace

from kgx.graph import CAUSES
from kgx.rulebook import Rulebook
from kgx.statements.phrases import any_phrase
from kgx.statements.types import Mention, Statement
from kgx.text.sentences import Sentence

_JUST_BEFORE = r"{}\s+(?:(?:the|a|an)\s+)?\Z"
_REACH = 60


def _phrase(match: re.Match[str]) -> str:
    return " ".join(match["phrase"].lower().split())


class Qualifier:
    def __init__(self, rules: Rulebook) -> None:
        self._hedge = any_phrase(rules.hedges)
        self._trend = any_phrase((*rules.comparatives, *rules.trends), _JUST_BEFORE)
        self._leading_trend = any_phrase(rules.comparatives, "{} ")
        self._false_trend = any_phrase(rules.false_trends)
        self._shortfall = any_phrase(rules.shortfalls, _JUST_BEFORE)

    def qualified(self, statement: Statement) -> Statement:
        sentence, ends = statement.sentence, (statement.subject, statement.object)
        start, end = min(mention.end for mention in ends), max(mention.start for mention in ends)
        hedge = self._hedge.search(sentence.text, start - sentence.start, end - sentence.start)
        if hedge and hedge[0].islower():  # not the month of May
            statement = replace(statement, hedge=_phrase(hedge))
        if statement.relation != CAUSES:
            return statement
        (subject, subject_trend), (target, object_trend) = (self._with_trend(sentence, mention) for mention in ends)
        return replace(
            statement, subject=subject, object=target, subject_trend=subject_trend, object_trend=object_trend
        )

    def _with_trend(self, sentence: Sentence, mention: Mention) -> tuple[Mention, str | None]:
        """A shortfall joins its mention: without it, "a lack of iron causes anaemia" would blame the iron."""
        start = mention.start - sentence.start
        if shortfall := self._shortfall.search(sentence.text, max(0, start - _REACH), start):
            text, label = shortfall[0] + mention.text, f"{_phrase(shortfall)} {mention.label}"
            return Mention(text, label, mention.end - len(text), mention.end, 0.0, is_name=False), None
        if (trend := self._leading_trend.match(mention.label)) and not self._false_trend.match(mention.label):
            return replace(mention, label=mention.label[trend.end() :]), _phrase(trend)
        trend = self._trend.search(sentence.text, max(0, start - _REACH), start)
        return mention, _phrase(trend) if trend else None
