"""The training loop, with checkpoints from which an interrupted run resumes."""

import logging
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

from kgx.errors import ModelError
from kgx.output import open_output
from kgx.training.relations.batches import mixed_precision, same_length_batches
from kgx.training.relations.choosing import Choice, statement_scores, task8_score
from kgx.training.relations.examples import Example, MarkedPair
from kgx.training.relations.losses import statement_loss, task8_loss
from kgx.training.relations.network import RelationNetwork
from kgx.training.relations.parts import Architecture
from kgx.training.relations.schedule import Schedule, Updater

log = logging.getLogger(__name__)
CHECKPOINT_SECONDS = 120
REPORT_SECONDS = 30
Step = Callable[[RelationNetwork], Tensor]


@dataclass(frozen=True)
class TrainingData:
    """Each epoch has all of `labelled` and `task8`, and the next share of `taught`."""

    labelled: Sequence[Example]
    dev: Sequence[Example]
    task8: Sequence[MarkedPair] = ()
    task8_dev: Sequence[MarkedPair] = ()
    taught: Sequence[Example] = ()


def _plan_epoch(data: TrainingData, schedule: Schedule, epoch: int, epochs: int) -> list[Step]:
    rng = random.Random(f"{schedule.seed}/{epoch}")
    batches = partial(same_length_batches, size=schedule.batch_size, rng=rng, in_words=not schedule.published)
    share = round(len(data.taught) * schedule.taught_passes / epochs)
    turn = range(epoch * share, (epoch + 1) * share)
    examples = [*data.labelled, *(data.taught[index % len(data.taught)] for index in turn)]
    steps: list[Step] = [
        partial(statement_loss, examples=[examples[index] for index in batch])
        for batch in batches([example.words for example in examples])
    ]
    steps += [
        partial(task8_loss, records=[data.task8[index] for index in batch], smoothing=schedule.label_smoothing)
        for _ in range(schedule.task8_repeats)
        for batch in batches([record.words for record in data.task8])
    ]
    rng.shuffle(steps)
    return steps


def _score_epoch(network: RelationNetwork, data: TrainingData, epoch: int) -> float:
    """Report the dev figures, and return the one to choose by."""
    figures = statement_scores(network, data.dev) if data.dev else {}
    if data.task8_dev:
        figures["macro_f1"] = task8_score(network, data.task8_dev)
    log.info("dev after epoch %d: %s", epoch, ", ".join(f"{name} {value}" for name, value in figures.items()))
    return next(iter(figures.values()))


def load_network(checkpoint: Path) -> RelationNetwork:
    saved = torch.load(checkpoint, map_location="cpu", mmap=True)
    network = RelationNetwork(Architecture(**saved["architecture"]))
    network.load_state_dict(saved.get("choice", {}).get("weights") or saved["network"])
    return network.eval()


def fit(network: RelationNetwork, data: TrainingData, schedule: Schedule, checkpoint: Path) -> tuple[int, int]:
    """Train `network` in place, going on from `checkpoint` if it exists. Returns the epoch kept, and the last."""
    torch.manual_seed(schedule.seed)
    updater, choice, done = Updater(network, schedule), Choice(), 0
    count = schedule.epoch_count(len(_plan_epoch(data, schedule, 0, schedule.least_epochs)))
    epochs = [_plan_epoch(data, schedule, epoch, count) for epoch in range(count)]
    steps = [step for epoch in epochs for step in epoch]
    epoch_ending_at = {end: epoch for epoch, end in enumerate(accumulate(map(len, epochs)), 1)}
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu")
        network.load_state_dict(saved["network"])
        for optimizer, state in zip(updater.optimizers, saved["optimizers"], strict=True):
            optimizer.load_state_dict(state)
        torch.set_rng_state(saved["random"])
        choice, done = Choice(**saved["choice"]), saved["step"]
        log.info("resuming after step %d of %d", done, len(steps))

    started = saved_at = reported_at = time.monotonic()
    losses = []
    for number, step in enumerate(steps[done:], done + 1):
        network.train()
        with mixed_precision(network):
            loss = step(network) / schedule.batch_size
        if not loss.isfinite():
            raise ModelError(f"Training diverged at step {number}: give a lower --rate.")
        torch.autograd.backward(loss)
        updater.step(number / (len(steps) + 1))
        losses.append(loss.item())
        if (now := time.monotonic()) - reported_at > REPORT_SECONDS:
            left = timedelta(seconds=round((now - started) / (number - done) * (len(steps) - number)))
            log.info("step %d of %d: loss %.4f, about %s left", number, len(steps), fmean(losses), left)
            reported_at, losses = now, []
        if epoch := epoch_ending_at.get(number):
            score = partial(_score_epoch, network, data, epoch)
            if schedule.published:
                choice.consider(network, epoch, schedule.averaged_epochs, score)
            else:
                score()
        if number == len(steps) or now - saved_at > CHECKPOINT_SECONDS:
            state = {
                "architecture": asdict(network.architecture),
                "network": network.state_dict(),
                "optimizers": [optimizer.state_dict() for optimizer in updater.optimizers],
                "random": torch.get_rng_state(),
                "choice": vars(choice),
                "step": number,
            }
            with open_output(checkpoint) as stream:
                torch.save(state, stream)
            saved_at = time.monotonic()
    if choice.weights:
        network.load_state_dict(choice.weights)
    return choice.epoch or count, count
