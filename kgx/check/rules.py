"""Every rule, in the order of the report."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from kgx.check import integrity, labels, structure
from kgx.check.findings import Fault, Finding, Severity, listed
from kgx.errors import InputError
from kgx.thesaurus.view import Thesaurus, read_thesaurus


class Rule(NamedTuple):
    severity: Severity
    find: Callable[[Thesaurus], Iterable[Fault]]


RULES = {
    "S9": Rule(Severity.ERROR, integrity.schemes_that_are_concepts),
    "S13": Rule(Severity.ERROR, integrity.labels_of_two_kinds),
    "S14": Rule(Severity.ERROR, integrity.several_preferred_labels),
    "S27": Rule(Severity.ERROR, integrity.related_to_ancestors),
    "S37": Rule(Severity.ERROR, integrity.collections_of_two_classes),
    "S46": Rule(Severity.ERROR, integrity.clashing_mappings),
    "cycle": Rule(Severity.ERROR, structure.cycles),
    "orphan": Rule(Severity.WARNING, structure.orphans),
    "redundant-link": Rule(Severity.WARNING, structure.redundant_links),
    "one-way-link": Rule(Severity.WARNING, structure.one_way_links),
    "top-with-parent": Rule(Severity.WARNING, structure.top_concepts_with_parents),
    "self-related": Rule(Severity.WARNING, structure.self_related_concepts),
    "undefined-concept": Rule(Severity.WARNING, structure.undefined_concepts),
    "missing-label": Rule(Severity.WARNING, labels.missing_labels),
    "untagged-label": Rule(Severity.WARNING, labels.untagged_labels),
    "shared-label": Rule(Severity.WARNING, labels.shared_preferred_labels),
    "overlapping-label": Rule(Severity.WARNING, labels.overlapping_labels),
}


def check_thesaurus(thesaurus: Thesaurus, *, ignore: Iterable[str] = ()) -> list[Finding]:
    """The findings of every rule not named in `ignore`: errors first, then by rule and resource."""
    ignored = {name.strip().lower() for name in ignore}
    if unknown := sorted(ignored - set(map(str.lower, RULES))):
        raise InputError(f"There is no rule named {listed(unknown)}; the rules are {', '.join(RULES)}.")
    return [
        Finding(name, rule.severity, resources, message)
        for name, rule in RULES.items()
        if name.lower() not in ignored
        for resources, message in sorted(set(rule.find(thesaurus)))
    ]


def check_file(path: str | Path, *, ignore: Iterable[str] = ()) -> list[Finding]:
    """Read an RDF file, or standard input for "-", and check it."""
    return check_thesaurus(read_thesaurus(path), ignore=ignore)
