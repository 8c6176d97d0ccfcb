"""Turns a graph's int8 products back into float ones. onnxruntime's CUDA provider would hand them to the CPU."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from onnx.helper import make_node
from onnx.numpy_helper import from_array, to_array

from kgx.models.words import Floats


def widened(path: Path) -> bytes:
    """The graph with the same weights, and no rounding between its layers. Table lookups stay in int8.

    Relation models of format 1 round in another way, and are left as they are.
    """
    model = onnx.load(path)
    graph = model.graph
    stored = {tensor.name: tensor for tensor in graph.initializer}
    rounded = {node.output[0]: node.input[:2] for node in graph.node if node.op_type == "QuantizeLinear"}

    def matrix(name: str, scales: Floats) -> str:
        stored[f"{name}/wide"] = from_array(to_array(stored[name]).astype(np.float32) * scales, f"{name}/wide")
        return f"{name}/wide"

    def in_float(node: onnx.NodeProto) -> Iterator[onnx.NodeProto]:
        if node.op_type == "MatMulIntegerToFloat" and node.input[0] in rounded:
            (rows, _), [out], bias = rounded[node.input[0]], node.output, node.input[6:]
            weights = matrix(node.input[1], to_array(stored[node.input[3]]))
            yield make_node("MatMul", [rows, weights], [f"{out}/unbiased" if bias else out])
            if bias:
                yield make_node("Add", [f"{out}/unbiased", *bias], [out])
        elif node.op_type == "MatMulInteger" and node.input[0] in rounded:
            rows, step = rounded[node.input[0]]
            yield make_node("MatMul", [rows, matrix(node.input[1], 1 / to_array(stored[step]))], node.output)
        elif node.op_type != "QuantizeLinear":
            yield node

    nodes = [new for node in graph.node for new in in_float(node)]
    used = {name for node in nodes for name in node.input}
    del graph.node[:], graph.initializer[:]
    graph.node.extend(nodes)
    graph.initializer.extend(tensor for name, tensor in stored.items() if name in used)
    content: bytes = model.SerializeToString()
    return content
