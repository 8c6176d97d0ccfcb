"""Mentions from the model's word scores, each with a clean label."""

import re
from itertools import pairwise
from unicodedata import normalize

from kgx.folding import Folding, tidy
from kgx.models.scores import SentenceScores
from kgx.models.words import Words
from kgx.rulebook import Rulebook
from kgx.statements.bounds import clean_bounds, long_form_start
from kgx.statements.lists import FRESH_START
from kgx.statements.types import Mention
from kgx.text.sentences import Sentence

MAX_MENTION = 100
_QUOTES_AND_GLOSSES = re.compile(r'["“”]| \([^()]*\)(?= )')
_SHORTENED_SPECIES = re.compile(r"[A-Z]\. ?[a-z]+")


class MentionReader:
    def __init__(self, rules: Rulebook, folding: Folding) -> None:
        self._folding = folding
        self._function_words = {*rules.determiners, *rules.function_words}

    def read(self, sentence: Sentence, words: Words, scores: SentenceScores) -> dict[int, Mention]:
        """The mention at each head word that has a usable one."""
        text, starts, ends = words.text, words.starts.tolist(), words.ends.tolist()
        tokens = [normalize("NFC", text[start:end]) for start, end in zip(starts, ends, strict=True)]
        capital = scores.capital.tolist()
        cuts = [0, *(index for index in range(1, len(tokens)) if text[starts[index] - 1] == FRESH_START), len(tokens)]
        cased = [word for a, b in pairwise(cuts) for word in self._true_case(tokens[a:b], capital[a:b])]
        joined = {index for index in range(1, len(tokens)) if starts[index] == ends[index - 1]}
        mentions = {}
        bounds = zip(
            scores.heads.tolist(), scores.starts.argmax(1).tolist(), scores.ends.argmax(1).tolist(), strict=True
        )
        for head, first, last in bounds:
            first, last = clean_bounds(cased, joined, (first, head, last), self._function_words)
            first = long_form_start(cased, first, last)
            start, end = starts[first], ends[last]
            spaced = (" " * (index not in joined) + cased[index] for index in range(first, last + 1))
            label = tidy(_QUOTES_AND_GLOSSES.sub("", "".join(spaced)))
            if end - start > MAX_MENTION or label in self._function_words or not any(map(str.isalpha, label)):
                continue
            term_score = float(scores.term[head])
            is_name = cased[head][0].isupper() and not label[0].islower()
            # "Netherlands" and "L. stoechas" stay whole; "CPUs" does not.
            if not (cased[head].istitle() or _SHORTENED_SPECIES.fullmatch(label)):
                label = self._folding.singular(label)
            offset = sentence.start
            mentions[head] = Mention(text[start:end], label, offset + start, offset + end, term_score, is_name)
        return mentions

    def _true_case(self, tokens: list[str], capital: list[float]) -> list[str]:
        """Take off capitals that come only from starting a sentence, or from a heading's style."""
        lettered = [index for index, token in enumerate(tokens) if token[0].isalpha()]
        content = [tokens[index] for index in lettered if tokens[index].lower() not in self._function_words]
        is_heading = not any(map(str.islower, content))
        is_shouted = is_heading and all(map(str.isupper, content)) and any(len(word) > 4 for word in content)
        openers = [index for index in lettered[1:] if tokens[index - 1] in ':"“']
        cased = list(tokens)
        for index in lettered if is_heading else [*lettered[:1], *openers]:
            token, is_common = tokens[index], capital[index] < 0.5
            is_code = token[-1].isdigit() or (len(token) == 1 and token != "A")  # "B12", "T cell"
            if is_common and not is_code and (token.istitle() or is_shouted):
                cased[index] = token.lower()
            elif is_shouted and len(token) > 4:
                cased[index] = token.title()
        return cased
