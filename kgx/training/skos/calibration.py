"""Corrects the pair network for terms that it has not seen.

It remembers which training terms are parents, so on a new vocabulary it is too sure and finds too few vertical links.
"""

import random
from collections.abc import Sequence

import numpy as np
import torch

from kgx.models.skos import SWAPPED, SkosModel, Terms, both_ways
from kgx.models.skos_wording import wording
from kgx.training.skos.export import UNCALIBRATED
from kgx.training.skos.families import Batch, Families, Link

_DRAWS, _TERMS_PER_DRAW = 400, 45
_STEPS = 300
# Each link's class and its share of the loss. Vertical links stand for two classes. Related links count extra,
# since they resemble all the others and would seldom be the likeliest answer.
_TARGETS = {Link.PARENT: (0, 2.0), Link.RELATED: (2, 1.6), Link.NEAR: (3, 0.5), Link.STRANGER: (3, 0.5)}


def fit_calibration(model: SkosModel, held_out: Sequence[Families], rng: random.Random) -> list[list[float]]:
    """A linear correction to the logits of an uncalibrated model, from the vocabularies that have all four classes."""
    sources, batch = [source for source in held_out if source.vocabulary.records_related], Batch()
    if not sources:
        return UNCALIBRATED
    for source in rng.choices(sources, k=_DRAWS):
        source.add_to(batch, _TERMS_PER_DRAW, rng)
    rows = np.array([pair for pair in batch.pairs if pair[2] in _TARGETS])
    terms = Terms(model.embed(batch.texts), [wording(text) for text in batch.texts])
    scores = model.compare(terms, terms, rows[:, :2])
    logits, cosines = np.log(scores.relations + 1e-30), np.vecdot(terms.vectors[rows[:, 0]], terms.vectors[rows[:, 1]])
    ahead, back = map(torch.from_numpy, both_ways(logits, cosines, scores.overlaps))
    classes, shares = zip(*(_TARGETS[link] for link in rows[:, 2]), strict=True)
    targets, weights = torch.tensor(classes), torch.tensor(shares / np.bincount(rows[:, 2])[rows[:, 2]])
    matrix = torch.zeros(np.shape(UNCALIBRATED), requires_grad=True)
    optimizer = torch.optim.Adam([matrix])
    for step in range(_STEPS):
        optimizer.param_groups[0]["lr"] = 0.05 * (1 - step / _STEPS)
        corrected = torch.from_numpy(logits) + ahead @ matrix + (back @ matrix)[:, SWAPPED]
        losses = torch.nn.functional.cross_entropy(corrected, targets, reduction="none")
        optimizer.zero_grad()
        torch.autograd.backward((losses * weights).sum() + 0.002 * matrix[:-1].square().sum())
        optimizer.step()
    return [[round(value, 4) for value in row] for row in matrix.tolist()]
