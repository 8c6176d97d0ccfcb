"""All the sources of a run as one stream of English sentences, with a record of what was left out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from kgx.errors import InputError, MissingExtraError
from kgx.rulebook import Rulebook
from kgx.text.documents import Keep, check_readable, holds_statements, is_output, read_lines
from kgx.text.language import LanguageFilter
from kgx.text.lists import ListFinder
from kgx.text.sentences import Sentence, SentenceSplitter
from kgx.text.sources import Source


class CorpusReader:
    """`problems` names each source that could not be used; `notes` each that was passed over or used only in part.

    A file named by the user must be readable. One found in a folder is skipped instead. Every file is looked at when
    the reader is made, so most problems are known before the long work; `sources` holds the files that passed.

    Files of saved statements go to `keep`. In a folder they are taken for leftovers, unless there is nothing else.
    """

    def __init__(
        self, sources: Sequence[Source], rules: Rulebook, text_field: str | None = None, keep: Keep | None = None
    ) -> None:
        self._keep, left_out = keep, []
        self._rules, self._splitter, self._text_field = rules, SentenceSplitter(rules), text_field
        self.sources: list[Source] = []
        self.problems: list[str] = []
        self.notes: list[str] = []
        self._sentences_used = self._problems_told = self._notes_told = 0
        for source in sources:
            with self._skipping_on_error(source):
                if not is_output(source):
                    check_readable(source, text_field, keep)
                    self.sources.append(source)
                elif source.size:
                    left_out.append(source)
        are_shards = keep and not self.sources and not self.problems
        for source in left_out:
            if are_shards and holds_statements(source):
                self.sources.append(replace(source, in_folder=False))
            else:
                self.notes.append(f"{source.name}: left out, as it is RDF or kgx's own output.")
        if self.problems and not self.sources:
            raise InputError(" ".join(self.problems))

    def __iter__(self) -> Iterator[Sentence]:
        for source in self.sources:
            with self._skipping_on_error(source):
                yield from self._english_sentences(source)
            source.bytes_done = source.size or 0
        if self.problems and not self._sentences_used:
            raise InputError(" ".join(self.problems))

    def news(self) -> list[str]:
        """The notes and problems that have come up since the last call."""
        news = self.notes[self._notes_told :] + self.problems[self._problems_told :]
        self._notes_told, self._problems_told = len(self.notes), len(self.problems)
        return news

    @contextmanager
    def _skipping_on_error(self, source: Source) -> Iterator[None]:
        try:
            yield
        except (InputError, MissingExtraError) as error:
            if not source.in_folder:
                raise
            self.problems.append(str(error))

    def _english_sentences(self, source: Source) -> Iterator[Sentence]:
        language, lists = LanguageFilter(self._rules), ListFinder()
        english, foreign, document = 0, 0, None
        for sentence in self._splitter.split(
            source.name, lists.watch(read_lines(source, self._text_field, self._keep))
        ):
            if sentence.document != document:
                document = sentence.document
                language.start_document(likely_english=foreign <= english + 1)
            if language.is_english(sentence.text):
                english += 1
                yield from lists.ended_by(sentence)
                yield sentence
            else:
                foreign += 1
        yield from lists.ended_by(None)
        if foreign > 4 * english:
            self.problems.append(f"{source.shown_name} is not in English, the only language that kgx reads.")
            return
        self._sentences_used += english
        if source.omission:
            self.notes.append(f"{source.shown_name}: left out {source.omission}.")
        if foreign:
            self.notes.append(
                f"{source.shown_name}: left out {foreign:,} of {english + foreign:,} sentences as not English."
            )
