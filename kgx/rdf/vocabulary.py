"""Namespaces, kgx's own properties, and the IRIs of an extraction."""

import hashlib
import json
import re
from urllib.parse import quote

from pyoxigraph import NamedNode

from kgx.errors import InputError
from kgx.graph import BROADER, INSTANCE_OF, RELATED, SAME_AS

KGX = "urn:kgx:vocabulary#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
XSD = "http://www.w3.org/2001/XMLSchema#"
PREFIXES = {"kgx": KGX, "rdf": RDF, "rdfs": RDFS, "skos": SKOS, "xsd": XSD}
GRAPH_FORMAT_VERSION = 1

_SPECIAL_PREDICATES = {
    BROADER: SKOS + "broader",
    RELATED: SKOS + "related",
    INSTANCE_OF: KGX + "instanceOf",
    SAME_AS: KGX + "synonymOf",
}


def predicate_iri(relation: str) -> str:
    """`component_of` is kgx:componentOf."""
    first, *rest = re.findall(r"[^\W_]+", relation.lower())
    return _SPECIAL_PREDICATES.get(relation) or KGX + first + "".join(map(str.title, rest))


def property_label(iri: str) -> str:
    return re.sub(r"(?=[A-Z])", " ", iri.removeprefix(KGX)).lower()


def checked_iri(iri: str, option: str) -> str:
    try:
        return NamedNode(iri).value
    except ValueError as error:
        raise InputError(f'{option} needs an absolute IRI such as https://example.org/terms/, not "{iri}".') from error


class Namespace:
    """The IRIs under one base. A node's has no further "/", so it never collides with the others."""

    def __init__(self, base: str) -> None:
        self.base = checked_iri(base, "--base") + ("" if base.endswith(("/", "#", ":", "_", "-", "=")) else "/")
        self.scheme = f"{self.base}scheme/concepts"

    def node(self, key: str) -> str:
        return self.base + "-".join(quote(word, safe="").replace("-", "%2D") for word in key.split())

    def hashed(self, kind: str, *content: object) -> str:
        digest = hashlib.blake2b(json.dumps(content).encode(), digest_size=10).hexdigest()
        return f"{self.base}{kind}/{digest}"
