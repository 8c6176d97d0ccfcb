"""The relation network: self-attention layers, a BLSTM, mention heads and entity-aware attention."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from transformers import AutoModel

from kgx.models.words import SHAPE_COUNT
from kgx.training.relations.parts import (
    MAX_DISTANCE,
    Architecture,
    Encoder,
    PairOutputs,
    WordOutputs,
    distance_index,
    with_latent_type,
)
from kgx.training.relations.published import PublishedClassifier, WordVectorEncoder


def _take_saved_sizes(layers: nn.Module, saved: Mapping[str, Tensor], prefix: str, *_: object) -> None:
    """A pruned checkpoint has fewer heads and neurons than its base."""
    for name, layer in layers.named_modules():
        weight = saved.get(f"{prefix}{name}.weight")
        if isinstance(layer, nn.Linear) and weight is not None and weight.shape != layer.weight.shape:
            replace_weights(layer, weight, weight[:, 0])


def replace_weights(layer: nn.Linear, weight: Tensor, bias: Tensor) -> None:
    """With copies, which may have another size."""
    layer.weight.data, layer.bias.data = (new.to(layer.weight).contiguous().clone() for new in (weight, bias))
    layer.out_features, layer.in_features = weight.shape


class SentenceEncoder(Encoder):
    """A pretrained transformer, then a BLSTM."""

    def __init__(self, architecture: Architecture) -> None:
        transformer = AutoModel.from_pretrained(
            architecture.base,
            add_pooling_layer=False,
            attn_implementation="eager",  # the fused kernel is slower on sentences, on a CPU
            hidden_dropout_prob=architecture.encoder_dropout,
            attention_probs_dropout_prob=0.0,
        )
        transformer.encoder.layer = transformer.encoder.layer[: architecture.layers]
        width, size = transformer.config.hidden_size, architecture.state_size
        super().__init__(word_size=2 * width, state_size=size, padding=transformer.config.pad_token_id)
        self.transformer = transformer
        transformer.encoder.register_load_state_dict_pre_hook(_take_saved_sizes)
        self.shape = nn.Embedding(SHAPE_COUNT, size)
        nn.init.normal_(self.shape.weight, std=0.2)
        self.project = nn.Linear(2 * width, size)
        self.input_norm = nn.LayerNorm(size)
        self.blstm = nn.LSTM(size, size // 2, batch_first=True, bidirectional=True)
        self.output_norm = nn.LayerNorm(size)
        self.dropout = nn.Dropout(architecture.dropout)

    def read_pieces(self, pieces: Tensor, mask: Tensor | None = None) -> Tensor:
        hidden: Tensor = self.transformer(input_ids=pieces, attention_mask=mask).last_hidden_state
        return hidden

    def read_words(self, ends: Tensor, shapes: Tensor) -> WordOutputs:
        words = self.input_norm(self.project(ends) + self.shape(shapes))
        states = self.dropout(self.output_norm(words + 2 * self.blstm(words)[0]))
        return self.find_mentions(ends, states)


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
        self.task8 = nn.Linear(hidden, len(architecture.labels))
        # The attention starts out knowing which side of each entity a word is on.
        side = torch.arange(-MAX_DISTANCE, MAX_DISTANCE + 1).sign()[:, None]
        with torch.no_grad():
            for position in self.first_position, self.second_position:
                position.weight.mul_(0.2).add_(side * torch.randn(attention) * 0.6)
            self.distance.weight.mul_(0.05)
            self.relations.bias[0] = 5.0

    def _entity(self, states: Tensor, projection: nn.Linear) -> tuple[Tensor, ...]:
        return tuple(projection(with_latent_type(states, self.latent_types)).split(self.entity_parts, dim=-1))

    def forward(self, states: Tensor, pairs: Tensor) -> PairOutputs:
        """states: (batch, words, state); pairs: (pairs, 3) as row in the batch, earlier word, later word."""
        row, first, second = pairs[:, 0], pairs[:, 1], pairs[:, 2]
        flat, length = states.flatten(0, 1), states.shape[1]
        entities = [flat.index_select(0, row * length + word) for word in (first, second)]
        first_query, first_factor, first_term = self._entity(entities[0], self.first_entity)
        second_query, second_factor, second_term = self._entity(entities[1], self.second_entity)
        position = torch.arange(length, device=states.device)[None]
        keys = (
            self.word_key(states).index_select(0, row)
            + self.first_position(distance_index(position - first[:, None]))
            + self.second_position(distance_index(position - second[:, None]))
            + (first_query + second_query)[:, None]
        )
        attention = torch.softmax(2 * self.attention_score(torch.tanh(keys)).transpose(1, 2), dim=-1)
        values = self.word_value(states).reshape(-1, length, self.heads, 192 // self.heads).transpose(1, 2)
        sentence = (attention[:, :, None] @ values.index_select(0, row)).flatten(1)
        hidden = self.hidden(
            self.combine(torch.cat([sentence, first_factor * second_factor], dim=-1))
            + first_term
            + second_term
            + self.distance(distance_index(second - first))
        )
        types = torch.stack(entities, dim=1) @ self.latent_types.T
        return PairOutputs(self.relations(hidden), self.task8(hidden), attention, types)


class RelationNetwork(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        self.encoder = WordVectorEncoder(architecture) if architecture.words else SentenceEncoder(architecture)
        self.classifier = PublishedClassifier(architecture) if architecture.words else PairClassifier(architecture)
