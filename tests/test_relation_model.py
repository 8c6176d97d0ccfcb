"""The relation model's graphs: batches, folders of format 1, the float form for a GPU, and export."""

import copy
from dataclasses import fields
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

import kgx
from kgx.evaluation.labelled import read_labelled
from kgx.models import runtime
from kgx.models.batching import same_length_batches
from kgx.models.folder import SHIPPED, choose_folder, open_folder
from kgx.models.relations import RelationModel
from kgx.models.skos import SkosModel
from kgx.models.widening import widened
from kgx.models.words import split_words
from kgx.options import Device
from kgx.training.relations import export as exporting
from kgx.training.relations.batches import encode
from kgx.training.relations.network import RelationNetwork
from kgx.training.relations.parts import Architecture
from kgx.training.relations.pruning import prune

TESTS = Path(__file__).parent
# Written by `kgx train relations` of release 0.1.0, with tiny layers.
FORMAT_1 = TESTS / "format_1/relations"
TEXTS = [sentence.text for sentence in read_labelled(TESTS.parent / "training-data/plain.jsonl")[:60]]
TEXTS += ["Tin", "Zinc", "Frost kills", "Smoke kills", "?", "Iron, " * 40 + "and tin are metals."]
# Each has a float kernel in onnxruntime's CUDA provider.
CUDA_OPERATORS = set(
    """Abs Add Attention Cast Clip Concat Constant ConstantOfShape CumSum Div Equal Erf Expand Flatten Gather Gelu
    Gemm Identity LSTM LayerNormalization MatMul Mul Pow Range ReduceL2 ReduceMax ReduceSum Relu Reshape Shape Sigmoid
    Slice Softmax Split Sqrt Squeeze Sub Tanh Transpose Unsqueeze Where""".split()
)


def arrays(answer):
    return [getattr(answer[1], field.name) for field in fields(answer[1])]


@pytest.fixture(scope="module")
def shipped():
    return RelationModel(choose_folder("relations"), Device.CPU)


@pytest.fixture(scope="module")
def alone(shipped):
    return {text: arrays(shipped.score(text)) for text in TEXTS}


@settings(max_examples=6)
@given(st.lists(st.sampled_from(TEXTS), max_size=20), st.booleans())
def test_a_sentences_scores_are_the_same_to_the_bit_in_any_company(shipped, alone, some, with_all):
    texts = some + TEXTS * with_all
    for text, answer in zip(texts, shipped.score_all(texts), strict=True):
        for together, single in zip(arrays(answer), alone[text], strict=True):
            np.testing.assert_array_equal(together, single)


@given(st.lists(st.integers(1, 40)), st.integers(1, 100))
def test_batches_hold_each_index_once_and_one_length_each(lengths, most_rows):
    batches = list(same_length_batches(lengths, most_rows))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        [length] = {lengths[index] for index in batch}
        assert length * (len(batch) - 1) < most_rows


def test_a_folder_of_format_1_still_extracts_and_classifies(run_kgx):
    graph = kgx.extract(text="The bears eat fish. The cats avoid rice.", settings=kgx.Settings(models=[FORMAT_1]))
    assert [tuple(map(str, row)) for row in graph.query("SELECT ?a ?b { ?a kgx:eats ?b }")] == [
        ("http://example.org/kgx/bear", "http://example.org/kgx/fish")
    ]
    marked = '7\t"The <e1>cats</e1> made a <e2>loud noise</e2>."\n'
    assert run_kgx("classify", "-", "--model", FORMAT_1, stdin=marked).stdout == "7\tCause-Effect(e1,e2)\n"


def test_a_folder_of_format_1_ignores_a_sentences_neighbours_too():
    model, texts = RelationModel(open_folder(FORMAT_1)), ["The bears eat fish.", "The goats avoid corn."]
    for together, single in zip(arrays(model.score_all(texts)[1]), arrays(model.score(texts[1])), strict=True):
        np.testing.assert_array_equal(together, single)


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*/*.onnx")), ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_widened_graph_has_only_operators_that_a_gpu_runs(path):
    assert {node.op_type for node in onnx.load_from_string(widened(path)).graph.node} <= CUDA_OPERATORS


def test_widened_models_agree_with_the_int8_ones(shipped, monkeypatch):
    pairs = [("espresso", "coffee"), ("metal", "tin"), ("frost", "violin")]
    narrow = SkosModel(choose_folder("skos"), Device.CPU).classify(pairs)
    monkeypatch.setattr(runtime, "_cuda_works", lambda: True)
    monkeypatch.setattr(runtime, "_CUDA_FIRST", ["CPUExecutionProvider"])
    np.testing.assert_allclose(SkosModel(choose_folder("skos"), Device.CUDA).classify(pairs), narrow, atol=0.1)
    models = shipped, RelationModel(choose_folder("relations"), Device.CUDA)
    int8, wide = (np.concatenate([scores.term for _, scores in model.score_all(TEXTS[:20])]) for model in models)
    assert 0 < np.abs(int8 - wide).mean() < 0.01


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_is_listed_but_does_not_start_counts_as_no_gpu(monkeypatch, capfd):
    monkeypatch.setattr(runtime.onnxruntime, "get_available_providers", lambda: [runtime._CUDA, runtime._CPU])
    monkeypatch.setattr(runtime, "_cuda_works", runtime._cuda_works.__wrapped__)
    assert not runtime.uses_gpu(Device.AUTO)
    with pytest.raises(kgx.KgxError, match="onnxruntime-gpu"):
        runtime.uses_gpu(Device.CUDA)
    assert capfd.readouterr().out == ""
    monkeypatch.setattr(runtime, "_CUDA", runtime._CPU)
    assert runtime.uses_gpu(Device.AUTO)


def tiny_network(folder, family, **options):
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 256}
    config = transformers.AutoConfig.for_model(family, vocab_size=30522, initializer_range=0.1, **sizes, **options)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(tokenizer_file=str(SHIPPED / "relations/tokenizer.json")).save_pretrained(
        folder
    )
    return RelationNetwork(Architecture(str(folder), None, ("causes",), state_size=32, pair_size=32)).eval()


@torch.no_grad()
def tags_in_torch(network, texts):
    tokenizer = network.architecture.tokenizer()
    sentences = [split_words(text, tokenizer) for text in texts]
    return np.concatenate([encode(network, [words]).tags[0, :, 0].sigmoid().numpy() for words in sentences])


@pytest.mark.parametrize(("family", "options"), [("roberta", {}), ("bert", {"hidden_act": "relu"})])
def test_other_encoders_export_faithfully_and_ignore_their_batch(tmp_path, monkeypatch, family, options):
    monkeypatch.setattr(exporting, "_SAMPLE_SENTENCES", 30)
    network, texts = tiny_network(tmp_path / "base", family, **options), TEXTS[:30]
    exporting.export(network, tmp_path / "model", sample=TEXTS)
    model = RelationModel(open_folder(tmp_path / "model"))
    found = np.concatenate([scores.term for _, scores in model.score_all(texts)])
    np.testing.assert_allclose(found, tags_in_torch(network, texts), atol=0.01)
    np.testing.assert_array_equal(found, np.concatenate([model.score(text)[1].term for text in texts]))


def test_pruning_takes_the_useless_units_and_the_result_loads_and_exports(tmp_path):
    network, texts = tiny_network(tmp_path / "base", "bert"), TEXTS[:20]
    whole, layers = copy.deepcopy(network), network.encoder.transformer.encoder.layer
    with torch.no_grad():
        layers[0].attention.output.dense.weight[:, 16:32] = 0
        layers[1].output.dense.weight[:, ::2] = 0
    expected, tokenizer = tags_in_torch(network, texts), network.architecture.tokenizer()
    prune(network, [split_words(text, tokenizer) for text in texts], 0.21)
    assert [(layer.attention.self.key.out_features, layer.output.dense.in_features) for layer in layers] == [
        (48, 256),
        (64, 128),
    ]
    assert all(parameter.requires_grad for parameter in network.parameters())
    whole.load_state_dict(network.state_dict())
    exporting.export(whole, tmp_path / "model", quantize=False)
    answers = RelationModel(open_folder(tmp_path / "model")).score_all(texts)
    np.testing.assert_allclose(np.concatenate([scores.term for _, scores in answers]), expected, atol=1e-4)


def test_pairs_may_be_classified_a_few_at_a_time(shipped, alone, monkeypatch):
    monkeypatch.setattr(shipped, "_most_pair_words", 100)
    for text, (_, scores) in zip(TEXTS, shipped.score_all(TEXTS), strict=True):
        np.testing.assert_array_equal(scores.relations, alone[text][-1])
