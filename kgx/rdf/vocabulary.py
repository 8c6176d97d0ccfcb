"""Namespaces, kgx's own properties, and the IRIs of an extraction."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from urllib.parse import quote

from pyoxigraph import NamedNode

from kgx.errors import InputError
from kgx.graph import BROADER, INSTANCE_OF, IS_A, RELATED, SAME_AS

KGX = "urn:kgx:vocabulary#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
XSD = "http://www.w3.org/2001/XMLSchema#"
PREFIXES = {"kgx": KGX, "rdf": RDF, "rdfs": RDFS, "skos": SKOS, "xsd": XSD}
GRAPH_FORMAT_VERSION = 1
# Marks a predicate that a user chose for one of their model's relations.
RELATION_NAME = KGX + "relationName"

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


def checked_predicates(relations: Sequence[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """The IRI of each of a model's relations: the chosen one, or else kgx's own."""
    if unknown := sorted(chosen.keys() - set(relations)):
        raise InputError(f'"{unknown[0]}" gets a predicate, but the relations are: {", ".join(relations) or "none"}.')
    names: dict[str, str] = {}
    for relation in relations:
        iri = checked_iri(chosen.get(relation, predicate_iri(relation)), f'The predicate of "{relation}"')
        if iri != predicate_iri(relation):
            if relation in (IS_A, *_SPECIAL_PREDICATES) or iri.startswith(SKOS):
                raise InputError(f'"{relation}" cannot be {iri}: SKOS links come from the names is_a and same_as.')
            if iri.startswith((KGX, RDF)) or iri == RDFS + "label":
                raise InputError(f'"{relation}" cannot be {iri}: kgx keeps that namespace for its own use.')
        if names.setdefault(iri, relation) != relation:
            raise InputError(f'The relations "{names[iri]}" and "{relation}" would both be {iri}: use one name.')
    return {relation: iri for iri, relation in names.items()}


def own_predicates(relations: Sequence[str], chosen: object) -> dict[str, str]:
    """Those IRIs in a model.json, which a user may have edited, that are not kgx's own."""
    if not isinstance(chosen, dict) or not all(isinstance(iri, str) for iri in chosen.values()):
        raise InputError('The "predicates" of a model.json must map relation names to IRIs.')
    checked = checked_predicates(relations, chosen) if chosen else {}
    return {relation: iri for relation, iri in checked.items() if iri != predicate_iri(relation)}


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
