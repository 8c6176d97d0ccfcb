"""A graph from the JSON Lines that `kgx extract` wrote."""

import gzip
import json
import os
import random
import time
from threading import Thread

import pytest
from rdflib import SKOS, Literal, Namespace

import kgx
from kgx.statements.writing import as_record

KGX, TERMS = Namespace("urn:kgx:vocabulary#"), Namespace("http://example.org/kgx/")


def record(subject, relation, target, *, source="a.txt", start=0, **more):
    """With only the keys that every release writes."""
    sentence = f"A {subject} is to do with {target}."
    ends = {
        side: {"text": label, "label": label, "start": start + at, "end": start + at + len(label)}
        for side, label, at in (("subject", subject, 2), ("object", target, sentence.rindex(target)))
    }
    return (
        {"source": source, "sentence": sentence, "relation": relation, "confidence": 0.95, "method": "model"}
        | ends
        | more
    )


def lines(records, **style):
    return "".join(json.dumps(record, **style) + "\n" for record in records)


@pytest.fixture
def graph_of(extractor, tmp_path):
    def build(*records):
        (tmp_path / "saved.jsonl").write_text(lines(records))
        return extractor.graph(tmp_path / "saved.jsonl")

    return build


@pytest.fixture(scope="module")
def saved(extractor, examples):
    return [as_record(statement) for statement in extractor.statements(examples / "coffee.txt")]


def test_typed_edges_and_their_evidence_are_those_of_the_text(extractor, examples, saved, graph_of):
    query = """SELECT ?subject ?object ?sentence ?start ?source WHERE {
        ?edge rdf:predicate kgx:causes ; rdf:subject ?subject ; rdf:object ?object ;
            kgx:evidence [ kgx:sentence ?sentence ; kgx:sentenceStart ?start ; kgx:source ?source ] }"""
    expected = set(extractor.graph(examples / "coffee.txt").query(query))
    assert len(expected) > 2 and set(graph_of(*saved).query(query)) == expected


def test_shards_in_any_order_form_and_overlap_give_one_graph(extractor, saved, graph_of, tmp_path):
    shuffled, shards = random.Random(1).sample(saved, len(saved)), tmp_path / "shards"
    shards.mkdir()
    (shards / "xaa").write_text(lines(shuffled[:20], separators=(",", ":"), sort_keys=True))
    (shards / "b.jsonl.gz").write_bytes(gzip.compress(lines(shuffled[15:30]).encode()))
    (shards / "c.json").write_text(lines(shuffled[30:]).replace("\n", "\r\n\r\n"), "utf-16")
    assert set(extractor.graph(shards)) == set(graph_of(*saved))
    assert [as_record(statement) for statement in extractor.statements(shards)] == saved


def test_a_missing_sentence_start_is_worked_out(extractor, saved, tmp_path):
    (tmp_path / "old.jsonl").write_text(lines({k: v for k, v in r.items() if k != "sentence_start"} for r in saved))
    assert [as_record(statement) for statement in extractor.statements(tmp_path / "old.jsonl")] == saved


def test_the_fixed_keys_are_enough(graph_of):
    graph = graph_of(
        record("ATP", "produced_by", "mitochondrion"),
        record("ATP", "same_as", "adenosine triphosphate", start=100),
        record("Chile", "is_a", "republic", start=200),
        record("ATP", "produced_by", "chloroplast", source="b.txt"),
    )
    assert (TERMS["adenosine-triphosphate"], KGX.producedBy, TERMS.mitochondrion) in graph
    assert (TERMS["adenosine-triphosphate"], SKOS.altLabel, Literal("ATP", "en")) in graph
    assert (TERMS["adenosine-triphosphate"], KGX.producedBy, TERMS.chloroplast) not in graph
    assert (TERMS.chile, KGX.instanceOf, TERMS.republic) in graph and not graph.value(TERMS.chile, SKOS.inScheme)


def test_each_row_of_a_table_is_a_document(graph_of):
    graph = graph_of(*(record("frost", "causes", "dieback", location=f"row {row}") for row in (2, 3)))
    assert graph.value(TERMS.frost, KGX.documentCount).value == 2


def test_statements_without_sentences_quote_nothing(graph_of):
    graph = graph_of({key: value for key, value in record("frost", "causes", "dieback").items() if key != "sentence"})
    assert (TERMS.frost, KGX.causes, TERMS.dieback) in graph
    assert not {KGX.sentence, SKOS.example, SKOS.definition} & set(graph.predicates())


def test_standard_input_and_text_pool_and_min_count_trims(run_kgx, tmp_path):
    (tmp_path / "new.txt").write_text("Smoking causes lung cancer.")
    old = lines([record("smoking", "causes", "lung cancer"), record("frost", "causes", "dieback", start=100)])
    triples = run_kgx("extract", "-", "new.txt", "--min-count", "2", "-f", "nt", stdin=old).stdout
    assert f"<{TERMS.smoking}> <{KGX.causes}> <{TERMS['lung-cancer']}>" in triples and "frost" not in triples


def test_statements_among_text_in_a_folder_are_left_out(extractor, tmp_path):
    (tmp_path / "a.txt").write_text("Smoking causes lung cancer.")
    (tmp_path / "out.jsonl").write_text(lines([record("frost", "causes", "dieback")], separators=(",", ":")))
    with pytest.warns(kgx.SkippedTextWarning, match="out.jsonl"):
        assert [statement.subject.label for statement in extractor.statements(tmp_path)] == ["smoking"]


def test_a_shard_is_never_overwritten(run_kgx, tmp_path):
    (tmp_path / "a.jsonl").write_text(lines([record("frost", "causes", "dieback")]))
    assert "is also an input" in run_kgx("extract", ".", "-o", "a.jsonl", status=2).stderr


GOOD = record("frost", "causes", "dieback")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (json.dumps(GOOD)[:-9], "one whole JSON object"),
        (json.dumps(GOOD, indent=2), "jq -c"),
        ("[]", "one whole JSON object"),
        (json.dumps(GOOD | {"confidence": 97}), '<= 1.0 in "confidence"'),
        (json.dumps(GOOD | {"relation": "broader"}), '"broader" is not one of the relations'),
        (json.dumps(GOOD | {"object": {"label": "rot"}}), 'missing required field "start" in "object"'),
        (json.dumps(record(" ", "causes", "rot")), "subject has an empty label"),
    ],
)
def test_a_malformed_record_is_named_by_file_and_line(extractor, tmp_path, line, cause):
    (tmp_path / "a.jsonl").write_text(lines([GOOD]) + f"\n{line}\n")
    with pytest.raises(kgx.KgxError, match=rf"a\.jsonl, line 3: .*{cause}"):
        extractor.graph(tmp_path)


@pytest.mark.parametrize("cut", [1, 3, 9])
def test_a_shard_that_was_cut_by_size_is_not_read_as_prose(extractor, saved, tmp_path, cut):
    (tmp_path / "xab").write_text(lines(saved)[cut:])
    with pytest.raises(kgx.KgxError, match="xab, line 1: a statement must be one whole JSON object"):
        extractor.graph(tmp_path / "xab")


@pytest.mark.parametrize("cut_after", [b"\n", b"\n{", b'"label": "caf\xc3', b"}}\n{"])
def test_a_pipe_may_pause_anywhere(extractor, tmp_path, cut_after):
    records = [record("smoke", "causes", "fog"), record("café", "causes", "Ménière disease", start=100)]
    content = ("\n" + lines(records, ensure_ascii=False)).encode()
    first, cut, rest = content.partition(cut_after)
    os.mkfifo(tmp_path / "pipe")

    def write():
        with (tmp_path / "pipe").open("wb", buffering=0) as pipe:
            pipe.write(first + cut)
            time.sleep(0.1)
            pipe.write(rest)

    Thread(target=write, daemon=True).start()
    assert rest and [found.object.label for found in extractor.statements(tmp_path / "pipe")] == [
        "fog",
        "Ménière disease",
    ]
