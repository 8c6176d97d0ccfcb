"""Removes the attention heads and feed-forward neurons that matter least, and refits the weights that read them.

This is the optimal brain surgeon on whole units. A change to a layer's output is weighed by how much the model's
probabilities depend on it, so the upper layers, which do little for this task, lose the most.
"""

import heapq
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import torch
from torch import Tensor, nn

from kgx.models.scores import all_pairs, likely_arguments
from kgx.models.words import Words
from kgx.training.relations.batches import device_of, encode, mixed_precision, same_length_batches, with_rows
from kgx.training.relations.network import RelationNetwork, replace_weights

_NEURONS_AT_ONCE = 64
_MOST_SENTENCES = 2500
_BATCH_WORDS = 500
_DAMPING = 0.01
_LIKELY_MENTION = 0.3
_BOUNDS_WEIGHT = 0.5


@dataclass(eq=False)
class Block:
    """`writers` compute units that only `reader` reads. An attention block has a `head_size`.

    inputs: (units + 1, units + 1), the second moments of the units and a constant.
    sensitivity: (width, width), the Fisher information of the reader's output.
    """

    writers: Sequence[nn.Linear]
    reader: nn.Linear
    head_size: int | None
    inputs: Tensor
    sensitivity: Tensor

    @property
    def step_size(self) -> int:
        """How many weights each removal takes away."""
        return (self.head_size or _NEURONS_AT_ONCE) * self.reader.out_features * (len(self.writers) + 1)


def prune(network: RelationNetwork, sentences: Sequence[Words], share: float) -> None:
    """Take `share` of the layers' weights out of a BERT or RoBERTa encoder. It needs more training afterwards."""
    network.eval().requires_grad_(False)
    _cut(_measured_blocks(network, sentences[:: 1 + len(sentences) // _MOST_SENTENCES]), share)
    network.requires_grad_(True)


def _blocks(network: RelationNetwork) -> Iterator[Block]:
    layers: Any = network.get_submodule("encoder.transformer.encoder.layer")
    for layer in layers:
        heads = layer.attention.self
        for writers, reader, head_size in (
            ([heads.query, heads.key, heads.value], layer.attention.output.dense, heads.attention_head_size),
            ([layer.intermediate.dense], layer.output.dense, None),
        ):
            moments = (reader.weight.new_zeros(size, size) for size in (reader.in_features + 1, reader.out_features))
            yield Block(writers, reader, head_size, *moments)


def _measured_blocks(network: RelationNetwork, sentences: Sequence[Words]) -> list[Block]:
    blocks = list(_blocks(network))
    seen: dict[nn.Module, tuple[Tensor, Tensor]] = {}

    def watch(reader: nn.Module, inputs: tuple[Tensor], output: Tensor) -> None:
        seen[reader] = inputs[0].detach(), output.requires_grad_()

    hooks = [block.reader.register_forward_hook(watch) for block in blocks]
    torch.manual_seed(0)
    for batch in same_length_batches(sentences, _BATCH_WORDS, random.Random(0)):
        with mixed_precision(network):
            probe = _probe(network, [sentences[index] for index in batch])
            gradients = torch.autograd.grad(probe, [seen[block.reader][1] for block in blocks])
            for block, gradient in zip(blocks, gradients, strict=True):
                rows, units = gradient.flatten(0, 1), seen[block.reader][0].flatten(0, 1)
                # Pieces that the answers depend on count for more in the refit.
                weighted = nn.functional.pad(units, (0, 1), value=1) * rows.float().norm(dim=1, keepdim=True).sqrt()
                block.inputs += weighted.T @ weighted
                block.sensitivity += rows.T @ rows
    for hook in hooks:
        hook.remove()
    return blocks


def _probe(network: RelationNetwork, sentences: Sequence[Words]) -> Tensor:
    """A random mix of the logits, whose gradient has the Fisher information as its covariance."""

    def mixed(logits: Tensor) -> Tensor:
        logarithms = logits.float().log_softmax(-1)
        return (torch.randn_like(logarithms) * (logarithms.detach() / 2).exp() * logarithms).sum()

    outputs = encode(network, sentences)
    tags = outputs.tags[..., :2].float()
    chances = tags.detach().sigmoid()
    pairs = [all_pairs(likely_arguments(row)) for row in chances[..., 1].cpu().numpy()]
    relations = network.classifier(outputs.states, with_rows(pairs, device_of(network))).relations
    is_head = chances.amax(-1) > _LIKELY_MENTION
    bounds = mixed(outputs.starts[is_head]) + mixed(outputs.ends[is_head])
    return mixed(torch.stack([tags, torch.zeros_like(tags)], -1)) + mixed(relations) + _BOUNDS_WEIGHT * bounds


@torch.no_grad()
def _cut(blocks: Sequence[Block], share: float) -> None:
    """Always takes the next removal that does the least harm for its size."""
    wanted = share * sum(layer.weight.numel() for block in blocks for layer in (*block.writers, block.reader))
    offers = (zip(_removals(block), repeat(block)) for block in blocks)
    kept: dict[Block, Tensor] = {}
    for (_, units), block in heapq.merge(*offers, key=lambda offer: offer[0][0] / offer[1].step_size):
        if (wanted := wanted - block.step_size) < 0:
            break
        kept[block] = units
    for block, units in kept.items():
        _keep(block, units)


def _problem(block: Block) -> tuple[Tensor, Tensor]:
    """The damped mean moments, and the reader's weights as (units + 1, width) with its bias last."""
    moments = block.inputs.double() / block.inputs[-1, -1]
    moments += _DAMPING * (moments.diag() + moments.diag().mean()).diag()
    return moments, torch.column_stack([block.reader.weight, block.reader.bias]).T.double()


def _removals(block: Block) -> Iterator[tuple[float, Tensor]]:
    """The harm of each removal in turn, and the units that it leaves. The last head, or the last neurons, stay."""
    moments, weights = _problem(block)
    sizes, directions = torch.linalg.eigh(block.sensitivity)
    inverse, weights = moments.inverse().float(), weights.float() @ (directions * sizes.clamp(0).sqrt())
    units = torch.arange(len(moments), device=moments.device)

    def harm(group: Tensor) -> float:
        return float((torch.linalg.solve(inverse[group][:, group], weights[group]) * weights[group]).sum())

    while len(units) > 2 * (block.head_size or _NEURONS_AT_ONCE):
        if block.head_size:
            gone = min(torch.arange(len(units) - 1).reshape(-1, block.head_size).unbind(), key=harm)
        else:
            gone = (weights.square().sum(1) / inverse.diag())[:-1].argsort(stable=True)[:_NEURONS_AT_ONCE]
        cost, stays = harm(gone), ~torch.isin(units, units[gone])
        shift = torch.linalg.solve(inverse[gone][:, gone], inverse[gone][:, stays]).T
        weights = weights[stays] - shift @ weights[gone]
        inverse, units = inverse[stays][:, stays] - shift @ inverse[gone][:, stays], units[stays]
        yield cost, units


def _keep(block: Block, units: Tensor) -> None:
    """`units` end with the constant."""
    moments, weights = _problem(block)
    refitted = torch.linalg.solve(moments[units][:, units], moments[units] @ weights).float()
    replace_weights(block.reader, refitted[:-1].T, refitted[-1])
    for writer in block.writers:
        replace_weights(writer, writer.weight[units[:-1]], writer.bias[units[:-1]])
