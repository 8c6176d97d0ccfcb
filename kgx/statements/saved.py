"""The statements that `kgx extract -f jsonl` wrote, read back as analyses."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import groupby
from sqlite3 import Connection
from typing import Annotated, TextIO

import msgspec

from kgx.errors import InputError
from kgx.folding import tidy
from kgx.parallel import in_parts
from kgx.scratch import scratch_database, scratch_failures_named
from kgx.statements.types import Analysis, Mention, Statement
from kgx.text.sentences import Sentence
from kgx.text.sources import Source

# For a record with no score: enough for a common noun to be a concept, but not for a name.
ASSUMED_TERM_SCORE = 0.7
_MAX_LINE = 1 << 20
_MAX_IN_A_SENTENCE = 1000
_LINES_BETWEEN_REPORTS = 1000
_ROW = re.compile(r"row (\d{1,15})")

Offset = Annotated[int, msgspec.Meta(ge=0, le=1 << 53)]
Chance = Annotated[float, msgspec.Meta(ge=0, le=1)]
Phrase = Annotated[str, msgspec.Meta(max_length=2000)]


class _Argument(msgspec.Struct, gc=False):
    label: Phrase
    start: Offset
    end: Offset
    text: str = ""
    trend: Phrase | None = None
    term_score: Chance = ASSUMED_TERM_SCORE
    is_name: bool | None = None

    def mention(self) -> Mention:
        label = tidy(self.label)
        is_name = _looks_like_a_name(label) if self.is_name is None else self.is_name
        return Mention(self.text or label, label, self.start, self.end, self.term_score, is_name)


class _Record(msgspec.Struct, gc=False, kw_only=True):
    """The sentence's fields come first, so that the packed records of one sentence sort together."""

    source: str
    location: str = ""
    sentence: str = ""
    sentence_start: Offset | None = None
    subject: _Argument
    relation: str
    object: _Argument
    confidence: Chance
    method: str = "model"
    hedge: Phrase | None = None


def _looks_like_a_name(label: str) -> bool:
    """Both ends have a capital in "Gulf of Mexico", but not in "DNA polymerase" or "vitamin C"."""
    return label[:1].isupper() and label.rpartition(" ")[2][:1].isupper()


def _sentence_start(record: _Record) -> int:
    """Where the sentence must start for both arguments to stand at their offsets."""
    subject, target, found = record.subject, record.object, -1
    while subject.text and (found := record.sentence.find(subject.text, found + 1)) >= 0:
        if 0 <= (start := subject.start - found) <= target.start and record.sentence.startswith(
            target.text, target.start - start
        ):
            return start
    return min(subject.start, target.start)


class SavedStatements:
    """Sorts records on disk by their place in the text, so their order and their files make no difference."""

    def __init__(self, relations: Collection[str]) -> None:
        self._relations, self._is_empty = relations, True

    @cached_property
    def _database(self) -> Connection:
        database = scratch_database(self)
        database.execute("CREATE TABLE records (source, row, start, record)")
        return database

    @scratch_failures_named()
    def keep(self, source: Source, text: TextIO) -> None:
        self._is_empty = False
        with self._database:
            self._database.executemany("INSERT INTO records VALUES (?, ?, ?, ?)", self._rows(source, text))

    def _rows(self, source: Source, text: TextIO) -> Iterator[tuple[str, int, int, bytes]]:
        decode, pack = msgspec.json.Decoder(_Record, strict=False).decode, msgspec.msgpack.Encoder().encode
        for number, line in enumerate(iter(lambda: text.readline(_MAX_LINE), ""), 1):
            if number % _LINES_BETWEEN_REPORTS == 0:
                source.note_position()
            # Files that were joined with cat may each have had a byte-order mark.
            if not (line := line.lstrip("\ufeff").strip()):
                continue
            try:
                record = self._checked(decode(line))
            except (ValueError, RecursionError) as error:
                raise InputError(f"{source.shown_name}, line {number}: {_fault(error, line)}.") from error
            if record.sentence_start is None:
                record.sentence_start = _sentence_start(record)
            row = _ROW.fullmatch(record.location)
            yield record.source, int(row[1]) if row else 0, record.sentence_start, pack(record)

    def _checked(self, record: _Record) -> _Record:
        if record.relation not in self._relations:
            known = ", ".join(sorted(self._relations))
            problem = f'"{tidy(record.relation)[:40]}" is not one of the relations {known}'
            raise msgspec.ValidationError(f"{problem}; give the --model that found it")
        for side, argument in ("subject", record.subject), ("object", record.object):
            if not tidy(argument.label):
                raise msgspec.ValidationError(f"the {side} has an empty label")
            if argument.end < argument.start:
                raise msgspec.ValidationError(f"the {side} ends before it starts")
        return record

    def analyses(self) -> Iterator[Analysis]:
        """A record that was read twice, as from shards that overlap, counts once."""
        if self._is_empty:
            return
        unpack = msgspec.msgpack.Decoder(_Record).decode
        with scratch_failures_named():
            rows = self._database.execute("SELECT record FROM records ORDER BY source, row, start, record")
            distinct = (unpack(packed) for (packed,), _ in groupby(rows))
            for place, records in groupby(distinct, lambda r: (r.source, r.location, r.sentence_start, r.sentence)):
                source, location, start, text = place
                document = f"{source}, {location}" if _ROW.fullmatch(location) else source
                for some in in_parts(records, _MAX_IN_A_SENTENCE):
                    yield _analysis(Sentence(source, document, location, start or 0, text), some)


def _fault(error: Exception, line: str) -> str:
    if not (isinstance(error, msgspec.ValidationError) and line.startswith("{")):
        return "a statement must be one whole JSON object on one line, as jq -c writes it"
    cause = str(error).replace("`$.", "`").replace("`", '"').replace(" - at", " in").removeprefix("Object ")
    return cause[0].lower() + cause[1:]


def _analysis(sentence: Sentence, records: Iterable[_Record]) -> Analysis:
    mentions: dict[tuple[int, str], Mention] = {}

    def mention(argument: _Argument) -> Mention:
        return mentions.setdefault((argument.start, argument.label), argument.mention())

    statements = [
        Statement(
            sentence,
            mention(record.subject),
            record.relation,
            mention(record.object),
            record.confidence,
            record.method,
            record.hedge,
            record.subject.trend,
            record.object.trend,
        )
        for record in sorted(records, key=lambda record: (record.subject.start, record.object.start))
    ]
    return Analysis(sentence, tuple(mentions[key] for key in sorted(mentions)), tuple(statements))
