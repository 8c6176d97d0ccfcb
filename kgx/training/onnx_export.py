"""Export of a torch module to ONNX, with int8 weights unless asked otherwise."""

import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from tokenizers import Tokenizer
from transformers import AutoTokenizer

MAX_PIECES = 512


def base_tokenizer(base: str) -> Tokenizer:
    tokenizer: Tokenizer = AutoTokenizer.from_pretrained(base).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_PIECES)
    return tokenizer


def export_module(
    module: torch.nn.Module,
    inputs: Mapping[str, torch.Tensor],
    outputs: Sequence[str],
    free_axes: Mapping[str, Sequence[str]],
    path: Path,
    *,
    quantize: bool = True,
) -> None:
    """`free_axes` names the leading axes of each input that may vary in size."""
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        traced, fused = Path(scratch, "traced.onnx"), Path(scratch, "fused.onnx")
        # The newer exporter unrolls an LSTM to the example's length.
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            traced if quantize else path,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: dict(enumerate(axes)) for name, axes in free_axes.items()},
            opset_version=17,
            dynamo=False,
        )
        if not quantize:
            return
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(fused)
        onnxruntime.InferenceSession(str(traced), options, providers=["CPUExecutionProvider"])
        # Seven-bit weights cannot saturate on CPUs without VNNI.
        quantize_dynamic(
            fused,
            path,
            op_types_to_quantize=["MatMul", "LSTM", "Gather"],
            per_channel=True,
            reduce_range=True,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
