"""The files of SemEval-2010 Task 8: sentences with one marked pair, in its 19 classes or in others."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kgx.errors import InputError
from kgx.models.relations import RelationModel
from kgx.models.runtime import usable_cores
from kgx.models.words import Words
from kgx.parallel import in_parts, ordered_map
from kgx.text.sentences import MAX_SENTENCE
from kgx.text.sources import Source

RELATIONS = (
    "Cause-Effect",
    "Component-Whole",
    "Content-Container",
    "Entity-Destination",
    "Entity-Origin",
    "Instrument-Agency",
    "Member-Collection",
    "Message-Topic",
    "Product-Producer",
)
OTHER = "Other"
LABELS = (OTHER, *(f"{name}({order})" for name in RELATIONS for order in ("e1,e2", "e2,e1")))
MARKERS = "[]{}"
_CHUNK_RECORDS = 512
_SPELLINGS = {name.lower(): name for name in (OTHER, *RELATIONS)} | {"none": OTHER, "no_relation": OTHER}
_LABEL = re.compile(r"(\w[^<>()\t]{0,100}?)\s*\(\s*(e1\s*,\s*e2|e2\s*,\s*e1)\s*\)|(\w[\w:/-]*)", re.I)
_SENTENCE = re.compile(r'(?:([^\t]+|\d+)(?:\t| (?=")))?"?(.*?)<e1>(\s*\S.*)</e1>(.*)<e2>(\s*\S.*)</e2>(.*?)"?', re.I)


@dataclass
class Record:
    """`parts` are the text before, of, between, of and after the two entities. A training file gives the label too."""

    id: str
    parts: tuple[str, ...]
    label: str = ""
    line: int = 0

    @property
    def text(self) -> str:
        return "".join(self.parts)

    def head_words(self, words: Words) -> tuple[int, int]:
        ends = [len("".join(self.parts[:count])) for count in (2, 4)]
        first, second = (np.searchsorted(words.starts, ends) - 1).tolist()
        return first, second

    def with_markers(self) -> "Record":
        """Brackets round the entities, so that the encoder too knows which pair is asked about."""
        before, first, between, second, after = self.parts
        return replace(self, parts=(f"{before} [ ", first, f" ] {between} {{ ", second, f" }} {after}"))

    def as_read_by(self, model: RelationModel) -> "Record":
        return self.with_markers() if model.reads_markers else self


def classes_of(model: RelationModel) -> Sequence[str]:
    return model.labels or LABELS


def relation_of(label: str) -> str:
    return label.partition("(")[0]


def classes_for(records: Sequence[Record]) -> tuple[str, ...]:
    """Task 8's own 19 if they cover the records, or else those that occur."""
    found = {record.label for record in records if record.label}
    return LABELS if found <= set(LABELS) else (OTHER, *sorted(found - {OTHER}))


def _label(match: re.Match[str]) -> str:
    name, order = match[1] or match[3], "".join((match[2] or "").lower().split())
    name = _SPELLINGS.get(name.lower(), name)
    return f"{name}({order})" if order and name != OTHER else name


def read_records(source: Source) -> list[Record]:
    """A sentence without an id gets its line number."""
    records: list[Record] = []
    with source.open_text() as stream:
        for number, line in enumerate(map(str.strip, stream), 1):
            if len(line) > 2 * MAX_SENTENCE:
                raise InputError(f"{source.shown_name}, line {number}: over {2 * MAX_SENTENCE} characters long.")
            if match := _SENTENCE.fullmatch(line):
                name, *parts = match.groups()
                records.append(Record(name or str(number), tuple(parts), line=number))
            elif not line or line.lower().startswith("comment:"):
                continue
            elif records and not records[-1].label and (match := _LABEL.fullmatch(line)):
                records[-1].label = _label(match)
            else:
                raise InputError(f"{source.shown_name}, line {number}: expected <e1>…</e1> and then <e2>…</e2>.")
    return records


def classify_all(model: RelationModel, records: Sequence[Record]) -> list[str]:
    def classify(chunk: Sequence[Record]) -> list[str]:
        marked = [(record.text, record.head_words) for record in (record.as_read_by(model) for record in chunk)]
        return [classes_of(model)[int(chances.argmax())] for chances in model.score_task8(marked)]

    jobs = usable_cores()
    chunks = in_parts(records, min(_CHUNK_RECORDS, 1 + len(records) // jobs))
    return [label for labels in ordered_map(classify, chunks, jobs) for label in labels]
