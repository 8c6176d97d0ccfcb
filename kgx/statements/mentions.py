"""Mentions from the model's word scores, each with a clean label."""

import re
from functools import lru_cache
from itertools import compress, count
from operator import eq
from unicodedata import normalize

from kgx.folding import Folding, tidy
from kgx.models.scores import SentenceScores
from kgx.models.words import WORD, Words
from kgx.rulebook import Rulebook
from kgx.statements.bounds import clean_bounds, long_form_start
from kgx.statements.casing import is_species, opens_a_name, true_case
from kgx.statements.lists import FRESH_START
from kgx.statements.types import Mention
from kgx.text.sentences import Sentence

MAX_MENTION = 100
_QUOTES_AND_GLOSSES = re.compile(r'["“”]| \([^()]*\)(?= )')


class MentionReader:
    def __init__(self, rules: Rulebook, folding: Folding) -> None:
        self._folding = folding
        self._function_words = {*rules.determiners, *rules.function_words}
        self._doubtful_plurals = {word.lower() for word in rules.doubtful_plurals}
        self._dictionary_form = lru_cache(maxsize=30_000)(self._find_dictionary_form)

    def read(self, sentence: Sentence, words: Words, scores: SentenceScores) -> dict[int, Mention]:
        """The mention at each head word that has a usable one."""
        if not len(scores.heads):
            return {}
        text, starts, ends = words.text, words.starts.tolist(), words.ends.tolist()
        tokens, fresh_starts = WORD.findall(text), []
        if not text.isascii():
            tokens = [normalize("NFC", token) for token in tokens]
            fresh_starts = [index for index in range(1, len(tokens)) if text[starts[index] - 1] == FRESH_START]
        cased = true_case(tokens, fresh_starts, scores, self._function_words)
        joined = set(compress(count(1), map(eq, starts[1:], ends)))
        mentions = {}
        bounds = zip(
            scores.heads.tolist(), scores.starts.argmax(1).tolist(), scores.ends.argmax(1).tolist(), strict=True
        )
        for head, first, last in bounds:
            first, last = clean_bounds(cased, joined, (first, head, last), self._function_words)
            first = long_form_start(cased, (first, head, last))
            start, end = starts[first], ends[last]
            spelt = cased[first : last + 1]
            if tokens[first].istitle() and opens_a_name(spelt):
                spelt[0] = tokens[first]
            spaced = (" " * (index not in joined) + word for index, word in enumerate(spelt, first))
            label = tidy(_QUOTES_AND_GLOSSES.sub("", "".join(spaced)))
            if end - start > MAX_MENTION or label in self._function_words or not any(map(str.isalpha, label)):
                continue
            term_score = float(scores.term[head])
            is_name = cased[head][0].isupper() and not label[0].islower()
            label, offset = self._dictionary_form(label), sentence.start
            mentions[head] = Mention(text[start:end], label, offset + start, offset + end, term_score, is_name)
        return mentions

    def _find_dictionary_form(self, label: str) -> str:
        """The singular, but of no name or species: "Netherlands" and "satrap Atropates" stay whole. "CPUs" does not."""
        if (singular := self._folding.singular(label)) == label:
            return label
        changed = next((old for old, new in zip(label.split(), singular.split(), strict=True) if old != new), "")
        word = changed.rpartition("-")[2]
        is_name = word[:1].isupper() and word[-2:].islower() and word[-2].isalpha()
        return label if is_name or word in self._doubtful_plurals or is_species(label) else singular
