"""The SKOS network: a sentence-transformers encoder, and the funnel of Shishaev et al. (2023) over two vectors."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize
from transformers import AutoModel

from kgx.models.skos import RELATIONS, SWAPPED
from kgx.models.skos_wording import OVERLAPS

FUNNEL = (384, 256, 128, 64)
_PIECES_PER_ROW = 64


def feed_forward(sizes: Sequence[int]) -> nn.Sequential:
    layers = [part for size in pairwise(sizes) for part in (nn.Linear(*size), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


class TermEncoder(nn.Module):
    """A term's vector is the mean of the last layer's states, at unit length."""

    def __init__(self, base: str) -> None:
        super().__init__()
        # Dropout would take a third of a CPU's time, and the run is too short to need it.
        transformer = AutoModel.from_pretrained(
            base, attn_implementation="eager", hidden_dropout_prob=0, attention_probs_dropout_prob=0
        )
        self.embeddings, self.layers = transformer.embeddings, transformer.encoder.layer
        self.dimensions: int = transformer.config.hidden_size

    def forward(self, pieces: Tensor) -> Tensor:
        """For export: (terms, pieces) without padding -> the states to pool, (terms, pieces, dimensions)."""
        return self._states(pieces, torch.ones_like(pieces).cumsum(1) - 1, None)

    def encode_packed(self, terms: Sequence[Sequence[int]]) -> Tensor:
        """The vectors of terms of any lengths. Several share a row, each attending only to itself."""
        rows: list[list[tuple[int, int, int]]] = []
        for number in sorted(range(len(terms)), key=lambda number: -len(terms[number])):
            cells = [(piece, position, number) for position, piece in enumerate(terms[number])]
            if (row := next((row for row in rows if len(row) + len(cells) <= _PIECES_PER_ROW), None)) is None:
                rows.append(row := [])
            row += cells
        padded = [row + [(0, 0, len(terms))] * (_PIECES_PER_ROW - len(row)) for row in rows]
        pieces, positions, owners = torch.tensor(padded).unbind(-1)
        mask = torch.where(owners[:, None, :, None] == owners[:, None, None, :], 0.0, -1e4)
        states = self._states(pieces, positions, mask).float().flatten(0, 1)
        return normalize(states.new_zeros(len(terms) + 1, self.dimensions).index_add(0, owners.flatten(), states)[:-1])

    def _states(self, pieces: Tensor, positions: Tensor, mask: Tensor | None) -> Tensor:
        states: Tensor = self.embeddings(pieces, torch.zeros_like(pieces), positions)
        for layer in self.layers:
            states = layer(states, mask)
        return states


class PairNetwork(nn.Module):
    """Reads each pair both ways round and adds the answers, so that swapping the terms swaps broader and narrower."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.scale = dimensions**0.5
        self.funnel = feed_forward([3 * dimensions + 2 * len(OVERLAPS) + 1, *FUNNEL, len(RELATIONS) + 1])

    def forward(self, first: Tensor, second: Tensor, overlaps: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of the relations (pairs, 4), and of the first term being a kind of the second (pairs)."""
        ahead = self._one_way(first, second, overlaps[:, 0], overlaps[:, 1])
        back = self._one_way(second, first, overlaps[:, 1], overlaps[:, 0])
        return ahead[:, :4] + back[:, SWAPPED], ahead[:, 4]

    def _one_way(self, first: Tensor, second: Tensor, within_first: Tensor, within_second: Tensor) -> Tensor:
        product = first * second
        plain = torch.cat([within_first, within_second, product.sum(1, keepdim=True)], 1)
        vectors = torch.cat([first, second, product * self.scale / 2], 1) * self.scale / 2
        logits: Tensor = self.funnel(torch.cat([vectors, 4 * plain], 1))
        return logits


class ParentQuery(nn.Module):
    """Moves a term's vector towards its parent's, so that a neighbour search finds parents."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.scale = dimensions**0.5
        self.shift = feed_forward([dimensions, dimensions, dimensions])

    def forward(self, vectors: Tensor) -> Tensor:
        return normalize(vectors + self.shift(vectors * self.scale) / self.scale)


class SkosNetwork(nn.Module):
    def __init__(self, base: str) -> None:
        super().__init__()
        self.base = base
        self.encoder = TermEncoder(base)
        self.pairs = PairNetwork(self.encoder.dimensions)
        self.queries = ParentQuery(self.encoder.dimensions)
