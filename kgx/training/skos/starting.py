"""The network that a run starts from: a kgx SKOS model, or a pretrained sentence encoder with new heads."""

from pathlib import Path
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, BertConfig, BertModel

from kgx.errors import InputError, ModelError
from kgx.models.folder import ModelFolder, open_folder
from kgx.models.skos import SkosModel
from kgx.options import Device
from kgx.training.onnx_export import base_tokenizer
from kgx.training.skos.export import load_weights
from kgx.training.skos.network import SkosNetwork, TermEncoder

_MAX_PIECES = 48
# Dropout would take a third of a CPU's time, and the runs are too short to need it.
_PLAIN: dict[str, Any] = {
    "attn_implementation": "eager",
    "hidden_dropout_prob": 0.0,
    "attention_probs_dropout_prob": 0.0,
}


class Start(NamedTuple):
    """`folder` is the kgx model that the network came from, if any."""

    network: SkosNetwork
    tokenizer: Tokenizer
    folder: ModelFolder | None


def start_from(base: str) -> Start:
    torch.manual_seed(0)
    return _from_model(open_folder(Path(base))) if Path(base, "model.json").exists() else _from_encoder(base)


def _from_model(folder: ModelFolder) -> Start:
    if "bert" not in folder.settings:
        raise InputError(f"{folder.path} cannot be trained further: --base needs a SKOS model of format 2, on BERT.")
    SkosModel(folder, Device.CPU)  # reports a damaged file
    network = SkosNetwork(
        TermEncoder(BertModel(BertConfig(**folder.settings["bert"], **_PLAIN), add_pooling_layer=False))
    )
    load_weights(network, folder.path)
    return Start(network, folder.tokenizer(), folder)


def _from_encoder(base: str) -> Start:
    try:
        config = AutoConfig.from_pretrained(base)
        if config.model_type != "bert" or config.hidden_act != "gelu":
            raise InputError(f'"{base}" is not laid out like BERT, which --base needs.')
        bert, tokenizer = BertModel.from_pretrained(base, add_pooling_layer=False, **_PLAIN), base_tokenizer(base)
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot load the encoder {base}: check its name and the connection.") from error
    tokenizer.enable_truncation(_MAX_PIECES)
    return Start(SkosNetwork(TermEncoder(bert)), tokenizer, None)
