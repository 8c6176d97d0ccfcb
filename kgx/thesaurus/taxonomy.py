"""A thesaurus as something to place terms in."""

from kgx.hierarchy.placement import Taxonomy
from kgx.models.skos import SkosModel
from kgx.thesaurus.vectors import label_vectors
from kgx.thesaurus.view import Thesaurus


def taxonomy_of(thesaurus: Thesaurus, model: SkosModel) -> Taxonomy:
    """The current concepts that have an English label, by IRI."""
    labels = {iri: thesaurus.wording(iri) for iri in sorted(thesaurus.current) if thesaurus.english_labels(iri)}
    return Taxonomy(labels, thesaurus.parents, label_vectors(model, list(labels.values())))
