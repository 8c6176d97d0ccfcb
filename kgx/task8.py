"""SemEval-2010 Task 8: sentences with one marked pair, and its 19 classes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kgx.errors import InputError
from kgx.models.relations import RelationModel
from kgx.models.words import Words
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
LABELS = ("Other", *(f"{name}({order})" for name in RELATIONS for order in ("e1,e2", "e2,e1")))
_SENTENCE = re.compile(r'(?:([^\t]+|\d+)(?:\t| (?=")))?"?(.*?)<e1>(\s*\S.*)</e1>(.*)<e2>(\s*\S.*)</e2>(.*?)"?', re.I)


@dataclass
class Record:
    """`parts` are the text before, of, between, of and after the two entities. A training file gives the label too."""

    id: str
    parts: tuple[str, ...]
    label: str | None = None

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


def read_records(source: Source) -> list[Record]:
    """A sentence without an id gets its line number."""
    records: list[Record] = []
    with source.open_text() as stream:
        for number, line in enumerate(map(str.strip, stream), 1):
            if len(line) > 2 * MAX_SENTENCE:
                raise InputError(f"{source.shown_name}, line {number}: over {2 * MAX_SENTENCE} characters long.")
            if match := _SENTENCE.fullmatch(line):
                name, *parts = match.groups()
                records.append(Record(name or str(number), tuple(parts)))
            elif records and line in LABELS:
                records[-1].label = line
            elif line and not line.startswith("Comment"):
                raise InputError(f"{source.shown_name}, line {number}: expected <e1>…</e1> and then <e2>…</e2>.")
    return records


def classify(model: RelationModel, record: Record) -> str:
    record = record.with_markers() if model.reads_markers else record
    return LABELS[model.score_task8(record.text, record.head_words).argmax()]


def macro_f1(labels: Sequence[str], answers: Sequence[str]) -> float:
    """The official score: over the nine relations, without Other, and a wrong direction is wrong."""
    scores = []
    for relation in RELATIONS:
        right = sum(
            label == answer and label.startswith(relation) for label, answer in zip(labels, answers, strict=True)
        )
        if total := sum(name.startswith(relation) for name in (*labels, *answers)):
            scores.append(2 * right / total)
    return 100 * sum(scores) / max(1, len(scores))
