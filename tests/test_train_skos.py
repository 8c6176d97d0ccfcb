"""Trains a tiny SKOS model for real, from an encoder that is built here."""

import random
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

from kgx.errors import InputError
from kgx.hierarchy.arranging import TermList, arrange_list
from kgx.models.folder import SHIPPED, choose_folder
from kgx.models.skos import RELATIONS, SkosModel
from kgx.models.skos_wording import overlaps, wording
from kgx.training.skos import calibration, ranker
from kgx.training.skos.export import term_tokenizer
from kgx.training.skos.families import Batch, Families
from kgx.training.skos.fit import Schedule
from kgx.training.skos.network import SkosNetwork
from kgx.training.skos.recipe import Recipe, train
from kgx.training.skos.vocabularies import pair_of, read_vocabulary

COLOURS = "red green blue black white brown".split()


def write_links(path, things):
    rows = [f"{colour} {thing},is_a,{thing}" for thing in things for colour in COLOURS]
    rows += [f"{colour} {things[0]},related,{colour} {things[1]}" for colour in COLOURS]
    path.write_text("\n".join(["term,relation,target", *rows]))
    return path


@pytest.fixture(scope="module")
def recipe(tmp_path_factory, examples):
    folder = tmp_path_factory.mktemp("training")
    torch.manual_seed(0)
    config = transformers.BertConfig(hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=32)
    transformers.BertModel(config).save_pretrained(folder / "base")
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(SHIPPED / "skos/tokenizer.json"))
    tokenizer.save_pretrained(folder / "base")
    return Recipe(
        files=[write_links(folder / "seen.csv", ["car", "hat", "bird"]), examples / "thesaurus.ttl"],
        held_out=[write_links(folder / "unseen.csv", ["door", "fish", "wine"])],
        base=str(folder / "base"),
        schedule=Schedule(steps=40, batch_terms=40),
    )


@pytest.fixture(scope="module")
def trained(recipe, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ranker, "_STEPS", 100)
        patch.setattr(calibration, "_DRAWS", 20)
        train(recipe, folder / "model", folder / "work")
    return folder


def test_a_trained_model_relates_and_arranges_new_terms(trained):
    model = SkosModel(choose_folder("skos", [trained / "model"]))
    assert RELATIONS[model.classify([("red boat", "boat")]).argmax()] == "broader"
    found = arrange_list(model, TermList(["boat", "red boat", "cup", "blue cup"]))
    assert {("red boat", "boat"), ("blue cup", "cup")} <= {row[:2] for row in found.rows()}


def test_the_export_agrees_with_the_network(trained, recipe):
    network, tokenizer = SkosNetwork(recipe.base), term_tokenizer(recipe.base)
    network.load_state_dict(torch.load(trained / "work/checkpoint.pt")["network"])
    folder = choose_folder("skos", [trained / "model"])
    folder.settings["calibration"] = calibration.UNCALIBRATED
    terms = ["red boat", "boat", "a much longer term than those", "hat"]
    shared = overlaps([(wording(terms[0]), wording(terms[1])), (wording(terms[2]), wording(terms[3]))])
    with torch.no_grad():
        vectors = network.encoder.encode_packed([tokenizer.encode(term).ids for term in terms])
        chances = network.pairs(vectors[::2], vectors[1::2], torch.from_numpy(shared))[0].softmax(1)
    assert np.vecdot(SkosModel(folder).embed(terms), vectors.numpy()).min() > 0.999
    assert np.allclose(SkosModel(folder).classify([terms[:2], terms[2:]]), chances, atol=0.03)


def test_another_runs_checkpoint_is_not_resumed(trained, recipe):
    with pytest.raises(InputError, match="other files or options"):
        train(replace(recipe, files=recipe.files[:1]), trained / "model", trained / "work")


def test_a_withheld_pair_is_never_an_example_of_any_class(recipe):
    withheld = {pair_of("Cars", "red car")}
    families = Families(read_vocabulary(recipe.files[0]).without(withheld), term_tokenizer(recipe.base), withheld)
    batch, rng = Batch(), random.Random(0)
    for _ in range(50):
        families.add_to(batch, 20, rng)
    seen = {pair_of(batch.texts[a], batch.texts[b]) for a, b, _ in batch.pairs}
    assert pair_of("car", "blue car") in seen
    assert not withheld & seen


@pytest.mark.parametrize(("row", "message"), [("oak,likes,rain", "line 2"), ("oak,is_a,tree", "too few")])
def test_a_useless_table_is_refused(tmp_path, row, message):
    (tmp_path / "links.csv").write_text(f"term,relation,target\n{row}\n")
    with pytest.raises(InputError, match=message):
        read_vocabulary(tmp_path / "links.csv")
