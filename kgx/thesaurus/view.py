"""What the rows of a SKOS file say about its concepts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from kgx.errors import InputError
from kgx.links import Links, reachable
from kgx.rdf.reading import Document, read_rdf
from kgx.rdf.rows import TYPE, Index, Literal, is_blank, is_english
from kgx.rdf.vocabulary import RDFS, SKOS
from kgx.text.sources import Source

DCTERMS = "http://purl.org/dc/terms/"
SKOSXL = "http://www.w3.org/2008/05/skos-xl#"
LABEL_KINDS = "pref", "alt", "hidden"

_STATUS = "http://publications.europa.eu/ontology/euvoc#status"


class Label(NamedTuple):
    kind: str
    text: str
    language: str

    @property
    def is_english(self) -> bool:
        return is_english(self.language)


def _reversed(pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    return ((target, source) for source, target in pairs)


class Thesaurus:
    """A link counts whichever way round the file states it."""

    def __init__(self, document: Document) -> None:
        self.document = document

    @cached_property
    def index(self) -> Index:
        return self.document.index

    def _links(self, name: str) -> Iterator[tuple[str, str]]:
        return self.index.links(SKOS + name)

    def _instances(self, *classes: str) -> list[str]:
        kinds = {*classes, *reachable(classes, Links(_reversed(self.index.links(RDFS + "subClassOf"))))}
        return [subject for subject, kind in self.index.links(TYPE) if kind in kinds]

    @cached_property
    def concepts(self) -> dict[str, None]:
        """Instances of skos:Concept, and resources with SKOS labels that a subclass or a link shows to be concepts."""
        others = {*self.schemes, *self.collections}
        linked = chain(self.parents, self.children, self.related, sorted(self.top_concepts))
        implied = chain(self._instances(SKOS + "Concept"), linked)
        labelled = (iri for iri in implied if iri in self.labels and iri not in others)
        return dict.fromkeys(chain(self.index.instances(SKOS + "Concept"), labelled))

    @cached_property
    def current(self) -> dict[str, None]:
        """The concepts that may gain links and labels. One that is also a scheme or collection may not (S9, S37)."""
        closed = {*self.deprecated, *self.schemes, *self.collections}
        return {iri: None for iri in self.concepts if iri not in closed and not is_blank(iri)}

    @cached_property
    def labels(self) -> Mapping[str, list[Label]]:
        """The plain and SKOS-XL labels of any resource, preferred ones first."""
        found: defaultdict[str, dict[Label, None]] = defaultdict(dict)
        for kind in LABEL_KINDS:
            reified = self.index.links(f"{SKOSXL}{kind}Label")
            forms = (
                (iri, form) for iri, label in reified for form in self.index.objects(label, SKOSXL + "literalForm")
            )
            for iri, value in chain(self.index.pairs(f"{SKOS}{kind}Label"), forms):
                if isinstance(value, Literal):
                    found[iri][Label(kind, value.text, value.language)] = None
        return _Labels((iri, list(labels)) for iri, labels in found.items())

    def english_labels(self, iri: str) -> list[Label]:
        """Preferred ones first; untagged ones after tagged ones of their kind."""
        return self._english[iri]

    @cached_property
    def _english(self) -> Mapping[str, list[Label]]:
        def order(label: Label) -> tuple[int, bool, str, str]:
            return LABEL_KINDS.index(label.kind), not label.language, label.language, label.text

        return _Labels(
            (iri, sorted([label for label in labels if label.is_english], key=order))
            for iri, labels in self.labels.items()
        )

    def name(self, iri: str) -> str:
        """The label to show: English and preferred if there is one, and the IRI if there is none."""
        labels = self.english_labels(iri) or self.labels[iri]
        return labels[0].text if labels else self.index.text(iri, RDFS + "label") or iri

    def wording(self, iri: str) -> str:
        """The name without a notation in front, as in "V.04 Business cycles"."""
        name, notation = self.name(iri), self.index.text(iri, SKOS + "notation")
        return name.removeprefix(f"{notation} ").strip() or name

    @cached_property
    def parents(self) -> Links:
        return Links(chain(self._links("broader"), _reversed(self._links("narrower"))))

    @cached_property
    def children(self) -> Links:
        return Links(_reversed(self.parents.pairs()))

    @cached_property
    def related(self) -> Links:
        return Links(chain(self._links("related"), _reversed(self._links("related"))))

    def ancestors(self, iri: str) -> set[str]:
        return reachable([iri], self.parents)

    @cached_property
    def schemes(self) -> list[str]:
        return sorted(set(self._instances(SKOS + "ConceptScheme")))

    @cached_property
    def collections(self) -> list[str]:
        return sorted(set(self._instances(SKOS + "Collection", SKOS + "OrderedCollection")))

    def _tops_and_schemes(self) -> Iterator[tuple[str, str]]:
        # Some files use hasTopConcept between concepts, where it says nothing of a scheme.
        concepts = set(self.index.instances(SKOS + "Concept"))
        stated = chain(self._links("topConceptOf"), _reversed(self._links("hasTopConcept")))
        return ((top, scheme) for top, scheme in stated if scheme not in concepts)

    @cached_property
    def top_concepts(self) -> set[str]:
        return {top for top, _ in self._tops_and_schemes()}

    @cached_property
    def schemes_of(self) -> Links:
        return Links(chain(self._links("inScheme"), self._tops_and_schemes()))

    @cached_property
    def collections_of(self) -> Links:
        return Links(_reversed(self._links("member")))

    @cached_property
    def deprecated(self) -> set[str]:
        # owl:deprecated, or a publisher's own property of that name
        properties = [iri for iri in self.index.predicates() if iri.endswith(("#deprecated", "/deprecated"))]
        flags = chain.from_iterable(map(self.index.pairs, properties))
        return {
            *(iri for iri, flag in flags if isinstance(flag, Literal) and flag.text.lower() in ("true", "1")),
            *(iri for iri, status in self.index.links(_STATUS) if "deprecated" in status.lower()),
            *(iri for iri, kind in self.index.links(TYPE) if kind.endswith(("DeprecatedClass", "DeprecatedConcept"))),
            *self.index.subjects(DCTERMS + "isReplacedBy"),
        }

    @cached_property
    def _successors(self) -> Links:
        replaces = _reversed(self.index.links(DCTERMS + "replaces"))
        links = chain(self.index.links(DCTERMS + "isReplacedBy"), replaces)
        return Links((old, new) for old, new in links if old in self.deprecated)

    def replacement(self, iri: str) -> str | None:
        """The one current concept that has taken a deprecated concept's place."""
        successors = reachable([iri], self._successors)
        current = [found for found in successors if found in self.current]
        return current[0] if len(current) == 1 else None


class _Labels(dict[str, list[Label]]):
    def __missing__(self, iri: str) -> list[Label]:
        return []


def read_thesaurus(given: str | Path | Source) -> Thesaurus:
    thesaurus = Thesaurus(read_rdf(given))
    if not thesaurus.concepts:
        raise InputError(f"{thesaurus.document.name} has no SKOS concepts.")
    return thesaurus
