"""The concepts that have a term as a label, however either is spelt."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import filterfalse
from typing import NamedTuple

from kgx.errors import InputError
from kgx.folding import Folding
from kgx.rdf.vocabulary import RDFS
from kgx.thesaurus.spelling import american
from kgx.thesaurus.view import Label, Thesaurus

_QUALIFIED = re.compile(r"([^(\[<]+)\s[(\[<][^()\[\]<>]+[)\]>]")
_INVERTED = re.compile(r"([^,]+), ([^,]+)")
_ACRONYM = re.compile(r"[A-Z]{2,5}")


class Hit(NamedTuple):
    """`label` belongs to `concept`, or to a deprecated concept that it replaced.

    A loose hit differs by a qualifier or by word order. In a clash, only the label is an acronym: "cat" and "CAT".
    """

    concept: str
    label: Label
    is_preferred: bool
    is_loose: bool = False
    is_clash: bool = False


class LabelLookup:
    """Ignores letter case, plurals, hyphens, spaces, accents, British spelling and bracketed qualifiers."""

    def __init__(self, thesaurus: Thesaurus, folding: Folding | None = None) -> None:
        self.folding = folding or Folding()
        self._word_key = cache(self._find_word_key)
        self.singular = cache(self.folding.singular)
        self._hits: defaultdict[str, list[Hit]] = defaultdict(list)
        hits = list(_all_hits(thesaurus))
        if not hits:
            raise InputError(f"{thesaurus.document.name} has no English or untagged labels to match terms with.")
        is_all_capitals = 2 * sum(hit.label.text.isupper() for hit in hits) > len(hits)
        for hit in hits:
            text = hit.label.text
            self._file(text, hit, is_all_capitals)
            if qualified := _QUALIFIED.fullmatch(text.strip()):
                self._file(qualified[1], hit._replace(is_loose=True), is_all_capitals)
            elif inverted := _INVERTED.fullmatch(text):
                self._file(f"{inverted[2]} {inverted[1]}", hit._replace(is_loose=True), is_all_capitals)

    def find(self, term: str) -> list[Hit]:
        """A deprecated concept comes back only if it has no one replacement."""
        key = self.key(term)
        hits = self._hits.get(key, [])
        if not hits and key.isupper():
            return [hit for hit in self._hits.get(self.key(term.lower()), []) if hit.label.text.upper() == key]
        return hits

    def key(self, text: str) -> str:
        """The same for all spellings of a term. An acronym by itself keeps its capitals."""
        words = text.split()
        may_be_acronym = len(words) == 1 and not text[1:].islower()
        if may_be_acronym and _ACRONYM.fullmatch(acronym := self.folding.term_key(text)):
            return acronym
        return "".join(map(self._word_key, words))

    def _find_word_key(self, word: str) -> str:
        parts = [word.lower()] if word.isascii() and word.isalpha() else self.folding.key(word).lower().split()
        return "".join([american(self.singular(part)) for part in parts])

    def _file(self, text: str, hit: Hit, is_all_capitals: bool) -> None:
        if key := self.key(text):
            self._hits[key].append(hit)
        if key.isupper():
            self._hits[self.key(text.lower())].append(hit._replace(is_clash=not is_all_capitals))


def _all_hits(thesaurus: Thesaurus) -> Iterator[Hit]:
    for concept in filterfalse(thesaurus.deprecated.__contains__, thesaurus.concepts):
        for label in thesaurus.english_labels(concept):
            yield Hit(concept, label, is_preferred=label.kind == "pref")
    for old in sorted(thesaurus.deprecated):
        # Some thesauri take a deprecated concept's SKOS labels away, and leave it an rdfs:label.
        plain = (Label("hidden", text, language) for text, language, _ in thesaurus.index.literals(old, RDFS + "label"))
        for label in thesaurus.english_labels(old) or [label for label in plain if label.is_english]:
            yield Hit(thesaurus.replacement(old) or old, label, is_preferred=False)
