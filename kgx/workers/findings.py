"""An analysis without its sentence or its place, as plain data: quick to send between processes, and fit for JSON."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any

from kgx.statements.types import Analysis, Mention, Statement
from kgx.text.sentences import Sentence

Fields = Sequence[Any]
Finding = tuple[int, Sequence[Fields], Sequence[Fields]]
"""How many of the mentions are the analysis's own, the mentions, and statements that refer to them by number."""

Find = Callable[[list[str]], list[Finding]]
"""The chunk function: a finding for the text of each sentence. Several threads may call it at once."""

_mention_fields = attrgetter(*(field.name for field in fields(Mention)))
_statement_fields = attrgetter(*(field.name for field in fields(Statement)))


def finding_of(analysis: Analysis) -> Finding:
    """The sentence must start at offset 0."""
    mentions = list(map(_mention_fields, analysis.mentions))

    def number(mention: Mention) -> int:
        if (values := _mention_fields(mention)) not in mentions:
            mentions.append(values)
        return mentions.index(values)

    statements = [
        (number(subject), relation, number(target), *rest)
        for _, subject, relation, target, *rest in map(_statement_fields, analysis.statements)
    ]
    return len(analysis.mentions), mentions, statements


def analysis_of(sentence: Sentence, finding: Finding) -> Analysis:
    own, mention_fields, statement_fields = finding
    at = sentence.start
    mentions = [Mention(text, label, at + start, at + end, *rest) for text, label, start, end, *rest in mention_fields]
    statements = [
        Statement(sentence, mentions[subject], relation, mentions[target], *rest)
        for subject, relation, target, *rest in statement_fields
    ]
    return Analysis(sentence, tuple(mentions[:own]), tuple(statements))
