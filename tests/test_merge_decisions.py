"""Merging what an editor has decided."""

import pytest
from merging import DISEASES, RUST, T, concept, merge_unharmed, node, save, stated, write_graph, write_thesaurus

from kgx import MergeSettings, merge_graphs, undo_merge
from kgx.decisions import COLUMNS
from kgx.graph import BROADER, Edge
from kgx.merge.report import report_lines, summary
from kgx.rdf.reading import read_rdf
from kgx.rdf.vocabulary import KGX
from kgx.thesaurus.view import Label


@pytest.fixture
def decide(tmp_path):
    def run(*rows, more=(), more_edges=(), **options):
        edges = [RUST, stated("corn smut", "fungal disease"), stated("leaf rust", "crop damage", "causes")]
        graph = write_graph(tmp_path / "g.ttl", [node("sonnet"), node("poem")], [*edges, *more_edges])
        (tmp_path / "d.csv").write_text("\n".join([",".join(COLUMNS), *rows]))
        thesaurus = write_thesaurus(tmp_path / "t.ttl", *DISEASES, *more)
        return merge_unharmed(thesaurus, graph, decisions=tmp_path / "d.csv", **options)

    return run


def test_only_what_was_accepted_is_merged(decide):
    assert decide(",term,leaf rust", "reject,term,corn smut").added == []
    merged = decide("accept,term,leaf rust").thesaurus
    assert merged.parents[T + "leaf-rust"] == [T + "fungal"]
    assert T + "corn-smut" not in merged.concepts
    assert not merged.index.subjects(KGX + "causes")


def test_an_accepted_edge_needs_both_ends(decide):
    rows = "accept,term,leaf rust", "accept,edge,leaf rust,causes,crop damage"
    assert (T + "leaf-rust", KGX + "causes", T + "damage") in decide(*rows).added
    assert not decide(*rows, "reject,match,crop damage").thesaurus.index.subjects(KGX + "causes")


def test_rename_other_parent_and_synonym(decide):
    merged = decide(
        "accept,term,poem,,,Verse,Crop damage",
        "accept,term,sonnet,,,,Verse",
        "accept,term,corn smut,,,,,Powdery mildew",
        "accept,term,leaf rust,,,,,sonnet",
    ).thesaurus
    assert merged.ancestors(T + "sonnet") == {T + "verse", T + "damage"}
    assert Label("alt", "Corn smut", "en") in merged.labels[T + "mildew"]
    assert Label("alt", "Leaf rust", "en") in merged.labels[T + "sonnet"]


def test_a_renamed_term_stays_as_an_alternative_label(decide):
    merged = decide(
        "accept,term,leaf rust,,,Brown rust", "accept,term,corn smut,,,Corn smuts", "accept,term,poem,,,Powdery mildew"
    ).thesaurus
    assert merged.labels[T + "brown-rust"] == [Label("pref", "Brown rust", "en"), Label("alt", "Leaf rust", "en")]
    assert merged.labels[T + "corn-smuts"] == [Label("pref", "Corn smuts", "en")]
    assert Label("alt", "Poem", "en") in merged.labels[T + "mildew"]


def test_the_report_lists_only_what_was_decided(decide):
    [account] = decide("accept,term,leaf rust,,,,Plant diseases", "reject,term,poem").accounts
    assert list(report_lines(account)) == [
        "New concepts (1)",
        "  Leaf rust, under Plant diseases",
        "Terms left out (1)",
        "  poem: it was rejected",
    ]
    assert summary(account) == "0 matched, 1 new, 1 left out, 2 undecided"


def test_a_rejected_match_can_become_a_concept(decide):
    merged = decide(f"reject,match,crop damage,,,,<{T}diseases>", may_share_labels=True).thesaurus
    assert merged.parents[T + "crop-damage"] == [T + "diseases"]


def test_a_decision_that_cannot_be_carried_out_is_named(decide):
    result = decide("accept,term,poem,,,,Nothing", "accept,term,sonnet,,,,poem", "accept,term,unicorn")
    assert result.added == []
    assert ["line 2" in result.problems[0], "line 3" in result.problems[1], "line 4" in result.notes[0]] == [True] * 3


def test_a_second_round_of_decisions_adds_to_the_first(decide, tmp_path):
    first = save(decide("accept,term,leaf rust"), tmp_path / "first.ttl")
    (tmp_path / "d.csv").write_text("decision,term\naccept,leaf rust\naccept,corn smut\n")
    second = merge_graphs(first, tmp_path / "g.ttl", settings=MergeSettings(decisions=tmp_path / "d.csv"))
    assert second.thesaurus.children[T + "fungal"] == [T + "corn-smut", T + "leaf-rust", T + "mildew"]
    undone = undo_merge(save(second, tmp_path / "second.ttl"), tmp_path / "g.ttl")
    assert undone.thesaurus.children[T + "fungal"] == [T + "mildew"]


def test_an_accepted_term_gets_no_parent_that_is_only_a_guess(decide):
    result = decide("accept,term,sonnet")
    assert result.added == []
    assert "give a new_parent" in result.problems[0]
    assert T + "sonnet" in decide("accept,term,sonnet,,,,(top)").thesaurus.top_concepts


def test_an_accepted_broader_edge_gives_the_parent(decide):
    edge = Edge("sonnet", BROADER, "crop damage", 0.3, "meaning")
    merged = decide("accept,term,sonnet", "accept,edge,sonnet,broader,crop damage", more_edges=[edge]).thesaurus
    assert merged.parents[T + "sonnet"] == [T + "damage"]


@pytest.mark.parametrize("target", ["", "Fungal diseases", f"<{T}fungal>"])
def test_a_rejected_broader_edge_gives_no_parent(decide, target):
    result = decide(f"accept,term,leaf rust,,{target}", "reject,edge,leaf rust,broader,fungal disease")
    assert result.added == []
    assert "new_parent" in result.problems[0]


def test_a_doubtful_term_does_not_become_a_duplicate_unnoticed(decide):
    rivals = concept("a", "Poem (verse)"), concept("b", "Poem (music)")
    refused, placed = (decide(f"accept,term,poem,,,,{parent}", more=rivals) for parent in ("", "Crop damage"))
    assert refused.added == []
    assert placed.thesaurus.parents[T + "poem"] == [T + "damage"]
    for message in refused.problems[0], placed.notes[0]:
        assert "Poem (verse)" in message and "Poem (music)" in message


@pytest.mark.parametrize("chain", [("poem", "sonnet"), ("sonnet", "poem")])
@pytest.mark.parametrize(("end", "iri"), [("leaf rust", T + "leaf-rust"), ("Crop damage", T + "damage")])
def test_a_chain_of_synonyms_leads_to_one_concept(decide, chain, end, iri):
    first, second = chain
    result = decide(f"accept,term,{first},,,,,{second}", f"accept,term,{second},,,,,{end}", "accept,term,leaf rust")
    assert {label.text.lower() for label in result.thesaurus.labels[iri] if label.kind == "alt"} == set(chain)


def test_a_ring_of_synonyms_is_refused(decide):
    result = decide("accept,term,poem,,,,,sonnet", "accept,term,sonnet,,,,,poem", "accept,term,leaf rust,,,,poem")
    assert (result.added, len(result.problems)) == ([], 3)


def test_a_plain_merge_can_follow_decisions(decide, tmp_path):
    graph, first = tmp_path / "g.ttl", save(decide("accept,term,leaf rust"), tmp_path / "first.ttl")
    second = merge_graphs(first, graph)
    assert T + "corn-smut" in second.thesaurus.concepts
    assert "merged before" in merge_graphs(save(second, first), graph).notes[0]
    assert set(undo_merge(first, graph).thesaurus.document.rows) == set(read_rdf(tmp_path / "t.ttl").rows)
