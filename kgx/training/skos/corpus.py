"""What a corpus gives the published classifier: sentences that hold two terms, with tags and roles if it is parsed."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, groupby
from pathlib import Path
from typing import NamedTuple

from kgx.errors import InputError
from kgx.models.words import WORD
from kgx.rulebook import builtin_rules
from kgx.text.reading import CorpusReader
from kgx.text.sources import find_sources, one_source

Words = tuple[str, ...]
LONGEST_TERM = 2  # words, as in the paper
_CONLLU_COLUMNS = 10
_MOST_TERMS_IN_A_SENTENCE = 12


class Token(NamedTuple):
    word: str
    tag: str = ""
    role: str = ""


class Meeting(NamedTuple):
    """The first sentence that has two terms, and the role of each term's last word in it."""

    sentence: Sequence[Token]
    roles: dict[Words, str]


def words_of(text: str) -> Words:
    return tuple(WORD.findall(text.lower()))


def read_corpus(paths: Sequence[Path]) -> list[list[Token]]:
    parsed = [path for path in paths if path.name.lower().removesuffix(".gz").endswith(".conllu")]
    sentences = [sentence for path in parsed for sentence in _conllu(path)]
    if plain := [str(path) for path in paths if path not in parsed]:
        found = CorpusReader(find_sources(plain), builtin_rules())
        sentences += ([*map(Token, words_of(sentence.text))] for sentence in found)
    return sentences


def _conllu(path: Path) -> Iterator[list[Token]]:
    with one_source(path).open_text() as stream:
        for _, lines in groupby(enumerate(map(str.strip, stream), 1), key=lambda line: bool(line[1])):
            rows = [(number, line.split("\t")) for number, line in lines if line and not line.startswith("#")]
            if short := next((number for number, cells in rows if len(cells) != _CONLLU_COLUMNS), None):
                raise InputError(
                    f"{path}, line {short}: a CoNLL-U row has {_CONLLU_COLUMNS} columns, with tabs between."
                )
            # A row with a range or a decimal for its number is no word of the sentence.
            if tokens := [Token(cells[1].lower(), cells[3], cells[7]) for _, cells in rows if cells[0].isdecimal()]:
                yield tokens


class Meetings:
    """The pairs of `terms` that share a sentence. A pair is sorted."""

    def __init__(self, sentences: Sequence[Sequence[Token]], terms: Collection[Words]) -> None:
        self.counts: Counter[tuple[Words, Words]] = Counter()
        self._first: dict[tuple[Words, Words], Meeting] = {}
        for sentence in sentences:
            meeting = Meeting(sentence, dict(_mentions(sentence, terms)))
            for pair in combinations(sorted([*meeting.roles][:_MOST_TERMS_IN_A_SENTENCE]), 2):
                self.counts[pair] += 1
                self._first.setdefault(pair, meeting)

    def of(self, first: Words, second: Words) -> Meeting | None:
        return self._first.get((min(first, second), max(first, second)))


def _mentions(sentence: Sequence[Token], terms: Collection[Words]) -> Iterator[tuple[Words, str]]:
    """The longest terms, from left to right, each with its role."""
    words, start = tuple(token.word for token in sentence), 0
    while start < len(words):
        spans = (words[start : start + size] for size in range(LONGEST_TERM, 0, -1))
        term = next((span for span in spans if span in terms), ())
        if term:
            yield term, sentence[start + len(term) - 1].role
        start += len(term) or 1
