"""A trained SKOS network as a model folder, in int8 with a scale for each row of activations.

onnxruntime's dynamic quantisation has one scale for a whole batch, so a term's vector would depend on its neighbours.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx.helper import make_node
from onnx.numpy_helper import from_array, to_array
from tokenizers import Tokenizer
from torch import Tensor, nn

from kgx.models.folder import write_settings
from kgx.models.skos import CALIBRATION_INPUTS, RELATIONS
from kgx.models.skos_wording import OVERLAPS
from kgx.training.onnx_export import base_tokenizer, export_module
from kgx.training.skos.network import SkosNetwork

UNCALIBRATED = [[0.0] * len(RELATIONS)] * CALIBRATION_INPUTS
_MAX_PIECES = 48
_WEIGHT_INPUT = {"Gather": 0, "MatMul": 1, "Gemm": 1}
_LARGEST_WEIGHT = 63  # seven bits cannot saturate on CPUs without VNNI
_CONSTANTS = {"step": np.float32(1 / 127), "zero": np.uint8(128), "tiny": np.float32(1e-12)}


def term_tokenizer(base: str) -> Tokenizer:
    tokenizer = base_tokenizer(base)
    tokenizer.enable_truncation(_MAX_PIECES)
    return tokenizer


def export(network: SkosNetwork, folder: Path, calibration: list[list[float]] = UNCALIBRATED) -> None:
    """Everything but the ranker, which is fitted to these parts' output."""
    folder.mkdir(parents=True, exist_ok=True)
    term_tokenizer(network.base).save(str(folder / "tokenizer.json"), pretty=False)
    dimensions = network.encoder.dimensions
    first, second = torch.rand(2, 3, dimensions)
    pairs = {"first": first, "second": second, "overlaps": torch.zeros(3, 2, len(OVERLAPS))}
    _export(network.encoder, {"pieces": torch.ones(3, 5, dtype=torch.long)}, ["states"], folder / "encoder.onnx")
    _export(network.pairs, pairs, ["relations", "is_kind"], folder / "pairs.onnx")
    _export(network.queries, {"vectors": first}, ["queries"], folder / "queries.onnx")
    write_settings(folder, "skos", {"base": network.base, "dimensions": dimensions, "calibration": calibration})


def _export(module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str], path: Path) -> None:
    axes = {name: ("rows", "pieces") if name == "pieces" else ("rows",) for name in inputs}
    export_module(module, inputs, outputs, axes, path, quantize=False)
    model = onnx.load(path)
    _quantize(model.graph)
    onnx.save(model, path)


def _quantize(graph: onnx.GraphProto) -> None:
    weights = {tensor.name: to_array(tensor) for tensor in graph.initializer}
    matrices = {name for name, value in weights.items() if value.ndim == 2}
    nodes, quantized_rows = [], set()
    for node in graph.node:
        place = _WEIGHT_INPUT.get(node.op_type)
        if place is None or (name := node.input[place]) not in matrices:
            nodes.append(node)
            continue
        if name in weights:
            matrix = weights.pop(name)
            matrix = matrix.T if node.op_type == "Gemm" else matrix  # as torch writes a linear layer
            scales = np.abs(matrix).max(axis=1 - place, keepdims=not place).clip(1e-12) / (
                _LARGEST_WEIGHT if place else 127
            )
            weights[f"{name}/int8"] = np.round(matrix / scales).astype(np.int8)
            weights[f"{name}/scales"] = scales * (_CONSTANTS["step"] if place else 1)
        if place and node.input[0] not in quantized_rows:
            quantized_rows.add(node.input[0])
            nodes += _row_quantizer(node.input[0])
        nodes += _product(node) if place else _lookup(node)
    del graph.node[:], graph.initializer[:]
    graph.node.extend(nodes)
    graph.initializer.extend(from_array(np.asarray(value), name) for name, value in (weights | _CONSTANTS).items())


def _lookup(node: onnx.NodeProto) -> Iterator[onnx.NodeProto]:
    (table, rows), [out] = node.input, node.output
    yield make_node("Gather", [f"{table}/int8", rows], [f"{out}/int8"])
    yield make_node("Gather", [f"{table}/scales", rows], [f"{out}/scales"])
    yield make_node("Cast", [f"{out}/int8"], [f"{out}/float"], to=onnx.TensorProto.FLOAT)
    yield make_node("Mul", [f"{out}/float", f"{out}/scales"], [out])


def _row_quantizer(rows: str) -> Iterator[onnx.NodeProto]:
    yield make_node("Abs", [rows], [f"{rows}/size"])
    yield make_node("ReduceMax", [f"{rows}/size"], [f"{rows}/largest"], axes=[-1])
    yield make_node("Add", [f"{rows}/largest", "tiny"], [f"{rows}/range"])
    yield make_node("Div", [rows, f"{rows}/range"], [f"{rows}/unit"])
    yield make_node("QuantizeLinear", [f"{rows}/unit", "step", "zero"], [f"{rows}/uint8"])


def _product(node: onnx.NodeProto) -> Iterator[onnx.NodeProto]:
    (rows, matrix, *bias), [out] = node.input, node.output
    yield make_node("MatMulInteger", [f"{rows}/uint8", f"{matrix}/int8", "zero"], [f"{out}/int32"])
    yield make_node("Cast", [f"{out}/int32"], [f"{out}/float"], to=onnx.TensorProto.FLOAT)
    yield make_node("Mul", [f"{out}/float", f"{matrix}/scales"], [f"{out}/scaled"])
    yield make_node("Mul", [f"{out}/scaled", f"{rows}/range"], [f"{out}/product" if bias else out])
    if bias:
        yield make_node("Add", [f"{out}/product", *bias], [out])
