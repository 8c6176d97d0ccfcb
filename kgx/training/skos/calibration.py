"""Corrects the pair network for terms that it has not seen.

It remembers which training terms are parents, so on a new vocabulary it is too sure and finds too few vertical links.
"""

import random
from collections.abc import Sequence

import numpy as np
import torch

from kgx.models.skos import RELATIONS, SWAPPED, Floats, Rows, SkosModel, Terms, both_ways
from kgx.models.skos_wording import wording
from kgx.training.skos.export import UNCALIBRATED, Matrix
from kgx.training.skos.families import Batch, Families, Link

_DRAWS, _TERMS_PER_DRAW = 400, 45
_PAIRS_PER_LINK = 1_500
_STEPS = 300
# Each link's class and its share of the loss. Vertical links stand for two classes. Related links count extra,
# since they resemble all the others and would seldom be the likeliest answer.
_TARGETS = {Link.PARENT: (0, 2.0), Link.RELATED: (2, 1.6), Link.KIN: (3, 0.5), Link.STRANGER: (3, 0.5)}
# In log odds, for `kgx relate`. On UNESCO it finds 67% of related links in place of 58%, for 0.01 of macro-F1.
_RELATED_BONUS = 0.2


def fit_calibrations(model: SkosModel, held_out: Sequence[Families], rng: random.Random) -> dict[str, Matrix]:
    """The settings that correct an uncalibrated model, from the vocabularies that have all four classes."""
    sources, batch = [source for source in held_out if source.vocabulary.records_related], Batch()
    if not sources:
        return {}
    size = sum(len(source.vocabulary.labels) for source in sources)
    for source in rng.choices(sources, k=min(_DRAWS, size // 10 + 1)):
        source.add_to(batch, _TERMS_PER_DRAW, rng)
    groups = [[pair for pair in batch.pairs if pair[2] == link] for link in _TARGETS]
    rows = np.array([pair for group in groups for pair in rng.sample(group, min(len(group), _PAIRS_PER_LINK))])
    terms = Terms(model.embed(batch.texts), [wording(text) for text in batch.texts])
    apart = model.compare(terms, terms, rows[:, :2])
    together = model.classify([(batch.texts[a], batch.texts[b]) for a, b, _ in rows])
    cosines = np.vecdot(terms.vectors[rows[:, 0]], terms.vectors[rows[:, 1]])
    plain, joint = (
        _correction(np.log(chances + 1e-30), cosines, apart.overlaps, rows[:, 2])
        for chances in (apart.relations, together)
    )
    joint[-1][RELATIONS.index("related")] += _RELATED_BONUS / 2  # the constant is added for each way round
    return {"calibration": plain, "joint_calibration": joint}


def _correction(logits: Floats, cosines: Floats, shared: Floats, links: Rows) -> Matrix:
    ahead, back = map(torch.from_numpy, both_ways(logits, cosines, shared))
    classes, shares = zip(*(_TARGETS[link] for link in links), strict=True)
    targets, weights = torch.tensor(classes), torch.tensor(shares / np.bincount(links)[links])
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
