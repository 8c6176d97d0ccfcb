"""Turtle that reads and diffs well, and its line-based relatives N-Triples and N-Quads."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from kgx.rdf.layout import NAMES_CACHED, BlankNames, Description, Shortener, descriptions, usable_prefixes
from kgx.rdf.rows import TYPE, Literal, Row, Term, is_blank
from kgx.rdf.vocabulary import RDF, XSD

_SPECIAL_IN_IRI = re.compile(r'[\x00-\x1f\s<>"{}|^`\\]')
_SPECIAL_IN_TEXT = re.compile(r'[\x00-\x1f"\\\x7f\x85\u2028\u2029]')
_ESCAPES = {'"': r"\"", "\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
# Parsers rewrite a bare 007 or 1e3, so only these forms go without quotes.
_BARE = {
    XSD + "integer": re.compile(r"0|-?[1-9][0-9]{0,17}"),
    XSD + "decimal": re.compile(r"(?:0|-?[1-9][0-9]{0,17})\.[0-9]{1,5}"),
    XSD + "boolean": re.compile(r"true|false"),
}
_INDENT = "    "
_DEEPEST_NESTING = 6


def _code_point(match: re.Match[str]) -> str:
    return rf"\u{ord(match[0]):04X}"


def _full_iri(iri: str) -> str:
    return f"<{_SPECIAL_IN_IRI.sub(_code_point, iri)}>"


def _quoted(literal: Literal, name: Callable[[str], str]) -> str:
    text = _SPECIAL_IN_TEXT.sub(lambda match: _ESCAPES.get(match[0]) or _code_point(match), literal.text)
    if literal.language:
        return f'"{text}"@{literal.language}'
    return f'"{text}"^^{name(literal.datatype)}' if literal.datatype else f'"{text}"'


def quad_lines(graphs: Mapping[str | None, Iterable[Row]]) -> Iterator[str]:
    blanks = BlankNames()

    @lru_cache(NAMES_CACHED)
    def name(resource: str) -> str:
        return f"_:{blanks[resource]}" if is_blank(resource) else _full_iri(resource)

    for graph, rows in graphs.items():
        end = f" {name(graph)} .\n" if graph else " .\n"
        for subject, predicate, value in rows:
            start = f"{name(subject)} {name(predicate)}"
            yield f"{start} {name(value) if isinstance(value, str) else _quoted(value, name)}{end}"


class TurtleWriter:
    """A block for each subject and a line for each value. A blank node used once is written where it is used."""

    def __init__(self, rows: Sequence[Row], prefixes: Mapping[str, str]) -> None:
        self._prefixes = usable_prefixes(prefixes)
        self._shortened = Shortener(self._prefixes)
        self._unwritten = descriptions(rows)
        uses = Counter(value for _, _, value in rows)
        self._nestable = {node for node, count in uses.items() if count == 1 and is_blank(node)}
        self._blanks = BlankNames()
        self._name = lru_cache(NAMES_CACHED)(self._find_name)

    def blocks(self) -> Iterator[str]:
        yield "".join(f"@prefix {prefix}: {_full_iri(iri)} .\n" for prefix, iri in self._prefixes.items())
        # A nestable node is left over when it lies too deep, or on a cycle.
        for subject in sorted(self._unwritten, key=self._nestable.__contains__):
            if subject in self._unwritten:
                self._nestable.discard(subject)
                yield self.block(subject, self._unwritten.pop(subject))

    def block(self, subject: str, description: Description) -> str:
        return f"\n{self._name(subject)}\n{self._properties(description, 1)} .\n"

    def _find_name(self, resource: str) -> str:
        if is_blank(resource):
            return f"_:{self._blanks[resource]}"
        return self._shortened(resource) or _full_iri(resource)

    def _properties(self, description: Description, depth: int) -> str:
        indent = _INDENT * depth
        next_value = f" ,\n{indent}{_INDENT}"
        return " ;\n".join(
            f"{indent}{'a' if predicate == TYPE else self._name(predicate)} "
            + next_value.join([self._value(value, depth) for value in values])
            for predicate, values in description.items()
        )

    def _value(self, value: Term, depth: int) -> str:
        if isinstance(value, Literal):
            bare = _BARE.get(value.datatype)
            return value.text if bare and bare.fullmatch(value.text) else _quoted(value, self._name)
        if value not in self._nestable or depth > _DEEPEST_NESTING:
            return self._name(value)
        indent = _INDENT * depth
        if cells := self._list_cells(value):
            members = [self._unwritten.pop(cell)[RDF + "first"][0] for cell in cells]
            lines = "".join(f"{indent}{_INDENT}{self._value(member, depth + 1)}\n" for member in members)
            return f"(\n{lines}{indent})"
        description = self._unwritten.pop(value, None)
        return f"[\n{self._properties(description, depth + 1)}\n{indent}]" if description else "[]"

    def _list_cells(self, cell: Term) -> list[str]:
        """The cells of the list that starts here, if it is nothing but a list."""
        cells = []
        while isinstance(cell, str) and cell in self._nestable:
            description = self._unwritten.get(cell, {})
            if {name: len(values) for name, values in description.items()} != {RDF + "first": 1, RDF + "rest": 1}:
                break
            cells.append(cell)
            cell = description[RDF + "rest"][0]
        return cells if cell == RDF + "nil" else []
