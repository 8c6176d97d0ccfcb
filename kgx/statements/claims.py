"""Whether a sentence asserts a link. A net under the model, so it acts only where the wording leaves little doubt."""

import re
from collections.abc import Sequence

from kgx.graph import CAUSES, IS_A, SAME_AS
from kgx.rulebook import Rulebook
from kgx.statements.phrases import any_phrase
from kgx.statements.types import Mention, Statement

# In these expressions, \0 stands for a mention.
_LIST_GAP = r"(?:\s*,\s*(?:(?:and|or)\s+)?|\s+(?:and|or)\s+)(?:an?\s+|the\s+)?"
_LIST_ITEMS = re.compile(rf"\A(?:{_LIST_GAP}\0)*\s*,?\s+(?:and|or)\s+\0|(?:\0{_LIST_GAP})+\Z")
_ASIDES = re.compile(r"\([^()]*\)|\A\s*\)|\(\s*\Z|(?:\A|(?<=not)),[^,]*,(?!\s*(?:and|or|\0))")
_RELATIVE = re.compile(r"\b(?:that|which|who|whose|when|where|if)\b")
_QUESTION = re.compile(r"""\?["'”’)]*$""")
_NEW_QUESTION = re.compile(r"[;:—]|\b(?:but|so)\b")
# "Metals such as tin" and "the roots of trees" hold even inside a doubted claim.
_TAKEN_FOR_GRANTED = re.compile(r"\s*(?:such\s+as|including|of\b(?:\s+\w+)?|['’]s?|)\s*")
# The colon of "cereals do not include: beans" ends no clause.
_LIST_COLON = re.compile(r"(?:\s+the\s+following)?:\s*(?:(?:an?|the)\s+)?\Z")
_OTHER = re.compile(r"\bother\s*$")
_BARE_NO = re.compile(r"^\W*no\s+$", re.IGNORECASE)


def _masked(statement: Statement, mentions: Sequence[Mention], start: int, end: int) -> str:
    """The source between two offsets, with each mention as one \\0."""
    text, origin, parts = statement.sentence.text, statement.sentence.start, []
    for mention in mentions:
        if start <= mention.start and mention.end <= end:
            parts.append(text[start - origin : mention.start - origin])
            start = mention.end
    return "\0".join([*parts, text[start - origin : end - origin]])


class ClaimChecker:
    def __init__(self, rules: Rulebook) -> None:
        self._denial = any_phrase(rules.denials, r"{}(?:\s+that\b)?")
        self._negation = any_phrase(rules.negations)
        self._false_negation = any_phrase(rules.false_negations)
        self._prevention = any_phrase(rules.preventions, r"\s+(?:\w+\s+)?{}\s+(?:(?:the|a|an)\s+)?")
        self._clause_break = any_phrase(rules.clause_breaks)
        # An aside may split a phrase, so one word stands for each.
        cues = (max(cue.split(), key=len) for cue in (*rules.denials, *rules.negations, *rules.preventions))
        self._cue = any_phrase({*cues, "no", "?"})

    def asserted(self, statements: list[Statement], mentions: Sequence[Mention]) -> list[Statement]:
        """Of the statements of one sentence. `mentions` are all those that it has, in order."""
        if statements and self._cue.search(statements[0].sentence.text):
            return [statement for statement in statements if self._is_asserted(statement, mentions)]
        return statements

    def _is_asserted(self, statement: Statement, mentions: Sequence[Mention]) -> bool:
        if statement.relation == SAME_AS:
            return True
        sentence = statement.sentence
        first, second = sorted((statement.subject, statement.object), key=lambda mention: mention.start)
        denials = self._denial.finditer(sentence.text, 0, first.start - sentence.start)
        # The "myth" of "a myth that" may be a mention, and must not be masked.
        unmasked_to = sentence.start + max((denial.end() for denial in denials), default=0)
        mentions = [mention for mention in mentions if mention.start >= unmasked_to]
        before, between = (
            _LIST_ITEMS.sub(" ", _ASIDES.sub(" ", self._false_negation.sub("", _masked(statement, mentions, *span))))
            for span in ((sentence.start, first.start), (first.end, second.start))
        )
        between = _LIST_COLON.sub(" ", between)
        if statement.relation == CAUSES and self._prevention.fullmatch(between):
            return False
        if _TAKEN_FOR_GRANTED.fullmatch(between) or (statement.relation == IS_A and _OTHER.search(between)):
            return True
        if self._is_negated(between):
            return False
        after = sentence.text[second.end - sentence.start :]
        is_asked = _QUESTION.search(after) and not _NEW_QUESTION.search(after)
        is_doubted = is_asked or _BARE_NO.match(before) or self._reaches_end(self._denial, before)
        return not is_doubted or bool(self._clause_break.search(between))

    def _is_negated(self, between: str) -> bool:
        """Not so in "cells that lack a nucleus make haemoglobin", or in "moulds need no light to make spores"."""
        negations = list(self._negation.finditer(between))
        if not negations or _RELATIVE.search(between) or "\0" in between[negations[-1].end() :]:
            return False
        return self._reaches_end(self._negation, between)

    def _reaches_end(self, cue: re.Pattern[str], text: str) -> bool:
        return any(not self._clause_break.search(text, found.end()) for found in cue.finditer(text))
