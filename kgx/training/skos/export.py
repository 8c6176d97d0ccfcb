"""A trained SKOS network as a model folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from kgx.models.folder import write_settings
from kgx.models.skos import CALIBRATION_INPUTS, RELATIONS
from kgx.models.skos_wording import OVERLAPS
from kgx.training.onnx_export import base_tokenizer, export_module
from kgx.training.skos.network import SkosNetwork

UNCALIBRATED = [[0.0] * len(RELATIONS)] * CALIBRATION_INPUTS
_MAX_PIECES = 48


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
    _export(network.pairs, pairs, ["relations", "is_kind", "are_siblings"], folder / "pairs.onnx")
    _export(network.queries, {"vectors": first}, ["queries"], folder / "queries.onnx")
    write_settings(folder, "skos", {"base": network.base, "dimensions": dimensions, "calibration": calibration})


def _export(module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str], path: Path) -> None:
    axes = {name: ("rows", "pieces") if name == "pieces" else ("rows",) for name in inputs}
    export_module(module, inputs, outputs, axes, path)
