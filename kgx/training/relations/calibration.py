"""Fits an exported model's confidence, and its default threshold, on the dev split."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kgx import task8
from kgx.evaluation.labelled import LabelledSentence
from kgx.evaluation.marked import macro_f1
from kgx.evaluation.scoring import Figures, Judgement, Verdict, as_sentences, judge
from kgx.folding import Folding
from kgx.models.folder import open_folder, write_settings
from kgx.models.relations import RelationModel
from kgx.models.scores import log_odds
from kgx.rulebook import builtin_rules
from kgx.statements.analyser import Analyser
from kgx.training.relations.export import UNCALIBRATED

WANTED_PRECISION = 0.8
_LEAST_SHARE_OF_F1 = 0.8
_PRIOR_STRENGTH = 5
_THRESHOLDS = [step / 100 for step in range(10, 91)]


def _logistic_fit(verdicts: Sequence[Verdict]) -> list[float]:
    """Slope and shift of the log odds, by Newton's method. A prior keeps a small dev split from bending them far."""
    odds = log_odds(np.array([verdict.confidence for verdict in verdicts]))
    features, right = np.column_stack([odds, np.ones_like(odds)]), [verdict.is_right for verdict in verdicts]
    weights = prior = np.array(UNCALIBRATED)
    for _ in range(30):
        fitted = 1 / (1 + np.exp(-features @ weights))
        gradient = features.T @ (fitted - right) + _PRIOR_STRENGTH * (weights - prior)
        curvature = features.T * (fitted * (1 - fitted)) @ features + _PRIOR_STRENGTH * np.eye(2)
        weights = weights - np.linalg.solve(curvature, gradient) / 2
    return [round(weight, 3) for weight in weights.tolist()]


def default_threshold(judgement: Judgement) -> float:
    """The lowest from 0.5 that is precise enough. Where that would cost too much recall, the one with the best F1."""
    figures = {at: judgement.figures(at) for at in _THRESHOLDS}
    best = max(figures, key=lambda at: (figures[at].f1, -abs(at - 0.5)))
    useful = (at for at in figures if at >= 0.5 and figures[at].f1 >= _LEAST_SHARE_OF_F1 * figures[best].f1)
    return next((at for at in useful if figures[at].precision >= WANTED_PRECISION), best)


def calibrate(path: Path, dev: Sequence[LabelledSentence]) -> Figures:
    """Write the calibration and threshold into the folder, and return the dev figures with them."""
    folder = open_folder(path)
    model = RelationModel(folder)
    analyser = Analyser(model, builtin_rules(), Folding())
    sentences = as_sentences(dev)
    scored = model.score_all([sentence.text for sentence in dev])

    def judged() -> Judgement:
        found = (
            analyser.decode(sentence, *answer).statements for sentence, answer in zip(sentences, scored, strict=True)
        )
        return judge(dev, found)

    model.calibration = _logistic_fit(judged().verdicts)
    judgement = judged()
    threshold = default_threshold(judgement)
    write_settings(path, "relations", folder.settings | {"calibration": model.calibration, "threshold": threshold})
    return judgement.figures(threshold)


def score_marked(path: Path, dev: Sequence[task8.Record]) -> float:
    """The exported model's macro-F1, which int8 weights may have moved."""
    answers = task8.classify_all(RelationModel(open_folder(path)), dev)
    return round(macro_f1([record.label for record in dev], answers), 1)
