"""Printed lines into paragraphs, without page headers and footers, code, or the hyphens that end lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from statistics import median_low

from kgx.text.lines import Paragraph, Piece

_PAGE_NUMBER = re.compile(r"\W*(?:page\s*)?(?:\d+|[ivx]{1,5})(?:\s*(?:of|/)\s*\d+)?\W*", re.IGNORECASE)
_SENTENCE_END = re.compile(r"""[.!?:]["'”’)\]]*$""")
_BULLET = re.compile(r"[•◦▪‣●■*\uf0b7]|(?:[-–]|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})\)|\d{1,2}\.)\s")
_DOT_LEADER = re.compile(r"(?:\. ?){6}")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_WORD = re.compile(r"([\w-]{1,40})[-‐\u00ad]$")
# Shares of the page's height: where a running head can be, and where nothing else is.
_MARGIN, _OUTER_MARGIN = 0.2, 0.075
_MAX_MARGIN_LINES = 6
# In units of the usual distance between lines.
_PARAGRAPH_GAP = 1.25


@dataclass(frozen=True, slots=True)
class PrintedLine:
    """Lengths are in points. `depth` is how far the baseline lies below the top of the page."""

    page: int
    text: str
    left: float
    right: float
    depth: float
    page_height: float
    size: float
    is_bold: bool
    is_monospaced: bool

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def style(self) -> tuple[int, bool, bool]:
        return round(self.size), self.is_bold, self.is_monospaced


def _signature(line: PrintedLine) -> tuple[str, int]:
    """What a running head keeps from page to page."""
    return re.sub(r"\b[ivx]+\b|[\W\d]", "", line.text.lower()), round(line.depth / line.page_height * 100)


def _margin_lines(
    from_edge: Sequence[PrintedLine], pages_with: Counter[tuple[str, int]], leading: float
) -> Sequence[PrintedLine]:
    """The lines at one edge of a page that are a header or footer. A gap parts the last of them from the body."""
    count = 0
    for number, line in enumerate(from_edge[:_MAX_MARGIN_LINES], 1):
        inset = min(line.depth, line.page_height - line.depth) / line.page_height
        is_running = pages_with[_signature(line)] > 1 or _PAGE_NUMBER.fullmatch(line.text)
        is_outside = inset < _OUTER_MARGIN and not _SENTENCE_END.search(line.text)
        if inset > _MARGIN or not (is_running or is_outside):
            break
        gap = _PARAGRAPH_GAP * leading * line.size
        if all(abs(inner.depth - line.depth) > gap for inner in from_edge[number : number + 1]):
            count = number
    return from_edge[:count]


def _body(pages: Sequence[Sequence[PrintedLine]], leading: float) -> Iterator[PrintedLine]:
    pages_with = Counter(signature for page in pages for signature in set(map(_signature, page)))
    for page in pages:
        downward = sorted(page, key=lambda line: line.depth)
        margins = {line for edge in (downward, downward[::-1]) for line in _margin_lines(edge, pages_with, leading)}
        yield from (line for line in page if line not in margins and not _DOT_LEADER.search(line.text))


def _usual_leading(lines: Sequence[PrintedLine]) -> float:
    """The distance between two lines of one sentence, as a multiple of their size."""
    pairs = ((above, below) for above, below in pairwise(lines) if below.text[0].islower() and below.size)
    steps = [step for above, below in pairs if 0.8 < (step := (below.depth - above.depth) / below.size) < 3]
    return median_low(steps) if steps else 1.2


def _runs_on(paragraph: Sequence[PrintedLine], below: PrintedLine, leading: float) -> bool:
    above = paragraph[-1]
    is_open = not _SENTENCE_END.search(above.text)
    if _BULLET.match(below.text) or abs(above.size - below.size) > 0.1 * above.size:
        return False
    if is_open and (below.text[0].islower() or above.text[-1] in ",-") and above.is_monospaced == below.is_monospaced:
        return True
    if above.style[1:] != below.style[1:]:
        return False
    if above.page == below.page and below.depth - above.depth > _PARAGRAPH_GAP * leading * above.size:
        return False
    # A line that stops short of its neighbours, with room for the next word, was ended on purpose.
    next_word = below.width * (len(below.text.split()[0]) + 1) / len(below.text)
    widest = max(line.width for line in (*paragraph[-3:], below))
    return len(above.text) >= 25 and above.width + next_word >= 0.92 * widest


def _grouped(lines: Sequence[PrintedLine], leading: float) -> list[list[PrintedLine]]:
    """A sentence that a footnote or caption cuts off is taken up again in the next column or page."""
    paragraphs: list[list[PrintedLine]] = []
    latest: dict[tuple[int, bool, bool], list[PrintedLine]] = {}
    current: list[PrintedLine] = []
    for line in lines:
        if not (current and _runs_on(current, line, leading)):
            current = latest.get(line.style, [])
            if not (current and _resumes(current[-1], line)):
                paragraphs.append(current := [])
        current.append(line)
        latest[line.style] = current
    return paragraphs


def _resumes(above: PrintedLine, line: PrintedLine) -> bool:
    has_moved_on = line.page == above.page + 1 or (line.page == above.page and line.depth < above.depth)
    return has_moved_on and line.text[0].islower() and not _SENTENCE_END.search(above.text)


def _keeps_hyphen(first: str, second: str, spellings: Counter[str]) -> bool:
    """Whether a word broken at a line end has a hyphen of its own, going by the rest of the document."""
    joined, hyphenated = (spellings[(first + joint + second).lower()] for joint in ("", "-"))
    if joined or hyphenated:
        return hyphenated > joined
    if "-" in first or not (first.isalpha() and second[:1].isalpha()) or first[-1].isupper() != second[0].isupper():
        return True
    return all(len(part) > 3 and spellings[part.lower()] for part in (first, second.partition("-")[0]))


def _pieces(paragraph: Sequence[PrintedLine], spellings: Counter[str]) -> Iterator[Piece]:
    for line, below in pairwise(paragraph):
        text = line.text + " "
        if broken := _BROKEN_WORD.search(line.text[-41:]):
            rest = re.split(r"[^\w-]", below.text, maxsplit=1)[0]
            if rest not in ("and", "or"):  # "pre- and post-harvest"
                text = line.text[:-1] + "-" * _keeps_hyphen(broken[1], rest, spellings)
        yield Piece(f"page {line.page}", text)
    yield Piece(f"page {paragraph[-1].page}", paragraph[-1].text)


def paragraphs_of(pages: Sequence[Sequence[PrintedLine]]) -> list[Paragraph]:
    leading = _usual_leading(list(chain.from_iterable(pages)))
    lines = list(_body(pages, leading))
    paragraphs = _grouped(lines, leading)
    unbroken = (
        re.sub(r"(?<!\S)\S*[-‐\u00ad]\n\S*", "", "\n".join(line.text for line in group)) for group in paragraphs
    )
    spellings = Counter(chain.from_iterable(_WORD.findall(text.lower()) for text in unbroken))
    # Fixed-width type marks code, except in a typewritten document.
    if 5 * sum(not line.is_monospaced for line in lines) >= len(lines):
        paragraphs = [group for group in paragraphs if not group[0].is_monospaced]
    return [list(_pieces(group, spellings)) for group in paragraphs]
