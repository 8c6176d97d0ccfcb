"""The pruning of a large corpus, on statements that the test spells out."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_concepts import edges, said

from kgx.concepts.appraisal import Appraisal, Appraiser
from kgx.concepts.corpus import Corpus
from kgx.concepts.selection import LARGE_CORPUS, Selector
from kgx.folding import Folding
from kgx.graph import Node
from kgx.models.folder import choose_folder
from kgx.models.skos import SkosModel
from kgx.rulebook import builtin_rules

APPRAISER = Appraiser(SkosModel(choose_folder("skos")), builtin_rules())
TELLING = {("insulin", "produced_by", "pancreas"), ("hippocampus", "component_of", "limbic system")}
VAGUE = {("liquid", "moves_to", "container"), ("worker", "causes", "damage")}
OWN = ("worker", "feeds_on", "liquid")


def graph_of(*, filler=LARGE_CORPUS, known=(), min_count=None, min_confidence=None, more=()):
    corpus = Corpus(Folding(), pooled_from=0.4)
    for analysis in more:
        corpus.add(analysis)
    for edge in sorted([*TELLING, *VAGUE, OWN]):
        corpus.add(said(*edge, confidence=0.95))
    for number in range(filler):
        corpus.add(said("hormone", "causes", f"term{number}", confidence=0.1))
    corpus.add(said("nice big outer bit", "causes", "nice big outer bit", confidence=0.1))
    selector = Selector(builtin_rules(), Folding(), APPRAISER, min_confidence=min_confidence, min_count=min_count)
    return selector.select(corpus.finish(), "test", known)


def test_a_large_corpus_loses_its_vague_edges_and_loose_phrases():
    graph = graph_of()
    assert edges(graph) - {OWN} == TELLING
    assert graph.nodes["hormone"].is_concept
    assert "nice big outer bit" not in graph.nodes


@pytest.mark.parametrize("options", [{"filler": 10}, {"min_confidence": 0.7, "min_count": 1}])
def test_a_short_text_or_the_options_keep_everything(options):
    graph = graph_of(**options)
    assert edges(graph) == {*TELLING, *VAGUE, OWN}
    assert graph.nodes["nice big outer bit"].is_concept


def test_a_minimum_confidence_alone_keeps_every_edge_above_it():
    assert edges(graph_of(min_confidence=0.7)) == {*TELLING, *VAGUE, OWN}


def test_the_relations_of_a_users_own_model_are_not_appraised():
    assert OWN in edges(graph_of())


def test_a_thesaurus_term_stays_a_concept():
    assert graph_of(known={"nice big outer bit"}).nodes["nice big outer bit"].is_concept


@settings(max_examples=25)
@given(st.lists(st.text(min_size=1, max_size=30).filter(str.strip), min_size=1, max_size=5, unique=True))
def test_any_label_gets_a_chance(labels):
    appraisal = Appraisal(APPRAISER, [Node(label, label, is_concept=True) for label in labels], {})
    chances = np.array(appraisal.of_terms([[0] * 4] * len(labels)))
    assert ((chances >= 0) & (chances < 1)).all()


def test_a_stricter_option_lets_nothing_back_in():
    assert edges(graph_of(min_confidence=0.9)) <= edges(graph_of())
    twice = [said(f"term{number}", "causes", "nice big outer bit", confidence=0.1) for number in range(LARGE_CORPUS)]
    assert set(graph_of(more=twice, min_count=2).nodes) <= set(graph_of(more=twice).nodes)


def test_a_users_own_relation_needs_the_usual_confidence():
    doubtful = ("aphid", "feeds_on", "phloem sap")
    assert doubtful not in edges(graph_of(more=[said(*doubtful, confidence=0.65)]))


def test_the_head_of_several_terms_stays_a_concept():
    kinds = ["hydrogen bond", "peptide bond", "covalent bond"]
    more = [said(kind, "is_a", "bond") for kind in kinds]
    assert edges(graph_of(more=more, known=kinds)) >= {(kind, "is_a", "bond") for kind in kinds}
