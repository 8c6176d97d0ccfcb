"""The SKOS network: an encoder of terms, and the funnel of Shishaev et al. (2023) over two vectors."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from tokenizers import Encoding
from torch import Tensor, nn
from torch.nn.functional import normalize
from transformers import BertModel

from kgx.models.skos import RELATIONS, SWAPPED
from kgx.models.skos_wording import OVERLAPS

FUNNEL = (384, 256, 128, 64)
_PIECES_PER_ROW = 64


def feed_forward(sizes: Sequence[int]) -> nn.Sequential:
    layers = [part for size in pairwise(sizes) for part in (nn.Linear(*size), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


class TermEncoder(nn.Module):
    """Reads one term, or two together. A term's vector is the mean of its last states, at unit length."""

    def __init__(self, bert: BertModel) -> None:
        super().__init__()
        self.bert = bert
        self.dimensions: int = bert.config.hidden_size
        for frozen in bert.embeddings, bert.encoder.layer[0]:
            frozen.requires_grad_(False)

    def encode(self, texts: Sequence[Encoding]) -> Tensor:
        """Shape (texts, 2, dimensions), for each term. Several texts share a row, each attending only to itself."""
        rows: list[list[tuple[int, int, int, int]]] = []
        for number, text in sorted(enumerate(texts), key=lambda entry: -len(entry[1])):
            cells = [(*cell, place, number) for place, cell in enumerate(zip(text.ids, text.type_ids, strict=True))]
            if (row := next((row for row in rows if len(row) + len(cells) <= _PIECES_PER_ROW), None)) is None:
                rows.append(row := [])
            row += cells
        padded = [row + [(0, 0, 0, len(texts))] * (_PIECES_PER_ROW - len(row)) for row in rows]
        pieces, segments, positions, owners = torch.tensor(padded, device=next(self.parameters()).device).unbind(-1)
        mask = torch.where(owners[:, None, :, None] == owners[:, None, None, :], 0.0, -1e4)
        states = self.bert.embeddings(pieces, segments, positions)
        for layer in self.bert.encoder.layer:
            states = layer(states, mask)
        sums = torch.zeros(2 * len(texts) + 2, self.dimensions, device=pieces.device)
        sums = sums.index_add(0, (2 * owners + segments).flatten(), states.float().flatten(0, 1))
        return normalize(sums[:-2]).reshape(len(texts), 2, -1)


class PairNetwork(nn.Module):
    """Reads each pair both ways round and adds the answers, so that swapping the terms swaps broader and narrower."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.scale = dimensions**0.5
        self.funnel = feed_forward([3 * dimensions + 2 * len(OVERLAPS) + 1, *FUNNEL, len(RELATIONS) + 2])

    def forward(self, first: Tensor, second: Tensor, overlaps: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits of the relations (pairs, 4), of the first term being a kind of the second, and of being siblings."""
        ahead = self._one_way(first, second, overlaps[:, 0], overlaps[:, 1])
        back = self._one_way(second, first, overlaps[:, 1], overlaps[:, 0])
        return ahead[:, :4] + back[:, SWAPPED], ahead[:, 4], ahead[:, 5] + back[:, 5]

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
    """`pairs` judges two terms that were read apart, and `joint` two that were read together."""

    def __init__(self, encoder: TermEncoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.pairs, self.joint = PairNetwork(encoder.dimensions), PairNetwork(encoder.dimensions)
        self.queries = ParentQuery(encoder.dimensions)
