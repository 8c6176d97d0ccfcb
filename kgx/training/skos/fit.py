"""The losses and the training loop of the SKOS network."""

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from kgx.models.skos_wording import overlaps, wording
from kgx.training.skos.families import Batch, Families, Link
from kgx.training.skos.network import SkosNetwork

log = logging.getLogger(__name__)
_SOURCES_PER_BATCH = 4
_SHARPNESS = 20
_CHECKPOINT_STEPS = 200


@dataclass(frozen=True)
class Schedule:
    """The held-out vocabularies join for the last `shared_part` of the steps."""

    steps: int = 2400
    shared_part: float = 0.3
    batch_terms: int = 180
    encoder_rate: float = 2e-4
    head_rate: float = 1e-3
    frozen_layers: int = 1
    seed: int = 0


def _mean(losses: Tensor, chosen: Tensor) -> Tensor:
    return losses[chosen].sum() / chosen.sum().clamp(min=1)


def _pair_loss(network: SkosNetwork, batch: Batch, vectors: Tensor) -> Tensor:
    """Weighted so that the four classes are about equally likely beforehand."""
    first, second, link = torch.tensor(batch.pairs).T
    wordings = [wording(text) for text in batch.texts]
    shared = torch.from_numpy(overlaps((wordings[a], wordings[b]) for a, b, _ in batch.pairs))
    # Each vertical pair comes child first, so it is asked again the other way round for "is a kind of".
    is_strict = torch.tensor([source.is_strict for source in batch.sources])
    both = torch.cat([first, second[is_strict]]), torch.cat([second, first[is_strict]])
    logits, is_kind = network.pairs(vectors[both[0]], vectors[both[1]], torch.cat([shared, shared[is_strict].flip(1)]))
    broader, _, related, none = (-logits[: len(link)].float().log_softmax(1)).T
    # Where a vocabulary has no related links, an unlinked pair is known only not to be vertical.
    is_known = torch.tensor([source.records_related for source in batch.sources])
    not_vertical = -torch.logaddexp(-related, -none)
    is_vertical = link <= Link.ANCESTOR
    kinds = torch.cat([is_vertical, torch.zeros(int(is_strict.sum()), dtype=torch.bool)])
    kind = binary_cross_entropy_with_logits(is_kind.float(), kinds.float(), reduction="none")
    judged = torch.cat([is_strict | (link >= Link.STRANGER), is_strict[is_strict]])
    return (
        1.5 * _mean(broader, link == Link.PARENT)
        + 0.3 * _mean(broader, link == Link.ANCESTOR)
        + 1.0 * _mean(related, link == Link.RELATED)
        + 0.6 * _mean(none, is_known & (link == Link.NEAR))
        + 0.4 * _mean(none, is_known & (link == Link.STRANGER))
        + 0.5 * _mean(not_vertical, ~is_known & ~is_vertical)
        + 0.4 * _mean(kind, judged & kinds)
        + 0.8 * _mean(kind, judged & ~kinds)
    )


def _search_loss(scores: Tensor, pairs: Sequence[tuple[int, int]], spared: Tensor) -> Tensor:
    """Each pair's second term must score highest in the first's row, among those not `spared`."""
    if not pairs:
        return scores.new_zeros(())
    first, second = torch.tensor(pairs).T
    hidden = spared[first].scatter(1, second[:, None], False)
    return cross_entropy((_SHARPNESS * scores[first].float()).masked_fill(hidden, -1e4), second)


def _joined(same: Tensor, pairs: Sequence[tuple[int, int]]) -> Tensor:
    joined = same.clone()
    first, second = torch.tensor(pairs, dtype=torch.long).reshape(-1, 2).T
    joined[first, second] = joined[second, first] = True
    return joined


def batch_loss(network: SkosNetwork, tokenizer: Tokenizer, batch: Batch) -> Tensor:
    native = torch.cpu._is_avx512_bf16_supported()
    with torch.autocast("cpu", dtype=torch.bfloat16, enabled=native):
        vectors = network.encoder.encode_packed([tokenizer.encode(text).ids for text in batch.texts])
        loss = _pair_loss(network, batch, vectors)
    keys = np.array([wording(text).key for text in batch.texts])
    same = torch.from_numpy(keys[:, None] == keys[None])
    parents = [(a, b) for a, b, link in batch.pairs if link == Link.PARENT]
    related = [(a, b) for a, b, link in batch.pairs if link == Link.RELATED]
    cosines = vectors @ vectors.T
    return (
        loss
        + 0.7 * _search_loss(network.queries(vectors) @ vectors.T, parents, _joined(same, parents + batch.synonyms))
        + 0.4 * _search_loss(cosines, batch.siblings + related, _joined(same, batch.kin + batch.synonyms))
        + 0.2 * _search_loss(cosines, batch.synonyms, same)
    )


class Trainer:
    """Goes on from `checkpoint` if it exists."""

    def __init__(self, network: SkosNetwork, tokenizer: Tokenizer, schedule: Schedule, checkpoint: Path) -> None:
        self._network, self._tokenizer, self._schedule, self._checkpoint = network, tokenizer, schedule, checkpoint
        encoder = network.encoder
        for frozen in encoder.embeddings, *encoder.layers[: schedule.frozen_layers]:
            frozen.requires_grad_(False)
        groups = [
            encoder.layers[schedule.frozen_layers :].parameters(),
            [*network.pairs.parameters(), *network.queries.parameters()],
        ]
        self._optimizer = torch.optim.AdamW(
            [{"params": list(group)} for group in groups], betas=(0.9, 0.98), fused=True
        )
        self.step = 0
        if checkpoint.exists():
            saved = torch.load(checkpoint)
            network.load_state_dict(saved["network"])
            self._optimizer.load_state_dict(saved["optimizer"])
            self.step = saved["step"]

    def run(self, sources: Sequence[Families], weights: Sequence[float], until: int) -> None:
        schedule, losses = self._schedule, []
        self._network.train()
        while self.step < until:
            self.step += 1
            progress = self.step / (schedule.steps + 1)
            for group, peak in zip(
                self._optimizer.param_groups, (schedule.encoder_rate, schedule.head_rate), strict=True
            ):
                group["lr"] = peak * min(progress / 0.05, (1 - progress) / 0.95)
            rng, batch = random.Random(f"{schedule.seed}/{self.step}"), Batch()
            for source in rng.choices(sources, weights, k=_SOURCES_PER_BATCH):
                source.add_to(batch, schedule.batch_terms // _SOURCES_PER_BATCH, rng)
            loss = batch_loss(self._network, self._tokenizer, batch)
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0, foreach=True)
            self._optimizer.step()
            self._optimizer.zero_grad()
            losses.append(loss.item())
            if self.step % 50 == 0:
                log.info("step %d of %d: loss %.3f", self.step, schedule.steps, np.mean(losses[-50:]))
            if self.step % _CHECKPOINT_STEPS == 0 or self.step == until:
                self._save()

    def _save(self) -> None:
        state = {"network": self._network.state_dict(), "optimizer": self._optimizer.state_dict(), "step": self.step}
        unfinished = self._checkpoint.with_suffix(".part")
        torch.save(state, unfinished)
        unfinished.replace(self._checkpoint)
