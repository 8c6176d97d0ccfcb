"""Pools what the sentences of a corpus say, in memory up to a size and on disk beyond it."""

from collections import Counter, deque
from itertools import combinations
from typing import NamedTuple

from kgx.abbreviations import is_short_form
from kgx.concepts.quotes import LIKELY, Quoter, evidence_of
from kgx.concepts.senses import MIN_MENTIONS, Context, companions_of
from kgx.concepts.short_forms import ShortForms
from kgx.concepts.tallies import EdgeKey, EdgeTally, NodeTally, Spill, Support, Tallies, packed_number
from kgx.folding import Folding
from kgx.graph import SAME_AS
from kgx.statements.types import Analysis, Mention, Statement

SPILL_BYTES = 400_000_000
# What Python needs for each, without its sentence.
_NODE_BYTES, _SUPPORT_BYTES, _PAIR_BYTES = 700, 550, 130
_MAX_TERMS_PAIRED = 10
_MAX_WAITING = 10_000
# A huge document is taken in sections with this many terms and pairs.
_MAX_SECTION = 200_000
# Scores are rounded to a multiple of its inverse, so their sums are exact in any order.
_SCORE_STEPS = 1 << 20


class _Said(NamedTuple):
    """A sentence with the statements worth pooling, and the node that each label stands for."""

    analysis: Analysis
    statements: list[Statement]
    mentions: list[Mention]
    keys: dict[str, str]


class Corpus:
    """Feed it sentences in order. A short form stands for its latest long form, within its document only.

    One that is not yet defined takes its first definition, so its sentence waits until the document ends.
    """

    def __init__(self, folding: Folding, *, pooled_from: float, spill_bytes: int = SPILL_BYTES) -> None:
        self._key, self._pooled_from, self._spill_bytes = folding.key, pooled_from, spill_bytes
        self._held, self._held_bytes = Tallies(), 0
        self._spill: Spill | None = None
        self._document, self._documents, self._number = "", 0, packed_number(0)
        self._short_forms = ShortForms(self._key)
        self._waiting: deque[_Said] = deque()
        self._section_mentions: dict[str, int] = {}
        self._section_pairs: Counter[tuple[str, str]] = Counter()

    def add(self, analysis: Analysis) -> None:
        if analysis.sentence.document != self._document:
            self._close_document()
            self._document = analysis.sentence.document
        said = self._read(analysis)
        defined = self._short_forms.latest
        if any(
            not label.islower() and is_short_form(label) and self._key(label) not in defined for label in said.keys
        ) or (self._waiting and said.statements and not analysis.mentions):
            self._waiting.append(said)
            if len(self._waiting) > _MAX_WAITING:
                self._pool_longest_waiting()
        else:
            self._pool(said)

    def finish(self) -> Tallies:
        """The same whether they spilled or not, with nodes and edges sorted by key."""
        self._close_document()
        if self._spill:
            return self._spill_held()
        self._held.sort()
        return self._held

    def _read(self, analysis: Analysis) -> _Said:
        statements = [statement for statement in analysis.statements if statement.confidence >= self._pooled_from]
        mentions = {(mention.start, mention.label): mention for mention in analysis.mentions}
        for statement in statements:
            if statement.relation == SAME_AS and statement.confidence >= LIKELY:
                self._short_forms.learn(statement)
            for mention in statement.subject, statement.object:
                mentions.setdefault((mention.start, mention.label), mention)
        meaning = self._short_forms.latest.get
        keys = {label: meaning(key := self._key(label), key) for _, label in mentions}
        return _Said(analysis, statements, list(mentions.values()), keys)

    def _pool_longest_waiting(self) -> None:
        said, meaning = self._waiting.popleft(), self._short_forms.first.get
        self._pool(said._replace(keys={label: meaning(key, key) for label, key in said.keys.items()}))

    def _pool(self, said: _Said) -> None:
        analysis, statements, mentions, keys = said
        if not analysis.mentions and all(statement.relation != SAME_AS for statement in statements):
            # A list read as a whole says again what its items have said.
            mentions = [mention for mention in mentions if keys[mention.label] not in self._section_mentions]
        if mentions:
            quoter = Quoter(analysis)
            for mention in mentions:
                quoter.offer(mention, self._count(mention, keys[mention.label], len(analysis.sentence.text)))
        for statement in statements:
            self._support(statement, keys[statement.subject.label], keys[statement.object.label])
        terms = {keys[mention.label] for mention in analysis.mentions if mention.term_score >= LIKELY}
        if 1 < len(terms) <= _MAX_TERMS_PAIRED:
            self._section_pairs.update(combinations(sorted(terms), 2))
        if len(self._section_pairs) + len(self._section_mentions) > _MAX_SECTION:
            self._close_section()
        if self._held_bytes + _PAIR_BYTES * len(self._held.together) > self._spill_bytes:
            self._spill_held()

    def _count(self, mention: Mention, key: str, sentence_length: int) -> NodeTally:
        if (node := self._held.nodes.get(key)) is None:
            node = self._held.nodes[key] = NodeTally()
            self._held_bytes += _NODE_BYTES + sentence_length
        label = mention.label
        if key == self._key(label):
            node.labels[label] = node.labels.get(label, 0) + 1
            node.names += mention.is_name
        elif label not in node.alt_labels:
            node.alt_labels |= {label}
        node.frequency += 1
        node.term_total += round(mention.term_score * _SCORE_STEPS) / _SCORE_STEPS
        if not node.document_numbers.endswith(self._number):
            node.document_numbers += self._number
            self._held_bytes += len(self._number)
        self._section_mentions[key] = self._section_mentions.get(key, 0) + 1
        return node

    def _support(self, statement: Statement, subject: str, target: str) -> None:
        if subject == target:
            return
        key = EdgeKey(subject, statement.relation, target, statement.subject_trend or "", statement.object_trend or "")
        evidence = evidence_of(statement.sentence, statement.subject, statement.object)
        new = EdgeTally(1, (Support(1 - statement.confidence, evidence, statement.method, statement.hedge or ""),))
        edge = self._held.edges.setdefault(key, new)
        before = 0 if edge is new else len(edge.supports)
        if before:
            edge.absorb(new)
        self._held_bytes += (len(edge.supports) - before) * (_SUPPORT_BYTES + len(evidence.sentence))

    def _close_section(self) -> None:
        mentions, pairs, together = self._section_mentions, self._section_pairs, self._held.together
        if frequent := {key for key, count in mentions.items() if count >= MIN_MENTIONS}:
            for key, companions in companions_of(frequent, pairs).items():
                context = Context(mentions[key], self._document, tuple(companions))
                self._held.nodes.setdefault(key, NodeTally()).add_contexts(context)
                self._held_bytes += _PAIR_BYTES * len(companions)
        for pair, count in pairs.items():
            together[pair] = together.get(pair, 0) + count
        mentions.clear()
        pairs.clear()

    def _close_document(self) -> None:
        while self._waiting:
            self._pool_longest_waiting()
        self._close_section()
        self._short_forms = ShortForms(self._key)
        self._documents += 1
        self._number = packed_number(self._documents)

    def _spill_held(self) -> Tallies:
        self._spill = self._spill or Spill()
        self._spill.absorb(self._held)
        self._held, self._held_bytes = Tallies(), 0
        return self._spill.tallies
