"""Batches of sentences, and the network's answers for them."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager

import numpy as np
import torch
from torch import Tensor

from kgx.models.scores import SentenceScores, all_pairs, likely_arguments, mention_heads
from kgx.models.words import Indices, Words
from kgx.training.relations.examples import MarkedPair
from kgx.training.relations.network import RelationNetwork
from kgx.training.relations.parts import WordOutputs


def same_length_batches(
    sentences: Sequence[Words], size: int, rng: random.Random, *, in_words: bool = True
) -> list[list[int]]:
    """Shuffled batches of indices, of about `size` words or sentences. One word count a batch needs no padding."""
    by_length = defaultdict(list)
    for index, words in enumerate(sentences):
        by_length[len(words)].append(index)
    batches = []
    for length, members in by_length.items():
        members.sort(key=lambda index: len(sentences[index].pieces) + 3 * rng.random())
        count = min(len(members), max(1, round(len(members) * (length if in_words else 1) / size)))
        batches += [part.tolist() for part in np.array_split(members, count)]
    rng.shuffle(batches)
    return batches


def device_of(network: RelationNetwork) -> torch.device:
    return next(network.parameters()).device


def mixed_precision(network: RelationNetwork) -> AbstractContextManager[object]:
    """bfloat16 where the hardware has it: matrix products are nearly four times as fast on such a CPU."""
    device = device_of(network).type
    native = torch.cuda.is_bf16_supported() if device == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device, dtype=torch.bfloat16, enabled=native)


def encode(network: RelationNetwork, sentences: Sequence[Words]) -> WordOutputs:
    lengths = np.array([len(words.pieces) for words in sentences])
    mask = np.arange(lengths.max()) < lengths[:, None]
    pieces = np.full(mask.shape, network.encoder.padding)
    pieces[mask] = np.concatenate([words.pieces for words in sentences])
    per_word = np.array([(words.first_piece, words.last_piece, words.shapes) for words in sentences]).swapaxes(0, 1)
    inputs = [torch.as_tensor(array, device=device_of(network)) for array in (pieces, *per_word, mask)]
    outputs: WordOutputs = network.encoder(*inputs)
    return outputs


def with_rows(indices: Sequence[Indices], device: torch.device) -> Tensor:
    """Join each sentence's (count, n) word indices into one (total, 1 + n) tensor led by the sentence's row."""
    rows = np.repeat(np.arange(len(indices)), [len(part) for part in indices])
    return torch.as_tensor(np.column_stack([rows, np.concatenate(indices)]), device=device)


def task8_logits(network: RelationNetwork, records: Sequence[MarkedPair]) -> Tensor:
    states = encode(network, [record.words for record in records]).states
    pairs = with_rows([np.array([record.pair]) for record in records], device_of(network))
    logits: Tensor = network.classifier(states, pairs).task8.float()
    return logits


def predict(
    network: RelationNetwork, sentences: Sequence[Words], batch_words: int = 1500
) -> Iterator[tuple[int, SentenceScores]]:
    """Each sentence's index and scores, in no set order."""
    network.eval()
    for batch in same_length_batches(sentences, batch_words, random.Random(0)):
        with torch.no_grad(), mixed_precision(network):
            outputs = encode(network, [sentences[index] for index in batch])
            term, argument, capital = outputs.tags.float().sigmoid().permute(2, 0, 1).cpu().numpy()
            starts, ends = (logits.float().softmax(-1).cpu().numpy() for logits in (outputs.starts, outputs.ends))
            pairs = [all_pairs(likely_arguments(row)) for row in argument]
            logits = network.classifier(outputs.states, with_rows(pairs, device_of(network))).relations
        relations = np.split(logits.float().softmax(-1).cpu().numpy(), np.cumsum([len(part) for part in pairs]))
        for row, index in enumerate(batch):
            heads = mention_heads(term[row], argument[row])
            bounds = starts[row, heads], ends[row, heads]
            tags = term[row], argument[row], capital[row]
            yield index, SentenceScores(*tags, heads, *bounds, pairs[row], relations[row])
