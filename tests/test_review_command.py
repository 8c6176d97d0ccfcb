import csv
import io
import os

import pytest
import rdflib
from rdflib import SKOS, Literal
from review_sample import FORMULA, MARKUP, ORCHARD, sample_graph, write_graph, write_sample

from kgx.decisions import COLUMNS, read_decisions

T = rdflib.Namespace(ORCHARD)


@pytest.fixture(autouse=True)
def sample(tmp_path):
    write_sample(tmp_path)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_the_sheet_is_filled_in_saved_by_excel_and_merged(run_kgx, tmp_path):
    result = run_kgx("review", "graph.ttl", "--thesaurus", "thesaurus.ttl", "-o", "review.csv")
    assert result.stderr == "7 new terms, 3 matches and 3 edges to review\n"
    assert (tmp_path / "review.csv").read_bytes().startswith(b"\xef\xbb\xbf" + ",".join(COLUMNS).encode())
    assert read_decisions(tmp_path / "review.csv") == []
    rows = rows_of((tmp_path / "review.csv").read_text("utf-8"))
    assert [row["kind"] for row in rows] == ["term"] * 7 + ["match"] * 3 + ["edge"] * 3
    by_term = {row["term"]: row for row in rows if row["kind"] != "edge"}
    assert rows[0] is by_term["apple scab"]
    assert rows[0]["target"] == f"fungal diseases <{T.fungal}>"
    assert rows[0]["sentence"] == "Apple scab is a fungal disease."
    assert by_term["lemon"]["note"].startswith("Possible new concept.")
    assert MARKUP in by_term

    by_term["apple scab"]["decision"] = "Accept"
    by_term["leaf drop"]["decision"] = "Reject"
    by_term["crème fraîche"]["new_parent"] = "Fruit"
    by_term[f"'{FORMULA}"]["synonym_of"] = "garden tools"
    with (tmp_path / "review.csv").open("w", encoding="cp1252", errors="replace", newline="") as stream:
        csv.writer(stream, delimiter=";").writerows([rows[0].keys(), *(row.values() for row in rows)])
    run_kgx("merge", "thesaurus.ttl", "graph.ttl", "--decisions", "review.csv", "--only-new", "-o", "added.ttl")
    added = rdflib.Graph().parse(tmp_path / "added.ttl")
    parents = {str(label).rstrip("s"): added.value(iri, SKOS.broader) for iri, label in added[: SKOS.prefLabel :]}
    assert parents == {"apple scab": T.fungal, "crème fraîche": T.fruit}
    assert Literal(FORMULA, "en") in added.objects(T.tools, SKOS.altLabel)


def test_a_filled_sheet_is_not_written_over_but_carried_on(run_kgx, tmp_path):
    for _ in range(2):
        run_kgx("review", "graph.ttl", "-o", "review.csv")
    filled = "decision,term,rename_to\naccept,Leaf drops,leaf fall\nreject,quince,\n"
    (tmp_path / "review.csv").write_text(filled)
    assert "review.csv holds decisions" in run_kgx("review", "graph.ttl", "-o", "review.csv", status=2).stderr
    assert (tmp_path / "review.csv").read_text() == filled
    rows = rows_of(run_kgx("review", "graph.ttl", "--decisions", "review.csv", "-f", "csv").stdout)
    decided = [(row["decision"], row["term"], row["rename_to"]) for row in rows if row["decision"]]
    assert decided == [("accept", "leaf drop", "leaf fall"), ("reject", "quince", "")]


def test_the_page_goes_through_a_pipe_and_is_the_same_every_time(run_kgx, tmp_path):
    graph = (tmp_path / "graph.ttl").read_text("utf-8")
    first, second = (run_kgx("review", "-", stdin=graph, env=os.environ | {"PYTHONHASHSEED": n}).stdout for n in "12")
    assert first == second
    assert '<meta name="generator" content="kgx">' in first[:300]
    assert "default-src 'none'" in first[:500]
    assert MARKUP not in first


def test_a_graph_without_evidence_claims_no_confidence(run_kgx, tmp_path):
    write_graph(sample_graph(), tmp_path / "bare.ttl", evidence=False)
    rows = rows_of(run_kgx("review", "bare.ttl", "-f", "csv").stdout)
    assert len(rows) == 13
    assert {(row["confidence"], row["sentence"]) for row in rows} == {("", "")}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lost.ttl", "-o", "review.html"], "lost.ttl does not exist"),
        (["empty.ttl", "-o", "review.html"], "empty.ttl has no concepts"),
        (["graph.ttl", "-o", "thesaurus.ttl"], "end thesaurus.ttl in .html or .csv"),
        (["graph.ttl", "-f", "csv", "-o", "graph.ttl"], "is also an input"),
    ],
)
def test_bad_input_gets_one_sentence_and_changes_no_file(run_kgx, tmp_path, arguments, message):
    (tmp_path / "empty.ttl").write_text("<urn:a> <urn:b> <urn:c> .")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in run_kgx("review", *arguments, status=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
