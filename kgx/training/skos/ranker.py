"""Fits the ranker of candidate parents, on vocabularies that the rest of the model has not seen."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from kgx.hierarchy.candidates import CandidateFinder, Taxonomy
from kgx.links import Links, reachable
from kgx.models.skos import Floats, SkosModel
from kgx.training.onnx_export import export_module
from kgx.training.skos.network import feed_forward
from kgx.training.skos.vocabularies import Vocabulary

_TERMS_PER_TASK = 1_200
_LIST_SIZES = range(15, 700)
_MIXED_LISTS = 40
_HIDDEN = 48
_STEPS, _TERMS_PER_STEP = 1_500, 128


class Choice(NamedTuple):
    """One term's candidates: their features, and which of them are its parents."""

    features: Floats
    is_parent: NDArray[np.bool_]


class Ranker(nn.Module):
    def __init__(self, features: Tensor) -> None:
        super().__init__()
        self.mean, self.spread = features.mean(0), features.std(0).clamp(min=1e-3)
        self.layers = feed_forward([features.shape[1], _HIDDEN, _HIDDEN // 2, 1])

    def forward(self, features: Tensor) -> Tensor:
        scores: Tensor = self.layers(((features - self.mean) / self.spread).clamp(-5, 5))
        return scores[..., 0]


def choices(model: SkosModel, vocabulary: Vocabulary, rng: random.Random) -> Iterator[Choice]:
    """Terms to be placed in the vocabulary with all, some and none of its links, and in plain lists cut from it."""
    labels, parents = vocabulary.labels, vocabulary.parents
    vectors = dict(zip(labels, model.embed(list(labels.values())), strict=True))

    def task(concepts: Sequence[str], links_kept: float, count: int) -> Iterator[Choice]:
        known = {concept: parents[concept] for concept in concepts if rng.random() < links_kept}
        taxonomy = Taxonomy({c: labels[c] for c in concepts}, known, np.array([vectors[c] for c in concepts]))
        askable = [concept for concept in concepts if not vocabulary.doubtful[concept]]
        terms = rng.sample(askable, min(count, len(askable)))
        for found in CandidateFinder(model, taxonomy).find({term: labels[term] for term in terms}, {}):
            is_parent = np.array([concepts[row] in parents[terms[number]] for number, row in found.pairs.tolist()])
            starts = np.flatnonzero(np.diff(found.pairs[:, 0])) + 1
            yield from map(Choice, np.split(found.features, starts), np.split(is_parent, starts))

    for links_kept, share in (1.0, 2), (0.5, 0.5), (0.0, 0.5):
        yield from task(list(labels), links_kept, int(share * _TERMS_PER_TASK))
    children = Links((parent, child) for child, parent in parents.pairs())
    branches = [sorted({top, *reachable([top], children)}) for top in rng.sample(sorted(children), len(children))]
    asked = 0
    for branch in branches:
        if asked < _TERMS_PER_TASK and len(branch) in _LIST_SIZES:
            asked += min(len(branch), 100)
            yield from task(branch, 0.0, 100)
    # A list may cover several subjects, whose top terms must not go under one another.
    twigs = [branch for branch in branches if len(branch) < _LIST_SIZES.start]
    for _ in range(min(len(twigs), _MIXED_LISTS)):
        yield from task(
            sorted({concept for twig in rng.choices(twigs, k=rng.randint(2, 8)) for concept in twig}), 0.0, 100
        )


def fit_ranker(examples: Sequence[Choice], rng: random.Random) -> Ranker:
    """A softmax over a term's candidates and "none of them", whose logit is zero."""
    ranker = Ranker(torch.from_numpy(np.concatenate([example.features for example in examples])))
    features = nn.utils.rnn.pad_sequence([torch.from_numpy(e.features) for e in examples], batch_first=True)
    labels = [torch.from_numpy(example.is_parent).long() for example in examples]
    marks = nn.utils.rnn.pad_sequence(labels, batch_first=True, padding_value=-1)
    marks = torch.cat([marks, (marks < 1).all(1, keepdim=True)], 1)
    optimizer = torch.optim.AdamW(ranker.parameters(), weight_decay=0.1)
    for step in range(_STEPS):
        optimizer.param_groups[0]["lr"] = 5e-3 * (1 - step / _STEPS)
        rows = rng.choices(range(len(examples)), k=_TERMS_PER_STEP)
        logits = nn.functional.pad(ranker(features[rows]), (0, 1)).masked_fill(marks[rows] < 0, -1e4)
        loss = logits.logsumexp(1) - logits.masked_fill(marks[rows] < 1, -1e4).logsumexp(1)
        optimizer.zero_grad()
        torch.autograd.backward(loss.mean())
        optimizer.step()
    return ranker


def export_ranker(ranker: Ranker, folder: Path) -> None:
    example = {"features": torch.zeros(2, len(ranker.mean))}
    export_module(ranker, example, ["scores"], {"features": ("rows",)}, folder / "ranker.onnx", quantize=False)
