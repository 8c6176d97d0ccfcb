"""An editor's decisions: the CSV file that `kgx review` writes and `kgx merge --decisions` applies.

People keep these files, so a column never changes its name or meaning, and unknown columns are ignored.
docs/review.md describes them.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from kgx.errors import InputError
from kgx.folding import Folding, tidy
from kgx.graph import RELATED, Node
from kgx.spreadsheet import plain_name, read_table
from kgx.text.sources import Source, find_sources

COLUMNS = ("decision", "kind", "term", "relation", "target", "rename_to", "new_parent", "synonym_of")

_ACCEPTS = {"accept", "accepted", "a", "yes", "y", "ok", "true", "1"}
_REJECTS = {"reject", "rejected", "r", "no", "n", "false", "0"}
_REFERENCE = re.compile(r"(?:(?P<label>.*) )?<(?P<iri>\w[\w+.-]*:[^<>]*)>|(?P<bare>(?:https?://|urn:)\S+)")


class Kind(StrEnum):
    """What a row asks about. Its target is the proposed parent, the matched concept or the edge's object."""

    TERM = "term"
    MATCH = "match"
    EDGE = "edge"


class Verdict(StrEnum):
    ADD = "add"
    MATCH = "match"
    SYNONYM = "synonym"
    REJECT = "reject"


@dataclass(frozen=True, slots=True)
class Reference:
    """A concept as one cell names it: `label <IRI>`, or either alone. Typing over the cell leaves no stale IRI."""

    label: str
    iri: str | None = None

    @classmethod
    def parse(cls, cell: str) -> "Reference | None":
        if match := _REFERENCE.fullmatch(cell):
            return cls(match["label"] or "", match["iri"] or match["bare"])
        return cls(cell) if cell else None

    def __str__(self) -> str:
        return f"{self.label} <{self.iri}>".lstrip() if self.iri else self.label


@dataclass(frozen=True, slots=True)
class TermDecision:
    """ADD makes a new concept under `concept`, labelled `label` if it was renamed. MATCH says that the term is
    `concept`; SYNONYM also makes it a label of `concept`. Without `concept`, kgx's own proposal holds.
    """

    term: str
    verdict: Verdict
    concept: Reference | None = None
    label: str | None = None
    place: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class EdgeDecision:
    subject: str
    relation: str
    object: str
    accepted: bool
    place: str = field(default="", compare=False)


class Decisions:
    """Finds decisions by folded label, never by IRI or row, so they apply to any extraction that has the term."""

    def __init__(self, decisions: Iterable[TermDecision | EdgeDecision] = ()) -> None:
        self._folding = Folding()
        self.terms: list[TermDecision] = []
        self.edges: list[EdgeDecision] = []
        self._terms: dict[str, TermDecision] = {}
        self._edges: dict[tuple[str, str, str], EdgeDecision] = {}
        for decision in decisions:
            if isinstance(decision, TermDecision):
                self._add_term(decision)
            else:
                self._add_edge(decision)

    def on_term(self, node: Node) -> TermDecision | None:
        return next((self._terms[key] for key in self._keys(node) if key in self._terms), None)

    def on_edge(self, subject: Node, relation: str, target: Node) -> EdgeDecision | None:
        keys = (_edge_key(start, relation, end) for start in self._keys(subject) for end in self._keys(target))
        return next((self._edges[key] for key in keys if key in self._edges), None)

    def _keys(self, node: Node) -> list[str]:
        # In a larger corpus, a term that stood alone may have become another's abbreviation or synonym.
        return [self._key(label) for label in (node.label, *node.alt_labels)]

    def _key(self, term: str) -> str:
        # Windows-1252 turns "β-carotene" into "?-carotene", which must not pass for "carotene".
        return self._folding.term_key(term) + "?" * term.count("?")

    def _add_term(self, new: TermDecision) -> None:
        old = self._terms.setdefault(self._key(new.term), new)
        if old is new:
            self.terms.append(new)
        elif (old.verdict, old.concept, old.label) != (new.verdict, new.concept, new.label):
            raise _conflict(old.place, new.place, new.term)

    def _add_edge(self, new: EdgeDecision) -> None:
        old = self._edges.setdefault(_edge_key(self._key(new.subject), new.relation, self._key(new.object)), new)
        if old is new:
            self.edges.append(new)
        elif old.accepted != new.accepted:
            raise _conflict(old.place, new.place, f"{new.subject} {new.relation} {new.object}")


def _edge_key(subject: str, relation: str, target: str) -> tuple[str, str, str]:
    if relation == RELATED:
        subject, target = sorted((subject, target))
    return subject, relation, target


def _conflict(first: str, second: str, about: str) -> InputError:
    return InputError(f'{second}: "{about}" was decided otherwise at {first}; keep one of the two rows.')


def read_decisions(file: str | Path | Source) -> Decisions:
    """The decided rows of a file. Each decision's `place` is the file and line, for messages."""
    if not isinstance(file, Source) and Path(file).is_dir():
        raise InputError(f"{file} is a folder, not a decisions file.")
    source = file if isinstance(file, Source) else find_sources([file])[0]
    decisions = (
        _decision({name: tidy(row.get(name, "")) for name in COLUMNS}, f"{source.shown_name}, line {line}")
        for line, row in read_table(source, required=("decision", "term"))
    )
    return Decisions(filter(None, decisions))


def _decision(row: dict[str, str], place: str) -> TermDecision | EdgeDecision | None:
    word, is_edited = row["decision"].casefold(), bool(row["rename_to"] or row["new_parent"] or row["synonym_of"])
    if not word and not is_edited:
        return None
    if word and word not in _ACCEPTS | _REJECTS:
        raise InputError(f'{place}: the decision "{row["decision"]}" should be accept, reject or empty.')
    if not row["term"]:
        raise InputError(f"{place}: the row has a decision but no term.")
    kind, accepted = plain_name(row["kind"]) or Kind.TERM, word not in _REJECTS
    if kind in (Kind.TERM, Kind.MATCH):
        return _term_decision(row, place, is_match=kind == Kind.MATCH, accepted=accepted)
    if kind != Kind.EDGE:
        raise InputError(f'{place}: the kind "{row["kind"]}" should be term, match or edge.')
    if is_edited:
        raise InputError(f"{place}: an edge can only be accepted or rejected; make the change in the term's own row.")
    if not row["relation"] or not row["target"]:
        raise InputError(f"{place}: an edge needs a relation and a target.")
    return EdgeDecision(row["term"], plain_name(row["relation"]), row["target"], accepted, place)


def _term_decision(row: dict[str, str], place: str, *, is_match: bool, accepted: bool) -> TermDecision:
    term, label = row["term"], row["rename_to"] or None
    target, parent, synonym = (Reference.parse(row[name]) for name in ("target", "new_parent", "synonym_of"))
    # Rejecting a match and saying where the term belongs instead is one decision.
    if not accepted and not (is_match and (parent or synonym)):
        return TermDecision(term, Verdict.REJECT, place=place)
    if parent and synonym:
        raise InputError(f'{place}: "{term}" has both new_parent and synonym_of; empty one of them.')
    if synonym:
        return TermDecision(term, Verdict.SYNONYM, synonym, label, place)
    if parent or not is_match:
        return TermDecision(term, Verdict.ADD, parent or target, label, place)
    if label:
        raise InputError(f'{place}: a matched concept keeps its label; give new_parent to add "{label}" as a new one.')
    return TermDecision(term, Verdict.MATCH, target, place=place)
