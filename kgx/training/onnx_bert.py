"""A BERT or RoBERTa encoder as an ONNX graph, for batches with no padding.

A traced encoder spends a third of its time on reshaping and masks. This one has a single operator for attention.
"""

from typing import Any, TypeGuard

import numpy as np
import onnx
from onnx.helper import make_graph, make_model, make_node, make_opsetid, make_tensor_value_info
from onnx.numpy_helper import from_array
from torch import Tensor, nn
from transformers import BertModel, RobertaModel

_OPSETS = [make_opsetid("", 23), make_opsetid("com.microsoft", 1)]
_IR_VERSION = 11


def is_bert(module: nn.Module | None) -> TypeGuard[BertModel | RobertaModel]:
    return isinstance(module, BertModel | RobertaModel) and module.config.hidden_act == "gelu"


class _Builder:
    """Each method adds operators, and returns the name of their result."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []

    def constant(self, value: Tensor | list[int]) -> str:
        array = value.detach().numpy() if isinstance(value, Tensor) else np.array(value)
        self.weights.append(from_array(array, f"weight{len(self.weights)}"))
        return self.weights[-1].name

    def apply(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}{len(self.nodes)}"
        self.nodes.append(make_node(operator, inputs, [output], **attributes))
        return output

    def linear(self, layer: nn.Linear, rows: str) -> str:
        return self.apply("Add", self.apply("MatMul", rows, self.constant(layer.weight.T)), self.constant(layer.bias))

    def normalized_sum(self, norm: nn.LayerNorm, first: str, second: str) -> str:
        total, scale, bias = self.apply("Add", first, second), self.constant(norm.weight), self.constant(norm.bias)
        return self.apply("LayerNormalization", total, scale, bias, epsilon=norm.eps)


def bert_graph(bert: BertModel | RobertaModel, *, segments: bool = False) -> onnx.ModelProto:
    """From `pieces` (batch, pieces) to `states` (batch, pieces, width).

    `queries` and `keys`, each (batch, pieces, heads, size), are the last layer's, to explain its attention.
    With `segments`, a second input of that name tells the two texts of a pair apart.
    """
    build, tables = _Builder(), bert.embeddings
    # RoBERTa counts positions from after its padding index.
    first_position = (bert.config.pad_token_id or 0) + 1 if isinstance(bert, RobertaModel) else 0
    types = tables.token_type_embeddings.weight
    positions = tables.position_embeddings.weight[first_position:] + (0 if segments else types[0])
    words = build.apply("Gather", build.constant(tables.word_embeddings.weight), "pieces")
    length = build.apply("Shape", "pieces", start=1)
    states = build.normalized_sum(
        tables.LayerNorm,
        build.apply("Add", words, build.apply("Gather", build.constant(types), "segments")) if segments else words,
        build.apply("Slice", build.constant(positions), build.constant([0]), length),
    )
    layers: Any = bert.encoder.layer
    for layer in layers:
        attention, mixing = layer.attention.self, layer.attention.output
        heads = attention.query.out_features // attention.attention_head_size  # pruning may have taken some
        projected = [build.linear(part, states) for part in (attention.query, attention.key, attention.value)]
        attended = build.apply("Attention", *projected, q_num_heads=heads, kv_num_heads=heads)
        states = build.normalized_sum(mixing.LayerNorm, build.linear(mixing.dense, attended), states)
        inner = build.apply("Gelu", build.linear(layer.intermediate.dense, states), domain="com.microsoft")
        states = build.normalized_sum(layer.output.LayerNorm, build.linear(layer.output.dense, inner), states)
    build.nodes[-1].output[0] = "states"
    for name, rows in zip(("queries", "keys"), projected, strict=False):
        build.nodes.append(make_node("Reshape", [rows, build.constant([0, 0, heads, -1])], [name]))
    names = ["pieces", "segments"] if segments else ["pieces"]
    inputs = [make_tensor_value_info(name, onnx.TensorProto.INT64, ["batch", "pieces"]) for name in names]
    outputs = [make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in ("states", "queries", "keys")]
    graph = make_graph(build.nodes, "encoder", inputs, outputs, build.weights)
    return make_model(graph, opset_imports=_OPSETS, ir_version=_IR_VERSION)
