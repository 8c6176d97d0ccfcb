"""The RDF that `kgx extract` writes, read back by two parsers and by Skosify."""

import os
from decimal import Decimal

import pyoxigraph
import pytest
import rdflib
import skosify
from rdflib import RDF, RDFS, SKOS, Literal

import kgx

KGX = rdflib.Namespace("urn:kgx:vocabulary#")
BASE = rdflib.Namespace("http://example.org/kgx/")
AWKWARD = 'Smoking causes <b>lung</b> cancer & "heart\x0b disease" \\ ]]>.\r\nC++ is a\r\nprogramming language.\r\n'


@pytest.fixture(scope="module")
def graph(extractor, examples):
    return extractor.graph(examples / "coffee.txt")


def test_the_example_has_every_part_of_a_graph(graph):
    assert (BASE["caffeine"], SKOS.broader, BASE["alkaloid"]) in graph
    assert (BASE["alkaloid"], SKOS.narrower, BASE["caffeine"]) in graph
    assert (BASE["integrated-pest-management"], SKOS.altLabel, Literal("IPM", "en")) in graph
    assert (BASE["brazil"], KGX.instanceOf, None) in graph
    assert (BASE["brazil"], RDF.type, SKOS.Concept) not in graph
    assert (None, SKOS.related, None) in graph
    assert (BASE["frost"], KGX.causes, None) not in graph
    typed = "causes componentOf memberOf containedIn producedBy originatesFrom movesTo usedBy hasTopic"
    assert [name for name in typed.split() if (None, KGX[name], None) not in graph] == []


def test_every_kgx_property_has_a_label(graph):
    assert all(graph.value(predicate, RDFS.label) for predicate in graph.predicates() if predicate.startswith(KGX))


def test_evidence_offsets_slice_back_to_the_source(graph, examples):
    text = (examples / "coffee.txt").read_text("utf-8")
    statement = graph.value(predicate=RDF.object, object=BASE["limescale"])
    assert isinstance(graph.value(statement, KGX.confidence).value, Decimal)
    evidence = graph.value(statement, KGX.evidence)
    start, end = (graph.value(evidence, name).value for name in (KGX.objectStart, KGX.objectEnd))
    assert text[start:end] == "limescale"
    for evidence, sentence in graph.subject_objects(KGX.sentence):
        assert text.startswith(sentence, graph.value(evidence, KGX.sentenceStart).value)


def test_skosify_finds_nothing_to_repair(graph):
    copy = rdflib.Graph() + graph
    repaired = skosify.skosify(copy, break_cycles=True, eliminate_redundancy=True, keep_related=False)
    assert set(repaired) == set(graph)


@pytest.mark.parametrize(
    ("extension", "parser"), [("ttl", "turtle"), ("nt", "nt"), ("rdf", "xml"), ("jsonld", "json-ld")]
)
def test_each_format_holds_the_apis_graph(run_kgx, extractor, tmp_path, extension, parser):
    source, output = tmp_path / "in.txt", tmp_path / f"out.{extension}"
    source.write_bytes(AWKWARD.encode())
    run_kgx("extract", source, "-o", output)
    expected = set(extractor.graph(source))
    assert (BASE["c%2B%2B"], None, None) in rdflib.Graph().parse(output, format=parser)
    assert set(rdflib.Graph().parse(output, format=parser)) == expected
    assert len(set(pyoxigraph.parse(path=output))) == len(expected)


def test_output_is_the_same_for_any_jobs_and_hash_seed(run_kgx, examples):
    first, second = (
        run_kgx("extract", examples / "coffee.txt", "--jobs", n, env=os.environ | {"PYTHONHASHSEED": n}).stdout
        for n in "13"
    )
    assert first == second


def test_base_graph_name_and_no_evidence(run_kgx):
    options = "--base", "https://example.org/t", "--graph", "urn:load:1", "--no-evidence"
    output = run_kgx("extract", "-", "-f", "nq", *options, stdin="Smoking causes lung cancer.").stdout
    assert "<https://example.org/t/smoking> <urn:kgx:vocabulary#causes> <https://example.org/t/lung-cancer>" in output
    assert {quad.graph_name.value for quad in pyoxigraph.parse(output, pyoxigraph.RdfFormat.N_QUADS)} == {"urn:load:1"}
    assert "Smoking causes" not in output


def test_empty_input_gives_a_valid_empty_graph(run_kgx):
    graph = rdflib.Graph().parse(data=run_kgx("extract", "-").stdout)
    assert (None, RDF.type, SKOS.ConceptScheme) in graph
    assert (None, RDF.type, SKOS.Concept) not in graph


def test_min_confidence_governs_every_edge(examples):
    strict = kgx.extract(examples / "coffee.txt", settings=kgx.Settings(min_confidence=0.9))
    assert min(value.value for value in strict.objects(None, KGX.confidence)) >= Decimal("0.9")
