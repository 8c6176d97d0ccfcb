"""The SKOS relation between the terms of each pair."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kgx.folding import Folding
from kgx.models.skos import RELATIONS, SkosModel

_PAIRS_AT_ONCE = 20_000


class Relation(NamedTuple):
    """The name "broader" means that the second term is broader than the first."""

    first: str
    second: str
    name: str
    confidence: float


def relate(model: SkosModel, pairs: Sequence[tuple[str, str]]) -> Iterator[Relation]:
    key = Folding().term_key
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        batch = pairs[start : start + _PAIRS_AT_ONCE]
        for (first, second), chances in zip(batch, model.classify(batch).tolist(), strict=True):
            # Two spellings of one term are one concept, which has no link to itself.
            if key(first).casefold() == key(second).casefold():
                yield Relation(first, second, "none", 1.0)
            else:
                yield Relation(first, second, RELATIONS[chances.index(max(chances))], max(chances))
