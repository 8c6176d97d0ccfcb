"""Mentions from the model's word scores, each with a clean label."""

import re
from unicodedata import normalize

from kgx.folding import Folding, tidy
from kgx.models.scores import SentenceScores
from kgx.models.words import Words
from kgx.rulebook import Rulebook
from kgx.statements.types import Mention
from kgx.text.sentences import Sentence

MAX_MENTION = 100
_QUOTES = re.compile(r'["“”]')


class MentionReader:
    def __init__(self, rules: Rulebook, folding: Folding) -> None:
        self._folding = folding
        self._determiners = set(rules.determiners)
        self._function_words = self._determiners | set(rules.function_words)

    def read(self, sentence: Sentence, words: Words, scores: SentenceScores) -> dict[int, Mention]:
        """The mention at each head word that has a usable one."""
        text, starts, ends = words.text, words.starts.tolist(), words.ends.tolist()
        tokens = [normalize("NFC", text[start:end]) for start, end in zip(starts, ends, strict=True)]
        cased = self._true_case(tokens, scores.capital.tolist())
        mentions = {}
        bounds = zip(
            scores.heads.tolist(), scores.starts.argmax(1).tolist(), scores.ends.argmax(1).tolist(), strict=True
        )
        for head, first, last in bounds:
            first, last = self._trim(cased, starts, ends, first, head, last)
            start, end = starts[first], ends[last]
            spaced = (" " * (i > first and starts[i] > ends[i - 1]) + cased[i] for i in range(first, last + 1))
            label = tidy(_QUOTES.sub("", "".join(spaced)))
            if end - start > MAX_MENTION or label in self._function_words or not any(map(str.isalpha, label)):
                continue
            term_score = float(scores.term[head])
            is_name = cased[head][0].isupper()
            # "Netherlands" and "Beatles" stay whole; "CPUs" does not.
            if not (is_name and cased[head][1:].islower()):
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

    def _trim(
        self, tokens: list[str], starts: list[int], ends: list[int], first: int, head: int, last: int
    ) -> tuple[int, int]:
        """Bounds that cut no hyphenated word or bracket, and have no determiner or punctuation at either end."""

        def joined(left: int) -> bool:
            return left >= 0 and left + 1 < len(tokens) and ends[left] == starts[left + 1]

        for index in range(first, head):
            if tokens[index] == "(" and ")" not in tokens[index : last + 1]:
                first = index + 1
            if tokens[index] == ")" and "(" not in tokens[first:index]:
                first = index + 1
        while first < head and (
            not tokens[first][0].isalnum() or (tokens[first] in self._function_words and not joined(first))
        ):
            first += 1
        for index in range(last, head, -1):
            if tokens[index] == "(" and ")" not in tokens[index : last + 1]:
                last = index - 1
        while last > head and (tokens[last] in self._function_words or not tokens[last][0].isalnum()):
            if tokens[last] == ")" and "(" in tokens[first:last]:
                break
            last -= 1
        while joined(first - 1) and joined(first - 2) and tokens[first - 1] in "-‐‑" and tokens[first - 2].isalnum():
            first -= 2
        while joined(last) and joined(last + 1) and tokens[last + 1] in "-‐‑" and tokens[last + 2].isalnum():
            last += 2
        while joined(last) and tokens[last + 1] in "+#" and not (joined(last + 1) and tokens[last + 2].isalnum()):
            last += 1
        return first, last
