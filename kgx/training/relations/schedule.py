"""How a network is trained: batches, optimizers and learning rates."""

import math
from dataclasses import dataclass

import torch
from torch.optim import Optimizer

from kgx.training.relations.network import RelationNetwork, SentenceEncoder

L2_COEFFICIENT = 1e-5
WANTED_STEPS = 600
MOST_EPOCHS = 50


@dataclass(frozen=True)
class Schedule:
    """`published` gives Table 1's AdaDelta at a steady rate, and keeps the epoch that does best on the dev split.

    Otherwise it is AdamW with a rate that rises and then falls to nothing, and the last epoch is kept.
    `batch_size` counts sentences in the first case, and words in the second.
    """

    epochs: int | None = None
    encoder_rate: float = 2e-4
    head_rate: float = 1e-3
    layer_decay: float = 0.9
    frozen_layers: int = 0
    batch_size: int = 640
    taught_passes: float = 1.0
    task8_repeats: int = 1
    seed: int = 0
    published: bool = False
    averaged_epochs: int = 1

    @property
    def label_smoothing(self) -> float:
        return 0.0 if self.published else 0.05

    @property
    def least_epochs(self) -> int:
        return 20 if self.published else 4

    def epoch_count(self, epoch_steps: int) -> int:
        """Unless told otherwise, a small data set gets more epochs: a few dozen steps teach the network nothing."""
        return self.epochs or max(self.least_epochs, min(MOST_EPOCHS, math.ceil(WANTED_STEPS / epoch_steps)))


TABLE_1 = Schedule(encoder_rate=1.0, batch_size=20, published=True)


def _adadelta(network: RelationNetwork, rate: float) -> list[Optimizer]:
    """AdaDelta takes no sparse gradients, so the word vectors get plain SGD, which it equals for small gradients."""
    others = dict(network.named_parameters())
    vectors = others.pop("encoder.vectors.weight")
    adadelta = torch.optim.Adadelta(others.values(), lr=rate, weight_decay=2 * L2_COEFFICIENT)
    return [adadelta, torch.optim.SGD([vectors], lr=rate, foreach=False)]


def _adamw(network: RelationNetwork, encoder: SentenceEncoder, schedule: Schedule) -> Optimizer:
    layers = encoder.transformer.encoder.layer
    for frozen in encoder.transformer.embeddings, *layers[: schedule.frozen_layers]:
        frozen.requires_grad_(False)
    groups = [
        {"params": list(layer.parameters()), "lr": schedule.encoder_rate * schedule.layer_decay**depth}
        for depth, layer in enumerate(reversed(layers[schedule.frozen_layers :]))
    ]
    heads = [parameter for name, parameter in network.named_parameters() if ".transformer." not in name]
    return torch.optim.AdamW([*groups, {"params": heads, "lr": schedule.head_rate}], betas=(0.9, 0.98), fused=True)


class Updater:
    """Applies the gradients of each step."""

    def __init__(self, network: RelationNetwork, schedule: Schedule) -> None:
        self._network, self._steady = network, schedule.published
        if isinstance(network.encoder, SentenceEncoder):
            self.optimizers = [_adamw(network, network.encoder, schedule)]
        else:
            self.optimizers = _adadelta(network, schedule.encoder_rate)
        self._peak_rates = [group["lr"] for group in self.optimizers[0].param_groups]

    def step(self, progress: float) -> None:
        if not self._steady:
            for group, peak in zip(self.optimizers[0].param_groups, self._peak_rates, strict=True):
                group["lr"] = peak * min(progress / 0.04, 1.0, (1 - progress) / 0.8)
            torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0, foreach=True)
        for optimizer in self.optimizers:
            optimizer.step()
            optimizer.zero_grad()
