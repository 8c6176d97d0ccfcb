"""The relation network: self-attention layers, a BLSTM, mention heads and entity-aware attention."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModel

from kgx import task8
from kgx.models.words import SHAPE_COUNT

MAX_WORDS_BEFORE_HEAD = 10
MAX_WORDS_AFTER_HEAD = 8
MAX_DISTANCE = 32


@dataclass(frozen=True)
class Architecture:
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


class WordOutputs(NamedTuple):
    """states: (batch, words, state); tags: (batch, words, 3); starts, ends: (batch, words, words).

    The tags are term, argument and capital, as in SentenceScores.
    """

    states: Tensor
    tags: Tensor
    starts: Tensor
    ends: Tensor


class PairOutputs(NamedTuple):
    """relations: (pairs, classes); task8: (pairs, 19); attention: (pairs, heads, words)."""

    relations: Tensor
    task8: Tensor
    attention: Tensor


def _distance_index(distance: Tensor) -> Tensor:
    return distance.clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE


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
        bias = (self.distance_bias + self.out_of_reach)[_distance_index(position[None] - position[:, None])]
        logits: Tensor = query @ key.transpose(1, 2) / 8 + bias
        return logits


class SentenceEncoder(nn.Module):
    """Everything that does not depend on a pair. A batch holds sentences of one word count."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.transformer = AutoModel.from_pretrained(
            architecture.base,
            add_pooling_layer=False,
            attn_implementation="eager",  # the fused kernel is slower on sentences, on a CPU
            hidden_dropout_prob=architecture.encoder_dropout,
            attention_probs_dropout_prob=0.0,
        )
        self.transformer.encoder.layer = self.transformer.encoder.layer[: architecture.layers]
        width, size = self.transformer.config.hidden_size, architecture.state_size
        self.shape = nn.Embedding(SHAPE_COUNT, size)
        nn.init.normal_(self.shape.weight, std=0.2)
        self.project = nn.Linear(2 * width, size)
        self.input_norm = nn.LayerNorm(size)
        self.blstm = nn.LSTM(size, size // 2, batch_first=True, bidirectional=True)
        self.output_norm = nn.LayerNorm(size)
        self.dropout = nn.Dropout(architecture.dropout)
        self.mentions = nn.Sequential(nn.Linear(size, 128), nn.ReLU(), nn.Linear(128, 2))
        self.capital = nn.Linear(2 * width, 1)
        self.start = BoundPointer(size, reach=range(-MAX_WORDS_BEFORE_HEAD, 1))
        self.end = BoundPointer(size, reach=range(MAX_WORDS_AFTER_HEAD + 1))

    def forward(
        self, pieces: Tensor, first_piece: Tensor, last_piece: Tensor, shapes: Tensor, mask: Tensor | None = None
    ) -> WordOutputs:
        """pieces, mask: (batch, pieces); first_piece, last_piece, shapes: (batch, words)."""
        hidden = self.read_pieces(pieces, mask)
        row_start = torch.arange(pieces.shape[0], device=pieces.device)[:, None] * pieces.shape[1]
        flat = hidden.flatten(0, 1)
        ends = torch.cat([nn.functional.embedding(row_start + piece, flat) for piece in (first_piece, last_piece)], -1)
        return self.read_words(ends, shapes)

    def read_pieces(self, pieces: Tensor, mask: Tensor | None = None) -> Tensor:
        """A state for each piece: (batch, pieces, width)."""
        hidden: Tensor = self.transformer(input_ids=pieces, attention_mask=mask).last_hidden_state
        return hidden

    def read_words(self, ends: Tensor, shapes: Tensor) -> WordOutputs:
        """ends: (batch, words, 2 * width), the states of each word's first and last piece."""
        words = self.input_norm(self.project(ends) + self.shape(shapes))
        states = self.dropout(self.output_norm(words + 2 * self.blstm(words)[0]))
        # The capital tag must not see the shapes: its use is to tell "Wales" from "Whales" at a sentence's start.
        tags = torch.cat([self.mentions(states), self.capital(ends)], dim=-1)
        return WordOutputs(states, tags, self.start(states), self.end(states))


class PairClassifier(nn.Module):
    """Entity-aware attention with latent entity typing (Lee, Seo and Choi 2019, equations 7 to 12).

    Unlike the paper's, the attention has several heads, and the classifier also sees both entities.
    """

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        size, attention, hidden = architecture.state_size, architecture.attention_size, architecture.pair_size
        self.heads = architecture.attention_heads
        self.latent_types = nn.Parameter(torch.randn(architecture.latent_types, size) * 0.05)
        self.word_key = nn.Linear(size, attention)
        self.word_value = nn.Linear(size, 192)
        self.first_position = nn.Embedding(2 * MAX_DISTANCE + 1, attention)
        self.second_position = nn.Embedding(2 * MAX_DISTANCE + 1, attention)
        self.distance = nn.Embedding(2 * MAX_DISTANCE + 1, hidden)
        self.entity_parts = [attention, 192, hidden]
        self.first_entity = nn.Linear(2 * size, sum(self.entity_parts))
        self.second_entity = nn.Linear(2 * size, sum(self.entity_parts))
        self.attention_score = nn.Linear(attention, self.heads, bias=False)
        self.combine = nn.Linear(2 * 192, hidden)
        self.hidden = nn.Sequential(nn.GELU(), nn.Linear(hidden, hidden), nn.GELU())
        self.relations = nn.Linear(hidden, 2 * len(architecture.relations) + 1)
        self.task8 = nn.Linear(hidden, len(task8.LABELS))
        # The attention starts out knowing which side of each entity a word is on.
        side = torch.arange(-MAX_DISTANCE, MAX_DISTANCE + 1).sign()[:, None]
        with torch.no_grad():
            for position in self.first_position, self.second_position:
                position.weight.mul_(0.2).add_(side * torch.randn(attention) * 0.6)
            self.distance.weight.mul_(0.05)
            self.relations.bias[0] = 5.0

    def _entity(self, states: Tensor, projection: nn.Linear) -> tuple[Tensor, ...]:
        latent_type = torch.softmax(states @ self.latent_types.T, dim=-1) @ self.latent_types
        return tuple(projection(torch.cat([states, latent_type], dim=-1)).split(self.entity_parts, dim=-1))

    def forward(self, states: Tensor, pairs: Tensor) -> PairOutputs:
        """states: (batch, words, state); pairs: (pairs, 3) as row in the batch, earlier word, later word."""
        row, first, second = pairs[:, 0], pairs[:, 1], pairs[:, 2]
        flat, length = states.flatten(0, 1), states.shape[1]
        first_query, first_factor, first_term = self._entity(
            flat.index_select(0, row * length + first), self.first_entity
        )
        second_query, second_factor, second_term = self._entity(
            flat.index_select(0, row * length + second), self.second_entity
        )
        position = torch.arange(length, device=states.device)[None]
        keys = (
            self.word_key(states).index_select(0, row)
            + self.first_position(_distance_index(position - first[:, None]))
            + self.second_position(_distance_index(position - second[:, None]))
            + (first_query + second_query)[:, None]
        )
        attention = torch.softmax(2 * self.attention_score(torch.tanh(keys)).transpose(1, 2), dim=-1)
        values = self.word_value(states).reshape(-1, length, self.heads, 192 // self.heads).transpose(1, 2)
        sentence = (attention[:, :, None] @ values.index_select(0, row)).flatten(1)
        hidden = self.hidden(
            self.combine(torch.cat([sentence, first_factor * second_factor], dim=-1))
            + first_term
            + second_term
            + self.distance(_distance_index(second - first))
        )
        return PairOutputs(self.relations(hidden), self.task8(hidden), attention)


class RelationNetwork(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        self.encoder = SentenceEncoder(architecture)
        self.classifier = PairClassifier(architecture)
