"""The page of `kgx classify --explain`: figures 5 and 6 and table 4 of Lee, Seo and Choi (2019), for any model."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from heapq import nsmallest
from html import escape
from importlib.resources import files
from itertools import accumulate
from string import Template
from typing import NamedTuple

import numpy as np

from kgx import task8
from kgx.models.relations import RelationModel
from kgx.models.runtime import usable_cores
from kgx.models.scores import Explanation
from kgx.models.words import Floats
from kgx.parallel import ordered_map

SHOWN_WORDS = 4000
NEAREST_ENTITIES = 10
_SHADES = 9


class _Sentence(NamedTuple):
    """`record` is as the model read it, so it may have markers."""

    record: task8.Record
    seen: Explanation

    def words(self) -> list[str]:
        """Each word as HTML. An entity's are bold and underlined in its colour."""
        words, part_ends = self.seen.words, list(accumulate(map(len, self.record.parts)))
        parts = np.searchsorted(part_ends, words.starts, side="right").tolist()
        texts = (escape(words.text[start:end]) for start, end in zip(words.starts, words.ends, strict=True))
        return [
            f'<b class="e{1 + part // 2}">{text}</b>' if part % 2 else text
            for part, text in zip(parts, texts, strict=True)
        ]

    def entities(self) -> list[str]:
        return [" ".join(entity.split()) for entity in self.record.parts[1::2]]


def _explain(model: RelationModel, record: task8.Record) -> _Sentence:
    record = record.as_read_by(model)
    return _Sentence(record, model.explain_task8(record.text, record.head_words))


def _shades(weights: Floats) -> list[int]:
    return list(np.rint(_SHADES * weights / max(weights.max(), 1e-9)).astype(int).tolist())


def _self_attention(sentence: _Sentence, by_head: Floats) -> str:
    rows = ["<thead><tr><td>" + "".join(f"<th><span>{word}</span>" for word in sentence.words()) + "</thead>"]
    heads = sentence.record.head_words(sentence.seen.words)
    for side, word in enumerate(heads, 1):
        rows.append("<tbody>")
        for head, weights in enumerate(by_head[:, word], 1):
            # Idle heads rest on the full stop; the square root keeps the other words visible beside it.
            cells = "".join(f"<td class=s{shade}>" for shade in _shades(np.sqrt(weights) - np.sqrt(weights.min())))
            rows.append(f'<tr><th scope="row"><b class="e{side}">e{side}</b> head {head}{cells}')
    table = f'<div class="scroll"><table class="heat">{"".join(rows)}</table></div>'
    return f"<details><summary>Self-attention by head</summary>{table}</details>"


def _article(sentence: _Sentence, classes: Sequence[str]) -> str:
    record, seen = sentence
    answer, weights = classes[int(seen.probabilities.argmax())], seen.attention.mean(axis=0)
    verdict = f'<span class="wrong">labelled {escape(record.label)}</span>' if record.label not in ("", answer) else ""
    text = " ".join(
        f'<span class="s{shade}" title="{weight:.2f}">{word}</span>'
        for word, weight, shade in zip(sentence.words(), weights, _shades(weights), strict=True)
    )
    return (
        f"<article><h3><small>{escape(record.id)}</small> {escape(answer)} "
        f"<small>{seen.probabilities.max():.2f}</small> {verdict}</h3><p>{text}</p>"
        f"{'' if seen.self_attention is None else _self_attention(sentence, seen.self_attention)}</article>"
    )


class _LatentTypes:
    """For each type, the entities with the highest weight on it (equation 10), and how many have it as their first."""

    def __init__(self) -> None:
        self._nearest: list[dict[str, float]] = []
        self._counts: list[int] = []

    def add(self, entity: str, likeness: Floats) -> None:
        if not self._nearest:
            self._nearest, self._counts = [{} for _ in likeness], [0] * len(likeness)
        self._counts[likeness.argmax()] += 1
        # Logarithms in double precision, since the weights themselves round to 1.
        distances = np.logaddexp.reduce(likeness.astype(np.float64)) - likeness
        for nearest, distance in zip(self._nearest, distances.tolist(), strict=True):
            nearest[entity] = min(distance, nearest.get(entity, distance))

    def _rows(self) -> Iterator[str]:
        for number, (nearest, count) in enumerate(zip(self._nearest, self._counts, strict=True), 1):
            names = ", ".join(escape(name) for name in nsmallest(NEAREST_ENTITIES, nearest, key=nearest.__getitem__))
            yield f'<tr><th scope="row">{number}<td>{count / sum(self._counts):.0%}<td>{names}'

    def table(self) -> str:
        if not self._nearest:
            return "<p>None to show: there are no sentences, or the model folder has no latent types.</p>"
        return f'<table class="types"><tr><th>type<th>first for<th>nearest entities{"".join(self._rows())}</table>'


def _page(sentences: Iterable[_Sentence], classes: Sequence[str], total: int) -> str:
    articles, types, words = [], _LatentTypes(), 0
    for sentence in sentences:
        if words < SHOWN_WORDS:
            articles.append(_article(sentence, classes))
            words += len(sentence.seen.words)
        if sentence.seen.types is not None:
            for entity, likeness in zip(sentence.entities(), sentence.seen.types, strict=True):
                types.add(entity.lower(), likeness)
    shown = f"The first {len(articles):,} of {total:,} sentences are drawn." if len(articles) < total else ""
    template = Template((files("kgx.evaluation") / "explanation.html").read_text("utf-8"))
    drawn = "\n".join(articles).replace("<details>", "<details open>", 1)
    return template.substitute(types=types.table(), shown=shown, sentences=drawn)


def explanation_page(model: RelationModel, records: Sequence[task8.Record]) -> str:
    """The latent types come from all the records, and the pictures from the first SHOWN_WORDS words or so."""
    sentences = ordered_map(partial(_explain, model), records, usable_cores())
    return _page(sentences, task8.classes_of(model), len(records))
