"""Faults in the links between concepts. SKOS allows them, but browsers and editors trip over them."""

from collections.abc import Iterator

from kgx.check.ancestry import Ancestry
from kgx.check.findings import Fault, listed, named
from kgx.links import Links
from kgx.rdf.rows import TYPE
from kgx.rdf.vocabulary import KGX, SKOS
from kgx.thesaurus.view import Thesaurus

_INVERSES = {"broader": "narrower", "narrower": "broader", "related": "related"}


def cycles(thesaurus: Thesaurus) -> Iterator[Fault]:
    for group in Ancestry(thesaurus.parents).cycles:
        names = listed(named(thesaurus, iri) for iri in group)
        yield tuple(group), f"{names} are above each other." if len(group) > 1 else f"{names} is its own parent."


def orphans(thesaurus: Thesaurus) -> Iterator[Fault]:
    """An extraction leaves a thesaurus's concepts out of its scheme, and their links in the thesaurus."""
    cited = {iri for iri in thesaurus.index.subjects(KGX + "frequency") if iri not in thesaurus.schemes_of}
    for iri in thesaurus.concepts.keys() - thesaurus.top_concepts - thesaurus.deprecated - cited:
        if not (thesaurus.parents[iri] or thesaurus.children[iri] or thesaurus.related[iri]):
            yield (iri,), f"{named(thesaurus, iri)} has no broader, narrower or related concept."


def _is_category_of(thesaurus: Thesaurus, parent: str, child: str) -> bool:
    """Some thesauri file every descriptor under a subject category as well, and give the two a class each."""
    upper, lower = (set(thesaurus.index.iris(iri, TYPE)) for iri in (parent, child))
    return bool(upper - lower and lower - upper)


def redundant_links(thesaurus: Thesaurus) -> Iterator[Fault]:
    ancestry = Ancestry(thesaurus.parents)
    for child, parents in thesaurus.parents.items():
        # Within a cycle every link is implied by the rest, and the cycle is the fault.
        proper = [parent for parent in parents if not ancestry.share_cycle(child, parent)]
        for parent in proper:
            lower = (via for via in proper if ancestry.is_above(parent, via) and not ancestry.share_cycle(parent, via))
            if (via := next(lower, None)) and not _is_category_of(thesaurus, parent, child):
                child_name, parent_name, via_name = (named(thesaurus, iri) for iri in (child, parent, via))
                yield (child, parent), f"{child_name} is already under {parent_name} through {via_name}."


def one_way_links(thesaurus: Thesaurus) -> Iterator[Fault]:
    stated = {name: set(thesaurus.index.links(SKOS + name)) for name in _INVERSES}
    for name, inverse in _INVERSES.items():
        if stated[name] and not stated[inverse]:
            yield (), f"The file has skos:{name} links, but no skos:{inverse} link at all."
            continue
        for subject, target in stated[name]:
            if (target, subject) not in stated[inverse] and target in thesaurus.concepts:
                link = f"{named(thesaurus, subject)} has skos:{name} {named(thesaurus, target)}"
                yield (subject, target), f"{link}, which has no skos:{inverse} link back."


def top_concepts_with_parents(thesaurus: Thesaurus) -> Iterator[Fault]:
    """The top of one scheme may well have a parent in another."""
    has_top = ((top, scheme) for scheme, top in thesaurus.index.links(SKOS + "hasTopConcept"))
    topped = Links([*thesaurus.index.links(SKOS + "topConceptOf"), *has_top])
    for top in thesaurus.top_concepts:
        for parent in thesaurus.parents[top] & thesaurus.concepts.keys():
            if not thesaurus.schemes_of[parent] or set(thesaurus.schemes_of[parent]) & set(topped[top]):
                yield (top, parent), f"The top concept {named(thesaurus, top)} is under {named(thesaurus, parent)}."


def self_related_concepts(thesaurus: Thesaurus) -> Iterator[Fault]:
    for iri, others in thesaurus.related.items():
        if iri in others:
            yield (iri,), f"{named(thesaurus, iri)} is related to itself."


def undefined_concepts(thesaurus: Thesaurus) -> Iterator[Fault]:
    """A link into another vocabulary's namespace is no fault: that vocabulary describes its target."""
    namespaces = set(map(_namespace, thesaurus.concepts))
    linked = {*thesaurus.parents, *thesaurus.children, *thesaurus.related}
    for iri in linked.difference(thesaurus.concepts, thesaurus.schemes, thesaurus.collections):
        if _namespace(iri) in namespaces:
            neighbour = min(thesaurus.parents[iri] + thesaurus.children[iri] + thesaurus.related[iri])
            yield (iri,), f"{named(thesaurus, neighbour)} is linked to a concept that the file does not describe."


def _namespace(iri: str) -> str:
    return iri[: max(map(iri.rfind, "/#:")) + 1]
