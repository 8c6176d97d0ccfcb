"""`kgx relate` and `kgx arrange`, as a user runs them."""

import pytest
from rdflib import RDF, SKOS, Graph, Literal, Namespace

from kgx.hierarchy.arranging import TermList, arrange_list, arrange_under
from kgx.hierarchy.placement import Taxonomy
from kgx.models.folder import choose_folder
from kgx.models.skos import SkosModel

BASE, FARMING = Namespace("http://example.org/kgx/"), Namespace("https://example.org/farming/")
TERMS = ["Musical instruments", "stringed instrument", "violin", "tax", "income tax", "Income taxes", "sales tax"]


@pytest.fixture(scope="module")
def model():
    return SkosModel(choose_folder("skos"))


def rows(result):
    return [line.split("\t") for line in result.stdout.splitlines()]


def test_relate_echoes_terms_and_drops_the_header(run_kgx):
    found = rows(run_kgx("relate", "-", stdin="term1;term2\nIncome Taxes;tax\ntax;Income Taxes\nTaxes;tax\n"))
    assert [row[:3] for row in found] == [
        ["Income Taxes", "tax", "broader"],
        ["tax", "Income Taxes", "narrower"],
        ["Taxes", "tax", "none"],
    ]
    assert found[0][3] == found[1][3]


@pytest.mark.parametrize("command", ["relate", "arrange"])
def test_bad_input_leaves_the_output_as_it_was(run_kgx, tmp_path, command):
    (tmp_path / "out.tsv").write_text("kept")
    assert "missing.txt" in run_kgx(command, "missing.txt", "-o", "out.tsv", status=2).stderr
    assert "also an input" in run_kgx(command, "out.tsv", "-o", "out.tsv", status=2).stderr
    assert (tmp_path / "out.tsv").read_text() == "kept"


def test_a_list_becomes_a_hierarchy_with_one_concept_for_each_term(run_kgx):
    graph = Graph().parse(data=run_kgx("arrange", "-", stdin="\n".join(TERMS)).stdout)
    assert len(set(graph.subjects(RDF.type, SKOS.Concept))) == 6
    assert (BASE["violin"], SKOS.broader, BASE["stringed-instrument"]) in graph
    assert (BASE["tax"], SKOS.narrower, BASE["income-tax"]) in graph
    assert set(graph.subjects(SKOS.topConceptOf)) == {BASE["tax"], BASE["musical-instrument"]}


def test_the_order_of_a_list_does_not_matter(model):
    forward, backward = (sorted(arrange_list(model, TermList(terms)).rows()) for terms in (TERMS[:5], TERMS[4::-1]))
    assert forward == backward


@pytest.mark.parametrize("terms", [[], ["oak"], ["???", "!"]])
def test_tiny_lists(model, terms):
    assert len(arrange_list(model, TermList(terms)).graph().nodes) == len(terms)


def test_parents_in_a_thesaurus_are_listed_best_first(run_kgx, examples):
    options = "--thesaurus", examples / "thesaurus.ttl", "--top", 3, "-f", "tsv"
    result = run_kgx("arrange", "-", *options, stdin="citric acid\nmanures\n")
    *new, known = rows(result)
    assert new[0][:2] == ["citric acid", "Organic acids"]
    assert len(new) == 3 and new == sorted(new, key=lambda row: row[2], reverse=True)
    assert known == ["manures", "Organic fertilizers", "1.00"]
    assert "1 already in" in result.stderr


def test_turtle_for_a_thesaurus_holds_only_the_new_concepts(run_kgx, examples):
    result = run_kgx("arrange", "-", "--thesaurus", examples / "thesaurus.ttl", stdin="citric acid\nmanure\n")
    graph = Graph().parse(data=result.stdout)
    assert set(graph.subject_objects(SKOS.broader)) == {(BASE["citric-acid"], FARMING["organic-acids"])}
    assert set(graph.objects(None, SKOS.prefLabel)) == {Literal("citric acid", "en")}


def test_neighbours_lead_to_parents_whose_labels_say_nothing(model):
    shelves = {"apple": "A1", "pear": "A1", "plum": "A1", "cherry": "A1", "hammer": "B2", "saw": "B2", "chisel": "B2"}
    labels = {label: label for label in [*shelves, "A1", "B2"]}
    taxonomy = Taxonomy(labels, {term: [shelf] for term, shelf in shelves.items()}, model.embed(list(labels)))
    found = arrange_under(model, TermList(["peach"]), taxonomy, {}, str)
    assert [row[:2] for row in found.rows()] == [("peach", "A1")]


def test_several_parents_only_where_the_thesaurus_has_them(model):
    fruits = ["apple", "pear", "plum", "cherry", "apricot"]
    labels = {label: label for label in [*fruits, "fruit", "orchard crop"]}
    vectors = model.embed(list(labels))

    def parents(above):
        taxonomy = Taxonomy(labels, dict.fromkeys(fruits, above), vectors)
        return {row[1] for row in arrange_under(model, TermList(["peach"]), taxonomy, {}, str).rows()}

    assert parents(["fruit"]) == {"fruit"}
    assert parents(["fruit", "orchard crop"]) == {"fruit", "orchard crop"}
