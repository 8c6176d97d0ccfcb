"""Flat RDF/XML: an element for each subject and a line for each value."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

from kgx.errors import OutputError
from kgx.rdf.layout import BlankNames, Description, descriptions, usable_prefixes
from kgx.rdf.rows import TYPE, Row, Term, is_blank
from kgx.rdf.vocabulary import RDF, SKOS
from kgx.rdf.xml import NOT_IN_XML, xml_attribute, xml_text

_LOCAL_NAME = re.compile(r"[A-Za-z_À-ÖØ-öø-ÿ][A-Za-z0-9_À-ÖØ-öø-ÿ.-]*\Z")
_SYNTAX_NAMES = {RDF + name for name in ("RDF", "Description", "ID", "about", "parseType", "resource", "li", "nodeID")}
_NODE_ELEMENTS = SKOS + "Concept", SKOS + "ConceptScheme", SKOS + "Collection", RDF + "Statement", RDF + "Property"


class RdfXmlWriter:
    def __init__(self, rows: Sequence[Row], prefixes: Mapping[str, str]) -> None:
        self._rows, self._blanks = rows, BlankNames()
        declared = {name: iri for name, iri in usable_prefixes(prefixes).items() if name not in ("xml", "xmlns")}
        self._namespaces = declared | {"rdf": RDF}
        self._prefixes = {iri: prefix for prefix, iri in self._namespaces.items()}
        self._tag = cache(self._find_tag)

    def blocks(self) -> Iterator[str]:
        return self._document([self._element(subject, values) for subject, values in descriptions(self._rows).items()])

    def streamed(self, described: Iterable[tuple[str, Description]], predicates: Iterable[str]) -> Iterator[str]:
        """Namespaces are declared first, so `predicates` must have each that no prefix covers."""
        for predicate in predicates:
            self._tag(predicate)
        return self._document(self._element(subject, values) for subject, values in described)

    def _document(self, elements: Iterable[str]) -> Iterator[str]:
        yield '<?xml version="1.0" encoding="UTF-8"?>\n<rdf:RDF'
        for prefix, iri in sorted(self._namespaces.items()):
            yield f"\n    xmlns{':' if prefix else ''}{prefix}={xml_attribute(iri)}"
        yield ">\n"
        yield from elements
        yield "\n</rdf:RDF>\n"

    def _find_tag(self, iri: str) -> str:
        local = _LOCAL_NAME.search(iri)
        if not local or iri in _SYNTAX_NAMES:
            raise OutputError(f"RDF/XML cannot name the property {iri}: write Turtle instead.")
        namespace = iri[: local.start()]
        if namespace not in self._prefixes:
            names = (f"ns{number}" for number in range(1, len(self._namespaces) + 2))
            free = next(name for name in names if name not in self._namespaces)
            self._prefixes[namespace], self._namespaces[free] = free, namespace
        return f"{self._prefixes[namespace]}:{local[0]}".removeprefix(":")

    def _reference(self, attribute: str, resource: str) -> str:
        if is_blank(resource):
            return f'rdf:nodeID="{self._blanks[resource]}"'
        return f"{attribute}={xml_attribute(resource)}"

    def _element(self, subject: str, description: Description) -> str:
        types, tag = description.get(TYPE), "rdf:Description"
        if types and types[0] in _NODE_ELEMENTS:
            tag = self._tag(types.pop(0))
        start = f"<{tag} {self._reference('rdf:about', subject)}>"
        lines = [self._property(self._tag(name), value) for name, values in description.items() for value in values]
        element = f"\n  {start}\n{''.join(lines)}  </{tag}>\n"
        if NOT_IN_XML.search(element):
            raise OutputError(f"RDF/XML cannot hold a control character that {subject} has: write Turtle instead.")
        return element

    def _property(self, tag: str, value: Term) -> str:
        if isinstance(value, str):
            return f"    <{tag} {self._reference('rdf:resource', value)}/>\n"
        attribute = ""
        if value.language:
            attribute = f" xml:lang={xml_attribute(value.language)}"
        elif value.datatype:
            attribute = f" rdf:datatype={xml_attribute(value.datatype)}"
        return f"    <{tag}{attribute}>{xml_text(value.text)}</{tag}>\n"
