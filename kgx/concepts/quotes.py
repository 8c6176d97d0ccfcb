"""How well a sentence shows each of its mentions: one that defines a term is best."""

import re

from kgx.concepts.tallies import NodeTally, Quote
from kgx.graph import IS_A, Evidence
from kgx.statements.types import Analysis, Mention
from kgx.text.sentences import Sentence

LIKELY = 0.5
_IDEAL_SENTENCE = 130
_OPENING = re.compile(r"(?:(?:[^,]{0,40},\s+)?(?:an?|the)\s+|[^,]{0,40},\s+)?", re.IGNORECASE)
_LONGEST_OPENING = 64
_DEFINES_NEXT = re.compile(r"\s*(?:\([^)]*\)\s*)?(?:(?:is|are)\s+(?:an?|the|defined\s+as)|refers?\s+to|means)\s")
_IS_NEXT = re.compile(r"\s*(?:is|are)(?!\S)")
_NAMING = re.compile(
    r"(?=[ctkrw])\b(?:(?<!so-)called|termed|known\s+as|referred\s+to\s+as|we\s+call|the\s+term)\s+((?:an?|the)\s+)?"
)


def evidence_of(sentence: Sentence, subject: Mention, target: Mention | None = None) -> Evidence:
    spans = (subject.start, subject.end), (target.start, target.end) if target else None
    return Evidence(sentence.source, sentence.start, sentence.location, sentence.text, *spans)


class Quoter:
    """Does once what all the mentions of a sentence share."""

    __slots__ = "_classed", "_misfit", "_named", "_sentence"

    def __init__(self, analysis: Analysis) -> None:
        self._sentence = sentence = analysis.sentence
        self._misfit = abs(len(sentence.text) - _IDEAL_SENTENCE) / _IDEAL_SENTENCE
        self._classed = [s.subject for s in analysis.statements if s.relation == IS_A and s.confidence >= LIKELY]
        # The offsets after words such as "is called", with and without an article.
        self._named = [at for match in _NAMING.finditer(sentence.text) for at in (match.end(), match.start(1))]

    def offer(self, mention: Mention, node: NodeTally) -> None:
        text, origin = self._sentence.text, self._sentence.start
        if not text:
            return
        start, end = mention.start - origin, mention.end - origin
        has_class = mention in self._classed
        leads = start <= _LONGEST_OPENING and bool(_OPENING.fullmatch(text, 0, start))
        defines = leads and (_DEFINES_NEXT.match(text, end) or (has_class and _IS_NEXT.match(text, end)))
        rank = not (defines or start in self._named), self._misfit - has_class - leads - mention.term_score
        if node.quote is None or rank <= (node.quote.is_passing, node.quote.awkwardness):
            node.offer(Quote(*rank, evidence_of(self._sentence, mention)))
