"""A thesaurus as something to place terms in."""

from kgx.hierarchy.arranging import Arrangement, TermList, arrange_under
from kgx.hierarchy.placement import Taxonomy
from kgx.models.skos import SkosModel
from kgx.thesaurus.lookup import LabelLookup
from kgx.thesaurus.vectors import label_vectors
from kgx.thesaurus.view import Thesaurus


def taxonomy_of(thesaurus: Thesaurus, model: SkosModel) -> Taxonomy:
    """The current concepts that have an English label, by IRI."""
    labels = {iri: thesaurus.wording(iri) for iri in sorted(thesaurus.current) if thesaurus.english_labels(iri)}
    return Taxonomy(labels, thesaurus.parents, label_vectors(model, list(labels.values())))


def arrange_in(
    thesaurus: Thesaurus, model: SkosModel, terms: TermList, *, top: int | None = None, least: float | None = None
) -> Arrangement:
    """A list has no sentences to check a sense by, so a term is known only if it is one concept's preferred label."""
    lookup, known = LabelLookup(thesaurus), {}
    for key, label in terms.labels.items():
        same = {hit.concept for hit in lookup.find(label) if hit.is_preferred and not (hit.is_loose or hit.is_clash)}
        if len(same) == 1:
            known[key] = same.pop()
    return arrange_under(model, terms, taxonomy_of(thesaurus, model), known, thesaurus.name, top=top, least=least)
