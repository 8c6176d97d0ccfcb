"""`kgx merge` as a user runs it."""

import gzip
import os
import shutil

import pytest
import rdflib
from merging import HEADER, stated, write_graph

from kgx.rdf.reading import read_rdf


@pytest.fixture
def files(tmp_path, examples):
    shutil.copy(examples / "thesaurus.ttl", tmp_path / "t.ttl")
    write_graph(tmp_path / "g.ttl", edges=[stated("leaf rust", "fungal disease"), stated("espresso", "coffee")])
    return tmp_path


def test_the_example_through_a_pipe(run_kgx, files, examples):
    graph = run_kgx("extract", examples / "coffee.txt").stdout
    result = run_kgx("merge", "t.ttl", "-", stdin=graph)
    assert set(rdflib.Graph().parse(files / "t.ttl")) < set(rdflib.Graph().parse(data=result.stdout))
    for expected in "soil erosion = Soil erosion", "under Fungal diseases", "boiler = Table poultry", "Candidates":
        assert expected in result.stderr
    run_kgx("check", "-", "--strict", stdin=result.stdout)
    other_seed = run_kgx("merge", "t.ttl", "-", stdin=graph, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert other_seed.stdout == result.stdout


def test_in_place_then_undone(run_kgx, files):
    original = set(read_rdf(files / "t.ttl").rows)
    run_kgx("merge", "t.ttl", "g.ttl", "-o", "t.ttl")
    assert original < set(read_rdf(files / "t.ttl").rows)
    with (files / "t.ttl").open("a") as file:
        file.write("# A merge that adds nothing leaves the file alone.\n")
    merged = (files / "t.ttl").read_bytes()
    assert "0 triples added" in run_kgx("merge", "t.ttl", "g.ttl", "-o", "t.ttl").stderr
    assert (files / "t.ttl").read_bytes() == merged
    run_kgx("merge", "t.ttl", "g.ttl", "--undo", "-o", "t.ttl")
    assert set(read_rdf(files / "t.ttl").rows) == original


def test_dry_run_and_only_new(run_kgx, files):
    assert "Leaf rust, under Fungal diseases" in run_kgx("merge", "t.ttl", "g.ttl", "--dry-run", "-o", "o.ttl").stdout
    assert not (files / "o.ttl").exists()
    run_kgx("merge", "t.ttl", "g.ttl", "--only-new", "-o", "new.rdf.gz")
    added = set(rdflib.Graph().parse(data=gzip.decompress((files / "new.rdf.gz").read_bytes()), format="xml"))
    assert added and added.isdisjoint(rdflib.Graph().parse(files / "t.ttl"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("t.ttl empty.ttl -o t.ttl", "empty.ttl has no concepts"),
        ("empty.ttl g.ttl", "empty.ttl has no SKOS concepts"),
        ("t.ttl broken.ttl -o t.ttl", "broken.ttl, line 5,"),
        ("t.ttl g.ttl --only-new -o t.ttl", "also an input"),
        ("t.ttl g.ttl -o g.ttl", "also an input"),
        ("t.ttl g.ttl -o out.csv", "cannot be written as csv"),
        ("t.ttl g.ttl --base mine", "absolute IRI"),
        ("- -", "Only one input"),
    ],
)
def test_bad_input_gets_one_sentence_and_changes_nothing(run_kgx, files, arguments, message):
    (files / "empty.ttl").write_text(HEADER)
    (files / "broken.ttl").write_text(HEADER + ":a :b .")
    before = {path: path.read_bytes() for path in files.iterdir()}
    [line] = run_kgx("merge", *arguments.split(), status=2).stderr.splitlines()
    assert message in line
    assert {path: path.read_bytes() for path in files.iterdir()} == before
