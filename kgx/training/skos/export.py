"""A trained SKOS network as the files of a model folder, and its weights back out of them."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx.numpy_helper import to_array
from tokenizers import Tokenizer
from torch import Tensor, nn

from kgx.models.skos import CALIBRATION_INPUTS, RELATIONS
from kgx.models.skos_wording import OVERLAPS
from kgx.training.onnx_bert import bert_graph
from kgx.training.onnx_export import export_module
from kgx.training.quantization import quantized
from kgx.training.skos.network import SkosNetwork
from kgx.training.skos.published import PublishedNetwork

Matrix = list[list[float]]
UNCALIBRATED: Matrix = [[0.0] * len(RELATIONS)] * CALIBRATION_INPUTS
_ANSWERS = "relations", "is_kind", "are_siblings"
_ARCHITECTURE = (
    *("vocab_size", "hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size"),
    *("max_position_embeddings", "type_vocab_size", "layer_norm_eps"),
)


def export(network: SkosNetwork | PublishedNetwork, tokenizer: Tokenizer, folder: Path) -> dict[str, Any]:
    """Everything but the rankers, which are fitted to these parts' output. Returns the settings for model.json."""
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    first, second = torch.rand(2, 3, network.encoder.dimensions)
    pairs = {"first": first, "second": second, "overlaps": torch.zeros(3, 2, len(OVERLAPS))}
    settings = {"dimensions": first.shape[1], "labels": RELATIONS, "calibration": UNCALIBRATED}
    _trace(network.queries, {"vectors": first}, ["queries"], folder / "queries.onnx")
    if isinstance(network, PublishedNetwork):
        _trace(network.encoder, {"pieces": torch.ones(3, 5, dtype=torch.long)}, ["states"], folder / "encoder.onnx")
        _trace(network.pairs, {"first": first, "second": second}, _ANSWERS[:2], folder / "pairs.onnx")
        return settings
    bert = network.encoder.bert
    _save(bert_graph(bert, segments=True), bert, folder / "encoder.onnx")
    _trace(network.pairs, pairs, _ANSWERS, folder / "pairs.onnx")
    _trace(network.joint, pairs, _ANSWERS, folder / "joint.onnx")
    architecture = {name: getattr(bert.config, name) for name in _ARCHITECTURE}
    return settings | {"joint_calibration": UNCALIBRATED, "bert": architecture}


def _trace(module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str], path: Path) -> None:
    axes = {name: ("rows", "pieces") if name == "pieces" else ("rows",) for name in inputs}
    export_module(module, inputs, outputs, axes, path, quantize=False)
    _save(onnx.load(path), module, path)


def _save(model: onnx.ModelProto, module: nn.Module, path: Path) -> None:
    """In int8, with a note of where each parameter went and whether it was transposed."""
    stored = {tensor.name: to_array(tensor) for tensor in model.graph.initializer}
    places = {}
    for name, parameter in module.named_parameters():
        values = parameter.detach().numpy()
        ways = ((place, flipped) for place in stored for flipped in (False, True))
        places[name] = next(way for way in ways if np.array_equal(stored[way[0]], values.T if way[1] else values))
    # Quantising transposes the weights of a Gemm.
    turned = {node.input[1] for node in model.graph.node if node.op_type == "Gemm"}
    kept = {tensor.name for tensor in quantized(model).graph.initializer}
    places = {name: (place, flipped != (place in turned - kept)) for name, (place, flipped) in places.items()}
    onnx.helper.set_model_props(model, {"parameters": json.dumps(places)})
    onnx.save(model, path)


def load_weights(network: SkosNetwork, folder: Path) -> None:
    """Those that `export` wrote, as int8 left them."""
    parts = {
        "encoder": network.encoder.bert,
        "pairs": network.pairs,
        "joint": network.joint,
        "queries": network.queries,
    }
    for part, module in parts.items():
        model = onnx.load(folder / f"{part}.onnx")
        stored = {tensor.name: to_array(tensor) for tensor in model.graph.initializer}
        places = json.loads({entry.key: entry.value for entry in model.metadata_props}["parameters"])
        weights = {}
        for name, (place, flipped) in places.items():
            values = stored[place] if place in stored else stored[f"{place}/int8"] * stored[f"{place}/scales"]
            weights[name] = torch.tensor(values.T if flipped else values)
        module.load_state_dict(weights)
