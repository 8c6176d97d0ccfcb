"""RDF files into rows, as they were written. Reading opens no URL and no other file."""

import json
import re
from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain, count
from pathlib import Path

import pyoxigraph
from pyoxigraph import BlankNode, NamedNode, Quad, RdfFormat

from kgx.errors import InputError
from kgx.options import Format
from kgx.rdf.rows import Index, Literal, Row, Term
from kgx.rdf.vocabulary import RDF, XSD
from kgx.rdf.xml import PlainXml, canonical_fragment, is_plain
from kgx.text.sources import Source, one_source

FALLBACK_BASE = "http://example.org/thesaurus/"
"""For relative IRIs in a file that declares no base. The file's own address would differ between machines."""

_XML_START = re.compile(r"\s*<(?:[?!]|[\w:.-]+\s[^<>]*xmlns|(?:rdf:RDF|html)>)")
_JSON_START = re.compile(r"\s*(?:\[\s*)?\{|\s*\[\s*\]\s*$")
_ERROR_PLACE = re.compile(r"^Parser error [^:]*: ")
_FORMATS = {
    RdfFormat.TURTLE: Format.TURTLE,
    RdfFormat.N_QUADS: Format.N_QUADS,
    RdfFormat.RDF_XML: Format.RDF_XML,
    RdfFormat.JSON_LD: Format.JSON_LD,
}

# The parser lower-cases language tags and drops xsd:string. Such text is masked from it, and restored in every term.
# A pattern each, as a search for one literal start is many times as fast. No mask may hold another.
_FRAGILE_NAMES = [re.compile(name) for name in ("kgxmask", "XMLSchema(?=#)", 'XMLLiteral(?=")')]
_CASED_TAG = r"(?=[a-z0-9-]*[A-Z])(?=[A-Za-z])(?:-?(?!kgxmask)[A-Za-z0-9])+"
_FRAGILE = {
    RdfFormat.TURTLE: [*_FRAGILE_NAMES, re.compile(rf"@(?<=[\"']@)({_CASED_TAG})")],
    RdfFormat.RDF_XML: [*_FRAGILE_NAMES, re.compile(rf"xml:lang=\"({_CASED_TAG})")],
    RdfFormat.JSON_LD: _FRAGILE_NAMES,
}
_MASK = re.compile(r"kgxmask-([0-9a-f]+)z")


@dataclass
class Document:
    """An RDF file. `graphs` holds its rows by graph name, with None for the default graph.

    `turtle` is the file's text, if it is Turtle that means the same wherever it is saved.
    """

    name: str
    graphs: dict[str | None, list[Row]]
    prefixes: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    format: Format = Format.TURTLE
    turtle: str | None = field(default=None, repr=False)

    @cached_property
    def rows(self) -> list[Row]:
        """The rows of all graphs in file order, each once."""
        return list(dict.fromkeys(chain.from_iterable(self.graphs.values())))

    @property
    def terms(self) -> set[Term]:
        return set(chain.from_iterable(self.rows))

    @cached_property
    def index(self) -> Index:
        return Index(self.rows)

    @property
    def main_graph(self) -> str | None:
        return max(self.graphs, key=lambda name: len(self.graphs[name]), default=None)

    def with_rows(self, rows: Iterable[Row]) -> "Document":
        return replace(self, graphs=self.graphs | {self.main_graph: [*self.graphs.get(self.main_graph, ()), *rows]})

    def without_rows(self, rows: Container[Row]) -> "Document":
        return replace(self, graphs={name: [r for r in old if r not in rows] for name, old in self.graphs.items()})


def read_rdf(given: str | Path | Source) -> Document:
    """Turtle, N-Triples, N-Quads, RDF/XML or JSON-LD, gzipped or not. The content tells which, not the name."""
    source = one_source(given)
    with source.open_text() as stream:
        text, encoding = stream.read(), stream.encoding
    name = source.shown_name
    try:
        if _XML_START.match(text):
            return _read_xml(name, text, encoding)
        return _read_json(name, text) if _JSON_START.match(text) else _read_turtle(name, text)
    except SyntaxError as error:
        raise InputError(_explained(name, error)) from error


def _read_xml(name: str, text: str, encoding: str | None) -> Document:
    if is_plain(text):
        with suppress(SyntaxError):  # the long way finds its line
            return _parse(name, text, RdfFormat.RDF_XML)
    xml = PlainXml(text, encoding)
    try:
        return _parse(name, xml.text, RdfFormat.RDF_XML)
    except SyntaxError as error:
        error.lineno = xml.line_of_first_error()
        raise


def _read_json(name: str, text: str) -> Document:
    try:
        json.loads(text)  # the RDF parser has no limit on nesting, and its time grows with the square of it
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply: save it as flattened JSON-LD, or as Turtle.") from error
    except json.JSONDecodeError as error:
        raise SyntaxError(error.msg, (None, error.lineno, None, None)) from error
    return _parse(name, text, RdfFormat.JSON_LD)


def _read_turtle(name: str, text: str) -> Document:
    """N-Triples is Turtle. N-Quads looks like it up to the first graph name, so the reading that gets further wins."""
    errors = []
    for syntax in RdfFormat.TURTLE, RdfFormat.N_QUADS:
        try:
            return _parse(name, text, syntax)
        except SyntaxError as error:
            errors.append(error)
    raise max(errors, key=lambda error: error.lineno or 0)


def _explained(name: str, error: SyntaxError) -> str:
    if re.search("remote context|LoadDocumentCallback", error.msg):
        return f"{name} takes its JSON-LD context from another address, which kgx never opens: paste the context in."
    cause = " ".join(_unmasked(_ERROR_PLACE.sub("", error.msg)).split())[:200].rstrip(".")
    return f"{name}{f', line {error.lineno},' if error.lineno else ''} is not valid RDF: {cause}."


def _masked(match: re.Match[str]) -> str:
    fragile = match[match.lastindex or 0]
    return f"{match[0].removesuffix(fragile)}kgxmask-{fragile.encode().hex()}z"


def _unmasked(text: str) -> str:
    return _MASK.sub(lambda match: bytes.fromhex(match[1]).decode(), text) if "kgxmask" in text else text


def _parse(name: str, text: str, syntax: RdfFormat) -> Document:
    masked = text
    for fragile in _FRAGILE.get(syntax, _FRAGILE[RdfFormat.TURTLE]):
        masked = fragile.sub(_masked, masked)
    parser = pyoxigraph.parse(masked, syntax, base_iri=FALLBACK_BASE, lenient=True)
    graphs = _graphs(parser, syntax)
    document = Document(name, graphs, {prefix: _unmasked(iri) for prefix, iri in sorted(parser.prefixes.items())})
    document.format = _FORMATS[syntax]
    if FALLBACK_BASE not in text and any(row[0].startswith(FALLBACK_BASE) for row in document.rows):
        document.notes.append(f"{name} has relative IRIs and declares no base, so they start with {FALLBACK_BASE}.")
    elif syntax == RdfFormat.TURTLE:
        document.turtle = text
    return document


def _graphs(quads: Iterable[Quad], syntax: RdfFormat) -> dict[str | None, list[Row]]:
    numbers = count(1)

    @cache
    def resource(node: object) -> str:
        if isinstance(node, NamedNode):
            return _unmasked(node.value)
        if isinstance(node, BlankNode):
            return f"_:b{next(numbers)}"  # the parser's own names are random
        raise SyntaxError("the triple terms of RDF 1.2 are not supported")

    def literal(node: pyoxigraph.Literal) -> Literal:
        text = _unmasked(node.value)
        if (language := node.language) is not None:
            if node.direction:
                raise SyntaxError("the text directions of RDF 1.2 are not supported")
            return Literal(text, _unmasked(language))
        datatype = node.datatype
        if datatype.value == RDF + "XMLLiteral" and syntax == RdfFormat.RDF_XML:
            text = canonical_fragment(text)
        return Literal(text, "", "" if datatype.value == XSD + "string" else resource(datatype))

    graphs: dict[str | None, list[Row]] = {}
    for subject, predicate, target, graph in quads:
        name = None if isinstance(graph, pyoxigraph.DefaultGraph) else resource(graph)
        value: Term = literal(target) if isinstance(target, pyoxigraph.Literal) else resource(target)
        # A JSON-LD key that the context does not define is no triple.
        if ":" in (property_iri := resource(predicate)):
            graphs.setdefault(name, []).append((resource(subject), property_iri, value))
    return graphs
