"""Singular forms, and the folded key that makes one node of a term's spellings."""

import re
import unicodedata
from functools import lru_cache

from kgx.rulebook import Rulebook, builtin_rules

_HYPHENS = re.compile(r"[\u2010-\u2013\u2212]")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b-\u200d\u2060\ufeff\ufffe\uffff]")
# "+" and "#" tell C++ and C# from C, and a closing "-" tells an ion from its element.
_KEY_WORD = re.compile(r"[^\W_]+(?:(?<=\d)\.\d+)*(?:[+#]+|-(?=$|\)| (?!and\b|or\b|to\b)))?")
_PLAIN_WORDS = re.compile(r"[a-z]+(?: [a-z]+)*")
_ACRONYM_PLURAL = re.compile(r"(?<=[A-Z][A-Z\d])s$")
# A phrase's head is the last word before any of these.
PREPOSITIONS = frozenset({"of", "for", "in", "on", "to", "with", "from", "by"})
_HEAD = re.compile(rf"(?<![^\W_])(?P<head>[^\W_]++)(?= (?:{'|'.join(sorted(PREPOSITIONS))}) |$)")
_LONGEST_ACRONYM = 5


def tidy(text: str) -> str:
    """One spelling for accents, apostrophes, hyphens and white space."""
    if not (text.isascii() and text.isprintable()):
        text = _HYPHENS.sub("-", _INVISIBLE.sub("", unicodedata.normalize("NFC", text)).replace("’", "'"))
    return " ".join(text.split())


def _replacements(entries: tuple[str, ...]) -> dict[str, str]:
    return {old.strip(): new.strip() for old, _, new in (entry.lower().partition(">") for entry in entries)}


def _is_acronym(word: str) -> bool:
    return 1 < len(word) <= _LONGEST_ACRONYM and word.isupper() and word.isalpha()


class Folding:
    def __init__(self, rules: Rulebook | None = None) -> None:
        rules = rules or builtin_rules()
        self._not_plurals = {entry.lower() for entry in rules.not_plurals}
        self._irregular = _replacements(rules.irregular_plurals)
        self._endings = _replacements(rules.plural_endings)
        self._joining_hyphen = re.compile(rf"\b({'|'.join(map(re.escape, rules.joining_prefixes))})-(?=\w)", re.I)
        self.key = lru_cache(maxsize=100_000)(self._key)
        self._singular_word = lru_cache(maxsize=20_000)(self._find_singular_word)

    def singular(self, phrase: str) -> str:
        """The phrase with its head word in the singular, and its letter case kept."""
        match = _HEAD.search(phrase)
        if not match or (singular := self._singular_word(match["head"])) == match["head"]:
            return phrase
        whole, up_to_head = phrase.lower().split(), phrase[: match.end()].lower().split()
        if any(" ".join(words[-n:]) in self._not_plurals for words in (whole, up_to_head) for n in (1, 2, 3)):
            return phrase
        return phrase[: match.start()] + singular + phrase[match.end() :]

    def _find_singular_word(self, word: str) -> str:
        if _ACRONYM_PLURAL.search(word):
            return word[:-1]
        lower = word.lower()
        if word.isupper() or word[-1].isupper() or lower in self._not_plurals:
            return word
        if lower in self._irregular:
            return word[0] + self._irregular[lower][1:]
        if len(word) > 3:
            for start in range(len(lower)):
                if lower[start:] in self._endings:
                    return word[0] + (word[:start] + self._endings[lower[start:]])[1:]
        return word

    def _key(self, label: str) -> str:
        """Words without case, accents or punctuation. An acronym by itself keeps its case: "US" is not "us"."""
        if _PLAIN_WORDS.fullmatch(label):
            return label.removeprefix("the ")
        letters = unicodedata.normalize("NFKD", self._joining_hyphen.sub(r"\1", tidy(label)))
        plain = re.sub(r"'s\b|(?<=\b[A-Z])\.|[\u0300-\u036f]", "", letters)
        words = _KEY_WORD.findall(plain)
        if len(words) == 1 and _is_acronym(words[0]):
            return str(words[0])
        return " ".join(words).casefold().removeprefix("the ")

    def term_key(self, text: str) -> str:
        """The key of a term as anyone might write it, plural or not."""
        text = tidy(text)
        return self.key(self.singular(text.lower() if text.isupper() and len(text) > _LONGEST_ACRONYM else text))
