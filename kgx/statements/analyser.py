"""One sentence in, its mentions and statements out. Nothing here depends on any other sentence."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from kgx.folding import Folding
from kgx.graph import SAME_AS
from kgx.models.relations import RelationModel
from kgx.models.scores import SentenceScores, likeliest_relations, log_odds
from kgx.models.words import Words
from kgx.rulebook import Rulebook
from kgx.statements.adjectives import with_nouns
from kgx.statements.claims import ClaimChecker
from kgx.statements.line_ends import mended
from kgx.statements.lists import in_prose
from kgx.statements.mentions import MentionReader
from kgx.statements.patterns import PatternMatcher
from kgx.statements.qualifiers import Qualifier
from kgx.statements.rewording import Rewording
from kgx.statements.types import Analysis, Mention, Statement
from kgx.text.sentences import Sentence

LOWEST_CONFIDENCE = 0.05


def _overlap(first: Mention, second: Mention) -> bool:
    return first.start < second.end and second.start < first.end


class Analyser:
    def __init__(self, model: RelationModel, rules: Rulebook, folding: Folding) -> None:
        self._model, self._folding = model, folding
        self._mentions = MentionReader(rules, folding)
        self._patterns = PatternMatcher(rules)
        self._claims = ClaimChecker(rules)
        self._qualifier = Qualifier(rules)

    def analyse_chunk(self, sentences: Sequence[Sentence]) -> list[Analysis]:
        """Safe to call from several threads. No sentence's result depends on the others."""
        reworded = [self._reworded(sentence) for sentence in sentences]
        answers = self._model.score_all([sentence.text for sentence, _ in reworded])
        analyses = []
        for (sentence, rewordings), answer in zip(reworded, answers, strict=True):
            analysis = self.decode(sentence, *answer)
            for rewording in reversed(rewordings):
                analysis = rewording.restored(analysis)
            analyses.append(analysis)
        return analyses

    def analyse(self, sentence: Sentence) -> Analysis:
        return self.analyse_chunk([sentence])[0]

    def _reworded(self, sentence: Sentence) -> tuple[Sentence, list[Rewording]]:
        """What the model is to read, and the steps that led there."""
        rewordings: list[Rewording] = []
        for reword in in_prose, partial(mended, count_pieces=self._model.count_pieces):
            if rewording := reword(sentence):
                rewordings.append(rewording)
                sentence = rewording.sentence
        return sentence, rewordings

    def decode(self, sentence: Sentence, words: Words, scores: SentenceScores) -> Analysis:
        by_head = self._mentions.read(sentence, words, scores)
        strength = np.maximum(scores.term, scores.argument).tolist()
        mentions: list[Mention] = []
        for head in sorted(by_head, key=lambda head: -strength[head]):
            if not any(_overlap(by_head[head], kept) for kept in mentions):
                mentions.append(by_head[head])
        mentions.sort(key=lambda mention: mention.start)
        found = [*self._model_statements(sentence, scores, by_head), *self._patterns.find(sentence, mentions)]
        statements = map(self._qualifier.qualified, self._claims.asserted(self._winners(found), mentions))
        in_order = sorted(statements, key=lambda statement: (statement.subject.start, statement.object.start))
        return with_nouns(Analysis(sentence, tuple(mentions), tuple(in_order)))

    def _model_statements(
        self, sentence: Sentence, scores: SentenceScores, by_head: dict[int, Mention]
    ) -> Iterator[Statement]:
        if not len(scores.pairs):
            return
        classes, probabilities = likeliest_relations(scores)
        slope, shift = self._model.calibration
        confidences = 1 / (1 + np.exp(-slope * log_odds(probabilities) - shift))
        likely = confidences >= LOWEST_CONFIDENCE
        rows = zip(scores.pairs[likely].tolist(), classes[likely].tolist(), confidences[likely].tolist(), strict=True)
        for heads, relation_class, confidence in rows:
            first, second = map(by_head.get, heads)
            if first and second and not _overlap(first, second):
                number, subject_last = divmod(relation_class - 1, 2)
                subject, target = (second, first) if subject_last else (first, second)
                relation = self._model.relations[number]
                yield Statement(sentence, subject, relation, target, min(round(confidence, 2), 0.99))

    def _winners(self, statements: Iterable[Statement]) -> list[Statement]:
        """A pair of things has one relation, and mentions that overlap compete for it."""
        winners: list[Statement] = []
        taken: set[frozenset[str]] = set()
        for statement in sorted(statements, key=lambda statement: -statement.confidence):
            subject, target = statement.subject, statement.object
            pair = frozenset(map(self._folding.key, (subject.label, target.label)))
            if len(pair) < 2 or pair in taken:
                continue
            if any(_overlap(subject, kept.subject) and _overlap(target, kept.object) for kept in winners):
                continue
            if statement.relation == SAME_AS and subject.start < target.start:
                statement = replace(statement, subject=target, object=subject)
            taken.add(pair)
            winners.append(statement)
        return winners
