"""An editor's decisions: the CSV file that `kgx review` writes and `kgx merge --decisions` applies.

People keep these files, so a column never changes its name or meaning, and unknown columns are ignored.
docs/review.md describes them.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from kgx.errors import InputError
from kgx.folding import Folding, tidy
from kgx.graph import RELATED, Edge, Node
from kgx.text.sources import Source, one_source
from kgx.text.spreadsheet import plain_name, read_table

COLUMNS = ("decision", "kind", "term", "relation", "target", "rename_to", "new_parent", "synonym_of")

_REQUIRED = "decision", "term"
_EDITS = "rename_to", "new_parent", "synonym_of"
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
    SPLIT = "split"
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
    """ADD makes a new concept under `concept`, unless the thesaurus has the term; SPLIT does so even then.

    MATCH says that the term is `concept`, and SYNONYM also makes it a label of `concept`.
    Without `concept`, kgx's own proposal holds. `label` is the new name of a renamed term.
    """

    term: str
    verdict: Verdict
    concept: Reference | None = None
    label: str | None = None
    place: str = field(default="", compare=False)

    @property
    def outcome(self) -> tuple[Verdict, Reference | None, str | None]:
        return self.verdict, self.concept, self.label


@dataclass(frozen=True, slots=True)
class EdgeDecision:
    subject: str
    relation: str
    object: str
    accepted: bool
    place: str = field(default="", compare=False)

    @property
    def outcome(self) -> bool:
        return self.accepted


Decision = TermDecision | EdgeDecision


class Decisions:
    """Decisions laid on one graph's nodes by their labels, so that they apply to any extraction that has the terms.

    `missing` holds those about a term that the graph lacks.
    """

    def __init__(self, decisions: Iterable[Decision], nodes: Mapping[str, Node]) -> None:
        self.missing: list[Decision] = []
        self._found: dict[tuple[str, ...], tuple[int, Decision]] = {}
        finder = _NodeFinder(nodes)
        for decision in decisions:
            terms = [decision.term] if isinstance(decision, TermDecision) else [decision.subject, decision.object]
            found = [pair for term in terms if (pair := finder.find(term))]
            if len(found) < len(terms):
                self.missing.append(decision)
                continue
            keys, by_alt_label = zip(*found, strict=True)
            about = keys if isinstance(decision, TermDecision) else edge_key(keys[0], decision.relation, keys[1])
            self._record(about, sum(by_alt_label), decision)

    def on_term(self, node: Node) -> TermDecision | None:
        _, decision = self._found.get((node.key,), (0, None))
        return decision if isinstance(decision, TermDecision) else None

    def on_edge(self, edge: Edge) -> EdgeDecision | None:
        _, decision = self._found.get(edge_key(edge.subject, edge.relation, edge.object), (0, None))
        return decision if isinstance(decision, EdgeDecision) else None

    def __iter__(self) -> Iterator[Decision]:
        """The decisions that found their terms."""
        return (decision for _, decision in self._found.values())

    def _record(self, about: tuple[str, ...], distance: int, new: Decision) -> None:
        """A decision on a node's own label outweighs one on its abbreviation or synonym."""
        old_distance, old = self._found.setdefault(about, (distance, new))
        if distance < old_distance:
            self._found[about] = distance, new
        elif distance == old_distance and new.outcome != old.outcome:
            raise InputError(f'{new.place}: "{" ".join(about)}" was decided otherwise at {old.place}; keep one row.')


class _NodeFinder:
    def __init__(self, nodes: Mapping[str, Node]) -> None:
        self._folding, self._nodes = Folding(), nodes
        self._labels = {tidy(node.label): key for key, node in nodes.items()}
        self._owners: defaultdict[str, set[str]] = defaultdict(set)
        for key, node in nodes.items():
            for label in node.alt_labels:
                self._owners[self._folding.term_key(label)].add(key)

    def find(self, term: str) -> tuple[str, bool] | None:
        """The node's key, and whether the term is only its alternative label, as can happen in a larger corpus."""
        if term in self._labels:
            return self._labels[term], False
        # Windows-1252 turns "β-carotene" into "?-carotene", which must not pass for "carotene".
        if "?" in term:
            return None
        singular = self._folding.term_key(term)
        for key in self._folding.key(term), singular, singular.casefold():
            if key in self._nodes:
                return key, False
        owners = self._owners.get(singular, set())
        return (min(owners), True) if len(owners) == 1 else None


def edge_key(subject: str, relation: str, target: str) -> tuple[str, str, str]:
    """What one decision covers: a related link both ways, and an edge with any trends."""
    if relation == RELATED:
        subject, target = sorted((subject, target))
    return subject, relation, target


def read_decisions(file: str | Path | Source) -> list[Decision]:
    """The decided rows of a file. Each decision's `place` is the file and line, for messages."""
    source = one_source(file)
    decisions = (
        _decision({name: tidy(row.get(name, "")) for name in COLUMNS}, f"{source.shown_name}, line {line}")
        for line, row in read_table(source, required=_REQUIRED)
    )
    return list(filter(None, decisions))


def holds_decisions(path: Path) -> bool:
    """Whether this is a decisions file that someone has written in, if only to break it."""
    rows = None
    try:
        rows = read_table(one_source(path), required=_REQUIRED)
        return any(row.get(name) for _, row in rows for name in ("decision", *_EDITS))
    except InputError:
        return rows is not None


def _decision(row: dict[str, str], place: str) -> Decision | None:
    word, is_edited = row["decision"].casefold(), any(row[name] for name in _EDITS)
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
        return TermDecision(term, Verdict.SPLIT if is_match else Verdict.ADD, parent or target, label, place)
    if label:
        raise InputError(f'{place}: a matched concept keeps its label; give new_parent to add "{label}" as a new one.')
    return TermDecision(term, Verdict.MATCH, target, place=place)
