"""Trains the published network for real, on word vectors that are made up here."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

import kgx
from kgx import task8
from kgx.evaluation.explaining import explanation_page
from kgx.evaluation.labelled import read_marked
from kgx.models.folder import open_folder
from kgx.models.relations import RelationModel
from kgx.options import Ablation
from kgx.training.relations import fit, schedule
from kgx.training.relations.batches import task8_logits
from kgx.training.relations.examples import to_marked_pair
from kgx.training.relations.parts import Architecture
from kgx.training.relations.published import PublishedClassifier
from kgx.training.relations.recipe import Recipe, train

CAUSES = "storms floods fires".split()
EFFECTS = "damage delays panic losses".split()
FORMS = {
    "<e1>{0}</e1> cause <e2>{1}</e2>": "Cause-Effect(e1,e2)",
    "<e1>{1}</e1> follow <e2>{0}</e2>": "Cause-Effect(e2,e1)",
    "<e1>{0}</e1> and <e2>{1}</e2>": "Other",
}
SCHEDULE = replace(schedule.TABLE_1, epochs=6, batch_size=6)


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("published"), np.random.default_rng(0)
    words = [*CAUSES, *EFFECTS, "cause", "follow", "and", "the", "."]
    (folder / "glove.txt").write_text("".join(f"{w} {' '.join(map(str, rng.normal(size=12)))}\n" for w in words))
    rows = [f"{form.format(a, b)}\n{label}\n" for a in CAUSES for b in EFFECTS for form, label in FORMS.items()]
    (folder / "pairs.txt").write_text("".join(rows))
    return Recipe(labelled=[folder / "pairs.txt"], base=str(folder / "glove.txt"), schedule=SCHEDULE)


@pytest.fixture(scope="module")
def trained(recipe, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    train(recipe, folder / "model", folder / "work")
    return folder


def test_the_folder_is_scored_without_torch(trained, recipe):
    code = "import sys; sys.modules['torch'] = None; from kgx.cli.main import main; main()"
    command = [sys.executable, "-c", code, "eval", *recipe.labelled, "--model", trained / "model", "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert report["macro_f1"] == 100
    assert report["confusion"]["Other"] == {"Cause-Effect(e1,e2)": 0, "Cause-Effect(e2,e1)": 0, "Other": 12}
    assert {path.suffix for path in (trained / "model").iterdir()} == {".json", ".md", ".onnx"}


def test_the_export_agrees_with_the_network_and_explains_itself(trained, recipe):
    network = fit.load_network(next((trained / "work").glob("*.pt")))
    model, architecture = RelationModel(open_folder(trained / "model")), network.architecture
    record = task8.Record("1", ("Unheard-of ", "storms", " cause the ", "panic", "."), "Other")
    with torch.no_grad():
        logits = task8_logits(network, [to_marked_pair(record, architecture.tokenizer(), architecture.labels)])
    marked = record.with_markers()
    seen = model.explain_task8(marked.text, marked.head_words)
    np.testing.assert_allclose(seen.probabilities, logits.softmax(-1)[0], atol=0.05)
    assert (seen.attention.shape, seen.self_attention.shape, seen.types.shape) == ((1, 12), (4, 12, 12), (2, 3))
    assert "head 4" in explanation_page(model, read_marked(recipe.labelled[0]))


def test_extract_says_why_it_cannot_use_a_model_of_marked_pairs(trained):
    with pytest.raises(kgx.KgxError, match="only classifies marked pairs"):
        kgx.extract(text="Storms cause damage.", settings=kgx.Settings(models=[trained / "model"]))


def test_an_interrupted_run_resumes_to_the_same_weights(recipe, tmp_path, monkeypatch):
    short = replace(recipe, schedule=replace(SCHEDULE, epochs=2, batch_size=16, averaged_epochs=2))
    step, taken = schedule.Updater.step, []

    def interrupted_once(updater, progress):
        taken.append(progress)
        if len(taken) == 4:
            raise KeyboardInterrupt
        step(updater, progress)

    monkeypatch.setattr(fit, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(schedule.Updater, "step", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        train(short, tmp_path / "resumed", tmp_path / "work")
    assert not (tmp_path / "resumed").exists()
    train(short, tmp_path / "resumed", tmp_path / "work")
    assert len(taken) == 5
    train(short, tmp_path / "straight", tmp_path / "other work")
    for name in "encoder.onnx", "classifier.onnx":
        assert (tmp_path / "resumed" / name).read_bytes() == (tmp_path / "straight" / name).read_bytes()


def test_from_scratch_and_without_any_part_it_learns_to_extract(tmp_path):
    rows = [
        {"text": f"The {a} {verb} {b}.", "edges": [[a, "brings", b]][:count]}
        for a in CAUSES
        for b in EFFECTS
        for verb, count in (("cause", 1), ("and", 0))
    ]
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    longer = replace(SCHEDULE, epochs=15)
    bare = Recipe(labelled=[tmp_path / "rows.jsonl"], base="random", schedule=longer, without=list(Ablation))
    train(bare, tmp_path / "m", tmp_path / "work")
    graph = kgx.extract(text="The storms cause panic.", settings=kgx.Settings(models=[tmp_path / "m"]))
    assert len(graph.query("SELECT * { <http://example.org/kgx/storm> kgx:brings ?effect }")) == 1


def test_the_classifier_follows_equations_7_to_12():
    torch.manual_seed(0)
    classifier = PublishedClassifier(Architecture("", None, (), state_size=6, attention_size=5, latent_types=3)).eval()
    h, (e1, e2), c = torch.randn(7, 6), (1, 4), classifier.latent_types
    t1, t2 = (sum(a * c_i for a, c_i in zip((c @ h[e]).softmax(0), c, strict=True)) for e in (e1, e2))
    w_h = torch.cat([classifier.word_key.weight, classifier.position_key.weight], dim=1)
    p = dict(zip(range(-32, 33), classifier.positions.weight, strict=True))
    entities = classifier.entity_key.weight @ torch.cat([h[e1], t1, h[e2], t2])
    u = torch.stack([torch.tanh(w_h @ torch.cat([h[i], p[i - e1], p[i - e2]]) + entities) for i in range(7)])
    alpha = (u @ classifier.attention_score.weight[0]).softmax(0)
    torch.testing.assert_close(classifier(h[None], torch.tensor([[0, e1, e2]])).task8[0], classifier.task8(alpha @ h))
