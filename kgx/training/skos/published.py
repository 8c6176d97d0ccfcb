"""The classifier of Shishaev et al. (2023): a funnel over two averaged word vectors and their cosine."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from kgx.models.skos import Floats
from kgx.training.skos.network import feed_forward

CLASSES = ("broader", "related", "none")
FUNNEL = (500, 350, 250, 150)


class WordTable(nn.Module):
    """A word's row is its vector, followed by its shares of the parts of speech if those are a feature."""

    def __init__(self, table: Floats) -> None:
        super().__init__()
        self.rows = nn.Parameter(torch.from_numpy(table), requires_grad=False)
        self.dimensions: int = table.shape[1]

    def forward(self, pieces: Tensor) -> Tensor:
        return nn.functional.embedding(pieces, self.rows)


class Funnel(nn.Module):
    """`context` tells of a sentence that has both terms. It is all zeros where there is none."""

    def __init__(self, width: int, tags: int, context: int) -> None:
        super().__init__()
        self.width, self.context = width, context
        self.layers = feed_forward([2 * (width + tags) + 1 + context, *FUNNEL, len(CLASSES)])

    def logits(self, first: Tensor, second: Tensor, context: Tensor | None = None) -> Tensor:
        """Of CLASSES, where "broader" means that the second term is broader than the first."""
        vectors = [normalize(term[:, : self.width]) for term in (first, second)]
        tags = [normalize(term[:, self.width :], p=1) for term in (first, second) if term.shape[1] > self.width]
        cosines = (vectors[0] * vectors[1]).sum(1, keepdim=True)
        terms = torch.cat([*(vector * self.width**0.5 / 3 for vector in vectors), *tags, cosines], 1)
        logits: Tensor = self.layers(
            pad(terms, (0, self.context)) if context is None else torch.cat([terms, context], 1)
        )
        return logits

    def forward(self, first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
        """For export, with no sentence: the pair is read both ways round to give kgx's four classes."""
        ahead, back = self.logits(first, second).log_softmax(1), self.logits(second, first).log_softmax(1)
        return torch.cat([ahead[:, :1], back[:, :1], (ahead[:, 1:] + back[:, 1:]) / 2], 1), ahead[:, 0] - back[:, 0]


class PublishedNetwork(nn.Module):
    """The paper has no search for parents, so a term's query is its own vector."""

    def __init__(self, table: Floats, width: int, context: int) -> None:
        super().__init__()
        self.encoder, self.queries = WordTable(table), nn.Identity()
        self.pairs = Funnel(width, table.shape[1] - width, context)
