"""Export of a torch module to ONNX, with int8 weights unless asked otherwise."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx
import torch
from tokenizers import Tokenizer
from transformers import AutoTokenizer

from kgx.training.quantization import quantized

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
    with warnings.catch_warnings(action="ignore"):
        # The newer exporter unrolls an LSTM to the example's length.
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: dict(enumerate(axes)) for name, axes in free_axes.items()},
            opset_version=18,
            dynamo=False,
        )
    if quantize:
        onnx.save(quantized(onnx.load(path)), path)
