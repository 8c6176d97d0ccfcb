"""Keeps text that is plainly not English away from a model that knows only English."""

import re
import unicodedata

import pycld2

from kgx.rulebook import Rulebook

_WORD = re.compile(r"[^\W\d_]+")
_UNDECIDED = "un"
_FEW_WORDS = 6
_HEADING = 2  # words. The detector takes "Plastics" for another language.


class LanguageFilter:
    """Judges one source's sentences in order. A sentence with no sign of English follows the one before it."""

    def __init__(self, rules: Rulebook) -> None:
        self._english, self._foreign = set(rules.function_words), set(rules.foreign_words)
        self._was_english, self._has_english = True, False

    def start_document(self, *, likely_english: bool) -> None:
        """One row of a table says nothing about the next."""
        self._was_english, self._has_english = likely_english, False

    def is_english(self, sentence: str) -> bool:
        words = _WORD.findall(unicodedata.normalize("NFC", sentence))
        distinct = {word.lower() for word in words}
        english, foreign = len(distinct & self._english), len(distinct & self._foreign)
        if foreign >= 2 and foreign > 2 * english:
            self._was_english = False
        elif english >= 3 or (english == 2 and self._was_english):
            self._was_english = self._has_english = True
        elif (language := pycld2.detect(" ".join(words), isPlainText=True)[2][0][1]) == "en":
            self._was_english |= english > foreign or len(words) >= _FEW_WORDS
        elif language != _UNDECIDED and self._is_enough_to_go_by(words, english):
            self._was_english = False
        return self._was_english

    def _is_enough_to_go_by(self, words: list[str], english: int) -> bool:
        """The detector stumbles over short technical phrases, so amid English it is trusted less."""
        is_long, is_ascii = len(words) >= _FEW_WORDS, "".join(words).isascii()
        if self._has_english and self._was_english:
            return not english and (is_long or not is_ascii)
        return is_long or not (english or (is_ascii and len(words) <= _HEADING))
