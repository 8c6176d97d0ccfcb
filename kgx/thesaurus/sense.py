"""Whether a text uses a word in the sense that a concept's neighbours give it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from statistics import fmean

import numpy as np

from kgx.abbreviations import letters_fit
from kgx.graph import KnowledgeGraph, Node
from kgx.hierarchy.neighbours import nearest
from kgx.models.skos import Floats, SkosModel
from kgx.thesaurus.lookup import Hit
from kgx.thesaurus.vectors import label_vectors
from kgx.thesaurus.view import Thesaurus

_NEIGHBOURS_OF_A_KIND = 12
_SENTENCES = 2
_TERMS_FOR_A_TOPIC = 200
# For each signal, the cosine that speaks neither for nor against a match.
_TERM_AND_NEIGHBOURS = 0.62
_SENTENCE_AND_NEIGHBOURS = 0.40
_TOPIC_AND_NEIGHBOURS = 0.70
_TERM_AND_NAME = 0.62
# A phrase seldom has two senses, and a concept's own name is seldom used for something else.
_PHRASE_BONUS = 0.06
_NAME_BONUS = 0.04


def sense_scores(
    model: SkosModel, thesaurus: Thesaurus, graph: KnowledgeGraph, pairs: Sequence[tuple[Node, Hit]]
) -> list[float]:
    """For each term and hit, a score that is below zero when the text seems to mean something else."""
    if not pairs:
        return []
    sentences = _sentences(graph)
    around = {hit.concept: _neighbours(thesaurus, hit.concept) for _, hit in pairs}
    labels = sorted({*map(thesaurus.wording, around), *chain.from_iterable(around.values())})
    has_topic = len(graph.nodes) >= _TERMS_FOR_A_TOPIC
    terms = sorted({node.label for node in (graph.nodes.values() if has_topic else (node for node, _ in pairs))})
    quotes = sorted({sentence for node, _ in pairs for sentence in sentences[node.key]})
    label_rows, term_rows = label_vectors(model, labels), model.embed(terms)
    vectors = dict(zip([*labels, *terms, *quotes], chain(label_rows, term_rows, model.embed(quotes)), strict=True))
    closest = dict(zip(labels, zip(*nearest(label_rows, term_rows, 2), strict=True), strict=True))

    def in_topic(label: str, apart_from: str) -> float:
        """How near the text's other terms come to a label."""
        return next(float(cosine) for row, cosine in zip(*closest[label], strict=True) if terms[row] != apart_from)

    scores = []
    for node, hit in pairs:
        term, name, neighbours = vectors[node.label], thesaurus.wording(hit.concept), around[hit.concept]
        is_name = hit.is_preferred and not hit.is_loose
        is_short_form = node.label.isupper() and letters_fit(node.label, name)
        margins = []
        if not (is_name or is_short_form):
            margins += [float(term @ vectors[name]) - _TERM_AND_NAME] * 2
        if neighbours:
            centre = _direction([vectors[label] for label in neighbours])
            if not is_short_form:
                margins.append(float(term @ centre) - _TERM_AND_NEIGHBOURS)
            if said := sentences[node.key]:
                margins.append(fmean(float(vectors[sentence] @ centre) for sentence in said) - _SENTENCE_AND_NEIGHBOURS)
            if has_topic:
                margins.append(fmean(in_topic(label, node.label) for label in neighbours) - _TOPIC_AND_NEIGHBOURS)
        is_phrase = " " in node.label and " " in hit.label.text
        scores.append(fmean(margins or [0]) + _PHRASE_BONUS * is_phrase + _NAME_BONUS * is_name)
    return scores


def _direction(vectors: list[Floats]) -> Floats:
    total: Floats = np.sum(vectors, axis=0)
    return total / np.linalg.norm(total)


def _neighbours(thesaurus: Thesaurus, concept: str) -> list[str]:
    kinds = thesaurus.parents, thesaurus.children, thesaurus.related
    linked = (iri for links in kinds for iri in links[concept][:_NEIGHBOURS_OF_A_KIND])
    return [thesaurus.wording(iri) for iri in linked if thesaurus.english_labels(iri)]


def _sentences(graph: KnowledgeGraph) -> defaultdict[str, list[str]]:
    """A few for each node: its best one, then those of its edges."""
    found: defaultdict[str, list[str]] = defaultdict(list)
    best = ((node.key, node.best_sentence) for node in graph.nodes.values())
    stated = ((key, item) for edge in graph.edges for key in (edge.subject, edge.object) for item in edge.evidence)
    for key, evidence in chain(best, stated):
        if evidence and len(found[key]) < _SENTENCES and evidence.sentence not in found[key]:
            found[key].append(evidence.sentence)
    return found
