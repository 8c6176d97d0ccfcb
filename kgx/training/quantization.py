"""Rewrites an ONNX graph to int8, so that no row's result depends on what else is in its batch.

onnxruntime's dynamic quantisation has one scale for a whole batch. Here a product's input has either a scale for
each row, or a fixed scale measured on samples, which is faster. `kgx.models.widening` undoes this for a GPU.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx.helper import make_node, make_opsetid
from onnx.numpy_helper import from_array, to_array

from kgx.models.runtime import cpu_session
from kgx.models.words import Floats

Feed = Mapping[str, NDArray[Any]]
_LARGEST_WEIGHT = 63  # seven bits cannot saturate on CPUs without VNNI
_TINY = np.float32(1e-12)
# Anything smaller is faster as it is, and takes no room to speak of.
_SMALLEST = {"Gather": 32768, "MatMul": 4096, "Gemm": 4096}
_SMOOTHING = 0.75
_WORTH_SMOOTHING = 4.0


class _Range(NamedTuple):
    """The extremes of each column."""

    low: Floats
    high: Floats


class _Rows(NamedTuple):
    """The names of a product's uint8 input and its scales, and what each column was divided by."""

    values: str
    step: str
    zero: str
    row_scales: str | None = None
    column_scales: Floats | None = None


def quantized(model: onnx.ModelProto, samples: Iterable[Feed] = ()) -> onnx.ModelProto:
    """Changes `model`. Without `samples` of the graph's input, each row gets its own scale."""
    graph = model.graph
    weights = {tensor.name: to_array(tensor) for tensor in graph.initializer}
    _Rewriter(graph, weights, _measure(model, weights, samples)).rewrite()
    if all(opset.domain != "com.microsoft" for opset in model.opset_import):
        model.opset_import.append(make_opsetid("com.microsoft", 1))
    return model


def _matrix(node: onnx.NodeProto, weights: Mapping[str, Floats]) -> Floats | None:
    """The weights of a lookup or product that is worth quantising."""
    if node.op_type not in _SMALLEST:
        return None
    matrix = weights.get(node.input[0 if node.op_type == "Gather" else 1])
    if matrix is None or matrix.ndim != 2 or matrix.size < _SMALLEST[node.op_type]:
        return None
    return matrix.T if node.op_type == "Gemm" else matrix  # as torch writes a linear layer


def _measure(model: onnx.ModelProto, weights: Mapping[str, Floats], samples: Iterable[Feed]) -> dict[str, _Range]:
    if not (feeds := list(samples)):
        return {}
    products = (node for node in model.graph.node if node.op_type != "Gather" and _matrix(node, weights) is not None)
    if not (names := sorted({node.input[0] for node in products})):
        return {}
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = cpu_session(model.SerializeToString())
    del model.graph.output[-len(names) :]
    ranges: dict[str, _Range] = {}
    for feed in feeds:
        for name, values in zip(names, session.run(names, feed), strict=True):
            rows = np.vstack([values.reshape(-1, values.shape[-1]), *ranges.get(name, ())])
            ranges[name] = _Range(rows.min(axis=0, initial=0), rows.max(axis=0, initial=0))
    return ranges


class _Rewriter:
    def __init__(self, graph: onnx.GraphProto, weights: dict[str, Floats], ranges: Mapping[str, _Range]) -> None:
        self._graph, self._weights, self._ranges = graph, weights, ranges
        self._nodes: list[onnx.NodeProto] = []
        self._constants: dict[str, NDArray[Any]] = dict(weights)
        self._rows: dict[str, _Rows] = {}

    def rewrite(self) -> None:
        for node in _with_biases(self._graph, self._weights):
            if (matrix := _matrix(node, self._weights)) is None:
                self._nodes.append(node)
            elif node.op_type == "Gather":
                self._lookup(node, matrix)
            else:
                self._product(node, matrix)
        used = {name for node in self._nodes for name in node.input}
        del self._graph.node[:], self._graph.initializer[:]
        self._graph.node.extend(self._nodes)
        self._graph.initializer.extend(
            from_array(self._constants[name], name) for name in sorted(used & {*self._constants})
        )

    def _constant(self, name: str, value: ArrayLike) -> str:
        self._constants[name] = np.asarray(value)
        return name

    def _add(self, operator: str, inputs: list[str], output: str, **attributes: Any) -> str:
        self._nodes.append(make_node(operator, inputs, [output], **attributes))
        return output

    def _lookup(self, node: onnx.NodeProto, table: Floats) -> None:
        (name, rows), [out] = node.input, node.output
        scales = np.abs(table).max(axis=1, keepdims=True).clip(_TINY) / 127
        self._add(
            "Gather", [self._constant(f"{name}/int8", np.round(table / scales).astype(np.int8)), rows], f"{out}/int8"
        )
        self._add("Gather", [self._constant(f"{name}/scales", scales), rows], f"{out}/scales")
        self._add("Cast", [f"{out}/int8"], f"{out}/float", to=onnx.TensorProto.FLOAT)
        self._add("Mul", [f"{out}/float", f"{out}/scales"], out)

    def _product(self, node: onnx.NodeProto, matrix: Floats) -> None:
        (source, name, *bias), [out] = node.input, node.output
        if source not in self._rows:
            self._rows[source] = self._fixed_scale(source) if source in self._ranges else self._row_scales(source)
        rows = self._rows[source]
        if rows.column_scales is not None:
            name, matrix = f"{out}/weights", matrix * rows.column_scales[:, None]
        scales = np.abs(matrix).max(axis=0).clip(_TINY) / _LARGEST_WEIGHT
        values = self._constant(f"{name}/int8", np.round(matrix / scales).astype(np.int8))
        inputs = [rows.values, values, rows.step, self._constant(f"{name}/scales", scales), rows.zero]
        if not rows.row_scales:
            self._add("MatMulIntegerToFloat", [*inputs, "", *bias], out, domain="com.microsoft")
            return
        self._add("MatMulIntegerToFloat", inputs, f"{out}/unscaled", domain="com.microsoft")
        self._add("Mul", [f"{out}/unscaled", rows.row_scales], f"{out}/product" if bias else out)
        if bias:
            self._add("Add", [f"{out}/product", *bias], out)

    def _row_scales(self, rows: str) -> _Rows:
        self._add("Abs", [rows], f"{rows}/size")
        self._add("ReduceMax", [f"{rows}/size", self._constant("last_axis", [-1])], f"{rows}/largest")
        scales = self._add("Add", [f"{rows}/largest", self._constant("tiny", _TINY)], f"{rows}/range")
        self._add("Div", [rows, scales], f"{rows}/unit")
        grid = self._constant("step", np.float32(1 / 127)), self._constant("zero", np.uint8(128))
        return _Rows(self._add("QuantizeLinear", [f"{rows}/unit", *grid], f"{rows}/uint8"), *grid, row_scales=scales)

    def _fixed_scale(self, rows: str) -> _Rows:
        """A few columns that dwarf the rest are scaled down first, and their weights up (SmoothQuant)."""
        low, high = self._ranges[rows]
        sizes = np.maximum(-low, high).clip(_TINY)
        usual, source, scales = np.median(sizes), rows, None
        if sizes.max() > _WORTH_SMOOTHING * usual:
            scales = (sizes / usual).clip(1) ** _SMOOTHING
            low, high = low / scales, high / scales
            source = self._add("Mul", [rows, self._constant(f"{rows}/smoothing", 1 / scales)], f"{rows}/smooth")
        step = max((high.max() - low.min()) / 255, _TINY)
        grid = self._constant(f"{rows}/step", step), self._constant(f"{rows}/zero", np.uint8(round(-low.min() / step)))
        return _Rows(self._add("QuantizeLinear", [source, *grid], f"{rows}/uint8"), *grid, column_scales=scales)


def _with_biases(graph: onnx.GraphProto, weights: Mapping[str, Floats]) -> list[onnx.NodeProto]:
    """The graph's nodes, where each product to be quantised has taken in the bias that is added to it."""
    uses = Counter([*(name for node in graph.node for name in node.input), *(output.name for output in graph.output)])
    products = {n.output[0]: n for n in graph.node if n.op_type == "MatMul" and _matrix(n, weights) is not None}
    nodes = []
    for node in graph.node:
        bias, product = sorted(node.input, key=products.__contains__) if node.op_type == "Add" else ("", "")
        if product in products and uses[product] == 1 and bias in weights and weights[bias].ndim == 1:
            products[product].input.append(bias)
            products[product].output[0] = node.output[0]
        else:
            nodes.append(node)
    return nodes
