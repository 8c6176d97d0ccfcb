"""The network that a run starts from: a pretrained encoder, word vectors, or another run's checkpoint."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from pickle import UnpicklingError

import torch

from kgx.errors import InputError
from kgx.task8 import MARKERS
from kgx.training.relations.network import RelationNetwork
from kgx.training.relations.parts import Architecture
from kgx.training.relations.published import with_table_1
from kgx.training.word_vectors import UNKNOWN, read_word_vectors, words_in

RANDOM_VECTORS = "random"


def on_transformer(architecture: Architecture) -> RelationNetwork:
    base = architecture.base
    if Path(base, "model.json").exists():
        raise InputError(f"{base} is a finished kgx model, not an encoder: give its checkpoint to --start-from.")
    try:
        # For a folder with no tokenizer files, transformers makes up one that knows only the special tokens.
        if (tokenizer := architecture.tokenizer()).get_vocab_size() <= len(tokenizer.get_added_tokens_decoder()):
            raise InputError(f'"{base}" has no tokenizer: save it into that folder too.')
        return RelationNetwork(architecture)
    except (OSError, ValueError) as error:
        raise InputError(f'Cannot load "{base}": --base needs the name or folder of a Hugging Face model.') from error
    except (TypeError, AttributeError) as error:
        raise InputError(f'"{base}" is not laid out like BERT or RoBERTa, which --base needs.') from error


def on_word_vectors(architecture: Architecture, texts: Sequence[str]) -> RelationNetwork:
    architecture = with_table_1(architecture)
    if architecture.base == RANDOM_VECTORS:
        return RelationNetwork(replace(architecture, words=(UNKNOWN, *sorted(words_in([*texts, MARKERS])))))
    vectors = read_word_vectors(architecture.base, texts)
    words = tuple(dict.fromkeys([*vectors.words, *MARKERS]))
    network = RelationNetwork(replace(architecture, words=words, word_size=vectors.matrix.shape[1]))
    table = network.get_parameter("encoder.vectors.weight").detach()
    table[: len(vectors.words)] = torch.from_numpy(vectors.matrix)
    # Pretrained "[" and "]" are nearly the same vector. The paper's markers start at random, too.
    table[[words.index(marker) for marker in MARKERS]] = torch.randn(len(MARKERS), table.shape[1]) * table.std()
    return network


def start_from(network: RelationNetwork, checkpoint: Path) -> None:
    """Take the checkpoint's weights, but for an output layer whose classes differ."""
    try:
        saved = torch.load(checkpoint, map_location="cpu", mmap=True)
        theirs, ours, weights = Architecture(**saved["architecture"]), network.architecture, dict(saved["network"])
        if theirs.words != ours.words:
            raise InputError(f"{checkpoint} was trained on other words: use the same --vectors and files.")
        for layer, same in ("relations", theirs.relations == ours.relations), ("task8", theirs.labels == ours.labels):
            if not same:
                weights |= network.classifier.get_submodule(layer).state_dict(prefix=f"classifier.{layer}.")
        network.load_state_dict(weights)
    except (OSError, RuntimeError, KeyError, TypeError, UnpicklingError) as error:
        raise InputError(f"{checkpoint} is not a checkpoint of a run with this --base and --layers.") from error
