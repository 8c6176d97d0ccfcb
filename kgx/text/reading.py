"""All the sources of a run as one stream of English sentences, with a record of what was left out."""

from collections.abc import Iterator, Sequence

from kgx.errors import InputError
from kgx.rulebook import Rulebook
from kgx.text.documents import check_readable, read_lines
from kgx.text.language import LanguageFilter
from kgx.text.sentences import Sentence, SentenceSplitter
from kgx.text.sources import Source


class CorpusReader:
    """`problems` names each source that could not be used; `notes` each that was used only in part.

    A file named by the user must be readable. One found in a folder is skipped instead.
    """

    def __init__(self, sources: Sequence[Source], rules: Rulebook) -> None:
        self._rules, self._splitter = rules, SentenceSplitter(rules)
        self.sources = sources
        self.problems: list[str] = []
        self.notes: list[str] = []
        self._sentences_used = 0
        for source in sources:
            if not source.in_folder:
                check_readable(source)

    def __iter__(self) -> Iterator[Sentence]:
        for source in self.sources:
            try:
                yield from self._english_sentences(source)
            except InputError as error:
                if not source.in_folder:
                    raise
                self.problems.append(str(error))
        if self.problems and not self._sentences_used:
            raise InputError(" ".join(self.problems))

    def _english_sentences(self, source: Source) -> Iterator[Sentence]:
        language = LanguageFilter(self._rules)
        english = foreign = 0
        for sentence in self._splitter.split(source.name, read_lines(source)):
            if language.is_english(sentence.text):
                english += 1
                yield sentence
            else:
                foreign += 1
        if foreign > 4 * english:
            self.problems.append(f"{source.shown_name} is not in English, the only language that kgx reads.")
            return
        self._sentences_used += english
        if foreign:
            self.notes.append(
                f"{source.shown_name}: left out {foreign:,} of {english + foreign:,} sentences as not English."
            )
