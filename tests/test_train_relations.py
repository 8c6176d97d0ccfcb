"""Trains a tiny relation model for real, from an encoder that is built here."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import rdflib
import torch
import transformers

import kgx
from kgx.evaluation.labelled import read_labelled
from kgx.evaluation.scoring import Judgement, Verdict
from kgx.models.folder import SHIPPED, open_folder
from kgx.models.relations import RelationModel
from kgx.output import open_output_folder
from kgx.training.relations import batches
from kgx.training.relations.calibration import default_threshold
from kgx.training.relations.export import export
from kgx.training.relations.fit import load_network
from kgx.training.relations.recipe import Recipe, train
from kgx.training.relations.schedule import Schedule

ANIMALS = "cats dogs bears wolves goats ducks rats".split()
FOODS = "fish meat bread corn rice fruit".split()
TASK8 = '{}\t"The <e1>{}</e1> made a <e2>loud noise</e2>."\r\nCause-Effect(e1,e2)\r\nComment:\r\n\r\n'


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    torch.manual_seed(0)
    config = transformers.BertConfig(hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32)
    transformers.BertModel(config).save_pretrained(folder / "base")
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(SHIPPED / "relations/tokenizer.json"))
    tokenizer.save_pretrained(folder / "base")
    rows = [
        {"text": f"The {animal} {verb} {food}.", "terms": [animal, food], "edges": [[animal, "FEEDS-ON", food]][:count]}
        for animal in ANIMALS
        for food in FOODS
        for verb, count in (("eat", 1), ("avoid", 0))
    ]
    (folder / "labelled.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "task8.txt").write_bytes("".join(TASK8.format(*item) for item in enumerate(ANIMALS)).encode())
    return folder


@pytest.fixture(scope="module")
def recipe(workshop):
    schedule = Schedule(epochs=8, batch_size=40, encoder_rate=1e-3)
    return Recipe(
        labelled=[workshop / "labelled.jsonl"],
        base=str(workshop / "base"),
        schedule=schedule,
        task8=workshop / "task8.txt",
    )


@pytest.fixture(scope="module")
def model(workshop, recipe):
    assert train(recipe, workshop / "model", workshop / "work").statements.f1 > 0.9
    return workshop / "model"


def test_a_trained_model_extracts_its_own_relation(model):
    graph = kgx.extract(text="The bears eat fish. The cats avoid rice.", settings=kgx.Settings(models=[model]))
    edges = graph.query("SELECT ?a ?b { ?a kgx:feedsOn ?b }")
    assert [(str(a), str(b)) for a, b in edges] == [("http://example.org/kgx/bear", "http://example.org/kgx/fish")]


def test_a_chosen_predicate_is_written_and_survives_a_merge(model, run_kgx, tmp_path):
    eats, settings = "https://example.org/farm#eats", open_folder(model).settings
    assert settings["predicates"] == {"FEEDS-ON": "urn:kgx:vocabulary#feedsOn"}
    assert "| `FEEDS-ON` | `urn:kgx:vocabulary#feedsOn` |" in (model / "MODEL_CARD.md").read_text()
    shutil.copytree(model, tmp_path / "m")
    (tmp_path / "m/model.json").write_text(json.dumps(settings | {"predicates": {"FEEDS-ON": eats}}))
    for name, text in ("bears", "The bears eat fish."), ("goats", "The goats eat corn."):
        graph = kgx.extract(text=text, settings=kgx.Settings(models=[tmp_path / "m"]))
        graph.serialize(tmp_path / f"{name}.ttl")
    merged = rdflib.Graph().parse(data=run_kgx("merge", "bears.ttl", "goats.ttl").stdout)
    edges = {(a.rpartition("/")[2], b.rpartition("/")[2]) for a, b in merged.subject_objects(rdflib.URIRef(eats))}
    assert edges == {("bear", "fish"), ("goat", "corn")}


def test_a_task8_file_with_its_own_names_is_enough_to_classify_and_extract(workshop, model, recipe, tmp_path):
    forms = {
        "The <e1>{0}</e1> eat <e2>{1}</e2>.": "EATS(e1,e2)",
        "The <e1>{1}</e1> was eaten by <e2>{0}</e2>.": "EATS(e2,e1)",
        "The <e1>{0}</e1> avoid <e2>{1}</e2>.": "Other",
    }
    rows = [f"{form.format(a, food)}\n{label}\n" for a in ANIMALS for food in FOODS for form, label in forms.items()]
    (tmp_path / "pairs.txt").write_text("".join(rows))
    own = {"predicates": {"EATS": "https://example.org/eats"}, "start_from": next((workshop / "work").glob("*.pt"))}
    schedule = replace(recipe.schedule, epochs=2)
    marked = replace(recipe, labelled=[tmp_path / "pairs.txt"], task8=None, schedule=schedule, **own)
    assert train(marked, tmp_path / "m", tmp_path / "work").macro_f1 == 100
    assert open_folder(tmp_path / "m").settings["labels"] == ["Other", "EATS(e1,e2)", "EATS(e2,e1)"]
    graph = kgx.extract(text="The fish was eaten by bears.", settings=kgx.Settings(models=[tmp_path / "m"]))
    assert graph.query("ASK { <http://example.org/kgx/bear> <https://example.org/eats> <http://example.org/kgx/fish> }")


def test_a_pruned_model_trains_on_and_is_as_good(workshop, model, recipe, tmp_path):
    start, schedule = next((workshop / "work").glob("*.pt")), replace(recipe.schedule, epochs=2)
    pruned = replace(recipe, start_from=start, prune=0.4, schedule=schedule)
    assert train(pruned, tmp_path / "m", tmp_path / "work").statements.f1 > 0.9
    [layer] = load_network(next((tmp_path / "work").glob("*.pt"))).encoder.transformer.encoder.layer
    assert layer.attention.self.query.out_features == 16


def test_a_run_that_cannot_work_is_refused_before_anything_is_written(workshop, model, recipe, tmp_path):
    lines = (workshop / "labelled.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "few.jsonl").write_text("".join(lines[:3]))
    (tmp_path / "alike.jsonl").write_text("".join(lines).replace("FEEDS-ON", "feeds on", 1))
    (tmp_path / "bare.txt").write_text("The <e1>cat</e1> ate <e2>fish</e2>.\n")
    untokenized = shutil.copytree(workshop / "base", workshop / "untokenized", ignore=shutil.ignore_patterns("token*"))
    for changes, message in [
        ({"labelled": [tmp_path / "few.jsonl"]}, "there are only 3"),
        ({"labelled": [tmp_path / "alike.jsonl"]}, '"FEEDS-ON" and "feeds on" would both be'),
        ({"labelled": [tmp_path / "bare.txt"]}, "line 1: the sentence has no label"),
        ({"base": str(tmp_path)}, "--base needs the name or folder"),
        ({"base": str(untokenized)}, "has no tokenizer"),
        ({"base": str(model)}, "is a finished kgx model"),
        ({"start_from": tmp_path / "bare.txt"}, "is not a checkpoint"),
        ({"predicates": {"EATS": "https://example.org/eats"}}, "the relations are: FEEDS-ON"),
        ({"predicates": {"FEEDS-ON": "eats"}}, "needs an absolute IRI"),
        ({"predicates": {"FEEDS-ON": str(rdflib.SKOS.broader)}}, "SKOS links come from"),
    ]:
        with pytest.raises(kgx.KgxError, match=message):
            train(replace(recipe, **changes), tmp_path / "m", tmp_path / "work")
    with pytest.raises(kgx.KgxError, match="has other files and no model"):
        train(recipe, tmp_path, tmp_path / "work")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["alike.jsonl", "bare.txt", "few.jsonl"]


@pytest.mark.parametrize(("sure", "threshold"), [(60, 0.61), (5, 0.3)])
def test_the_threshold_is_precise_unless_that_costs_most_of_the_recall(sure, threshold):
    counts = {(0.9, True): sure, (0.6, True): 10, (0.6, False): 20, (0.3, True): 10, (0.3, False): 10}
    verdicts = [Verdict(at, "eats", right, right) for (at, right), count in counts.items() for _ in range(count)]
    assert default_threshold(Judgement(verdicts, Counter(eats=100))) == threshold


def test_a_run_that_diverges_writes_no_model(recipe, tmp_path):
    with pytest.raises(kgx.KgxError, match="diverged"):
        train(replace(recipe, schedule=replace(recipe.schedule, encoder_rate=1e20)), tmp_path / "m", tmp_path / "work")
    assert not (tmp_path / "m").exists()


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    folder = tmp_path / "m"
    folder.mkdir()
    for name in "model.json", "notes.txt":
        (folder / name).write_text("old")
    with pytest.raises(KeyboardInterrupt), open_output_folder(folder) as draft:
        (draft / "model.json").write_text("half")
        raise KeyboardInterrupt
    assert (folder / "model.json").read_text() == "old"
    with open_output_folder(folder) as draft:
        (draft / "model.json").write_text("new")
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"model.json": "new", "notes.txt": "old"}
    assert list(tmp_path.iterdir()) == [folder]


def test_without_torch_the_command_says_what_to_install():
    code = "import sys; sys.modules['torch'] = None; from kgx.cli.main import main; main()"
    command = [sys.executable, "-c", code, "train", "relations", "a.jsonl", "-o", "m"]
    assert 'pip install ".[train]"' in subprocess.run(command, capture_output=True, text=True).stderr


def test_onnx_agrees_with_torch(model, workshop, tmp_path, monkeypatch):
    network = load_network(next((workshop / "work").glob("*.pt")))
    export(network, tmp_path, quantize=False)
    monkeypatch.setattr(batches, "mixed_precision", lambda _network: torch.autocast("cpu", enabled=False))
    texts = ["The goats eat corn.", "The wolves eat meat, and the ducks eat unleavened bread.", "The rats eat quinoa."]
    for folder, tolerance in (tmp_path, 1e-4), (model, 0.1):
        words, exported = zip(*map(RelationModel(open_folder(folder)).score, texts), strict=True)
        for index, expected in batches.predict(network, words):
            names = vars(type(expected))["__slots__"] if folder == tmp_path else ("term", "argument")
            for name in names:
                np.testing.assert_allclose(getattr(exported[index], name), getattr(expected, name), atol=tolerance)
        assert len(exported[0].pairs)


def test_a_finished_run_resumes_to_the_same_model(model, workshop, recipe, tmp_path):
    [checkpoint] = (workshop / "work").glob("*.pt")
    saved_at = checkpoint.stat().st_mtime_ns
    train(recipe, tmp_path, workshop / "work")
    assert checkpoint.stat().st_mtime_ns == saved_at
    assert (tmp_path / "model.json").read_text() == (model / "model.json").read_text()


def test_the_command_distils_and_eval_scores_the_student(run_kgx, model, workshop, tmp_path):
    (tmp_path / "text.txt").write_text(" ".join(f"All the {a} eat {food}." for a in ANIMALS for food in FOODS))
    options = "--base", workshop / "base", "--teacher", model, "--text", "text.txt", "--epochs", 6, "--batch-words", 40
    assert "labelled 42 of 42" in run_kgx("train", "relations", workshop / "labelled.jsonl", "-o", "m", *options).stderr
    report = json.loads(
        run_kgx("eval", workshop / "labelled.jsonl", "--model", "m", "--json", "--plot", "p.svg").stdout
    )
    assert report["relations"]["FEEDS-ON"]["wanted"] == 42 and report["exact"]["f1"] > 0.9
    assert "<polyline" in (tmp_path / "p.svg").read_text()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("{", "expected a JSON object"),
        ('{"text": "Cats eat.", "edges": [["Cats", "eat"]]}', "expected a JSON object"),
        ('{"text": "Cats eat.", "edges": ["Cat"]}', "expected a JSON object"),
        ('{"text": "Cats eat.", "terms": "Cats", "edges": []}', "expected a JSON object"),
        ('{"text": 7, "edges": []}', "expected a JSON object"),
        ("[1, 2]", "expected a JSON object"),
        ('{"text": "Cats eat.", "edges": [["Cats", "->", "eat"]]}', 'the relation "->" needs a letter'),
        ('{"text": "Cats eat.", "edges": [["Cats", "eats", "fish"]]}', '"fish" does not occur'),
    ],
)
def test_a_malformed_row_is_named_by_its_line(tmp_path, row, message):
    (tmp_path / "rows.jsonl").write_text("\n" + row)
    with pytest.raises(kgx.KgxError, match=f"line 2: {message}"):
        read_labelled(tmp_path / "rows.jsonl")


def test_the_projects_own_sentences_are_well_formed_and_apart_from_the_behaviour_tests():
    root = Path(__file__).parent.parent
    texts = [sentence.text for path in root.glob("training-data/*.jsonl") for sentence in read_labelled(path)]
    behaviour = (root / "tests/behaviour.toml").read_text("utf-8")
    assert len(texts) > 2000
    assert [text for text in texts if f'"{text} |' in behaviour] == []
