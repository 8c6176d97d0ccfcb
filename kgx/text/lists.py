"""Bulleted and numbered lists, each as one passage with the sentence that leads into it."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from kgx.text.lines import Line
from kgx.text.sentences import Sentence
from kgx.text.wrapping import ITEM_MARKER

MAX_PASSAGE = 2000
_LINES_KEPT = 1000
_LINE = re.compile(r"[^\r\n]*\S")
_ITEM = re.compile(rf"(?P<indent>[^\S\r\n]*)(?P<marker>{ITEM_MARKER})[^\S\r\n]*")
_FIRST_ITEM = re.compile(rf"[\r\n]{_ITEM.pattern}")
LIST_OF_KINDS = re.compile(r"\b(?:(?:types|kinds|classes|categories|varieties|examples) of|includes?:?\Z)", re.I)
# Without a colon, as in a heading, the words must announce a list.
_LEAD_IN = re.compile(rf":\Z|\bthe following|{LIST_OF_KINDS.pattern}", re.I)

Span = tuple[int, int]


class ItemList(NamedTuple):
    """`items` span the first line of each item, less its marker. `is_closed` if other text follows the list."""

    lead_in: str
    items: list[Span]
    is_closed: bool


def _level(item: re.Match[str]) -> tuple[int, str]:
    """What the items of one list have in common: "(a)" and "(b)" are alike, and "9." and "10."."""
    marker = re.sub(r"\d+", "1", re.sub("[a-z]+", "a", re.sub("[A-Z]", "A", item["marker"])))
    return len(item["indent"].expandtabs()), marker


def read_list(text: str) -> ItemList | None:
    """The list that starts on the line after the text's lead-in. What is indented further belongs to an item."""
    first = _FIRST_ITEM.search(text)
    if not first or not _LEAD_IN.search(lead_in := text[: first.start()].rstrip()):
        return None
    level, items = _level(first), []
    for line in _LINE.finditer(text, first.start()):
        item = _ITEM.match(text, *line.span())
        if item and _level(item) == level:
            items.append((item.end(), line.end()))
        elif len(line[0].expandtabs()) - len(line[0].lstrip().expandtabs()) <= level[0] and not line[0][0].islower():
            return ItemList(lead_in, items, is_closed=True)
    return ItemList(lead_in, items, is_closed=False)


class ListFinder:
    """Watches the lines of a source, and is told its sentences. A passage repeats text that they have given."""

    def __init__(self) -> None:
        self._lines: deque[Line] = deque(maxlen=_LINES_KEPT)
        self._lead_ins: list[Sentence] = []

    def watch(self, lines: Iterable[Line]) -> Iterator[Line]:
        for line in lines:
            self._lines.append(line)
            yield line

    def ended_by(self, sentence: Sentence | None) -> list[Sentence]:
        """The passages that are complete before this sentence, or at the end of the source."""
        passages, still_open = [], []
        for lead_in in self._lead_ins:
            before, text = self._around(lead_in)
            goes_on = sentence is not None and sentence.document == lead_in.document
            if sentence and goes_on:
                text = text[: sentence.start + len(sentence.text) - lead_in.start]
            found = read_list(text[:MAX_PASSAGE])
            if not found or found.lead_in != lead_in.text or _is_next_item(before, text):
                continue
            if goes_on and not found.is_closed and len(text) < MAX_PASSAGE:
                still_open.append(lead_in)
            elif len(items := [item for item in found.items if item[1] < MAX_PASSAGE]) > 1:
                passages.append(replace(lead_in, text=text[: items[-1][1]]))
        self._lead_ins = [*still_open, sentence] if sentence and _LEAD_IN.search(sentence.text) else still_open
        return passages

    def _around(self, lead_in: Sentence) -> tuple[str, str]:
        """The text of the line before a lead-in, and all that has been read from its start on."""
        backwards = (line for line in reversed(self._lines) if line.document == lead_in.document)
        lines = [*takewhile(lambda line: line.start + len(line.text) > lead_in.start, backwards)][::-1]
        text, cut = "".join(line.text for line in lines), lead_in.start - lines[0].start if lines else 0
        return text[:cut], text[cut:]


def _is_next_item(before: str, text: str) -> bool:
    """Whether the lead-in is itself an item, and what follows it is no deeper."""
    own, first = _ITEM.match(before), _FIRST_ITEM.search(text)
    return bool(own and first and (_level(own) == _level(first) or _level(own)[0] > _level(first)[0]))
