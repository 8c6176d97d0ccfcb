"""A trained relation network as a model folder."""

from pathlib import Path

import torch
from torch import Tensor, nn

from kgx.models.folder import write_settings
from kgx.models.words import split_words
from kgx.training.onnx_export import base_tokenizer, export_module
from kgx.training.relations.network import RelationNetwork

UNCALIBRATED = [1.0, 0.0]


class _EncoderProbabilities(nn.Module):
    def __init__(self, network: RelationNetwork) -> None:
        super().__init__()
        self.encoder = network.encoder

    def forward(self, pieces: Tensor, first_piece: Tensor, last_piece: Tensor, shapes: Tensor) -> tuple[Tensor, ...]:
        states, tags, starts, ends = self.encoder(pieces, first_piece, last_piece, shapes)
        return states, tags.sigmoid(), starts.softmax(-1), ends.softmax(-1)


class _ClassifierProbabilities(nn.Module):
    def __init__(self, network: RelationNetwork) -> None:
        super().__init__()
        self.classifier = network.classifier

    def forward(self, states: Tensor, pairs: Tensor) -> tuple[Tensor, ...]:
        relations, task8, attention = self.classifier(states, pairs)
        return relations.softmax(-1), task8.softmax(-1), attention


def export(network: RelationNetwork, folder: Path, *, task8: bool = False, quantize: bool = True) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    architecture = network.cpu().architecture
    tokenizer = base_tokenizer(architecture.base)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    words = split_words("Any sentence will do for tracing the graphs.", tokenizer)
    axes = {"pieces": ("batch", "pieces")} | dict.fromkeys(("first_piece", "last_piece", "shapes"), ("batch", "words"))
    export_module(
        _EncoderProbabilities(network),
        {name: torch.as_tensor(getattr(words, name))[None] for name in axes},
        ("states", "tags", "starts", "ends"),
        axes,
        folder / "encoder.onnx",
        quantize=quantize,
    )
    export_module(
        _ClassifierProbabilities(network),
        {"states": torch.zeros(1, len(words), architecture.state_size), "pairs": torch.tensor([[0, 1, 4], [0, 2, 5]])},
        ("relations", "task8", "attention"),
        {"states": ("batch", "words"), "pairs": ("pairs",)},
        folder / "classifier.onnx",
        quantize=quantize,
    )
    settings = {"base": architecture.base, "layers": architecture.layers, "relations": architecture.relations}
    settings |= {"task8": task8, "task8_markers": task8}
    write_settings(folder, "relations", settings | {"threshold": 0.5, "calibration": UNCALIBRATED})
