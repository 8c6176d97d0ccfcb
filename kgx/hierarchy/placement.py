"""Ranks the possible parents of terms. `extract`, `arrange` and `merge` all place terms through here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from kgx.hierarchy.candidates import CandidateFinder, Candidates, Taxonomy
from kgx.hierarchy.heads import SHARED_HEAD, FalseHeads
from kgx.hierarchy.lists import FirstGuesses, favouring_heads, shares_of
from kgx.models.scores import log_odds
from kgx.models.skos import Floats, PairScores, SkosModel
from kgx.rulebook import Rulebook

__all__ = ["MEANING", "SHARED_HEAD", "STATED", "Parent", "Taxonomy", "place", "place_in_list"]

STATED, MEANING = "stated", "meaning"
_METHODS = np.array([MEANING, SHARED_HEAD, STATED], dtype=object)
# In log odds.
_MODEL_WEIGHT = 0.4
_LARGEST_SHIFT = 1.0
_SHARED_HEAD_PRIOR = 1.4
_Claims = Mapping[str, Mapping[str, float]]


class Parent(NamedTuple):
    """`confidence` is the chance that an editor would choose this parent over the others.

    `validity` is the chance that it is broader than the term at all, whether or not a nearer parent exists.
    """

    id: str
    confidence: float
    method: str
    validity: float


def place(
    model: SkosModel,
    terms: Mapping[str, str],
    taxonomy: Taxonomy,
    *,
    stated: Mapping[tuple[str, str], float] | None = None,
    top: int = 5,
    rules: Rulebook | None = None,
) -> dict[str, list[Parent]]:
    """The `top` likeliest parents of each term, best first. Terms, like concepts, are labels by id.

    `stated` has the confidence of each is-a link, from a term to a concept, that a text states.
    """
    said: dict[str, dict[str, float]] = defaultdict(dict)
    for (term, parent), confidence in (stated or {}).items():
        if parent in taxonomy.labels:
            said[term][parent] = confidence
    return _best(_ranked(model, terms, taxonomy, said), terms, taxonomy, said, top, rules)


def place_in_list(model: SkosModel, taxonomy: Taxonomy, *, top: int = 5) -> dict[str, list[Parent]]:
    """As `place`, for all the concepts of a taxonomy that has no links. It is surer, and takes twice as long."""
    if not model.ranks_lists or len(taxonomy.labels) < 2:
        return place(model, taxonomy.labels, taxonomy, top=top)
    batches = FirstGuesses(model, taxonomy).reconsidered()
    ranked = ((found, favouring_heads(model.rank(found.features, "list_ranker"), found)) for found in batches)
    return _best(ranked, taxonomy.labels, taxonomy, {}, top, None)


def _ranked(
    model: SkosModel, terms: Mapping[str, str], taxonomy: Taxonomy, said: _Claims
) -> Iterator[tuple[Candidates, Floats]]:
    has_links = any(taxonomy.parents.values())
    if terms and taxonomy.labels:
        finder = CandidateFinder(model, taxonomy)
        for found in finder.find(finder.search(None if terms is taxonomy.labels else terms), said):
            logits = model.rank(found.features)
            yield found, logits if has_links else favouring_heads(logits, found)


def _best(
    ranked: Iterable[tuple[Candidates, Floats]],
    terms: Mapping[str, str],
    taxonomy: Taxonomy,
    said: _Claims,
    top: int,
    rules: Rulebook | None,
) -> dict[str, list[Parent]]:
    placed: dict[str, list[Parent]] = {term: [] for term in terms}
    term_ids, concept_ids, false_heads = list(terms), list(taxonomy.labels), FalseHeads(rules)
    for found, logits in ranked:
        numbers, is_head = found.pairs[:, 0], found.scores.is_head
        links = [(term_ids[number], concept_ids[row]) for number, row in found.pairs.tolist()]
        claimed = np.array([said.get(term, {}).get(parent, 0) for term, parent in links], dtype=np.float32)
        is_barred = found.scores.is_headed_by_first.copy()
        for index in np.flatnonzero(is_head & (claimed == 0)):
            term, parent = links[index]
            is_barred[index] = false_heads.misleads(terms[term], taxonomy.labels[parent])
        shares = shares_of(np.where(is_barred, -np.inf, logits), numbers)
        validity = _validity(found.scores, claimed)
        confidence = np.where(claimed > 0, 1 - (1 - shares) * (1 - validity), shares)
        methods = _METHODS[np.where(claimed > 0, 2, is_head)]
        order = np.lexsort((-confidence, numbers))
        columns = (column[order[~is_barred[order]]].tolist() for column in (found.pairs, confidence, methods, validity))
        for (number, row), *figures in zip(*columns, strict=True):
            if len(parents := placed[term_ids[number]]) < top:
                parents.append(Parent(concept_ids[row], *figures))
    return placed


def _validity(scores: PairScores, claimed: Floats) -> Floats:
    """A text knows terms that the model does not, so the model may shift a stated link's odds only so far."""
    opinion = (scores.broader_log_odds + scores.kind_log_odds) / 2
    unstated = np.where(scores.is_head, _SHARED_HEAD_PRIOR + _MODEL_WEIGHT * opinion, opinion)
    shift = np.clip(_MODEL_WEIGHT * opinion, -_LARGEST_SHIFT, _LARGEST_SHIFT)
    stated = np.maximum(log_odds(claimed) + shift, np.where(scores.is_head, unstated, -np.inf))
    validity: Floats = 1 / (1 + np.exp(-np.where(claimed > 0, stated, unstated)))
    return validity
