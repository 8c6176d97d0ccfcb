"""The labelled files of a run: read, checked, and split into training and dev parts."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kgx import task8
from kgx.errors import InputError
from kgx.evaluation.labelled import LabelledSentence, read_either, read_marked

DEV_SENTENCES = 1000
TASK8_DEV_RECORDS = 800
FEWEST_SENTENCES = 10


@dataclass(frozen=True)
class Material:
    """`sentences` teach extraction, and `records` the class of a marked pair. `sizes` counts each file's rows."""

    sentences: list[LabelledSentence]
    dev_sentences: list[LabelledSentence]
    records: list[task8.Record]
    dev_records: list[task8.Record]
    sizes: list[tuple[str, int]]

    @property
    def relations(self) -> tuple[str, ...]:
        return tuple(sorted({edge[1] for row in self.sentences + self.dev_sentences for edge in row.edges}))

    @property
    def labels(self) -> tuple[str, ...]:
        return task8.classes_for(self.records + self.dev_records)

    @property
    def texts(self) -> list[str]:
        """What the network is trained on. The dev part is left out, to stay as new as a user's text will be."""
        return [row.text for row in self.sentences] + [record.with_markers().text for record in self.records]


def split_dev(sentences: Sequence[LabelledSentence]) -> tuple[list[LabelledSentence], list[LabelledSentence]]:
    """Training and dev sentences. Dev comes from the uniformly drawn ones, if enough are marked so."""
    uniform = [index for index, sentence in enumerate(sentences) if sentence.uniform]
    pool = uniform if len(uniform) >= FEWEST_SENTENCES else range(len(sentences))
    dev = set(random.Random(0).sample(pool, min(DEV_SENTENCES, len(pool) // 5)))
    return [s for index, s in enumerate(sentences) if index not in dev], [sentences[index] for index in sorted(dev)]


def split_records(records: Sequence[task8.Record]) -> tuple[list[task8.Record], list[task8.Record]]:
    """Training and dev records. Dev is drawn at random, as the end of Task 8's own file is skewed."""
    shuffled = list(records)
    random.Random(0).shuffle(shuffled)
    held_out = min(TASK8_DEV_RECORDS, len(shuffled) // 10)
    return shuffled[held_out:], shuffled[:held_out]


def as_sentence(record: task8.Record) -> LabelledSentence:
    """The record as if its pair were all that the sentence states."""
    entities = record.parts[1].strip(), record.parts[3].strip()
    subject, target = reversed(entities) if record.label.endswith("(e2,e1)") else entities
    edges = () if record.label == task8.OTHER else ((subject, task8.relation_of(record.label), target),)
    return LabelledSentence(record.text, entities, edges)


def read_material(paths: Sequence[Path], second_task: Path | None, *, extract_from_records: bool) -> Material:
    files = [read_either(path) for path in paths]
    sizes = [
        (path.name, len(sentences) + len(records)) for path, (sentences, records) in zip(paths, files, strict=True)
    ]
    if (count := sum(size for _, size in sizes)) < FEWEST_SENTENCES:
        raise InputError(f"Training needs {FEWEST_SENTENCES} labelled sentences or more, and there are only {count}.")
    sentences, dev_sentences = split_dev([sentence for part, _ in files for sentence in part])
    records, dev_records = split_records([record for _, part in files for record in part])
    if not any(sentence.edges for sentence in sentences) and all(row.label == task8.OTHER for row in records):
        raise InputError("The labelled sentences have no edges to learn from.")
    if extract_from_records:
        sentences += map(as_sentence, records)
        dev_sentences += map(as_sentence, dev_records)
    if second_task:
        more, more_dev = split_records(read_marked(second_task))
        records, dev_records = records + more, dev_records + more_dev
        sizes.append((second_task.name, len(more) + len(more_dev)))
    if not dev_sentences and (sentences or not dev_records):
        raise InputError("There are too few labelled sentences of one kind to hold some out as a dev split.")
    return Material(sentences, dev_sentences, records, dev_records, sizes)
