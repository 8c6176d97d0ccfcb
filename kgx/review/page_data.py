"""The agenda as the JSON that the page's scripts read. Nodes and sentences are referred to by their index."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from kgx.decisions import COLUMNS, TermDecision, edge_key
from kgx.folding import Folding
from kgx.graph import Edge, Evidence
from kgx.review.agenda import Agenda, Item, confidence_of
from kgx.review.rows import Row, decided_row, edge_notes, edge_row, item_row, place_of
from kgx.text.spreadsheet import FORMULA
from kgx.thesaurus.view import Thesaurus

Json = dict[str, Any]


def page_data(agenda: Agenda) -> Json:
    """`id` names the browser's store of decisions. It follows the content, so a moved page keeps them."""
    data = _Builder(agenda).build()
    return {"id": hashlib.blake2b(json.dumps(data).encode(), digest_size=10).hexdigest(), **data}


def _filled(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}


def _key_of(subject: str, relation: str, target: str) -> str:
    return "~" + "|".join(edge_key(subject, relation, target))


class _Builder:
    def __init__(self, agenda: Agenda) -> None:
        self._agenda = agenda
        self._terms = {item.node.key: index for index, item in enumerate(agenda.items)}
        thesaurus = agenda.thesaurus
        current = set(thesaurus.current if thesaurus else ())
        proposed = {iri for item in agenda.items for iri in item.matches}
        proposed |= {parent.target for item in agenda.items for parent in item.parents if not parent.is_new}
        self._concepts = {iri: index for index, iri in enumerate(sorted(current | proposed), len(self._terms))}
        self._sentences: dict[tuple[str, str], int] = {}

    def build(self) -> Json:
        agenda, thesaurus = self._agenda, self._agenda.thesaurus
        nodes = [self._term(item) for item in agenda.items]
        nodes += [self._concept(thesaurus, iri) for iri in self._concepts] if thesaurus else []
        edges = [self._edge(edge) for edge in agenda.edges]
        return {
            "graph": PurePath(agenda.name).name,
            "thesaurus": thesaurus and PurePath(thesaurus.document.name).name,
            "columns": COLUMNS,
            "formula": FORMULA.pattern,
            "nodes": nodes,
            "alphabetical": sorted(range(len(nodes)), key=lambda index: nodes[index]["label"].casefold()),
            "edges": edges,
            "sentences": list(self._sentences),
            "decided": [[key, [row.get(name, "") for name in COLUMNS]] for key, row in self._decided()],
        }

    def _term(self, item: Item) -> Json:
        node = item.node
        parents = [
            [(self._terms if parent.is_new else self._concepts)[parent.target], confidence_of(parent)]
            for parent in item.parents
        ]
        optional = {
            "labels": node.alt_labels,
            "quote": node.best_sentence and self._quote(node.best_sentence),
            "isDefined": node.is_defined,
            "parents": parents,
            "matches": [[self._concepts[iri]] for iri in item.matches],
            "isDoubtful": item.is_doubtful,
            "mayBeNew": item.may_be_new,
            "note": item.note,
        }
        figures = {"frequency": node.frequency, "documents": node.document_count}
        return {"kind": item.kind or "entity", "key": node.key, "label": node.label, **figures, **_filled(optional)}

    def _concept(self, thesaurus: Thesaurus, iri: str) -> Json:
        name = thesaurus.name(iri)
        labels = dict.fromkeys(label.text for label in thesaurus.english_labels(iri) if label.text != name)
        parents = [[self._concepts[parent]] for parent in thesaurus.parents[iri] if parent in self._concepts]
        return {"kind": "concept", "iri": iri, "label": name, **_filled({"labels": list(labels), "parents": parents})}

    def _edge(self, edge: Edge) -> Json:
        return {
            "key": _key_of(edge.subject, edge.relation, edge.object),
            "subject": self._terms[edge.subject],
            "relation": edge.relation,
            "object": self._terms[edge.object],
            "confidence": confidence_of(edge),
            "count": edge.count,
            **_filled({"quotes": list(map(self._quote, edge.evidence)), "notes": edge_notes(self._agenda, edge)}),
        }

    def _quote(self, evidence: Evidence) -> list[object]:
        """The sentence's index, then the spans of the subject and the object within it."""
        index = self._sentences.setdefault((evidence.sentence, place_of(evidence)), len(self._sentences))
        spans = evidence.subject, evidence.object
        return [index, *(span and [offset - evidence.start for offset in span] for span in spans)]

    def _decided(self) -> Iterator[tuple[str, Row]]:
        agenda, decisions = self._agenda, self._agenda.decisions
        yield from ((item.node.key, item_row(agenda, item)) for item in agenda.items if decisions.on_term(item.node))
        for edge in filter(decisions.on_edge, agenda.edges):
            yield _key_of(edge.subject, edge.relation, edge.object), edge_row(agenda, edge)
        folding = Folding()

        def key(term: str) -> str:
            """The key that the term would have in another graph, kept apart from those of this one."""
            return folding.key(term) + "?" * term.count("?")

        for other in decisions.missing:
            if isinstance(other, TermDecision):
                yield key(other.term), decided_row(other)
            else:
                yield _key_of(key(other.subject), other.relation, key(other.object)), decided_row(other)
