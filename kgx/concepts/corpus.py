"""Pools what the sentences of a corpus say, one document at a time."""

import re
from itertools import combinations

from kgx.abbreviations import letters_fit
from kgx.concepts.senses import MIN_MENTIONS, Context, companions_of
from kgx.concepts.tallies import EdgeKey, EdgeTally, Quote, Support, Tallies
from kgx.folding import Folding
from kgx.graph import IS_A, SAME_AS, Evidence
from kgx.statements.types import Analysis, Mention, Statement
from kgx.text.sentences import Sentence

_LIKELY = 0.5
_MAX_TERMS_PAIRED = 10
_IDEAL_SENTENCE = 130
_OPENING = re.compile(r"(?:(?:[^,]{0,40},\s+)?(?:an?|the)\s+|[^,]{0,40},\s+)?", re.IGNORECASE)
_DEFINES_NEXT = re.compile(r"\s*(?:\([^)]*\)\s*)?(?:(?:is|are)\s+(?:an?|the|defined\s+as)|refers?\s+to|means)\s")
_NAMES_NEXT = re.compile(
    r"\b(?:(?<!so-)called|termed|known\s+as|referred\s+to\s+as|we\s+call|the\s+term)\s+(?:(?:an?|the)\s+)?\Z"
)


def _evidence(sentence: Sentence, subject: Mention, target: Mention | None = None) -> Evidence:
    spans = (subject.start, subject.end), (target.start, target.end) if target else None
    return Evidence(sentence.source, sentence.start, sentence.location, sentence.text, *spans)


def _quote(analysis: Analysis, mention: Mention) -> Quote:
    sentence = analysis.sentence
    before, after = sentence.text[: mention.start - sentence.start], sentence.text[mention.end - sentence.start :]
    has_class = any(
        s.subject == mention and s.relation == IS_A and s.confidence >= _LIKELY for s in analysis.statements
    )
    leads = bool(_OPENING.fullmatch(before))
    defines = leads and bool(_DEFINES_NEXT.match(after) or (has_class and after.split()[:1] in (["is"], ["are"])))
    is_named = bool(_NAMES_NEXT.search(before[-40:]))
    awkwardness = abs(len(sentence.text) - _IDEAL_SENTENCE) / _IDEAL_SENTENCE - has_class - leads - mention.term_score
    return Quote(not (defines or is_named), awkwardness, _evidence(sentence, mention))


class Corpus:
    """Feed it sentences in order. A short form stands for its latest long form, within its document only."""

    def __init__(self, folding: Folding, *, pooled_from: float) -> None:
        self._key, self._pooled_from = folding.key, pooled_from
        self._totals, self._document = Tallies(), Tallies()
        self._document_name = ""
        self._document_number = 0
        self._first_meaning: dict[str, str] = {}
        self._latest_meaning: dict[str, str] = {}

    def add(self, analysis: Analysis) -> None:
        if analysis.sentence.document != self._document_name:
            self._close_document()
            self._document_name = analysis.sentence.document
        statements = [statement for statement in analysis.statements if statement.confidence >= self._pooled_from]
        for statement in statements:
            self._learn_short_form(statement)
        arguments = [mention for statement in statements for mention in (statement.subject, statement.object)]
        keys = {mention: self._count(analysis, mention) for mention in dict.fromkeys([*analysis.mentions, *arguments])}
        for s in statements:
            edge = EdgeKey(keys[s.subject], s.relation, keys[s.object], s.subject_trend or "", s.object_trend or "")
            support = Support(1 - s.confidence, _evidence(s.sentence, s.subject, s.object), s.method, s.hedge or "")
            self._document.edges[edge].absorb(EdgeTally(1, [support]))
        terms = sorted({keys[mention] for mention in analysis.mentions if mention.term_score >= _LIKELY})
        if len(terms) <= _MAX_TERMS_PAIRED:
            self._document.together.update(combinations(terms, 2))

    def finish(self) -> Tallies:
        self._close_document()
        return self._totals

    def _learn_short_form(self, statement: Statement) -> None:
        short, long = sorted((statement.subject.label, statement.object.label), key=len)
        if statement.relation == SAME_AS and statement.confidence >= _LIKELY and letters_fit(short, long):
            short_key, long_key = self._key(short), self._key(long)
            # Never through a third: "mAb" may not lead to "MoAb" and on to its long form.
            if (
                long_key != short_key
                and long_key not in self._first_meaning
                and short_key not in self._first_meaning.values()
            ):
                self._first_meaning.setdefault(short_key, long_key)
                self._latest_meaning[short_key] = long_key

    def _count(self, analysis: Analysis, mention: Mention) -> str:
        own_key = self._key(mention.label)
        key = self._latest_meaning.get(own_key, own_key)
        node = self._document.nodes[key]
        if key == own_key:
            node.labels[mention.label] += 1
            node.as_name += mention.is_name
        else:
            node.alt_labels.add(mention.label)
            node.as_name += 2 * node.as_name > node.frequency
        node.frequency += 1
        node.term_total += mention.term_score
        if not node.documents:
            node.documents.append(self._document_number)
        node.offer(_quote(analysis, mention))
        return key

    def _close_document(self) -> None:
        nodes = self._document.nodes
        frequent = {key for key in nodes.keys() - self._first_meaning if nodes[key].frequency >= MIN_MENTIONS}
        for key, companions in companions_of(frequent, self._document.together).items():
            nodes[key].contexts = [Context(nodes[key].frequency, self._document_name, tuple(companions))]
        self._totals.absorb(self._document, self._first_meaning)
        self._document, self._first_meaning, self._latest_meaning = Tallies(), {}, {}
        self._document_number += 1
