"""Scores on the dev split, and the choice of an epoch by them."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from kgx.evaluation.marked import macro_f1
from kgx.training.relations.batches import mixed_precision, predict, same_length_batches, task8_logits
from kgx.training.relations.examples import Example, MarkedPair
from kgx.training.relations.network import RelationNetwork

Weights = dict[str, Tensor]


def statement_scores(network: RelationNetwork, dev: Sequence[Example]) -> dict[str, float]:
    """Best F1, and recall at two precisions, of edges between head words."""
    found = []
    for index, scores in predict(network, [example.words for example in dev]):
        targets = dev[index].targets
        wanted = {tuple(pair): row for pair, row in zip(targets.pairs.tolist(), targets.relations, strict=True)}
        for pair, row in zip(scores.pairs.tolist(), scores.relations, strict=True):
            best, target = 1 + row[1:].argmax(), wanted.get(tuple(pair))
            if target is None or target.any():
                found.append((row[best], target is not None and target[best] > 0))
    hits = np.cumsum([right for _, right in sorted(found, reverse=True)])
    precision = hits / np.arange(1, len(hits) + 1)
    recall = hits / max(1, sum(example.targets.relations.sum() for example in dev))
    figures = {"f1": (2 * precision * recall / np.maximum(precision + recall, 1e-9)).max(initial=0)}
    figures |= {f"recall_at_{level}": recall[precision >= level].max(initial=0) for level in (0.7, 0.8)}
    return {name: round(float(value), 3) for name, value in figures.items()}


def task8_score(network: RelationNetwork, dev: Sequence[MarkedPair]) -> float:
    network.eval()
    names, labels, answers = network.architecture.labels, [], []
    for batch in same_length_batches([record.words for record in dev], 1500, random.Random(0)):
        with torch.no_grad(), mixed_precision(network):
            answers += task8_logits(network, [dev[index] for index in batch]).argmax(dim=1).tolist()
        labels += [dev[index].label for index in batch]
    return round(macro_f1([names[label] for label in labels], [names[answer] for answer in answers]), 2)


def _weights_of(network: RelationNetwork) -> Weights:
    return {name: tensor.to("cpu", copy=True) for name, tensor in network.state_dict().items()}


@dataclass
class Choice:
    """The weights that have scored best so far, and the running average from which the next candidate comes."""

    epoch: int = 0
    score: float = -1.0
    weights: Weights = field(default_factory=dict)
    average: Weights = field(default_factory=dict)

    def consider(self, network: RelationNetwork, epoch: int, averaged: int, score: Callable[[], float]) -> None:
        """The candidate is a moving average over about `averaged` epochs. The network is left as it was."""
        own = _weights_of(network)
        share = 1 / min(epoch, averaged)
        self.average = own if share == 1 else {name: self.average[name].lerp(own[name], share) for name in own}
        network.load_state_dict(self.average)
        if (figure := score()) >= self.score:
            self.epoch, self.score, self.weights = epoch, figure, self.average
        network.load_state_dict(own)
