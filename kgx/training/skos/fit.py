"""The training loop of both SKOS networks."""

import logging
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from statistics import fmean
from typing import Generic, NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from kgx.output import open_output

log = logging.getLogger(__name__)
Network = TypeVar("Network", bound=nn.Module)
_WARM_UP_STEPS = 50
_AVERAGING_STEPS, _AVERAGED_SHARE = 5, 0.15


class Schedule(NamedTuple):
    encoder_rate: float
    head_rate: float
    report_steps: int = 25
    checkpoint_steps: int = 200


class Trainer(Generic[Network]):
    """Goes on from `checkpoint` if it exists.

    The rates stay level and the result is `averaged`, the running mean of the latest weights. So the model of one
    step is much like that of a later one, and what is fitted to the first suits the second.
    """

    def __init__(self, network: Network, schedule: Schedule, checkpoint: Path) -> None:
        self._schedule, self._checkpoint = schedule, checkpoint
        self.averaged = deepcopy(network).requires_grad_(False).eval()
        self._network = network.to("cuda" if torch.cuda.is_available() else "cpu").train()
        groups = [
            {"params": [value for name, value in network.named_parameters() if name.startswith("encoder.") == inside]}
            for inside in (True, False)
        ]
        self._optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        self.step = 0
        if checkpoint.exists():
            saved = torch.load(checkpoint, map_location="cpu")
            network.load_state_dict(saved["network"])
            self.averaged.load_state_dict(saved["averaged"])
            self._optimizer.load_state_dict(saved["optimizer"])
            self.step = saved["step"]
            log.info("resuming after step %d", self.step)

    def run(self, loss_at: Callable[[Network, int], Tensor], until: int, *, of: int) -> None:
        """`loss_at` must depend on the step alone, so that a resumed run ends as an unbroken one does."""
        losses = []
        while self.step < until:
            self.step += 1
            torch.manual_seed(self.step)
            losses.append(self._learn(loss_at(self._network, self.step)))
            if self.step % _AVERAGING_STEPS == 0 or self.step == until:
                self._average()
            if self.step % self._schedule.report_steps == 0 or self.step == until:
                log.info("step %d of %d: loss %.3f", self.step, of, fmean(losses))
                losses.clear()
            if self.step % self._schedule.checkpoint_steps == 0 or self.step == until:
                self._save()

    def _learn(self, loss: Tensor) -> float:
        for group, rate in zip(self._optimizer.param_groups, self._schedule[:2], strict=True):
            group["lr"] = rate * min(1, self.step / _WARM_UP_STEPS)
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0, foreach=True)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return loss.item()

    def _average(self) -> None:
        weight = min(1, _AVERAGING_STEPS / (_AVERAGED_SHARE * self.step))
        for mean, latest in zip(self.averaged.parameters(), self._network.parameters(), strict=True):
            if latest.requires_grad:
                mean.lerp_(latest.detach().cpu(), weight)

    def _save(self) -> None:
        state = {name: part.state_dict() for name, part in (("network", self._network), ("averaged", self.averaged))}
        with open_output(self._checkpoint) as stream:
            torch.save({**state, "optimizer": self._optimizer.state_dict(), "step": self.step}, stream)
