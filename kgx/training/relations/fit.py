"""The training loop, with checkpoints from which an interrupted run resumes."""

import logging
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from kgx.training.relations.batches import mixed_precision, predict, same_length_batches
from kgx.training.relations.examples import Example, MarkedPair
from kgx.training.relations.losses import statement_loss, task8_loss
from kgx.training.relations.network import Architecture, RelationNetwork

log = logging.getLogger(__name__)
CHECKPOINT_SECONDS = 300
Step = Callable[[RelationNetwork], Tensor]


@dataclass(frozen=True)
class Schedule:
    epochs: int = 4
    encoder_rate: float = 1.5e-4
    head_rate: float = 1e-3
    layer_decay: float = 0.9
    frozen_layers: int = 0
    batch_words: int = 640
    taught_passes: float = 1.0
    task8_repeats: int = 1
    seed: int = 0


@dataclass(frozen=True)
class TrainingData:
    """Each epoch has all of `labelled` and `task8`, and the next share of `taught`."""

    labelled: Sequence[Example]
    dev: Sequence[Example]
    task8: Sequence[MarkedPair] = ()
    taught: Sequence[Example] = ()


def dev_scores(network: RelationNetwork, dev: Sequence[Example]) -> dict[str, float]:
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


def _optimizer(network: RelationNetwork, schedule: Schedule) -> torch.optim.AdamW:
    transformer = network.encoder.transformer
    layers = transformer.encoder.layer
    for frozen in transformer.embeddings, *layers[: schedule.frozen_layers]:
        frozen.requires_grad_(False)
    groups = [
        {"params": list(layer.parameters()), "lr": schedule.encoder_rate * schedule.layer_decay**depth}
        for depth, layer in enumerate(reversed(layers[schedule.frozen_layers :]))
    ]
    heads = [parameter for name, parameter in network.named_parameters() if ".transformer." not in name]
    return torch.optim.AdamW([*groups, {"params": heads, "lr": schedule.head_rate}], betas=(0.9, 0.98), fused=True)


def _plan_epoch(data: TrainingData, schedule: Schedule, epoch: int) -> list[Step]:
    rng = random.Random(f"{schedule.seed}/{epoch}")
    share = round(len(data.taught) * schedule.taught_passes / schedule.epochs)
    turn = range(epoch * share, (epoch + 1) * share)
    examples = [*data.labelled, *(data.taught[index % len(data.taught)] for index in turn)]
    steps: list[Step] = [
        partial(statement_loss, examples=[examples[index] for index in batch])
        for batch in same_length_batches([example.words for example in examples], schedule.batch_words, rng)
    ]
    steps += [
        partial(task8_loss, records=[data.task8[index] for index in batch])
        for _ in range(schedule.task8_repeats)
        for batch in same_length_batches([record.words for record in data.task8], schedule.batch_words, rng)
    ]
    rng.shuffle(steps)
    return steps


def load_network(checkpoint: Path) -> RelationNetwork:
    saved = torch.load(checkpoint, map_location="cpu", mmap=True)
    network = RelationNetwork(Architecture(**saved["architecture"]))
    network.load_state_dict(saved["network"])
    return network.eval()


def fit(network: RelationNetwork, data: TrainingData, schedule: Schedule, checkpoint: Path) -> None:
    """Train `network` in place, going on from `checkpoint` if it exists."""
    torch.manual_seed(schedule.seed)
    optimizer = _optimizer(network, schedule)
    peak_rates = [group["lr"] for group in optimizer.param_groups]
    epochs = [_plan_epoch(data, schedule, epoch) for epoch in range(schedule.epochs)]
    steps = [step for epoch in epochs for step in epoch]
    epoch_ends = set(np.cumsum([len(epoch) for epoch in epochs]).tolist())
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu")
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["step"]

    saved_at, losses = time.monotonic(), []
    for number, step in enumerate(steps[done:], done + 1):
        progress = number / (len(steps) + 1)
        for group, peak in zip(optimizer.param_groups, peak_rates, strict=True):
            group["lr"] = peak * min(progress / 0.04, 1.0, (1 - progress) / 0.8)
        network.train()
        with mixed_precision(network):
            loss = step(network) / schedule.batch_words
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if number % 50 == 0:
            log.info("step %d of %d: loss %.4f", number, len(steps), np.mean(losses[-50:]))
        if number in epoch_ends:
            log.info("dev after step %d: %s", number, dev_scores(network, data.dev))
        if number in epoch_ends or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
            state = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), "step": number}
            unfinished = checkpoint.with_suffix(".part")
            torch.save({"architecture": asdict(network.architecture), **state}, unfinished)
            unfinished.replace(checkpoint)
            saved_at = time.monotonic()
