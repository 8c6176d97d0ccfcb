"""A thesaurus, and the graphs that go into it or come out again one after another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, BinaryIO

from kgx.decisions import Decision, Decisions, EdgeDecision, Verdict, read_decisions
from kgx.errors import InputError
from kgx.merge.account import Account
from kgx.merge.additions import Additions
from kgx.merge.deciding import Decider
from kgx.merge.edges import EdgeAdder
from kgx.merge.nodes import NodeAdder
from kgx.merge.plan import Outcome, Plan
from kgx.merge.planning import Planner, load_model
from kgx.merge.provenance import DECIDED_MERGE, MERGE, merge_iri
from kgx.merge.undo import recorded_merges, undo
from kgx.options import DEFAULT_PARENT_CONFIDENCE, Device, Format
from kgx.rdf.appending import has_comments, with_section, with_sections_redone
from kgx.rdf.checksums import EXTRACTION_CHECKSUM
from kgx.rdf.extraction import Extraction, read_extraction
from kgx.rdf.layout import used_prefixes
from kgx.rdf.rows import TYPE, Row
from kgx.rdf.vocabulary import PREFIXES, checked_iri
from kgx.rdf.writing import WITH_NAMED_GRAPHS, rows_to_rdflib, write_graphs
from kgx.text.sources import STDIN
from kgx.thesaurus.lookup import LabelLookup
from kgx.thesaurus.view import Thesaurus, read_thesaurus

if TYPE_CHECKING:
    import rdflib


@dataclass(frozen=True, kw_only=True)
class MergeSettings:
    """The options of `kgx merge`."""

    base: str | None = None
    min_confidence: float = DEFAULT_PARENT_CONFIDENCE
    evidence: bool = False
    decisions: str | Path | None = None
    models: Sequence[str | Path] = ()
    device: Device | str = Device.AUTO


class MergeResult:
    """A thesaurus after a merge or an undo.

    `accounts` tell what became of each graph. `problems` are accepted decisions that could not be carried out.
    """

    def __init__(self, thesaurus: Thesaurus) -> None:
        self.thesaurus = thesaurus
        self.accounts: list[Account] = []
        self.added: list[Row] = []
        self.removed: set[Row] = set()
        self.notes = list(thesaurus.document.notes)
        self.problems: list[str] = []

    @cached_property
    def _prefixes(self) -> dict[str, str]:
        own = self.thesaurus.document.prefixes
        usual = {prefix: iri for prefix, iri in PREFIXES.items() if iri not in own.values()}
        if not self.removed:
            return usual | own if self.added else own
        # Those that a merge may have declared go with the last row that needs them.
        brought = used_prefixes(dict(PREFIXES.items() & own.items()), self.removed)
        unneeded = brought.keys() - used_prefixes(brought, self.thesaurus.document.rows).keys()
        return {prefix: iri for prefix, iri in own.items() if prefix not in unneeded}

    def write(self, stream: BinaryIO, format: Format | str = Format.TURTLE, *, only_new: bool = False) -> None:
        graphs = self.thesaurus.document.graphs
        if format not in WITH_NAMED_GRAPHS and any(graphs):
            self.notes.append(f"The names of the thesaurus's graphs are lost in {format}: nq and jsonld keep them.")
        if format == Format.TURTLE and not only_new and (text := self._edited_turtle()):
            stream.write(text.encode())
            return
        home = self.thesaurus.document.main_graph
        write_graphs({home: self.added} if only_new else graphs, stream, Format(format), self._prefixes)

    def _edited_turtle(self) -> str | None:
        document = self.thesaurus.document
        if not (old := document.turtle):
            return None
        new = with_sections_redone(old, document) if self.removed else with_section(old, self.added, self._prefixes)
        if new is None and has_comments(old):
            self.notes.append(f"{document.name} had to be written afresh, so the output lacks its comments.")
        return new

    def graph(self, *, only_new: bool = False) -> "rdflib.Graph":
        return rows_to_rdflib(self.added if only_new else self.thesaurus.document.rows, self._prefixes)


def merge_graphs(thesaurus: str | Path, *graphs: str | Path, settings: MergeSettings | None = None) -> MergeResult:
    """Add the graphs in these files to the thesaurus. No file is changed. Raises KgxError for bad input."""
    settings = settings or MergeSettings()
    if settings.base is not None:
        checked_iri(settings.base, "--base")
    if not 0 <= settings.min_confidence <= 1:
        raise InputError("The minimum confidence must be between 0 and 1.")
    result, sources = _read(thesaurus, graphs, settings.decisions)
    decided = None if settings.decisions is None else read_decisions(settings.decisions)
    model, missing = load_model(settings.models, settings.device), decided or []
    for source in sources:
        current, name = result.thesaurus, source.document.name
        if not source.graph.nodes:
            result.notes.append(f"{name} is an empty extraction, so it adds nothing.")
            continue
        lookup = LabelLookup(current)
        plan = Planner(current, lookup, model, settings.min_confidence).plan(source.graph)
        result.notes += _notes_on_kind(current, source, plan)
        is_repeat = decided is None and (merge_iri(source.graph), TYPE, MERGE) in current.index
        if decided is not None:
            decisions = Decisions(decided, source.graph.nodes)
            decider = Decider(current, lookup, decisions)
            plan = decider.decide(plan, source.graph)
            result.problems += decider.problems
            result.notes += decider.notes
            unfound = set(decisions.missing)
            missing = [decision for decision in missing if decision in unfound]
        elif is_repeat:
            result.notes.append(f"{name} was merged before, so it adds nothing. To merge it afresh, --undo it first.")
            plan = _without_additions(plan)
        account, additions = _carry_out(plan, current, lookup, source, settings, is_repeat=is_repeat)
        # Decisions take a part of the graph, so the rest may still follow.
        account.rows = additions.rows(MERGE if decided is None else DECIDED_MERGE, even_if_empty=len(sources) > 1)
        result.accounts.append(account)
        result.added += account.rows
        result.thesaurus = Thesaurus(current.document.with_rows(account.rows))
    result.notes += filter(None, map(_note_on_missing, missing))
    return result


def undo_merge(thesaurus: str | Path, *graphs: str | Path) -> MergeResult:
    """Take out of the thesaurus what merging these graphs added. No file is changed."""
    result, sources = _read(thesaurus, graphs)
    current = result.thesaurus
    merges = {merge_iri(source.graph): source.document.name for source in sources}
    present = recorded_merges(current)
    for merge, name in merges.items():
        if merge not in present:
            result.notes.append(f"{current.document.name} has no additions from {name}.")
    result.removed, kept = undo(current, merges)
    for name in sorted(current.name(iri) for iri in kept if iri in current.concepts):
        result.notes.append(f'"{name}" stays, because an editor or a later merge has built on it.')
    result.thesaurus = Thesaurus(current.document.without_rows(result.removed))
    return result


def _read(
    thesaurus: str | Path, graphs: Sequence[str | Path], decisions: str | Path | None = None
) -> tuple[MergeResult, list[Extraction]]:
    if [str(given) for given in (thesaurus, *graphs, decisions)].count(STDIN) > 1:
        raise InputError("Only one input can come from standard input.")
    result, sources = MergeResult(read_thesaurus(thesaurus)), [read_extraction(graph) for graph in graphs]
    for source in sources:
        if not (source.graph.concepts or source.is_by_kgx):
            raise InputError(f"{source.document.name} has no concepts with an English label.")
    return result, sources


def _notes_on_kind(thesaurus: Thesaurus, source: Extraction, plan: Plan) -> Iterator[str]:
    first, second = thesaurus.document.name, source.document.name
    if plan.is_union:
        yield f"{first} is an unedited extraction, so every concept of {second} comes along, with its evidence."
        if not source.is_by_kgx:
            yield f"{second} looks like the thesaurus, which should be named first."
    elif thesaurus.index.subjects(EXTRACTION_CHECKSUM):
        yield f"{first} has been edited since it was extracted, so {second} is merged into it as into a thesaurus."


def _carry_out(
    plan: Plan,
    thesaurus: Thesaurus,
    lookup: LabelLookup,
    source: Extraction,
    settings: MergeSettings,
    *,
    is_repeat: bool,
) -> tuple[Account, Additions]:
    name, evidence = source.document.name, settings.evidence or plan.is_union
    account = Account(name, thesaurus, plan, {key: node.label for key, node in source.graph.nodes.items()})
    additions = Additions(thesaurus.document, merge_iri(source.graph), PurePath(name).name)
    nodes = NodeAdder(account, source, additions, lookup, base=settings.base, evidence=evidence)
    nodes.add_concepts()
    nodes.add_alt_labels(to_old_concepts=settings.decisions is None and not is_repeat)
    EdgeAdder(account, source, additions, nodes, evidence=evidence).add_edges()
    return account, additions


def _without_additions(plan: Plan) -> Plan:
    """The earlier additions would sway the placing of more terms, and so on at every repeat."""
    waiting = {
        proposal.node.key: replace(proposal, outcome=Outcome.CANDIDATE, reason="the graph was merged before")
        for proposal in plan.having(Outcome.NEW)
    }
    return Plan(plan.proposals | waiting, is_union=plan.is_union)


def _note_on_missing(decision: Decision) -> str | None:
    """Only an accepted term is missed."""
    if isinstance(decision, EdgeDecision):
        accepted, terms = decision.accepted, f'both "{decision.subject}" and "{decision.object}"'
    else:
        accepted, terms = decision.verdict != Verdict.REJECT, f'"{decision.term}"'
    return f"{decision.place}: no graph has {terms}." if accepted else None
