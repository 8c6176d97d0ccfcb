"""Broader and related links for graphs that are written out here, so that no test leans on the relation model."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgx.concepts.appraisal import Appraiser
from kgx.graph import BROADER, IS_A, RELATED, Edge, Evidence, KnowledgeGraph, Node
from kgx.hierarchy.forest import Hierarchy
from kgx.hierarchy.linking import Linker
from kgx.models.folder import choose_folder
from kgx.models.skos import SkosModel
from kgx.rulebook import load_rules

MODEL = SkosModel(choose_folder("skos"))


def linker_with(rules=None, min_confidence=None):
    rules = load_rules(rules)
    return Linker(MODEL, Appraiser(MODEL, rules), rules, min_confidence)


LINKER = linker_with()
EVIDENCE = (Evidence("notes.txt", 0, "line 1", "A zorble is a flimwort."),)
TERMS = ["cell", "blood cell", "red blood cell", "blood", "tissue", "organ", "heart", "anemia"]


def link(terms, edges=(), together=(), linker=LINKER):
    nodes = {term: Node(term, term, is_concept=True, frequency=4) for term in terms}
    return linker.link(KnowledgeGraph("Test", nodes, list(edges)), Counter(dict(together))).edges


def pairs(edges, relation=BROADER):
    return {(edge.subject, edge.object) for edge in edges if edge.relation == relation}


def test_a_confident_statement_holds_for_terms_that_the_model_does_not_know():
    [edge] = link(["zorble", "flimwort"], [Edge("zorble", IS_A, "flimwort", 0.85, "rule", 2, EVIDENCE)])
    assert (edge.subject, edge.relation, edge.object) == ("zorble", BROADER, "flimwort")
    assert (edge.method, edge.count, edge.evidence) == ("rule", 2, EVIDENCE)


def test_a_doubtful_statement_needs_the_model_to_agree():
    stated = [Edge("violin", IS_A, parent, 0.55, "model") for parent in ("musical instrument", "inflation")]
    assert pairs(link(["violin", "musical instrument", "inflation"], stated)) == {("violin", "musical instrument")}


def test_a_term_goes_under_its_longest_head():
    assert pairs(link(TERMS[:3])) == {("red blood cell", "blood cell"), ("blood cell", "cell")}


@pytest.mark.parametrize(
    ("term", "head"),
    [
        ("guinea pig", "pig"),
        ("sea lion", "lion"),
        ("hot dog", "dog"),
        ("supply and demand", "demand"),
        ("non-fossil fuel", "fossil fuel"),
        ("counterfeit money", "money"),
    ],
)
def test_a_shared_head_is_no_proof(term, head):
    assert (term, head) not in pairs(link([term, head]))


def test_a_head_that_several_terms_share_becomes_their_parent():
    costs = ["fixed cost", "marginal cost", "transport cost"]
    nodes = {term: Node(term, term, is_concept=True, frequency=2) for term in [*costs, "solar panel", "wall panel"]}
    graph = LINKER.link(KnowledgeGraph("Test", nodes), Counter())
    assert graph.nodes.keys() - nodes.keys() == {"cost"}
    assert graph.nodes["cost"].frequency == 6
    assert pairs(graph.edges) == {(term, "cost") for term in costs}


def test_a_head_may_be_an_alternative_label():
    nodes = [
        Node("ribonucleic acid", "ribonucleic acid", True, alt_labels=("RNA",)),
        Node("viral rna", "viral RNA", True),
    ]
    [edge] = LINKER.link(KnowledgeGraph("Test", {node.key: node for node in nodes}), Counter()).edges
    assert (edge.subject, edge.object, edge.method, edge.count) == ("viral rna", "ribonucleic acid", "shared-head", 0)


def test_the_weakest_link_of_a_cycle_gives_way():
    stated = [
        Edge(a, IS_A, b, sure, "model") for a, b, sure in (("qa", "qb", 0.99), ("qb", "qc", 0.99), ("qc", "qa", 0.8))
    ]
    assert pairs(link(["qa", "qb", "qc"], stated)) == {("qa", "qb"), ("qb", "qc")}


def test_related_links_need_both_the_text_and_the_model():
    terms = ["volcano", "lava", "income tax"]
    assert not pairs(link(terms), RELATED)
    together = {("lava", "volcano"): 4, ("income tax", "volcano"): 4}
    assert pairs(link(terms, together=together), RELATED) == {("lava", "volcano")}


def test_the_minimum_confidence_governs_inferred_links():
    assert link(TERMS[:2])
    assert not link(TERMS[:2], linker=linker_with(min_confidence=1))


def test_an_empty_graph_stays_empty():
    assert link([]) == []


@settings(max_examples=30)
@given(
    st.lists(st.tuples(st.permutations(TERMS), st.sampled_from([IS_A, "causes"]), st.floats(0.5, 0.99)), max_size=14)
)
def test_any_statements_give_a_clean_hierarchy(claims):
    given_edges = list({(a, kind, b): Edge(a, kind, b, sure, "model") for (a, b, *_), kind, sure in claims}.values())
    together = {tuple(sorted((edge.subject, edge.object))): 3 for edge in given_edges}
    edges = link(TERMS, given_edges, together)
    assert not pairs(edges, IS_A)
    assert pairs(edges, "causes") == pairs(given_edges, "causes")
    hierarchy = Hierarchy()
    assert all(hierarchy.add(*pair) for pair in pairs(edges))
    assert not any(hierarchy.is_redundant(*pair) for pair in pairs(edges))
    assert not any(hierarchy.in_line(*pair) or pair[::-1] in pairs(edges, RELATED) for pair in pairs(edges, RELATED))
    assert set(edges) == set(link(TERMS[::-1], given_edges[::-1], together))


def test_a_users_rules_and_minimum_confidence_reach_the_linker(tmp_path):
    (tmp_path / "heads.toml").write_text('false_heads = ["blood cells"]')
    linker = linker_with(tmp_path, 0.3)
    assert not link(TERMS[:2], linker=linker)
    assert pairs(link(["qa", "qb"], [Edge("qa", IS_A, "qb", 0.55, "model")], linker=linker)) == {("qa", "qb")}


def test_a_head_in_another_sense_is_appraised_below_a_true_one():
    def chance(term, head):
        nodes = {label: Node(label, label, is_concept=True, frequency=4) for label in (term, head)}
        return max((edge.confidence for edge in LINKER.link(KnowledgeGraph("Test", nodes), {}).edges), default=0)

    assert chance("shield volcano", "volcano") > 0.8 > chance("party platform", "platform")


def test_a_stop_term_groups_its_compounds_only_if_it_is_a_sound_parent(tmp_path):
    theories, things = ["game theory", "set theory", "string theory"], ["bad thing", "big thing", "old thing"]
    assert pairs(link(theories + things)) == {(term, "theory") for term in theories}
    (tmp_path / "mine.toml").write_text('stop_terms = ["theory"]')
    assert not link(theories, linker=linker_with(tmp_path))


def test_a_group_is_a_concept_only_if_something_goes_under_it():
    nodes = {term: Node(term, term, is_concept=True) for term in ("fixed cost", "marginal cost", "transport cost")}
    assert linker_with(min_confidence=1).link(KnowledgeGraph("Test", nodes), {}).nodes == nodes


def test_a_group_is_singular_even_over_a_thesauruss_plurals():
    assert pairs(link(["plant diseases", "fungal disease"])) >= {("plant diseases", "disease")}
