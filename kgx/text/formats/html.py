"""The prose of an HTML page, without its menus and code. Markdown and Word are read through this too."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, TextIO, cast

from kgx.errors import InputError
from kgx.text.formats.limits import MAX_MARKUP_MB, read_whole
from kgx.text.lines import Line, Paragraph, Piece, paragraph_lines
from kgx.text.lists import LIST_OF_KINDS
from kgx.text.sources import Source
from kgx.text.wrapping import LIST_MARKER

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

LINE_ATTRIBUTE = "data-kgx-line"
"""In HTML made from another format, the line of the original that an element starts on."""

_BLOCKS = re.compile(
    "address|article|aside|blockquote|body|caption|center|d[dlt]|details|dialog|div|fieldset|figcaption|figure|footer"
    "|form|h[1-6r]|header|hgroup|legend|li|main|menu|nav|[ou]l|p|pre|section|summary|table|t[dhr]"
)
_NOT_PROSE = re.compile(
    "audio|button|canvas|del|dialog|footer|iframe|listing|math|menu|nav|noscript|object|pre|r[pt]|s|script|select"
    "|strike|style|svg|template|textarea|title|video|xmp"
)
_ROLES = re.compile("banner|complementary|contentinfo|(alert)?dialog|doc-(noteref|toc)|menu(bar)?|navigation|search")
_FURNITURE = re.compile(
    r"(?<![a-z])(?:nav(?:bar|box|igation)?|menu(?:bar)?|sidebar|breadcrumbs?|footer|masthead|toc|pagination|headerlink"
    r"|editsection|cookie[-_]?(?:banner|bar|consent|notice)|(?:site|page)[-_]?header|sr-only|visually-?hidden)(?![a-z])"
    r"|^header$",
    re.IGNORECASE,
)
_INVISIBLE = re.compile(r"display:\s*none|visibility:\s*hidden")
_NOTE_MARK = re.compile(r"\[[^\]]{1,24}\]|[\d\s,–*†‡#¶↑↩\ufe0e-]+")
_SPACES = re.compile(r"[ \t\f]+")
_MENU_SHARE = 0.8
_DEEPEST_INDENT = 8


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _text_of(element: "Element") -> str:
    return "".join(map(str, element.itertext()))


def _is_note_mark(element: "Element") -> bool:
    """A link such as "[3]", or a raised one such as "3". A raised number that is no link may be a power."""
    if element.tag != "sup" and not (element.tag == "a" and element.get("href", "").startswith("#")):
        return False
    text = _text_of(element).strip()
    is_raised_link = element.find("a" if element.tag == "sup" else "sup") is not None
    return bool(_NOTE_MARK.fullmatch(text)) and (is_raised_link or not text[0].isdigit())


class _Page:
    """Tells a page's content from what surrounds it."""

    def __init__(self, root: "Element") -> None:
        marked = chain(root.iterfind(".//main"), root.iterfind(".//*[@role='main']"))
        self.main = {element for element in marked if _text_of(element).strip()} or {root}
        self._around_main = {ancestor for main in self.main for ancestor in main.iterancestors()}
        self._prose = sum(len(_text_of(paragraph)) for paragraph in root.iter("p"))
        self._length = len(_text_of(root))

    def leaves_out(self, element: "Element") -> bool:
        if element in self.main or element in self._around_main or element.tag == "body":
            return False
        if element.tag in ("header", "aside") and next(element.iterancestors("article", "main"), None) is None:
            return True
        return bool(
            _NOT_PROSE.fullmatch(element.tag)
            or _ROLES.fullmatch(element.get("role", ""))
            or element.get("hidden") is not None
            or element.get("aria-hidden") == "true"
            or _INVISIBLE.search(element.get("style", ""))
            or _is_note_mark(element)
            or self._is_furniture(element)
        )

    def _is_furniture(self, element: "Element") -> bool:
        # A section's id is made from its heading, and a wrapper round the content may be called "has-sidebar".
        is_section = element.tag in ("section", "article", "h1", "h2", "h3", "h4", "h5", "h6")
        names = [*element.get("class", "").split(), "" if is_section else element.get("id", "")]
        if not any(map(_FURNITURE.search, names)):
            return False
        prose = sum(len(_text_of(paragraph)) for paragraph in element.iter("p"))
        return 2 * prose <= self._prose and 2 * len(_text_of(element)) <= self._length


class _Collector:
    """Gathers text into paragraphs, with white space as a browser shows it, and counts the file's lines."""

    def __init__(self) -> None:
        self.paragraphs: list[Paragraph] = []
        self.line = 1
        self._depth, self._opens_item = 0, False
        self._lists_kinds = False  # if so, a list of links is no menu
        self._pieces: Paragraph = []
        self._linked_letters = 0

    def add(self, text: str, *, is_link: bool) -> None:
        self._linked_letters += _letters(text) if is_link else 0
        for number, part in enumerate(text.split("\n")):
            self.line += number > 0
            part = _SPACES.sub(" ", " " * (number > 0) + part)
            if not self._pieces or self._pieces[-1].text[-1] in " \n":
                part = part.lstrip()
            if part:
                self._pieces.append(Piece(f"line {self.line}", part))

    def mark_item(self, *, starts: bool) -> None:
        """List items are written as in plain text: a dash, and an indent for what lies inside."""
        self._depth += 1 if starts else -1
        self._opens_item = starts

    def break_line(self) -> None:
        if self._pieces:
            self._pieces.append(Piece(self._pieces[-1].location, "\n"))

    def end_paragraph(self) -> None:
        while self._pieces and self._pieces[-1].text.isspace():
            self._pieces.pop()
        text = "".join(piece.text for piece in self._pieces)
        is_menu = self._linked_letters >= _MENU_SHARE * _letters(text) and not text.rstrip().endswith(".")
        if text and not self._depth:
            self._lists_kinds = bool(LIST_OF_KINDS.search(text.rstrip()))
        if text and (not is_menu or (self._depth and self._lists_kinds)):
            location, opening = self._pieces[0]
            margin = "  " * min(self._depth - self._opens_item, _DEEPEST_INDENT)
            margin += "- " if self._opens_item and not LIST_MARKER.match(text) else ""
            self.paragraphs.append([Piece(location, margin + opening), *self._pieces[1:]])
        self._opens_item &= not text
        self._pieces, self._linked_letters = [], 0


def _parse(source: Source, markup: str) -> list["Element"]:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(re.sub(r"\r\n?", "\n", markup).encode(), parser)
    if any(entry.type_name == "ERR_RESOURCE_LIMIT" for entry in parser.error_log):
        raise InputError(f"{source.shown_name} nests its elements too deeply to be read.")
    # What follows a stray </html> becomes a second root.
    return [] if root is None else [root, *root.itersiblings("html")]


def _events(root: "Element") -> Iterator[tuple[str, "Element", str, bool]]:
    """Each start, end and comment in order: its element, the text that follows, and whether that text is content."""
    from lxml import etree

    page, left_out, open_mains = _Page(root), None, 0
    for event, element in etree.iterwalk(root, events=("start", "end", "comment", "pi")):
        if element in page.main:
            open_mains += 1 if event == "start" else -1
        if event == "start" and left_out is None and page.leaves_out(element):
            left_out = element
        elif event == "end" and element is left_out:
            left_out = None
        elif event in ("comment", "pi"):
            yield event, element, element.text or "", False
        text = element.text if event == "start" else element.tail
        yield event, element, text or "", open_mains > 0 and left_out is None


def paragraphs_of(source: Source, markup: str, *, is_converted: bool = False) -> list[Paragraph]:
    collector, links = _Collector(), 0
    for event, element, text, is_content in chain.from_iterable(map(_events, _parse(source, markup))):
        if event == "start" and not is_converted:
            collector.line = max(collector.line, cast("int", element.sourceline) or 0)
        elif event == "start" and (line := element.get(LINE_ATTRIBUTE, "")).isdecimal():
            collector.line = int(line)
        if element.tag == "a" and element.get("href") is not None:
            links += 1 if event == "start" else -1
        if element.tag == "li":
            collector.end_paragraph()
            collector.mark_item(starts=event == "start")
        if not is_content:
            collector.line += text.count("\n")
            continue
        if _BLOCKS.fullmatch(str(element.tag)):
            collector.end_paragraph()
        elif (event, element.tag) == ("start", "br"):
            collector.break_line()
        collector.add(text, is_link=links > 0)
    collector.end_paragraph()
    return collector.paragraphs


def read(source: Source, text: TextIO) -> Iterator[Line]:
    markup = read_whole(source, text, MAX_MARKUP_MB)
    return paragraph_lines(source, lambda: paragraphs_of(source, markup))
