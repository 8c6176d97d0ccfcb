"""The six integrity conditions of the SKOS Reference, with what its other definitions entail."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from kgx.check.ancestry import Ancestry
from kgx.check.findings import Fault, listed, named, quoted
from kgx.links import Links, reachable
from kgx.rdf.vocabulary import SKOS
from kgx.thesaurus.view import Thesaurus

_UPWARD = "broader", "broaderTransitive", "broadMatch"
_DOWNWARD = "narrower", "narrowerTransitive", "narrowMatch"
_SIDEWAYS = "related", "relatedMatch"
_SEMANTIC = *_UPWARD, *_DOWNWARD, *_SIDEWAYS, "exactMatch", "closeMatch", "mappingRelation", "semanticRelation"


def _links(thesaurus: Thesaurus, names: Iterable[str]) -> Iterator[tuple[str, str]]:
    return chain.from_iterable(thesaurus.index.links(SKOS + name) for name in names)


def _members(
    thesaurus: Thesaurus, kind: str, typed: Iterable[str], *, domain_of: Sequence[str], range_of: Sequence[str]
) -> dict[str, str]:
    """The members of a class, each with why: its type, or else a property that only such members can have."""
    members = dict.fromkeys(typed, kind)
    for side, role, names in (0, "subject", domain_of), (1, "object", range_of):
        for name in names:
            reason = f"{kind} (as the {role} of skos:{name})"
            for link in _links(thesaurus, [name]):
                members.setdefault(link[side], reason)
    return members


def _concepts(thesaurus: Thesaurus) -> dict[str, str]:
    domain_of, range_of = (*_SEMANTIC, "topConceptOf"), (*_SEMANTIC, "hasTopConcept")
    return _members(thesaurus, "a concept", thesaurus.concepts, domain_of=domain_of, range_of=range_of)


def _schemes(thesaurus: Thesaurus) -> dict[str, str]:
    range_of = "inScheme", "topConceptOf"
    return _members(thesaurus, "a concept scheme", thesaurus.schemes, domain_of=["hasTopConcept"], range_of=range_of)


def _collections(thesaurus: Thesaurus) -> dict[str, str]:
    return _members(thesaurus, "a collection", thesaurus.collections, domain_of=["member", "memberList"], range_of=[])


def _in_both(thesaurus: Thesaurus, first: dict[str, str], second: dict[str, str]) -> Iterator[Fault]:
    for iri in first.keys() & second.keys():
        yield (iri,), f"{named(thesaurus, iri)} is both {first[iri]} and {second[iri]}."


def schemes_that_are_concepts(thesaurus: Thesaurus) -> Iterator[Fault]:
    """S9: skos:ConceptScheme is disjoint with skos:Concept."""
    return _in_both(thesaurus, _schemes(thesaurus), _concepts(thesaurus))


def labels_of_two_kinds(thesaurus: Thesaurus) -> Iterator[Fault]:
    """S13: skos:prefLabel, skos:altLabel and skos:hiddenLabel are pairwise disjoint."""
    for iri, labels in thesaurus.labels.items():
        kinds: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        for label in labels:
            kinds[label.text, label.language.lower()][f"{label.kind}Label"] = None
        for literal, found in kinds.items():
            if len(found) > 1:
                yield (iri,), f"{named(thesaurus, iri)} has {quoted(*literal)} as {listed(found)}."


def several_preferred_labels(thesaurus: Thesaurus) -> Iterator[Fault]:
    """S14: a resource has no more than one skos:prefLabel for each language tag."""
    for iri, labels in thesaurus.labels.items():
        texts = Links((label.language.lower(), label.text) for label in labels if label.kind == "pref")
        for language, found in texts.items():
            if len(found) > 1:
                rivals = listed(quoted(text, language) for text in found)
                yield (iri,), f"{rivals} are preferred labels of one resource in one language."


def related_to_ancestors(thesaurus: Thesaurus) -> Iterator[Fault]:
    """S27: skos:related is disjoint with skos:broaderTransitive. Mapping links are kinds of these two (S41)."""
    inverted = ((child, parent) for parent, child in _links(thesaurus, _DOWNWARD))
    ancestry = Ancestry(Links(chain(_links(thesaurus, _UPWARD), inverted)))
    for first, second in {(min(link), max(link)) for link in _links(thesaurus, _SIDEWAYS)}:
        lower, upper = (second, first) if ancestry.is_above(first, second) else (first, second)
        if ancestry.is_above(upper, lower):
            yield (lower, upper), f"{named(thesaurus, lower)} is related to its ancestor {named(thesaurus, upper)}."


def collections_of_two_classes(thesaurus: Thesaurus) -> Iterator[Fault]:
    """S37: skos:Collection is disjoint with skos:Concept and with skos:ConceptScheme."""
    return _in_both(thesaurus, _collections(thesaurus), _schemes(thesaurus) | _concepts(thesaurus))


def clashing_mappings(thesaurus: Thesaurus) -> Iterator[Fault]:
    """S46: skos:exactMatch, which is symmetric and transitive, is disjoint with broadMatch and relatedMatch."""
    exact = Links(pair for link in _links(thesaurus, ["exactMatch"]) for pair in (link, (link[1], link[0])))
    group: dict[str, str] = {}
    for iri in exact:
        if iri not in group:
            group |= dict.fromkeys(reachable([iri], exact), iri)
    for name in "broadMatch", "narrowMatch", "relatedMatch":
        for subject, target in _links(thesaurus, [name]):
            if subject in group and group[subject] == group.get(target):
                how = "" if target in exact[subject] else " (through other exact matches)"
                message = f"{named(thesaurus, subject)} has {named(thesaurus, target)} as {name} and exactMatch{how}."
                yield (subject, target), message
