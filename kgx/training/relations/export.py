"""A trained relation network as a model folder."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from kgx.models.folder import write_settings
from kgx.models.words import Words, split_words
from kgx.training.onnx_bert import bert_graph, is_bert
from kgx.training.onnx_export import export_module
from kgx.training.quantization import quantized
from kgx.training.relations.network import RelationNetwork, SentenceEncoder
from kgx.training.relations.parts import PairOutputs, WordOutputs

UNCALIBRATED = [1.0, 0.0]
_SAMPLE_SENTENCES = 500
_PIECES, _WORDS = ("batch", "pieces"), ("batch", "words")
_Stage = Callable[..., Tensor | WordOutputs | PairOutputs]


class _Probabilities(nn.Module):
    """One stage of a network, with named outputs, and with probabilities for logits."""

    def __init__(self, network: RelationNetwork, stage: _Stage) -> None:
        super().__init__()
        self.network = network
        self.stage = stage

    def by_name(self, *inputs: Tensor) -> dict[str, Tensor]:
        found = self.stage(*inputs)
        if isinstance(found, WordOutputs):
            found = found._replace(
                tags=found.tags.sigmoid(), starts=found.starts.softmax(-1), ends=found.ends.softmax(-1)
            )
        elif isinstance(found, PairOutputs):
            found = found._replace(relations=found.relations.softmax(-1), task8=found.task8.softmax(-1))
        else:
            return {"states": found}
        return {name: output for name, output in found._asdict().items() if output is not None}

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.by_name(*inputs).values())


def _export_graphs(
    network: RelationNetwork, folder: Path, words: Words, sample: Sequence[Words], quantize: bool
) -> None:
    def trace(name: str, stage: _Stage, **inputs: tuple[Tensor, Sequence[str]]) -> Mapping[str, Tensor]:
        """Each input is an example and the names of its free axes. Returns the example's outputs."""
        module = _Probabilities(network, stage).eval()
        example = {key: tensor for key, (tensor, _) in inputs.items()}
        axes = {key: names for key, (_, names) in inputs.items()}
        outputs = module.by_name(*example.values())
        export_module(module, example, list(outputs), axes, folder / f"{name}.onnx", quantize=quantize)
        return outputs

    encoder = network.encoder
    pieces, first, last, shapes = (
        torch.as_tensor(array)[None] for array in (words.pieces, words.first_piece, words.last_piece, words.shapes)
    )
    if isinstance(encoder, SentenceEncoder):
        if is_bert(encoder.transformer):
            graph, feeds = bert_graph(encoder.transformer), ({"pieces": words.pieces[None]} for words in sample)
            onnx.save(quantized(graph, feeds) if quantize else graph, folder / "encoder.onnx")
        else:
            trace("encoder", encoder.read_pieces, pieces=(pieces, _PIECES))
        edges = torch.zeros(1, len(words), encoder.project.in_features)
        found = trace("tagger", encoder.read_words, edges=(edges, _WORDS), shapes=(shapes, _WORDS))
    else:
        per_word = {"first_piece": (first, _WORDS), "last_piece": (last, _WORDS), "shapes": (shapes, _WORDS)}
        found = trace("encoder", encoder.forward, pieces=(pieces, _PIECES), **per_word)
    pairs = torch.tensor([[0, 1, 4], [0, 2, 5]])
    trace("classifier", network.classifier.forward, states=(found["states"], _WORDS), pairs=(pairs, ("pairs",)))


@torch.no_grad()
def export(
    network: RelationNetwork, folder: Path, *, sample: Sequence[str] = (), task8: bool = False, quantize: bool = True
) -> None:
    """A `sample` of typical sentences fixes the transformer's int8 scales, which makes it faster."""
    folder.mkdir(parents=True, exist_ok=True)
    architecture = network.cpu().architecture
    tokenizer = architecture.tokenizer()
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    words = split_words("Any sentence will do for tracing the graphs.", tokenizer)
    # A small sample would miss large values, which fixed scales then cut off.
    step = len(sample) // _SAMPLE_SENTENCES
    spread = [split_words(text, tokenizer) for text in sample[::step]] if step else []
    _export_graphs(network, folder, words, spread, quantize)
    settings = {"base": architecture.base, "layers": architecture.layers, "relations": architecture.relations}
    settings |= {"task8": task8, "task8_markers": task8}
    write_settings(folder, "relations", settings | {"threshold": 0.5, "calibration": UNCALIBRATED})
