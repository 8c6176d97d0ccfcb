"""Whether a text uses a word in the sense that a concept's neighbours give it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from statistics import fmean, median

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
_CONCEPTS_SAMPLED = 100
_TERMS_FOR_A_TOPIC = 200
# The cosine with a concept's neighbours that speaks neither for nor against a match, as a share of the cosine
# that is usual in this thesaurus. A coarse one puts "Water" straight under "Resources", and must be asked less.
_TERM, _SENTENCE, _TOPIC = 0.85, 0.62, 0.9
# The same for a term and the name of a concept that has it as another label. This counts for most.
_NAME, _NAME_WEIGHT = 0.72, 4
_PHRASE_BONUS = 0.03
# A short text gives little to go by, so its terms get the benefit of the doubt.
_SHORT_TEXT_BONUS = 0.13
# A long text must be clearly for a match: on the dev matches, half the wrong ones scored under this.
_LONG_TEXT_MARGIN = 0.03


class SenseCheck:
    """Embeds all that it takes to score the given terms and hits."""

    def __init__(
        self, model: SkosModel, thesaurus: Thesaurus, graph: KnowledgeGraph, pairs: Sequence[tuple[Node, Hit]]
    ) -> None:
        self._thesaurus, self._sentences = thesaurus, _sentences(graph)
        self._has_topic = len(graph.nodes) >= _TERMS_FOR_A_TOPIC
        linked = sorted(iri for iri in thesaurus.current if thesaurus.parents[iri] or thesaurus.children[iri])
        sample = linked[:: 1 + len(linked) // _CONCEPTS_SAMPLED]
        self._is_tiny = len(linked) < _CONCEPTS_SAMPLED
        self._neighbours = {iri: _neighbours(thesaurus, iri) for iri in chain(sample, (h.concept for _, h in pairs))}
        labels = sorted({*map(thesaurus.wording, self._neighbours), *chain.from_iterable(self._neighbours.values())})
        nodes = graph.nodes.values() if self._has_topic else (node for node, _ in pairs)
        self._terms = sorted({node.label for node in nodes})
        quotes = sorted({sentence for node, _ in pairs for sentence in self._sentences[node.key]})

        label_rows, term_rows = label_vectors(model, labels), model.embed(self._terms)
        rows = chain(label_rows, term_rows, model.embed(quotes))
        self._vectors: dict[str, Floats] = dict(zip([*labels, *self._terms, *quotes], rows, strict=True))
        self._closest_terms = dict(zip(labels, zip(*nearest(label_rows, term_rows, 2), strict=True), strict=True))
        usual = [self._closeness([thesaurus.wording(iri)], iri) for iri in sample if self._neighbours[iri]]
        self._usual = median(usual or [0])

    def score(self, node: Node, hit: Hit) -> float:
        """Below zero when the text seems to mean something else."""
        is_phrase = " " in node.label and " " in hit.label.text
        bonus = _PHRASE_BONUS * is_phrase + (-_LONG_TEXT_MARGIN if self._has_topic else _SHORT_TEXT_BONUS)
        return fmean(list(self._margins(node, hit)) or [0]) + bonus

    def _margins(self, node: Node, hit: Hit) -> Iterator[float]:
        name, neighbours = self._thesaurus.wording(hit.concept), self._neighbours[hit.concept]
        # The vector of an abbreviation says little.
        is_short_form = node.label.isupper() and letters_fit(node.label, name)
        is_the_name = hit.is_preferred and not hit.is_loose
        if not (is_the_name or is_short_form):
            yield from [float(self._vectors[node.label] @ self._vectors[name]) - _NAME] * _NAME_WEIGHT
        if not neighbours:
            return
        sentences = self._sentences[node.key]
        in_text = [self._closeness(sentences, hit.concept) - _SENTENCE * self._usual] if sentences else []
        yield from in_text
        if not is_short_form:
            fit = self._closeness([node.label], hit.concept) - _TERM * self._usual
            # In a tiny thesaurus, a concept's own name may fit badly just because the other labels share a word.
            yield max(fit, *in_text or [0]) if is_the_name and self._is_tiny else fit
        if self._has_topic:
            yield fmean(self._in_topic(label, node.label) for label in neighbours) - _TOPIC * self._usual

    def _closeness(self, texts: Iterable[str], concept: str) -> float:
        """Of some texts to the concept's neighbours taken together."""
        centre = np.sum([self._vectors[label] for label in self._neighbours[concept]], axis=0)
        return fmean(float(self._vectors[text] @ centre / np.linalg.norm(centre)) for text in texts)

    def _in_topic(self, label: str, apart_from: str) -> float:
        """How near the text's other terms come to a label."""
        closest = zip(*self._closest_terms[label], strict=True)
        return next((float(cosine) for row, cosine in closest if self._terms[row] != apart_from), 0)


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
