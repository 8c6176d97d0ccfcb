"""XML made plain for pyoxigraph, whose own parser takes a cut-off file for a whole one and knows no line numbers."""

import io
import re
from array import array
from contextlib import suppress
from typing import TYPE_CHECKING
from xml.etree.ElementTree import canonicalize
from xml.parsers import expat

import pyoxigraph

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

_DECLARED_ENCODING = re.compile(r"<\?xml[^>]*encoding=[\"'](?!utf)([\w.-]+)", re.I)
# What PlainXml rewrites: a DTD, comment or instruction, a carriage return, inline XML, and an attribute that is
# spaced out, in single quotes, or holds a tab, line end or reference.
_NOT_PLAIN = [
    re.compile(sign) for sign in ("<[!?]", "\r", "parseType", " =", "\t=", "\n=", r"=(?:[\s']|\"[^\"<]*[\t\n&])")
]
_SPECIAL_IN_TEXT = re.compile(r"[&<>\r]")
_SPECIAL_IN_ATTRIBUTE = re.compile(r'[&<>"\t\r\n]')
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}


def _entity(match: re.Match[str]) -> str:
    return _ENTITIES[match[0]]


def xml_text(text: str) -> str:
    return _SPECIAL_IN_TEXT.sub(_entity, text)


def xml_attribute(text: str) -> str:
    return f'"{_SPECIAL_IN_ATTRIBUTE.sub(_entity, text)}"'


def canonical_fragment(fragment: str) -> str:
    """The form that RDF gives to inline XML, without the namespaces that it does not use."""
    return canonicalize(f"<_>{fragment}</_>").removeprefix("<_>").removesuffix("</_>")


def is_plain(text: str) -> bool:
    """Whether a document is well-formed and needs no rewriting, as most large exports are."""
    body = text.find(">") if text.startswith("<?xml ") else 0
    if _DECLARED_ENCODING.match(text) or any(sign.search(text, body) for sign in _NOT_PLAIN):
        return False
    try:
        expat.ParserCreate().Parse(text, True)
    except expat.ExpatError:
        return False
    return True


class PlainXml:
    """A well-formed document with its entities expanded. Expat refuses an expansion bomb by itself."""

    def __init__(self, text: str, read_as: str | None) -> None:
        self._pieces: list[str] = []
        self._lines = array("L")
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = lambda name: self._add(f"</{name}>")
        parser.CharacterDataHandler = lambda data: self._add(xml_text(data))
        parser.ExternalEntityRefHandler = parser.SkippedEntityHandler = self._refuse_entity
        declared = _DECLARED_ENCODING.match(text)
        try:
            parser.Parse(text.encode(read_as) if declared and read_as else text, True)
        except expat.ExpatError as error:
            raise SyntaxError(expat.ErrorString(error.code), (None, error.lineno, None, None)) from error
        except (LookupError, ValueError) as error:
            raise SyntaxError("its encoding cannot be read, so save it as UTF-8") from error
        self.text = "".join(self._pieces)

    def _add(self, piece: str) -> None:
        self._pieces.append(piece)
        self._lines.append(self._parser.CurrentLineNumber)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._add(f"<{name}{''.join([f' {key}={xml_attribute(value)}' for key, value in attributes.items()])}>")

    def _refuse_entity(self, *_details: object) -> int:
        place = None, self._parser.CurrentLineNumber, None, None
        raise SyntaxError("an entity stands for another file, which kgx never opens", place)

    def line_of_first_error(self) -> int:
        """Found by handing the RDF parser one piece at a time."""
        trickle = _Trickle(self._pieces)
        with suppress(SyntaxError):
            for _ in pyoxigraph.parse(trickle, pyoxigraph.RdfFormat.RDF_XML, lenient=True):  # type: ignore[arg-type]
                pass
        return self._lines[trickle.given - 1]


class _Trickle(io.RawIOBase):
    def __init__(self, pieces: list[str]) -> None:
        self._pieces, self._current, self.given = pieces, io.BytesIO(), 0

    def readinto(self, buffer: "WriteableBuffer") -> int:
        while not (size := self._current.readinto(buffer)) and self.given < len(self._pieces):
            self._current = io.BytesIO(self._pieces[self.given].encode())
            self.given += 1
        return size
