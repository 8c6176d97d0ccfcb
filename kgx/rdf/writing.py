"""Triples into a file, or into an rdflib graph.

The writers are kgx's own because those of the libraries rewrite numbers, language tags and datatypes.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING, BinaryIO

import pyoxigraph

from kgx.errors import OutputError
from kgx.options import Format
from kgx.rdf.json_ld import JsonLdWriter
from kgx.rdf.rdf_xml import RdfXmlWriter
from kgx.rdf.rows import Graphs, Literal, Row, Term
from kgx.rdf.turtle import TurtleWriter, quad_lines
from kgx.rdf.vocabulary import XSD

if TYPE_CHECKING:
    import rdflib

WITH_NAMED_GRAPHS = Format.N_QUADS, Format.JSON_LD


def write_graphs(graphs: Graphs, stream: BinaryIO, format: Format, prefixes: Mapping[str, str]) -> None:
    """Write subjects in the order given. A format without named graphs gets the rows of all graphs together."""
    stream.writelines(piece.encode() for piece in _pieces(graphs, format, prefixes))


def write_rows(rows: Iterable[Row], stream: BinaryIO, format: Format, prefixes: Mapping[str, str]) -> None:
    write_graphs({None: list(rows)}, stream, format, prefixes)


def write_triples(
    triples: Iterable[pyoxigraph.Triple],
    stream: BinaryIO,
    format: Format,
    prefixes: Mapping[str, str],
    graph: str | None = None,
) -> None:
    """`graph` names the graph, in the formats that have named graphs."""
    write_graphs({graph or None: list(rows_of(triples))}, stream, format, prefixes)


def rows_of(triples: Iterable[pyoxigraph.Triple]) -> Iterator[Row]:
    return ((_resource(subject), predicate.value, _term(value)) for subject, predicate, value in triples)


def _resource(node: object) -> str:
    return node.value if isinstance(node, pyoxigraph.NamedNode) else str(node)


def _term(node: object) -> Term:
    if not isinstance(node, pyoxigraph.Literal):
        return _resource(node)
    is_text = node.language or node.datatype.value == XSD + "string"
    return Literal(node.value, node.language or "", "" if is_text else node.datatype.value)


def _pieces(graphs: Graphs, format: Format, prefixes: Mapping[str, str]) -> Iterable[str]:
    if format == Format.N_QUADS:
        return quad_lines(graphs)
    if format == Format.JSON_LD:
        return [JsonLdWriter(graphs, prefixes).text()]
    rows = list(dict.fromkeys(chain.from_iterable(graphs.values())))
    if format == Format.N_TRIPLES:
        return quad_lines({None: rows})
    if format == Format.TURTLE:
        return TurtleWriter(rows, prefixes).blocks()
    if format == Format.RDF_XML:
        return RdfXmlWriter(rows, prefixes).blocks()
    raise OutputError(f"{format} is not an RDF format: choose ttl, nt, nq, xml or jsonld.")


def to_rdflib(triples: Iterable[pyoxigraph.Triple], prefixes: Mapping[str, str]) -> "rdflib.Graph":
    return rows_to_rdflib(rows_of(triples), prefixes)


def rows_to_rdflib(rows: Iterable[Row], prefixes: Mapping[str, str]) -> "rdflib.Graph":
    import rdflib

    def node(term: Term) -> rdflib.term.Identifier:
        if isinstance(term, Literal):
            return rdflib.Literal(term.text, term.language or None, term.datatype or None, normalize=False)
        return rdflib.BNode(f"{graph.identifier}{term[2:]}") if term.startswith("_:") else rdflib.URIRef(term)

    graph = rdflib.Graph()
    for prefix, namespace in prefixes.items():
        graph.bind(prefix, namespace, replace=True)
    for subject, predicate, value in rows:
        graph.add((node(subject), node(predicate), node(value)))
    return graph
