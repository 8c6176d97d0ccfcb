"""What every form of the relation network has: its description, its outputs, mention heads and latent typing."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from kgx import task8
from kgx.training.onnx_export import base_tokenizer
from kgx.training.word_vectors import word_tokenizer

MAX_WORDS_BEFORE_HEAD = 10
MAX_WORDS_AFTER_HEAD = 8
MAX_DISTANCE = 32


@dataclass(frozen=True)
class Architecture:
    """With `words`, it is the published network, and `base` names the source of its word vectors.

    `labels` are the classes of a marked pair, and `without` has values of `Ablation`.
    """

    base: str
    layers: int | None
    relations: tuple[str, ...]
    state_size: int = 320
    attention_size: int = 64
    attention_heads: int = 4
    latent_types: int = 8
    pair_size: int = 384
    encoder_dropout: float = 0.0
    dropout: float = 0.1
    labels: tuple[str, ...] = task8.LABELS
    words: tuple[str, ...] = field(default=(), repr=False)
    word_size: int = 300
    without: tuple[str, ...] = ()

    def tokenizer(self) -> Tokenizer:
        return word_tokenizer(self.words) if self.words else base_tokenizer(self.base)


class WordOutputs(NamedTuple):
    """states: (batch, words, state); tags: (batch, words, 3); starts, ends: (batch, words, words).

    The tags are term, argument and capital, as in SentenceScores. self_attention: (batch, heads, words, words).
    """

    states: Tensor
    tags: Tensor
    starts: Tensor
    ends: Tensor
    self_attention: Tensor | None = None


class PairOutputs(NamedTuple):
    """relations: (pairs, classes); task8: (pairs, labels); attention: (pairs, heads, words).

    types: (pairs, 2, latent types), each entity's likeness to each type.
    """

    relations: Tensor
    task8: Tensor
    attention: Tensor
    types: Tensor | None = None


def distance_index(distance: Tensor) -> Tensor:
    return distance.clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE


def with_latent_type(states: Tensor, latent_types: Tensor) -> Tensor:
    """Each entity's state, followed by its mixture of the type vectors (equations 10 and 11)."""
    return torch.cat([states, torch.softmax(states @ latent_types.T, dim=-1) @ latent_types], dim=-1)


class BoundPointer(nn.Module):
    """Points from each head word to the first, or the last, word of its mention."""

    def __init__(self, state_size: int, *, reach: range) -> None:
        super().__init__()
        self.query_and_key = nn.Linear(state_size, 128)
        self.distance_bias = nn.Parameter(torch.zeros(2 * MAX_DISTANCE + 1))
        distances = range(-MAX_DISTANCE, MAX_DISTANCE + 1)
        self.out_of_reach: Tensor
        self.register_buffer("out_of_reach", torch.tensor([0.0 if d in reach else -1e4 for d in distances]))

    def forward(self, states: Tensor) -> Tensor:
        projected = self.query_and_key(states)
        query, key = projected[..., :64], projected[..., 64:]
        position = torch.arange(states.shape[1], device=states.device)
        bias = (self.distance_bias + self.out_of_reach)[distance_index(position[None] - position[:, None])]
        logits: Tensor = query @ key.transpose(1, 2) / 8 + bias
        return logits


class Encoder(nn.Module, ABC):
    """Everything that does not depend on a pair. A batch holds sentences of one word count."""

    def __init__(self, *, word_size: int, state_size: int, padding: int = 0) -> None:
        super().__init__()
        self.padding = padding
        self.mentions = nn.Sequential(nn.Linear(state_size, 128), nn.ReLU(), nn.Linear(128, 2))
        self.capital = nn.Linear(word_size, 1)
        self.start = BoundPointer(state_size, reach=range(-MAX_WORDS_BEFORE_HEAD, 1))
        self.end = BoundPointer(state_size, reach=range(MAX_WORDS_AFTER_HEAD + 1))

    def forward(
        self, pieces: Tensor, first_piece: Tensor, last_piece: Tensor, shapes: Tensor, mask: Tensor | None = None
    ) -> WordOutputs:
        """pieces, mask: (batch, pieces); first_piece, last_piece, shapes: (batch, words)."""
        hidden = self.read_pieces(pieces, mask)
        row_start = torch.arange(pieces.shape[0], device=pieces.device)[:, None] * pieces.shape[1]
        flat = hidden.flatten(0, 1)
        ends = torch.cat([nn.functional.embedding(row_start + piece, flat) for piece in (first_piece, last_piece)], -1)
        return self.read_words(ends, shapes)

    @abstractmethod
    def read_pieces(self, pieces: Tensor, mask: Tensor | None = None) -> Tensor:
        """A state for each piece: (batch, pieces, width)."""

    @abstractmethod
    def read_words(self, ends: Tensor, shapes: Tensor) -> WordOutputs:
        """ends: (batch, words, 2 * width), the states of each word's first and last piece."""

    def find_mentions(self, words: Tensor, states: Tensor, self_attention: Tensor | None = None) -> WordOutputs:
        # The capital tag must not see the shapes: its use is to tell "Wales" from "Whales" at a sentence's start.
        tags = torch.cat([self.mentions(states), self.capital(words)], dim=-1)
        return WordOutputs(states, tags, self.start(states), self.end(states), self_attention)
