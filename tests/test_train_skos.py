"""Trains tiny SKOS models for real, offline: from an encoder built here, from that model, and on word vectors."""

import json
import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import torch
import transformers

from kgx.errors import InputError
from kgx.hierarchy.arranging import TermList, arrange_list
from kgx.hierarchy.relating import relate
from kgx.models.folder import SHIPPED, choose_folder
from kgx.models.skos import RELATIONS, SWAPPED, SkosModel
from kgx.models.skos_wording import overlaps, wording
from kgx.options import PairFeature
from kgx.training.skos import calibration, fit, ranker, tasks
from kgx.training.skos.corpus import Meetings, read_corpus
from kgx.training.skos.export import UNCALIBRATED
from kgx.training.skos.families import Batch, Families, Link
from kgx.training.skos.published_recipe import balanced_examples
from kgx.training.skos.recipe import Recipe, train
from kgx.training.skos.starting import start_from
from kgx.training.skos.vocabularies import pair_of, read_vocabulary

COLOURS = "red green blue black white brown".split()
THINGS = "car hat bird door fish wine boat cup".split()


def write_links(path, things):
    rows = [f"{colour} {thing},is_a,{thing}" for thing in things for colour in COLOURS]
    rows += [f"{colour} {a},related,{colour} {b}" for colour in COLOURS for a, b in pairwise(things)]
    path.write_text("\n".join(["term,relation,target", *rows]))
    return path


def model_in(folder):
    return SkosModel(choose_folder("skos", [folder]))


@pytest.fixture(scope="module", autouse=True)
def short_fits():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ranker, "_FEWEST_STEPS", 60)
        patch.setattr(tasks, "_ROUNDS", 3)
        patch.setattr(calibration, "_STEPS", 30)
        patch.setattr(fit, "_WARM_UP_STEPS", 2)
        yield


@pytest.fixture(scope="module")
def recipe(tmp_path_factory, examples):
    folder = tmp_path_factory.mktemp("training")
    torch.manual_seed(0)
    config = transformers.BertConfig(hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=160)
    transformers.BertModel(config).save_pretrained(folder / "base")
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(SHIPPED / "skos/tokenizer.json"))
    tokenizer.save_pretrained(folder / "base")
    return Recipe(
        files=[write_links(folder / "seen.csv", THINGS[:3]), examples / "thesaurus.ttl"],
        held_out=[write_links(folder / "unseen.csv", THINGS[3:6])],
        base=str(folder / "base"),
        steps=24,
    )


@pytest.fixture(scope="module")
def trained(recipe, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    train(recipe, folder / "model", folder / "work")
    return folder


def test_a_trained_model_relates_arranges_and_extracts(trained, run_kgx):
    model = model_in(trained / "model")
    assert RELATIONS[model.classify([("red boat", "boat")]).argmax()] == "broader"
    found = arrange_list(model, TermList(["boat", "red boat", "cup", "blue cup"]))
    assert {("red boat", "boat"), ("blue cup", "cup")} <= {row[:2] for row in found.rows()}
    text = "A violin is a stringed instrument. The violin is a stringed instrument with four strings."
    assert "skos:broader" in run_kgx("extract", "-", "--model", trained / "model", stdin=text).stdout


def test_the_folder_has_its_labels_threshold_and_card_and_no_pickle(trained):
    settings = json.loads((trained / "model/model.json").read_text())
    assert settings["labels"] == list(RELATIONS) and 0 < settings["thresholds"]["parent_in_a_list"] < 1
    assert "`unseen.csv` (held out) | 21 | 18 | 12 |" in (trained / "model/MODEL_CARD.md").read_text()
    assert {path.suffix for path in (trained / "model").iterdir()} == {".onnx", ".json", ".md"}


def test_the_export_and_the_weights_read_back_agree_with_the_network(trained, recipe):
    network, tokenizer, _ = start_from(recipe.base)
    network.load_state_dict(torch.load(trained / "work/checkpoint.pt")["averaged"])
    folder = choose_folder("skos", [trained / "model"])
    folder.settings["joint_calibration"] = UNCALIBRATED
    pairs = [("red boat", "boat"), ("a much longer term than those", "hat")]
    shared = torch.from_numpy(overlaps((wording(a), wording(b)) for a, b in pairs))
    with torch.no_grad():
        vectors = network.encoder.encode([tokenizer.encode(term) for term in pairs[1]])[:, 0]
        apart = (
            network.encoder.encode([tokenizer.encode(term) for term in terms])[:, 0]
            for terms in zip(*pairs, strict=True)
        )
        ahead, back = (network.encoder.encode([tokenizer.encode(*pair[::way]) for pair in pairs]) for way in (1, -1))
        joint = (network.joint(*states.unbind(1), shared)[0] for states in (ahead, back.flip(1)))
        chances = (network.pairs(*apart, shared)[0] / 2 + sum(joint) / 4).softmax(1)
    assert np.vecdot(SkosModel(folder).embed(pairs[1]), vectors.numpy()).min() > 0.999
    assert np.allclose(SkosModel(folder).classify(pairs), chances, atol=0.02)
    again = start_from(str(folder.path)).network.state_dict()
    for name, weights in network.state_dict().items():
        assert (again[name] - weights).abs().max() <= weights.abs().max() / 100, name


def test_an_interrupted_run_leaves_no_folder_and_resumes_to_the_same_model(trained, examples, tmp_path, monkeypatch):
    recipe = Recipe(files=[examples / "thesaurus.ttl"], base=str(trained / "model"), steps=4)
    train(recipe, tmp_path / "unbroken", tmp_path / "work1")
    learn = fit.Trainer._learn

    def learn_three_steps(self, loss):
        if self.step > 3:
            raise KeyboardInterrupt
        return learn(self, loss)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(fit.Trainer, "_learn", learn_three_steps)
        train(recipe, tmp_path / "resumed", tmp_path / "work2")
    assert not (tmp_path / "resumed").exists()
    with pytest.raises(InputError, match="other files or options"):
        train(replace(recipe, steps=5), tmp_path / "resumed", tmp_path / "work2")
    train(recipe, tmp_path / "resumed", tmp_path / "work2")
    vectors = [
        model_in(folder).embed(["oak"]) for folder in (tmp_path / "unbroken", tmp_path / "resumed", trained / "model")
    ]
    assert np.array_equal(vectors[0], vectors[1]) and not np.array_equal(vectors[0], vectors[2])


def test_a_withheld_pair_is_never_an_example_of_any_class(recipe):
    withheld = {pair_of("Cars", "red car"), pair_of("red car", "blue hat")}
    vocabulary = read_vocabulary(recipe.files[0]).without(withheld)
    families, batch, rng = Families(vocabulary, start_from(recipe.base).tokenizer, withheld), Batch(), random.Random(0)
    for _ in range(50):
        families.add_to(batch, 20, rng)
    seen = {pair_of(batch.texts[a], batch.texts[b]): link for a, b, link in batch.pairs}
    assert (seen[pair_of("car", "blue car")], seen[pair_of("green car", "blue car")]) == (Link.PARENT, Link.KIN)
    published = {
        pair_of(" ".join(a), " ".join(b)) for a, b, _ in balanced_examples([vocabulary], COLOURS + THINGS, withheld)
    }
    assert not withheld & (seen.keys() | published)


@pytest.mark.parametrize(("row", "message"), [("oak,likes,rain", "line 2"), ("oak,is_a,tree", "too few")])
def test_a_useless_table_is_refused(tmp_path, row, message):
    (tmp_path / "links.csv").write_text(f"term,relation,target\n{row}\n")
    with pytest.raises(InputError, match=message):
        read_vocabulary(tmp_path / "links.csv")


def test_relations_are_read_as_people_type_them(tmp_path):
    path = write_links(tmp_path / "links.csv", THINGS)
    path.write_text(path.read_text() + "\noak,Is-A,tree\ntree,skos:narrower,elm\noak,RELATED,acorn")
    vocabulary = read_vocabulary(path)
    assert (vocabulary.parents["oak"], vocabulary.parents["elm"]) == (["tree"], ["tree"])
    assert vocabulary.related["acorn"] == ["oak"]


def conllu(*words):
    return (
        "".join(f"{n}\t{word}\t_\t{tag}\t_\t_\t0\t{role}\t_\t_\n" for n, (word, tag, role) in enumerate(words, 1))
        + "\n"
    )


def test_the_published_classifier_trains_with_every_feature_and_runs(tmp_path):
    rows = zip(COLOURS + THINGS, np.eye(len(COLOURS + THINGS)), strict=True)
    (tmp_path / "vectors.txt").write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in rows))
    sentences = (
        conllu((colour, "ADJ", "amod"), (a, "NOUN", "nsubj"), ("met", "VERB", "root"), (b, "NOUN", "obj"))
        for colour in COLOURS[4:]
        for a in THINGS
        for b in THINGS
    )
    (tmp_path / "corpus.conllu").write_text("# text\n" + "".join(sentences))
    recipe = Recipe(
        files=[write_links(tmp_path / "links.csv", THINGS)],
        vectors=str(tmp_path / "vectors.txt"),
        corpus=[tmp_path / "corpus.conllu"],
        features=list(PairFeature),
        add_pairs=True,
        steps=40,
    )
    first, second = train(recipe, tmp_path / "model", tmp_path / "work")
    assert first.startswith("Trained on 95 pairs. On 31 test pairs")
    assert "from the corpus" in second and "(0 broader, 0 related, 0 none)" not in second
    model = model_in(tmp_path / "model")
    assert [found.name for found in relate(model, [("red car", "car"), ("car", "red car")])] == ["broader", "narrower"]
    pairs = [("red hat", "unheard-of"), ("zzz", "qqq")]
    assert np.array_equal(model.classify(pairs)[:, SWAPPED], model.classify([pair[::-1] for pair in pairs]))
    assert len(arrange_list(model, TermList(["car", "red car", "zzz"])).graph().nodes) == 3
    with pytest.raises(InputError, match="cannot be trained further"):
        start_from(str(tmp_path / "model"))


def test_a_corpus_gives_the_longest_terms_their_roles_and_names_a_bad_line(tmp_path):
    path = tmp_path / "corpus.conllu"
    path.write_text(
        conllu(("Red", "ADJ", "amod"), ("wine", "NOUN", "nsubj"), ("stains", "VERB", "root"), ("hats", "NOUN", "obj"))
    )
    meetings = Meetings(read_corpus([path]), {("red", "wine"), ("wine",), ("hats",)})
    assert meetings.of(("red", "wine"), ("hats",)).roles == {("red", "wine"): "nsubj", ("hats",): "obj"}
    path.write_text(path.read_text() + "1 Wine NOUN\n")
    with pytest.raises(InputError, match="line 6"):
        read_corpus([path])
