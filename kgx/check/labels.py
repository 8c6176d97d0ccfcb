"""Faults in the labels of concepts. A deprecated concept is exempt: its labels often pass to its successor."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from kgx.check.findings import Fault, listed, named, quoted
from kgx.thesaurus.view import Label, Thesaurus

_LONGEST_ACRONYM = 5


def _current(thesaurus: Thesaurus) -> Iterator[tuple[str, list[Label]]]:
    for iri in sorted(thesaurus.concepts.keys() - thesaurus.deprecated):
        yield iri, [label for label in thesaurus.labels[iri] if label.text.strip()]


def missing_labels(thesaurus: Thesaurus) -> Iterator[Fault]:
    for iri, labels in _current(thesaurus):
        if not any(label.kind == "pref" for label in labels):
            yield (iri,), "The concept has no preferred label."


def untagged_labels(thesaurus: Thesaurus) -> Iterator[Fault]:
    has_tags = any(label.language for _, labels in _current(thesaurus) for label in labels)
    for iri, labels in _current(thesaurus):
        for label in labels:
            if not has_tags:
                yield (), "No label in the file has a language tag."
                return
            if not label.language:
                yield (iri,), f"The {label.kind}Label {quoted(label.text)} has no language tag."


def _shared(thesaurus: Thesaurus, kinds: tuple[str, ...]) -> Iterator[dict[str, Label]]:
    """For each text that several concepts have in one language, the strongest such label of each."""
    owners: defaultdict[tuple[str, str], dict[str, Label]] = defaultdict(dict)
    for iri, labels in _current(thesaurus):
        for label in labels:
            if label.kind in kinds:
                text = " ".join(unicodedata.normalize("NFC", label.text).split())
                # "AIDS" is not "aids", nor "CO" "Co".
                key = text if text.isupper() and len(text) <= _LONGEST_ACRONYM else text.casefold()
                owners[key, label.language.lower()].setdefault(iri, label)
    return (found for found in owners.values() if len(found) > 1)


def shared_preferred_labels(thesaurus: Thesaurus) -> Iterator[Fault]:
    for owners in _shared(thesaurus, ("pref",)):
        _, text, language = min(owners.values())
        yield tuple(owners), f"{quoted(text, language)} is the preferred label of {len(owners):,} concepts."


def overlapping_labels(thesaurus: Thesaurus) -> Iterator[Fault]:
    for owners in _shared(thesaurus, ("pref", "alt", "hidden")):
        kind, text, language = min(owners.values())
        if kind != "pref":
            names = listed(named(thesaurus, iri) for iri in owners)
            yield tuple(owners), f"{quoted(text, language)} is a label of {names}."
