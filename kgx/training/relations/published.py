"""The encoder and classifier of Lee, Seo and Choi (2019) as published. Numbers are those of the paper's equations."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from kgx.options import Ablation
from kgx.training.relations.parts import (
    MAX_DISTANCE,
    Architecture,
    Encoder,
    PairOutputs,
    WordOutputs,
    distance_index,
    with_latent_type,
)

POSITION_SIZE = 50


def with_table_1(architecture: Architecture) -> Architecture:
    """`encoder_dropout` follows the word vectors and the BLSTM, and `dropout` the entity-aware attention."""
    sized = replace(architecture, state_size=2 * 300, attention_size=50, attention_heads=4, latent_types=3)
    return replace(sized, encoder_dropout=0.3, dropout=0.5)


def _draw_weights(module: nn.Module) -> None:
    for name, parameter in module.named_parameters():
        if parameter.dim() > 1 and not name.startswith("vectors"):
            nn.init.xavier_normal_(parameter)


class SelfAttention(nn.Module):
    """Equations 1 to 3, then the residual connection and layer norm that the authors' code has."""

    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        self.heads, self.head_size = heads, max(1, size // heads)
        self.query_key_value = nn.Linear(size, 3 * heads * self.head_size)
        self.output = nn.Linear(heads * self.head_size, size)
        self.norm = nn.LayerNorm(size)
        self.scale = size**-0.5

    def forward(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """words: (batch, words, size). Returns the same shape, and the weights as (batch, heads, words, words)."""
        projected = self.query_key_value(words).reshape(words.shape[0], -1, 3, self.heads, self.head_size)
        query, key, value = projected.permute(2, 0, 3, 1, 4).unbind()
        weights = torch.softmax(query @ key.transpose(2, 3) * self.scale, dim=-1)
        return self.norm(words + self.output((weights @ value).transpose(1, 2).flatten(2))), weights


class WordVectorEncoder(Encoder):
    """Word vectors, self-attention and a BLSTM (equations 1 to 6)."""

    def __init__(self, architecture: Architecture) -> None:
        width, size = architecture.word_size, architecture.state_size
        super().__init__(word_size=width, state_size=size)
        self.vectors = nn.Embedding(len(architecture.words), width, sparse=True)
        nn.init.normal_(self.vectors.weight, std=0.15)
        attends = Ablation.SELF_ATTENTION not in architecture.without
        self.self_attention = SelfAttention(width, architecture.attention_heads) if attends else None
        self.blstm = nn.LSTM(width, size // 2, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(architecture.encoder_dropout)
        _draw_weights(self)

    def read_pieces(self, pieces: Tensor, mask: Tensor | None = None) -> Tensor:
        vectors: Tensor = self.vectors(pieces)
        return vectors

    def read_words(self, ends: Tensor, shapes: Tensor) -> WordOutputs:
        """Here a word is one piece, and its letter case is not used."""
        words = self.dropout(ends[..., : self.vectors.embedding_dim])
        attended, weights = self.self_attention(words) if self.self_attention else (words, None)
        return self.find_mentions(words, self.dropout(self.blstm(attended)[0]), weights)


class PublishedClassifier(nn.Module):
    """Entity-aware attention with latent entity typing, and one softmax layer (equations 7 to 12)."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        size, attention, without = architecture.state_size, architecture.attention_size, architecture.without
        placed, aware = Ablation.POSITIONS not in without, Ablation.ENTITIES not in without
        typed = aware and Ablation.LATENT_TYPES not in without
        self.word_key = nn.Linear(size, attention, bias=False)
        self.positions = nn.Embedding(2 * MAX_DISTANCE + 1, POSITION_SIZE) if placed else None
        self.position_key = nn.Linear(2 * POSITION_SIZE, attention, bias=False) if placed else None
        self.entity_key = nn.Linear((4 if typed else 2) * size, attention, bias=False) if aware else None
        self.latent_types = nn.Parameter(torch.empty(architecture.latent_types, size)) if typed else None
        self.attention_score = nn.Linear(attention, 1, bias=False)
        self.dropout = nn.Dropout(architecture.dropout)
        self.relations = nn.Linear(size, 2 * len(architecture.relations) + 1)
        self.task8 = nn.Linear(size, len(architecture.labels))
        _draw_weights(self)

    def forward(self, states: Tensor, pairs: Tensor) -> PairOutputs:
        """states: (batch, words, state); pairs: (pairs, 3) as row in the batch, earlier word, later word."""
        row, heads, length = pairs[:, 0], pairs[:, 1:], states.shape[1]
        keys, types = self.word_key(states).index_select(0, row), None
        if self.positions and self.position_key:
            distances = torch.arange(length, device=states.device)[None, :, None] - heads[:, None]
            keys = keys + self.position_key(self.positions(distance_index(distances)).flatten(2))
        if self.entity_key:
            entities = nn.functional.embedding(row[:, None] * length + heads, states.flatten(0, 1))
            if self.latent_types is not None:
                types, entities = entities @ self.latent_types.T, with_latent_type(entities, self.latent_types)
            keys = keys + self.entity_key(entities.flatten(1))[:, None]
        attention = torch.softmax(self.attention_score(torch.tanh(keys)).transpose(1, 2), dim=-1)
        sentence = self.dropout((attention @ states.index_select(0, row)).flatten(1))
        return PairOutputs(self.relations(sentence), self.task8(sentence), attention, types)
