"""Merging through the Python API. `merge_unharmed` checks each merge for harm, repeats it and undoes it."""

from dataclasses import replace

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from merging import DISEASES, HEADER, RUST, T, concept, merge_unharmed, node, save, stated, write_graph, write_thesaurus

from kgx import merge_graphs, undo_merge
from kgx.graph import BROADER, RELATED, Edge
from kgx.merge.plan import Outcome
from kgx.options import DEFAULT_BASE
from kgx.rdf.extraction import UNRECORDED, read_extraction
from kgx.rdf.rows import TYPE, Literal
from kgx.rdf.vocabulary import KGX, SKOS
from kgx.thesaurus.view import SKOSXL, Label

SURE = {"min_confidence": 0.97}  # so that only stated parents count


@pytest.fixture
def merge(tmp_path):
    def run(parts, edges, nodes=(), **options):
        thesaurus = write_thesaurus(tmp_path / "t.ttl", *parts)
        edges = [replace(edge, confidence=1) for edge in edges]
        return merge_unharmed(thesaurus, write_graph(tmp_path / "g.ttl", nodes, edges), **SURE | options)

    return run


def outcomes(result):
    return {key: proposal.outcome for key, proposal in result.accounts[0].plan.proposals.items()}


def texts(result):
    return " ".join(value.text for _, _, value in result.added if isinstance(value, Literal))


def test_terms_are_matched_added_or_held_back(merge):
    edges = [
        RUST,
        stated("stripe rust", "leaf rust"),
        stated("sonnet", "poem"),
        stated("leaf rust", "crop damage", "causes"),
        stated("Kenya", "leaf rust", "has_topic"),
    ]
    result = merge(DISEASES, edges, [node("Kenya", is_concept=False)])
    merged = result.thesaurus
    assert merged.concepts.keys() - {T + name for name in ("diseases", "fungal", "mildew", "bacterial", "damage")} == {
        T + "leaf-rust",
        T + "stripe-rust",
    }
    assert merged.parents[T + "leaf-rust"] == [T + "fungal"]
    assert merged.parents[T + "stripe-rust"] == [T + "leaf-rust"]
    assert merged.schemes_of[T + "stripe-rust"] == [T + "scheme"]
    assert merged.top_concepts == {T + "diseases", T + "damage"}
    assert outcomes(result)["sonnet"] == outcomes(result)["poem"] == Outcome.CANDIDATE
    assert (T + "leaf-rust", KGX + "causes", T + "damage") in merged.index
    assert merged.index.instances(KGX + "Entity") == [T + "entity/kenya"]


def test_sentences_come_only_when_asked_for(merge):
    nodes = [node("leaf rust", "Leaf rust stains the leaves.")]
    assert "stains" not in texts(plain := merge(DISEASES, [RUST], nodes)) and "Every" not in texts(plain)
    assert "stains" in texts(quoted := merge(DISEASES, [RUST], nodes, evidence=True)) and "Every" in texts(quoted)


@pytest.mark.parametrize(
    ("labels", "tag", "expected"),
    [
        (["Plant diseases", "Fungal diseases"], "@en-GB", Label("pref", "Rust diseases", "en-GB")),
        (["Plant Disease", "Fungal Disease"], "", Label("pref", "Rust Disease", "")),
        (["plant disease", "fungal disease"], "@en", Label("pref", "rust disease", "en")),
        (["PLANT DISEASES", "FUNGAL DISEASES"], "@en", Label("pref", "RUST DISEASES", "en")),
    ],
)
def test_a_new_label_is_in_the_style_of_the_rest(merge, labels, tag, expected):
    parts = concept("a", labels[0], tag=tag), concept("b", labels[1], "a", tag=tag)
    assert merge(parts, [stated("rust disease", "fungal disease")]).thesaurus.labels[T + "rust-disease"] == [expected]


def test_skos_xl_labels_stay_skos_xl(merge):
    parts = ':a a skos:Concept ; skos:topConceptOf :scheme ; xl:prefLabel :l . :l xl:literalForm "Fungal disease"@en .'
    nodes = [node("fungal disease", alt_labels=("mycosis",))]
    result = merge([parts], [RUST], nodes)
    assert result.thesaurus.name(T + "leaf-rust") == "Leaf rust"
    assert Label("alt", "Mycosis", "en") in result.thesaurus.labels[T + "a"]
    assert {row[1] for row in result.added if row[1].endswith("Label")} == {SKOSXL + "prefLabel", SKOSXL + "altLabel"}


def test_a_new_concept_shares_the_types_and_collections_of_its_siblings(merge):
    siblings = concept("smut", "Corn smut", "fungal"), ":smut a :Descriptor . :mildew a :Descriptor, :Odd ."
    groups = ":fungal a :Category . :group a skos:Collection ; skos:member :smut, :mildew . :few skos:member :smut ."
    merged = merge([*DISEASES, *siblings, groups], [RUST]).thesaurus
    assert merged.index.iris(T + "leaf-rust", TYPE) == [SKOS + "Concept", T + "Descriptor"]
    assert merged.collections_of[T + "leaf-rust"] == [T + "group"]


def test_new_iris_collide_with_nothing_and_can_be_chosen(merge, tmp_path):
    assert T + "leaf-rust-2" in merge([*DISEASES, ":mildew rdfs:seeAlso :Leaf-Rust ."], [RUST]).thesaurus.concepts
    assert "urn:mine:leaf-rust" in merge(DISEASES, [RUST], base="urn:mine:").thesaurus.concepts
    graph = write_graph(tmp_path / "based.ttl", edges=[RUST], base="https://example.org/mine/")
    assert "https://example.org/mine/leaf-rust" in merge_unharmed(tmp_path / "t.ttl", graph).thesaurus.concepts


@pytest.mark.parametrize(
    ("more", "edge", "reason"),
    [
        ("", stated("fungal disease", "powdery mildew"), "cycle"),
        ("", stated("powdery mildew", "plant disease"), "redundant, as Powdery mildew is under Fungal diseases"),
        ("", stated("bacterial disease", "fungal disease"), "from Bacterial diseases up to Plant diseases redundant"),
        ("", stated("crop damage", "plant disease"), "top concept"),
        (":mildew skos:related :damage .", stated("fungal disease", "crop damage"), "S27"),
        (":mildew skos:relatedMatch :damage .", stated("fungal disease", "crop damage"), "S27"),
        (":damage skos:exactMatch :fungal .", stated("fungal disease", "crop damage"), "S46"),
        ("", Edge("powdery mildew", RELATED, "plant disease", 1, "unknown"), "S27"),
        ("", Edge("powdery mildew", RELATED, "crop damage", 1, "co-occurrence", 3), "no sentence"),
        ("", Edge("powdery mildew", BROADER, "crop damage", 1, "meaning"), "no sentence"),
        (":damage owl:deprecated true .", stated("powdery mildew", "crop damage", "causes"), "not added"),
    ],
)
def test_a_harmful_link_is_left_out_and_reported(merge, more, edge, reason):
    result = merge([*DISEASES, more], [edge])
    assert result.added == []
    [(_, given_reason)] = result.accounts[0].left_out
    assert reason in given_reason


def test_an_alternative_label_is_added_only_if_it_is_free(merge):
    result = merge(DISEASES, [], [node("powdery mildew", alt_labels=("oidium", "crop damage", "powdery mildews"))])
    assert [label.text for label in result.thesaurus.labels[T + "mildew"]] == ["Powdery mildew", "Oidium"]


def test_an_entry_term_brings_no_labels_to_its_concept(merge):
    parts = [*DISEASES, ':fungal skos:altLabel "Fungal plant diseases"@en .']
    result = merge(parts, [], [node("fungal plant disease", alt_labels=("FPD",))])
    assert (outcomes(result), result.added) == ({"fungal plant disease": Outcome.MATCHED}, [])


def test_a_one_way_hierarchy_stays_one_way(merge):
    parts = [part.partition(" . ")[0].rstrip(" .\n") + " .\n" for part in DISEASES]
    assert [row[1] for row in merge(parts, [RUST]).added if row[1] in (SKOS + "broader", SKOS + "narrower")] == [
        SKOS + "broader"
    ]


@pytest.mark.parametrize(
    "work", [':stripe-rust skos:prefLabel "Rouille jaune"@fr .', ":bacterial skos:related :stripe-rust ."]
)
def test_undo_keeps_what_an_editor_has_built_on(merge, tmp_path, work):
    merge(DISEASES, [RUST, stated("stripe rust", "leaf rust"), stated("corn smut", "fungal disease")])
    with (tmp_path / "merged.ttl").open("a") as file:
        file.write(HEADER + work)
    result = undo_merge(tmp_path / "merged.ttl", tmp_path / "g.ttl")
    assert result.thesaurus.ancestors(T + "stripe-rust") == {T + "leaf-rust", T + "fungal", T + "diseases"}
    assert T + "corn-smut" not in result.thesaurus.document.terms
    assert len(result.notes) == 2


def test_each_graph_is_undone_by_itself(tmp_path):
    thesaurus = write_thesaurus(tmp_path / "t.ttl", *DISEASES)
    first = write_graph(tmp_path / "a.ttl", edges=[RUST])
    second = write_graph(tmp_path / "b.ttl", edges=[stated("fire blight", "bacterial disease")])
    merge_unharmed(thesaurus, first, second)
    undone = undo_merge(tmp_path / "merged.ttl", first)
    assert set(undone.thesaurus.document.rows) == set(merge_graphs(thesaurus, second).thesaurus.document.rows)
    assert "no additions" in undo_merge(thesaurus, first).notes[0]


def test_two_extractions_merge_and_keep_their_evidence(tmp_path):
    first_edges = [RUST, stated("frost", "crop damage", "causes")]
    second_edges = [
        stated("leaf rust", "fungal disease", source="b.txt"),
        stated("fungal disease", "plant disease"),
        stated("frost", "weather"),
        stated("Kenya", "leaf rust", "has_topic"),
    ]
    first = write_graph(tmp_path / "a.ttl", [node("frost", is_concept=False)], first_edges)
    second = write_graph(tmp_path / "b.ttl", [node("Kenya", is_concept=False), node("sonnet")], second_edges)
    merged = merge_unharmed(first, second).thesaurus
    names = "leaf-rust", "fungal-disease", "crop-damage", "plant-disease", "frost", "weather", "sonnet"
    assert merged.concepts.keys() == {DEFAULT_BASE + name for name in names}
    quoted = {
        (merged.index.text(place, KGX + "source"), sentence.text)
        for place, sentence in merged.index.pairs(KGX + "sentence")
    }
    assert quoted == {(edge.evidence[0].source, edge.evidence[0].sentence) for edge in first_edges + second_edges}
    assert merge_graphs(first, first).added == []


def test_a_union_is_named_as_one_and_takes_further_extractions(tmp_path):
    first, second, third = (write_graph(tmp_path / f"{n}.ttl", [node(n)]) for n in ("frost", "sonnet", "poem"))
    result = merge_graphs(save(merge_graphs(first, second), tmp_path / "both.ttl"), third)
    assert outcomes(result) == {"poem": Outcome.NEW}
    assert "unedited extraction" in result.notes[0]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"leaf rust"@en', '"Leaf rusts"@en'),
        ('"leaf rust"@en', '"leaf rust"@en, "rouille"@fr'),
        ("skos:broader <", "skos:related <"),
        ("a skos:ConceptScheme ;", 'a skos:ConceptScheme ; <http://purl.org/dc/terms/creator> "The library" ;'),
        ('"frost"@en', '"Frost"@en'),
    ],
)
def test_an_edited_extraction_is_a_thesaurus(tmp_path, old, new):
    first, second = write_graph(tmp_path / "a.ttl", edges=[RUST]), write_graph(tmp_path / "b.ttl", [node("frost")])
    adopted = save(merge_graphs(first, second), tmp_path / "adopted.ttl")
    adopted.write_text(adopted.read_text().replace(old, new))
    graph = write_graph(tmp_path / "g.ttl", [node("sonnet")], [stated("stripe rust", "leaf rust")])
    result = merge_graphs(adopted, graph)
    assert (outcomes(result)["sonnet"], outcomes(result)["stripe rust"]) == (Outcome.CANDIDATE, Outcome.NEW)
    assert "Every" not in texts(result)
    assert "has been edited" in result.notes[0]


def test_an_arranged_list_is_a_thesaurus(run_kgx, tmp_path):
    run_kgx("arrange", "-", "-o", "t.ttl", stdin="beverages\ntea\ngreen tea\n")
    result = merge_graphs(tmp_path / "t.ttl", write_graph(tmp_path / "g.ttl", [node("sonnet")]))
    assert (outcomes(result), result.notes) == ({"sonnet": Outcome.CANDIDATE}, [])


def test_links_without_evidence_are_guesses(tmp_path):
    edges = [
        stated("powdery mildew", "crop damage"),
        stated("bacterial disease", "crop damage", RELATED),
        stated("sonnet", "fungal disease"),
        stated("systemic fungal disease", "fungal disease"),
        stated("tractor", "systemic fungal disease"),
        stated("powdery mildew", "crop damage", "causes"),
    ]
    graph = write_graph(tmp_path / "g.ttl", edges=edges, evidence=False)
    result = merge_unharmed(write_thesaurus(tmp_path / "t.ttl", *DISEASES), graph, min_confidence=0.3)
    assert [proposal.node.key for proposal in result.accounts[0].plan.having(Outcome.NEW)] == [edges[3].subject]
    assert result.accounts[0].added == ["Powdery mildew -causes-> Crop damage"]
    assert "stated" not in texts(result)


def test_a_union_does_not_make_guesses_sure(tmp_path):
    first = write_graph(tmp_path / "a.ttl", edges=[RUST], evidence=False)
    edges = [stated("stripe rust", "leaf rust"), stated("frost", "leaf rust", RELATED)]
    merged = merge_unharmed(first, write_graph(tmp_path / "b.ttl", edges=edges, evidence=False)).thesaurus
    assert not merged.index.subjects(KGX + "confidence")
    assert [edge.method for edge in read_extraction(tmp_path / "merged.ttl").graph.edges] == [UNRECORDED] * 3


def test_links_of_plain_skos_are_taken_at_their_word(tmp_path):
    graph = write_thesaurus(tmp_path / "g.ttl", concept("x", "Fungal diseases"), concept("y", "Sonnets", "x"))
    assert merge_graphs(write_thesaurus(tmp_path / "t.ttl", *DISEASES), graph).thesaurus.parents[T + "y"] == [
        T + "fungal"
    ]


def test_an_empty_extraction_adds_nothing(tmp_path):
    result = merge_unharmed(write_thesaurus(tmp_path / "t.ttl", *DISEASES), write_graph(tmp_path / "g.ttl"))
    assert result.added == []
    assert "empty extraction" in result.notes[0]


def test_an_extraction_reads_back(tmp_path):
    edges = [stated("frost", "crop damage", "component_of"), RUST, Edge("leaf rust", RELATED, "frost", 0.5, "x", 2)]
    nodes = [node("frost", "Frost kills.", alt_labels=("rime",), frequency=3, note="Two meanings.")]
    graph = read_extraction(write_graph(tmp_path / "g.ttl", nodes, edges)).graph
    assert (graph.edges, graph.nodes["frost"]) == (edges, nodes[0])
    bare = read_extraction(write_graph(tmp_path / "g.ttl", nodes, edges, evidence=False)).graph
    assert sorted(edge.relation for edge in bare.edges) == [BROADER, "component_of", RELATED]


def test_a_very_deep_hierarchy(tmp_path):
    chain = [concept(f"c{n}", f"Level {n}", f"c{n - 1}" if n else None) for n in range(10_000)]
    thesaurus = write_thesaurus(tmp_path / "t.ttl", *chain)
    graph = write_graph(tmp_path / "g.ttl", edges=[stated("level 1", "level 9999"), stated("level 9998", "level 2")])
    reasons = {reason for _, reason in merge_graphs(thesaurus, graph).accounts[0].left_out}
    assert reasons == {"it would make a cycle", "it is redundant, as Level 9998 is under Level 9997"}


TERMS = [f"{kind} disease" for kind in ("plant", "fungal", "viral", "leaf", "root", "seed", "wilt", "rust", "tumour")]
old_terms, all_terms = st.integers(0, 5), st.sampled_from([*TERMS, "tumor disease"])
PROPERTIES = ["skos:broader", "skos:narrower", "skos:related", "skos:exactMatch", "skos:broadMatch", "dct:replaces"]
FEATURES = [
    "skos:topConceptOf :scheme",
    "owl:deprecated true",
    "a skos:Collection",
    'skos:altLabel "Viral disease"@en',
    'skos:hiddenLabel "Wilt diseases"@en',
]


@settings(max_examples=40, phases=[Phase.generate], suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    links=st.lists(st.tuples(old_terms, st.sampled_from(PROPERTIES[:3] + PROPERTIES), old_terms), max_size=7),
    features=st.lists(st.tuples(old_terms, st.sampled_from(FEATURES)), max_size=3),
    edges=st.lists(st.tuples(all_terms, st.sampled_from([BROADER, BROADER, RELATED, "causes"]), all_terms), min_size=4),
    evidence=st.booleans(),
)
def test_any_graph_leaves_any_thesaurus_unharmed(tmp_path, links, features, edges, evidence):
    """The thesauri have faults of their own, and the graphs have cycles and loops."""
    parts = [f':c{n} a skos:Concept ; skos:prefLabel "{TERMS[n].capitalize()}s"@en .\n' for n in range(6)]
    parts += [f":c{first} {link} :c{second} .\n" for first, link, second in links]
    parts += [f":c{number} {feature} .\n" for number, feature in features]
    found = [stated(subject, target, relation) for subject, relation, target in edges]
    graph = write_graph(tmp_path / "g.ttl", edges=found, evidence=evidence)
    result = merge_unharmed(write_thesaurus(tmp_path / "t.ttl", *parts), graph, evidence=evidence)
    assert result.thesaurus.deprecated.isdisjoint(term for row in result.added for term in row)


def test_a_stated_parent_that_is_only_a_candidate_is_not_replaced_by_a_guess(tmp_path):
    organisms = concept("microbes", "Microorganisms"), concept("bacteria", "Bacteria", "microbes")
    thesaurus = write_thesaurus(tmp_path / "t.ttl", *organisms, concept("cheeses", "Cheeses"))
    graph = write_graph(tmp_path / "g.ttl", [node("cotton fabric")], [stated("listeriosis", "foodborne disease")])
    proposals = merge_graphs(thesaurus, graph).accounts[0].plan.proposals
    assert proposals["listeriosis"].reason == "its parent is only a candidate too"
    assert all(parent.confidence < 0.5 for parent in proposals["cotton fabric"].parents)
