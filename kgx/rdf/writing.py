"""Triples into a file, or into an rdflib graph."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, BinaryIO

from pyoxigraph import NamedNode, Quad, RdfFormat, Triple, serialize

from kgx.options import Format

if TYPE_CHECKING:
    import rdflib

RDF_FORMATS = {
    Format.TURTLE: RdfFormat.TURTLE,
    Format.N_TRIPLES: RdfFormat.N_TRIPLES,
    Format.N_QUADS: RdfFormat.N_QUADS,
    Format.RDF_XML: RdfFormat.RDF_XML,
    Format.JSON_LD: RdfFormat.JSON_LD,
}


def write_triples(
    triples: Iterable[Triple], stream: BinaryIO, format: Format, prefixes: Mapping[str, str], graph: str | None = None
) -> None:
    """Write in the order given. `graph` names the graph, in the formats that have named graphs."""
    name = NamedNode(graph) if graph else None
    quads = (Quad(triple.subject, triple.predicate, triple.object, name) for triple in triples)
    serialize(quads, stream, RDF_FORMATS[format], prefixes=dict(prefixes))


def to_rdflib(triples: Iterable[Triple], prefixes: Mapping[str, str]) -> "rdflib.Graph":
    import rdflib

    graph = rdflib.Graph()
    for prefix, namespace in prefixes.items():
        graph.bind(prefix, namespace)
    return graph.parse(data=serialize(triples, format=RdfFormat.N_TRIPLES), format="nt")
