"""Flat JSON-LD with its context inline and a line for each value."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain

from kgx.rdf.layout import NAMES_CACHED, BlankNames, Description, Shortener, descriptions, usable_prefixes
from kgx.rdf.rows import TYPE, Graphs, Literal, Row, Term, is_blank

_json = json.JSONEncoder(ensure_ascii=False).encode
_GAP = "\0"  # JSON never has it raw


def _block(opening: str, items: Sequence[str], closing: str) -> str:
    body = ",\n".join(items).replace("\n", "\n  ")
    return f"{opening}\n  {body}\n{closing}" if items else opening + closing


def _iris(graphs: Graphs) -> Iterator[str]:
    yield from filter(None, graphs)
    for term in set(chain.from_iterable(chain.from_iterable(graphs.values()))):
        yield term.datatype if isinstance(term, Literal) else term


class JsonLdWriter:
    def __init__(self, graphs: Graphs, prefixes: Mapping[str, str]) -> None:
        self._graphs, self._blanks = graphs, BlankNames()
        # With a prefix "urn", a parser would expand every IRI that starts with "urn:".
        schemes = {iri.partition(":")[0] for iri in chain(_iris(graphs), prefixes.values())}
        self._context = {
            prefix: iri
            for prefix, iri in usable_prefixes(prefixes).items()
            if prefix and prefix not in schemes and iri.endswith(("/", "#", ":"))
        }
        self._shortened = Shortener(self._context)
        self._name = lru_cache(NAMES_CACHED)(self._find_name)

    def text(self) -> str:
        nodes = self._nodes(self._graphs.get(None, ()))
        nodes += [self._named(name, self._nodes(rows)) for name, rows in self._graphs.items() if name]
        return self._document(nodes)

    def streamed(self, name: str | None, described: Iterable[tuple[str, Description]]) -> Iterator[str]:
        """One graph, a node at a time. Its IRIs must have no scheme that the writer's own graphs lack."""
        opening, _, closing = self._document([self._named(name, [_GAP]) if name else _GAP]).partition(_GAP)
        new_line = opening[opening.rindex("\n") :]
        yield opening
        for number, (subject, description) in enumerate(described):
            yield ((",\n" if number else "") + self._node(subject, description)).replace("\n", new_line)
        yield closing

    def _named(self, name: str, nodes: Sequence[str]) -> str:
        return _block("{", [f'"@id": {self._name(name)}', _block('"@graph": [', nodes, "]")], "}")

    def _document(self, nodes: Sequence[str]) -> str:
        context = _block("{", [f"{_json(prefix)}: {_json(iri)}" for prefix, iri in self._context.items()], "}")
        return _block("{", [f'"@context": {context}', _block('"@graph": [', nodes, "]")], "}\n")

    def _find_name(self, resource: str) -> str:
        return _json(f"_:{self._blanks[resource]}" if is_blank(resource) else self._shortened(resource) or resource)

    def _nodes(self, rows: Sequence[Row]) -> list[str]:
        return [self._node(subject, description) for subject, description in descriptions(rows).items()]

    def _node(self, subject: str, description: Description) -> str:
        entries = [f'"@id": {self._name(subject)}']
        for predicate, values in description.items():
            if predicate == TYPE and all(isinstance(value, str) for value in values):
                key, items = '"@type"', [self._name(value) for value in values]
            else:
                key, items = self._name(predicate), [self._value(value) for value in values]
            entries.append(f"{key}: {items[0] if len(items) == 1 else _block('[', items, ']')}")
        return _block("{", entries, "}")

    def _value(self, value: Term) -> str:
        if isinstance(value, str):
            return f'{{"@id": {self._name(value)}}}'
        if value.language:
            return f'{{"@value": {_json(value.text)}, "@language": {_json(value.language)}}}'
        if value.datatype:
            return f'{{"@value": {_json(value.text)}, "@type": {self._name(value.datatype)}}}'
        return _json(value.text)
