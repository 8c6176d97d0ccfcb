"""Fit the appraisal of terms and edges to the grades in training-data/grades/, and write its weights.

    python benchmarks/fit_appraisal.py TEXTS CACHE

TEXTS is a folder with NAME.txt.gz for each NAME.tsv of grades. Run this again whenever a shipped model changes. It
prints how the grades fall above each threshold, on texts that were left out of the fit.
"""

import csv
import gzip
import sys
from collections import defaultdict
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

from kgx.concepts.appraisal import WEIGHTS, Appraiser, Question, chances_by
from kgx.folding import Folding
from kgx.pipeline import Pipeline, Settings
from kgx.text.sources import find_sources

GRADES = Path(__file__).parent.parent / "training-data" / "grades"
FOLDS = 3
FACT_DECAY, VECTOR_DECAY = 50.0, 3.0


class Sample(NamedTuple):
    facts: np.ndarray
    vectors: np.ndarray
    grade: int
    fold: int


def graded_items(path: Path, text: str) -> dict[tuple[str, ...], int]:
    """Grades by question and keys. A row gives each term as the offsets of one of its mentions."""
    fold, grades = Folding().term_key, {}
    for row in csv.DictReader(path.read_text().splitlines(), delimiter="\t"):
        spans = [map(int, row[side].split("-")) for side in ("subject", "object") if row[side]]
        first, *second = [fold(text[slice(*span)]).casefold() for span in spans]
        question = row["relation"] if row["relation"] in list(Question) else Question.TYPED
        grades[question, first, *([row["relation"], *second] if second else [])] = int(row["grade"])
    return grades


def collect(texts: Path, cache: str) -> dict[str, list[Sample]]:
    """Extract each text as far as its grades go, and keep what the appraiser is told of the graded items."""
    pipeline, samples = Pipeline(Settings(cache=cache)), defaultdict(list)
    lengths = dict(csv.reader((GRADES / "lengths.txt").read_text().splitlines(), delimiter="\t"))
    for number, (name, length) in enumerate(lengths.items()):
        path = texts / f"{name}.txt.gz"
        grades = graded_items(GRADES / f"{name}.tsv", gzip.decompress(path.read_bytes()).decode())

        def record(_, question, items, facts, vectors, grades=grades, fold=number % FOLDS):
            for item, row, vector in zip(items, facts, vectors, strict=True):
                keys = [part.casefold() for part in item]
                for key in (keys, keys[::-1]) if question == Question.RELATED else (keys,):
                    if (grade := grades.pop((question, *key), None)) is not None:
                        samples[question].append(Sample(row.copy(), vector.copy(), grade, fold))
            return [float(question in (Question.TERM, Question.TYPED))] * len(items)

        sentences = takewhile(
            lambda sentence, end=int(length): sentence.start < end, pipeline.read(find_sources([path]))
        )
        with mock.patch.object(Appraiser, "chances", record):
            pipeline.build_graph(pipeline.analyse(sentences))
        print(f"{name}: {len(grades)} graded items are no longer candidates", file=sys.stderr)
    return samples


def fit(samples: list[Sample]) -> np.ndarray:
    """By Newton's method. A grade of 1 counts as half a yes. The scaling of the facts is folded into the weights."""
    facts, vectors, grades, _ = map(np.array, zip(*samples, strict=True))
    mean, spread = facts.mean(axis=0), facts.std(axis=0).clip(min=0.05)
    features = np.column_stack([(facts - mean) / spread, vectors, np.ones(len(facts))]).astype(np.float32)
    decay = np.repeat([FACT_DECAY, VECTOR_DECAY, 0], [facts.shape[1], vectors.shape[1], 1])
    weights = np.zeros(len(decay), dtype=np.float32)
    for _ in range(6):
        fitted = 1 / (1 + np.exp(-features @ weights))
        curvature = features.T * (fitted * (1 - fitted)) @ features + np.diag(decay)
        weights -= np.linalg.solve(curvature, features.T @ (fitted - grades / 2) + decay * weights)
    weights[: len(mean)] /= spread
    weights[-1] -= mean @ weights[: len(mean)]
    return weights


def held_out_chances(samples: list[Sample]) -> np.ndarray:
    facts, vectors, _, folds = map(np.array, zip(*samples, strict=True))
    chances = np.zeros(len(samples))
    for fold in range(FOLDS):
        weights = fit([sample for sample in samples if sample.fold != fold])
        chances[folds == fold] = chances_by(weights, facts[folds == fold], vectors[folds == fold])
    return chances


def main(texts: str, cache: str) -> None:
    weights = {}
    for question, samples in collect(Path(texts), cache).items():
        chances, grades = held_out_chances(samples), np.array([sample.grade for sample in samples])
        for least in 0, 0.4, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75:
            kept = grades[chances >= least]
            shares = np.bincount(kept, minlength=3) / max(1, len(kept))
            print(f"{question} from {least}: {len(kept)} kept, graded 0, 1 and 2: {shares.round(2)}")
        weights[question] = fit(samples)
    np.savez(WEIGHTS, **weights)


if __name__ == "__main__":
    main(*sys.argv[1:])
