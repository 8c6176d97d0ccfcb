"""The agenda as rows of a decisions file."""

import codecs
import csv
from collections.abc import Iterator
from typing import BinaryIO

from kgx.decisions import COLUMNS, Decision, EdgeDecision, Kind, Verdict
from kgx.graph import Edge, Evidence
from kgx.review.agenda import Agenda, Item, confidence_of
from kgx.text.spreadsheet import as_text

Row = dict[str, str]

_FOR_READING = ("confidence", "mentions", "other_options", "note", "sentence", "source")


def write_sheet(agenda: Agenda, stream: BinaryIO) -> None:
    # Excel needs the byte-order mark to read UTF-8.
    table = csv.DictWriter(codecs.getwriter("utf-8-sig")(stream), (*COLUMNS, *_FOR_READING))
    table.writeheader()
    table.writerows({name: as_text(cell) for name, cell in row.items()} for row in _rows(agenda))


def decided_row(decision: Decision) -> Row:
    """The cells that `read_decisions` reads as this decision."""
    if isinstance(decision, EdgeDecision):
        cells = {"term": decision.subject, "relation": decision.relation, "target": decision.object}
        return {"decision": "accept" if decision.accepted else "reject", "kind": Kind.EDGE, **cells}
    if decision.verdict == Verdict.REJECT:
        return {"decision": "reject", "term": decision.term}
    kind, column = {
        Verdict.ADD: (Kind.TERM, "target"),
        Verdict.SPLIT: (Kind.MATCH, "new_parent"),
        Verdict.MATCH: (Kind.MATCH, "target"),
        Verdict.SYNONYM: (Kind.TERM, "synonym_of"),
    }[decision.verdict]
    row = {"decision": "accept", "kind": kind, "term": decision.term, "rename_to": decision.label or ""}
    return row | ({column: str(decision.concept)} if decision.concept else {})


def item_row(agenda: Agenda, item: Item) -> Row:
    """kgx's proposal, and the earlier decision on it if there is one."""
    node = item.node
    options = [*map(agenda.concept, item.matches), *map(agenda.parent, item.parents)]
    is_candidate = item.is_doubtful and item.kind == Kind.TERM
    waits_for_parent = any(parent.is_new for parent in item.parents[:1])
    flags = {
        "Its parent is a new term: accept that too.": is_candidate and waits_for_parent,
        "No confident parent.": is_candidate and not waits_for_parent,
        "Possible new concept.": item.may_be_new,
    }
    row = {
        "kind": item.kind or Kind.TERM,
        "target": str(options[0]) if options else "",
        "confidence": _percent(confidence_of(item.parents[0]) if item.parents and not item.matches else None),
        "mentions": str(node.frequency),
        "other_options": " | ".join(map(str, options[1:])),
        "note": " ".join([*(flag for flag, applies in flags.items() if applies), item.note]).strip(),
        **_quoted(node.best_sentence),
    }
    if decision := agenda.decisions.on_term(node):
        row |= decided_row(decision)
    return row | {"term": node.label}


def edge_row(agenda: Agenda, edge: Edge) -> Row:
    nodes, decision = agenda.graph.nodes, agenda.decisions.on_edge(edge)
    return (decided_row(decision) if decision else {}) | {
        "kind": Kind.EDGE,
        "term": nodes[edge.subject].label,
        "relation": edge.relation,
        "target": nodes[edge.object].label,
        "confidence": _percent(confidence_of(edge)),
        "mentions": str(edge.count or ""),
        "note": "; ".join(edge_notes(agenda, edge)),
        **_quoted(edge.evidence[0] if edge.evidence else None),
    }


def edge_notes(agenda: Agenda, edge: Edge) -> list[str]:
    """What the bare edge leaves unsaid."""
    trends = (edge.subject_trend, edge.subject), (edge.object_trend, edge.object)
    notes = [f"{trend} {agenda.graph.nodes[key].label}" for trend, key in trends if trend]
    if edge.hedge:
        notes.append(f'hedged with "{edge.hedge}"')
    if not edge.count and confidence_of(edge) is not None:
        notes.append(f"not stated; inferred by {edge.method.replace('-', ' ')}")
    return notes


def place_of(evidence: Evidence) -> str:
    return ", ".join(filter(None, (evidence.source, evidence.location)))


def _rows(agenda: Agenda) -> Iterator[Row]:
    yield from (item_row(agenda, item) for item in agenda.items if item.kind or agenda.decisions.on_term(item.node))
    yield from (edge_row(agenda, edge) for edge in agenda.edges)
    yield from (decided_row(decision) | {"note": "Not in this graph."} for decision in agenda.decisions.missing)


def _percent(confidence: float | None) -> str:
    # A spreadsheet with decimal commas would read 0.5 as text and 1.05 as a date.
    return "" if confidence is None else f"{confidence:.0%}"


def _quoted(evidence: Evidence | None) -> Row:
    return {"sentence": " ".join(evidence.sentence.split()), "source": place_of(evidence)} if evidence else {}
