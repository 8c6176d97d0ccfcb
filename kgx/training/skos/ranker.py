"""Fits the rankers of candidate parents, best on vocabularies that the rest of the model has not seen."""

import logging
import random
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from kgx.models.skos import SkosModel
from kgx.training.onnx_export import export_module
from kgx.training.skos.network import feed_forward
from kgx.training.skos.tasks import Choice, Tasks
from kgx.training.skos.vocabularies import Pair, Vocabulary

log = logging.getLogger(__name__)
_THRESHOLDS = 0.15, 0.2, 0.25, 0.3, 0.35
_HIDDEN = 48
_PASSES, _FEWEST_STEPS, _TERMS_PER_STEP = 6, 200, 128


class Ranker(nn.Module):
    def __init__(self, features: Tensor) -> None:
        super().__init__()
        self.mean, self.spread = features.mean(0), features.std(0).clamp(min=1e-2)
        self.layers = feed_forward([features.shape[1], _HIDDEN, _HIDDEN // 2, 1])

    def forward(self, features: Tensor) -> Tensor:
        scores: Tensor = self.layers(((features - self.mean) / self.spread).clamp(-5, 5))
        return scores[..., 0]


def fit_ranker(examples: Sequence[Choice]) -> Ranker:
    """A softmax over a term's candidates and "none of them", whose logit is zero."""
    torch.manual_seed(0)
    features, is_parent = (torch.from_numpy(np.concatenate(column)) for column in zip(*examples, strict=True))
    places = torch.split(torch.arange(len(features)), [len(example.features) for example in examples])
    rows = nn.utils.rnn.pad_sequence(list(places), batch_first=True, padding_value=-1)
    ranker = Ranker(features)
    optimizer = torch.optim.AdamW(ranker.parameters(), weight_decay=0.2, fused=True)
    steps = max(_FEWEST_STEPS, _PASSES * len(examples) // _TERMS_PER_STEP)
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = 5e-3 * (1 - step / steps)
        batch = rows[torch.randint(len(rows), (_TERMS_PER_STEP,))]
        is_real = batch >= 0
        logits = torch.full(batch.shape, -1e4).masked_scatter(is_real, ranker(features[batch[is_real]]))
        is_right = is_parent[batch] & is_real
        logits, is_right = nn.functional.pad(logits, (0, 1)), torch.cat([is_right, ~is_right.any(1, keepdim=True)], 1)
        loss = logits.logsumexp(1) - logits.masked_fill(~is_right, -1e4).logsumexp(1)
        optimizer.zero_grad()
        torch.autograd.backward(loss.mean())
        optimizer.step()
    return ranker


def export_ranker(ranker: Ranker, path: Path) -> None:
    example = {"features": torch.zeros(2, len(ranker.mean))}
    export_module(ranker, example, ["scores"], {"features": ("rows",)}, path, quantize=False)


def best_threshold(ranker: Ranker, examples: Sequence[Choice]) -> float:
    """The least confidence in a term's first parent that gives the best F1."""
    firsts = []
    for features, is_parent in examples:
        chances = nn.functional.pad(ranker(torch.from_numpy(features)), (0, 1)).softmax(0)[:-1].detach().numpy()
        firsts.append((chances.max(), is_parent[chances.argmax()]))
    confidences, is_right = np.array(firsts).T
    wanted = sum(example.is_parent.any() for example in examples)
    return max(
        _THRESHOLDS, key=lambda least: is_right[confidences >= least].sum() / (sum(confidences >= least) + wanted + 1)
    )


def write_rankers(
    model: SkosModel, vocabularies: Sequence[Vocabulary], withheld: Collection[Pair], folder: Path
) -> dict[str, float]:
    """Into the folder of `model`, as the list ranker builds on the first one's answers. Returns the thresholds."""
    tasks = [Tasks(model, vocabulary, withheld, random.Random(0)) for vocabulary in vocabularies]
    log.info("fitting the ranker of parents")
    export_ranker(fit_ranker([choice for task in tasks for choice in task.placing()]), folder / "ranker.onnx")
    log.info("fitting the ranker for plain lists")
    examples = [choice for task in tasks for choice in task.arranging()]
    ranker = fit_ranker(examples)
    export_ranker(ranker, folder / "list_ranker.onnx")
    return {"parent_in_a_list": best_threshold(ranker, examples)}
