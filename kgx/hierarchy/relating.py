"""The SKOS relation between the terms of each pair."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kgx.folding import Folding
from kgx.hierarchy.heads import FalseHeads
from kgx.models.skos import RELATIONS, SkosModel

_PAIRS_AT_ONCE = 20_000


class Relation(NamedTuple):
    """The name "broader" means that the second term is broader than the first."""

    first: str
    second: str
    name: str
    confidence: float


def relate(model: SkosModel, pairs: Sequence[tuple[str, str]]) -> Iterator[Relation]:
    key, false_heads = Folding().term_key, FalseHeads()
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        batch = pairs[start : start + _PAIRS_AT_ONCE]
        for (first, second), row in zip(batch, model.classify(batch).tolist(), strict=True):
            chances = dict(zip(RELATIONS, row, strict=True))
            if key(first).casefold() == key(second).casefold():
                chances = {"none": 1.0}  # two spellings of one concept, which has no link to itself
            elif false_heads.misleads(first, second) or false_heads.misleads(second, first):
                chances = {name: chances[name] / (chances["related"] + chances["none"]) for name in ("related", "none")}
            yield Relation(first, second, *max(chances.items(), key=lambda item: item[1]))
