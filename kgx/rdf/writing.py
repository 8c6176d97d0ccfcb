"""Triples into a file, or into an rdflib graph.

The writers are kgx's own because those of the libraries rewrite numbers, language tags and datatypes.
"""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain, starmap
from typing import TYPE_CHECKING, BinaryIO

from kgx.errors import OutputError
from kgx.options import Format
from kgx.rdf.json_ld import JsonLdWriter
from kgx.rdf.layout import NAMES_CACHED, descriptions
from kgx.rdf.rdf_xml import RdfXmlWriter
from kgx.rdf.rows import Graphs, Literal, Row, Term
from kgx.rdf.triples import Triples
from kgx.rdf.turtle import TurtleWriter, quad_lines

if TYPE_CHECKING:
    import rdflib

WITH_NAMED_GRAPHS = Format.N_QUADS, Format.JSON_LD


def write_graphs(graphs: Graphs, stream: BinaryIO, format: Format, prefixes: Mapping[str, str]) -> None:
    """Write subjects in the order given. A format without named graphs gets the rows of all graphs together."""
    stream.writelines(piece.encode() for piece in _pieces(graphs, format, prefixes))


def write_rows(rows: Iterable[Row], stream: BinaryIO, format: Format, prefixes: Mapping[str, str]) -> None:
    write_graphs({None: list(rows)}, stream, format, prefixes)


def write_triples(
    triples: Triples, stream: BinaryIO, format: Format, prefixes: Mapping[str, str], name: str | None = None
) -> None:
    """What `write_graphs` would write for one graph, without ever holding all its rows or text."""
    described = chain.from_iterable(descriptions(rows).items() for rows in triples.by_subject())
    pieces: Iterable[str]
    if format == Format.TURTLE:
        writer = TurtleWriter((), prefixes)
        pieces = chain(writer.blocks(), starmap(writer.block, described))
    elif format == Format.RDF_XML:
        pieces = RdfXmlWriter((), prefixes).streamed(described, sorted({row[1] for row in triples.held()}))
    elif format == Format.JSON_LD:
        pieces = JsonLdWriter({name: list(triples.held())}, prefixes).streamed(name, described)
    else:
        pieces = quad_lines({name if format == Format.N_QUADS else None: triples})
    stream.writelines(piece.encode() for piece in pieces)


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


def rows_to_rdflib(rows: Iterable[Row], prefixes: Mapping[str, str]) -> "rdflib.Graph":
    import rdflib

    @lru_cache(NAMES_CACHED)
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
