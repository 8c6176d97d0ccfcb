"""What the SKOS network is asked of a batch: the class of each pair, and to find parents, kin and synonyms."""

from collections.abc import Sequence

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, dropout

from kgx.models.skos_wording import overlaps, wording
from kgx.training.skos.families import Batch, Link
from kgx.training.skos.network import PairNetwork, SkosNetwork

_SHARPNESS = 20
_DROPOUT = 0.1
_JOINT_PAIRS_PER_TERM = 0.35
_JOINT_WEIGHT = 0.8


def batch_loss(network: SkosNetwork, tokenizer: Tokenizer, batch: Batch) -> Tensor:
    """Reading a pair together costs as much as two terms, so only a sample of the pairs is read that way."""
    device, texts = next(network.parameters()).device, batch.texts
    weights = torch.tensor(batch.weights) / len(texts)
    drawn = torch.multinomial(weights, int(_JOINT_PAIRS_PER_TERM * len(texts)) + 1, replacement=True)
    sample = torch.tensor(sorted(set(drawn.tolist())))
    together = [batch.pairs[number][:2][:: -1 if place % 2 else 1] for place, number in enumerate(sample.tolist())]
    encodings = [*map(tokenizer.encode, texts), *(tokenizer.encode(texts[a], texts[b]) for a, b in together)]
    wordings = [wording(text) for text in texts]
    shared = torch.tensor(overlaps((wordings[a], wordings[b]) for a, b, _ in batch.pairs), device=device)
    facts = [
        (link, source.is_strict, source.records_related, share_parent)
        for (*_, link), source, share_parent in zip(batch.pairs, batch.sources, batch.share_parent, strict=True)
    ]
    answers, places = torch.tensor(facts, device=device), torch.tensor(batch.pairs, device=device)[:, :2]
    with torch.autocast(device.type, dtype=torch.bfloat16, enabled=_has_bfloat16(device)):
        encoded = network.encoder.encode(encodings)
        vectors, joint = encoded[: len(texts), 0], encoded[len(texts) :].clone()
        joint[1::2] = joint[1::2].flip(1)
        apart_loss = _pair_loss(network.pairs, vectors[places], shared, answers, weights.to(device))
        even = torch.full(sample.shape, float(weights.sum()) / len(sample), device=device)
        joint_loss = _pair_loss(network.joint, joint, shared[sample], answers[sample], even)
    return apart_loss + _JOINT_WEIGHT * joint_loss + _search_losses(network, batch, vectors)


def _has_bfloat16(device: torch.device) -> bool:
    return bool(torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported())


def _pair_loss(network: PairNetwork, vectors: Tensor, shared: Tensor, answers: Tensor, weights: Tensor) -> Tensor:
    """`vectors` is (pairs, 2, dimensions)."""
    link, (is_strict, is_known, share_parent) = answers[:, 0], answers[:, 1:].bool().T
    is_vertical = link <= Link.ANCESTOR
    vectors = vectors * dropout(torch.ones_like(vectors[:, :1]), _DROPOUT) * (1 - _DROPOUT) ** 0.5
    # Each vertical pair comes child first, so it is asked again the other way round for "is a kind of".
    again = is_strict & is_vertical
    vectors, shared = (torch.cat([values, values[again].flip(1)]) for values in (vectors, shared))
    logits, is_kind, are_siblings = network(vectors[:, 0], vectors[:, 1], shared)

    broader, _, related, none = (-logits[: len(link)].float().log_softmax(1)).T
    # Where a vocabulary has few related links, an unlinked pair is known only not to be vertical.
    unlinked = torch.where(is_known, none, -1.8 * torch.logaddexp(-related, -none))
    losses = torch.where(is_vertical, broader, torch.where(link == Link.RELATED, related, unlinked))

    kinds = torch.cat([is_vertical, ~again[again]])
    kind = binary_cross_entropy_with_logits(is_kind.float(), kinds.float(), reduction="none")
    # Strangers are no kinds of each other, but without a strict source that would be all that the network is told.
    judged = torch.cat([is_strict | (link == Link.STRANGER), again[again]]) & is_strict.any()
    return (
        (losses * weights).sum()
        + 0.4 * _mean(kind, judged & kinds)
        + 0.8 * _mean(kind, judged & ~kinds)
        + 2.0 * binary_cross_entropy_with_logits(are_siblings[: len(link)].float(), share_parent.float())
    )


def _mean(losses: Tensor, chosen: Tensor) -> Tensor:
    return losses[chosen].sum() / chosen.sum().clamp(min=1)


def _search_losses(network: SkosNetwork, batch: Batch, vectors: Tensor) -> Tensor:
    keys = np.array([wording(text).key for text in batch.texts])
    same = torch.tensor(keys[:, None] == keys[None], device=vectors.device)
    parents = [(a, b) for a, b, link in batch.pairs if link == Link.PARENT]
    related = [(a, b) for a, b, link in batch.pairs if link == Link.RELATED]
    cosines = vectors @ vectors.T
    return (
        0.7 * _search_loss(network.queries(vectors) @ vectors.T, parents, _joined(same, parents + batch.synonyms))
        + 0.4 * _search_loss(cosines, batch.siblings + related, _joined(same, batch.kin + batch.synonyms))
        + 0.2 * _search_loss(cosines, batch.synonyms, same)
    )


def _search_loss(scores: Tensor, pairs: Sequence[tuple[int, int]], spared: Tensor) -> Tensor:
    """Each pair's second term must score highest in the first's row, among those not `spared`."""
    if not pairs:
        return scores.new_zeros(())
    first, second = torch.tensor(pairs, device=scores.device).T
    hidden = spared[first].scatter(1, second[:, None], False)
    return cross_entropy((_SHARPNESS * scores[first].float()).masked_fill(hidden, -1e4), second)


def _joined(same: Tensor, pairs: Sequence[tuple[int, int]]) -> Tensor:
    joined = same.clone()
    first, second = torch.tensor(pairs, dtype=torch.long, device=same.device).reshape(-1, 2).T
    joined[first, second] = joined[second, first] = True
    return joined
