"""Summed losses for a batch of either task. Targets may be labels or a teacher's probabilities."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from kgx.models.scores import SentenceScores, all_pairs, likely_arguments
from kgx.models.words import Floats, Indices
from kgx.training.relations.batches import device_of, encode, task8_logits, with_rows
from kgx.training.relations.examples import Example, MarkedPair
from kgx.training.relations.network import RelationNetwork

OWN_CANDIDATES = 8
MENTION_WEIGHT = 0.5
TAG_WEIGHTS = (0.7, 1.0, 0.25)


def _pair_targets(targets: SentenceScores, predicted_argument: Floats) -> tuple[Indices, Floats]:
    """Pairs of labelled mentions and of the network's own, wrong ones included, as it will meet them in use."""
    chosen = targets.term > 0.5
    chosen[targets.pairs.ravel()] = True
    chosen[likely_arguments(predicted_argument, OWN_CANDIDATES)] = True
    pairs = all_pairs(np.flatnonzero(chosen))
    relations = np.zeros((len(pairs), targets.relations.shape[1]), dtype=np.float32)
    relations[:, 0] = 1
    key = np.array([len(chosen), 1])
    relations[np.searchsorted(pairs @ key, targets.pairs @ key)] = targets.relations
    return pairs, relations


def statement_loss(network: RelationNetwork, examples: Sequence[Example]) -> Tensor:
    device = device_of(network)
    targets = [example.targets for example in examples]
    outputs = encode(network, [example.words for example in examples])

    wanted = torch.as_tensor(np.array([(t.term, t.argument, t.capital) for t in targets]), device=device).mT
    weights = torch.tensor(TAG_WEIGHTS, device=device) * ~wanted.isnan()
    mention_loss = binary_cross_entropy_with_logits(outputs.tags.float(), wanted.nan_to_num(), weights, reduction="sum")
    row, head = with_rows([target.heads[:, None] for target in targets], device).T
    certainty = wanted[row, head, :2].amax(dim=1, keepdim=True)
    for logits, parts in (outputs.starts, [t.starts for t in targets]), (outputs.ends, [t.ends for t in targets]):
        bounds = torch.as_tensor(np.concatenate(parts), device=device) * certainty
        mention_loss = mention_loss + cross_entropy(logits[row, head].float(), bounds, reduction="sum")

    predicted = outputs.tags[..., 1].detach().float().sigmoid().cpu().numpy()
    pairs, relations = zip(*map(_pair_targets, targets, predicted), strict=True)
    logits = network.classifier(outputs.states, with_rows(pairs, device)).relations
    wanted = torch.as_tensor(np.concatenate(relations), device=device)
    return MENTION_WEIGHT * mention_loss + cross_entropy(logits.float(), wanted, reduction="sum")


def task8_loss(network: RelationNetwork, records: Sequence[MarkedPair], smoothing: float) -> Tensor:
    labels = torch.tensor([record.label for record in records], device=device_of(network))
    return cross_entropy(task8_logits(network, records), labels, reduction="sum", label_smoothing=smoothing)
