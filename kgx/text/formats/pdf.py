"""The printed lines of a PDF, with the place and type of each. `layout` makes paragraphs of them."""

import ctypes
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from importlib.util import find_spec
from statistics import median
from typing import Any, NamedTuple

from kgx.errors import InputError, MissingExtraError
from kgx.text.formats.layout import PrintedLine, paragraphs_of
from kgx.text.formats.limits import MAX_BINARY_MB, read_whole
from kgx.text.lines import Line, Paragraph, paragraph_lines
from kgx.text.sources import Source

# PDFium writes U+FFFE for a hyphen that ends a line, and no line end after it.
_FRAGMENT = re.compile(r"[^\s\0][^\r\n\ufffe]*\ufffe?")
_NUMBER_AFTER_WORD = re.compile(r"""(?<=[a-z]{3})([.,;:)"”’]*)\s{0,2}(\d{1,3}(?:[,–-]\d{1,3})*)\b""")
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_MONOSPACED = re.compile(rb"courier|mono(?!type)|consol|menlo|cmtt|sftt|nimbusmon|typewriter", re.IGNORECASE)
_BOLD = re.compile(rb"bold|black|cmbx|sfbx|-medi", re.IGNORECASE)
# A scan may carry a stamp or a page number as text.
_FEW_LETTERS = 20


class _Glyph(NamedTuple):
    """`origin` and the page's `corners` are turned so that the text runs from left to right."""

    origin: complex
    corners: tuple[complex, complex]
    size: float
    font: bytes


class _PageText:
    def __init__(self, page: Any, number: int) -> None:
        self._page, self._number, self._box = page.get_textpage(), number, page.get_bbox()
        # PDFium counts UTF-16 units, so a character beyond them must take two places here too.
        self._text: str = re.sub(r"[\U00010000-\U0010ffff]", "\\g<0>\0", self._page.get_text_range(errors="replace"))

    def _glyph(self, position: int) -> _Glyph:
        from pypdfium2 import raw

        index = raw.FPDFText_GetCharIndexFromTextIndex(self._page, position)
        x, y, matrix, font = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX(), ctypes.create_string_buffer(128)
        raw.FPDFText_GetCharOrigin(self._page, index, x, y)
        raw.FPDFText_GetMatrix(self._page, index, matrix)
        raw.FPDFText_GetFontInfo(self._page, index, font, len(font), None)
        size = abs(raw.FPDFText_GetFontSize(self._page, index) * complex(matrix.c, matrix.d))
        direction = complex(matrix.a, matrix.b) or 1
        turn = abs(direction) / direction
        corners = complex(*self._box[:2]) * turn, complex(*self._box[2:]) * turn
        return _Glyph(complex(x.value, y.value) * turn, corners, size, font.value)

    def _without_note_mark(self, number: re.Match[str]) -> str:
        word, digit = self._glyph(number.start() - 1), self._glyph(number.start(2))
        is_raised = digit.size < 0.9 * word.size and 0.15 < (digit.origin - word.origin).imag / word.size < 0.7
        return number[1].ljust(len(number[0]), "\0") if is_raised else number[0]

    def _fragment(self, found: re.Match[str]) -> PrintedLine:
        length = len(found[0].rstrip("\0 \ufffe")) or 1
        middle = len(found[0][: length // 2 + 1].rstrip("\0 ")) - 1
        first, _, last = glyphs = [self._glyph(found.start() + place) for place in (0, max(middle, 0), length - 1)]
        bottom, top = sorted(corner.imag for corner in first.corners)
        text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), found[0])
        return PrintedLine(
            page=self._number,
            text=" ".join(_UNPRINTABLE.sub("", text).replace("\ufffe", "-").split()),
            left=first.origin.real,
            right=last.origin.real + last.size / 2,
            depth=top - median(glyph.origin.imag for glyph in glyphs),
            page_height=top - bottom,
            size=median(glyph.size for glyph in glyphs),
            is_bold=all(_BOLD.search(glyph.font) for glyph in glyphs),
            is_monospaced=all(_MONOSPACED.search(glyph.font) for glyph in glyphs),
        )

    def lines(self) -> list[PrintedLine]:
        """PDFium starts a new line at each index or power, so the fragments of a line are put together again."""
        lines: list[PrintedLine] = []
        for found in _FRAGMENT.finditer(_NUMBER_AFTER_WORD.sub(self._without_note_mark, self._text)):
            if not (part := self._fragment(found)).text:
                continue
            if lines and (joined := _joined(lines[-1], part)):
                lines[-1] = joined
            else:
                lines.append(part)
        return lines


def _joined(line: PrintedLine, part: PrintedLine) -> PrintedLine | None:
    size, gap = max(line.size, part.size), part.left - line.right
    if abs(part.depth - line.depth) > 0.6 * size or not -size < gap < 2 * size:
        return None
    space = " " * (gap > 0.2 * size and part.text[0] not in ".,;:)")
    longer = max(line, part, key=lambda fragment: len(fragment.text))
    return replace(longer, text=line.text + space + part.text, left=line.left, right=part.right)


@contextmanager
def _opened(source: Source, content: bytes) -> Iterator[Any]:
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise InputError(f"{source.shown_name} is locked with a password: save a copy without it.") from error
        raise InputError(f"{source.shown_name} is damaged, or is not a PDF.") from error


def _pages(document: Any) -> Iterator[list[PrintedLine] | None]:
    """The lines of each page, or None for one that is only a picture."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    for number, page in enumerate(document, 1):
        with closing(page):
            lines = _PageText(page, number).lines()
            has_prose = sum(map(str.isalpha, "".join(line.text for line in lines))) >= _FEW_LETTERS
            yield lines if has_prose or not any(page.get_objects([FPDF_PAGEOBJ_IMAGE])) else None


def _paragraphs(source: Source, content: bytes) -> list[Paragraph]:
    with _opened(source, content) as document:
        pages = list(_pages(document))
    if scanned := pages.count(None):
        first = pages.index(None) + 1
        source.omission = f"{scanned:,} of {len(pages):,} pages as pictures with no text, the first being page {first}"
    return paragraphs_of([lines for lines in pages if lines])


def read(source: Source, stream: io.BufferedReader) -> Iterator[Line]:
    if not find_spec("pypdfium2"):
        raise MissingExtraError(f"Reading {source.name}", "documents")
    content = read_whole(source, stream, MAX_BINARY_MB)
    with _opened(source, content) as document:
        if not any(_pages(document)):
            raise InputError(f"{source.shown_name} has no text layer: if it is a scan, put it through OCR first.")
    return paragraph_lines(source, lambda: _paragraphs(source, content))
