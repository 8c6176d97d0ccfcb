"""Model folders: a model.json that names the kind and format version, beside ONNX files and a tokenizer."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from tokenizers import Tokenizer

from kgx.errors import ModelError

Kind = Literal["relations", "skos"]
FORMAT_VERSION = 2
SHIPPED = Path(__file__).parent / "weights"


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    settings: dict[str, Any]

    def tokenizer(self) -> Tokenizer:
        try:
            tokenizer: Tokenizer = Tokenizer.from_file(str(self.path / "tokenizer.json"))
        except Exception as error:  # the library raises nothing narrower
            raise ModelError(f"Cannot load {self.path / 'tokenizer.json'}: {error}.") from error
        return tokenizer


def open_folder(path: Path) -> ModelFolder:
    try:
        settings = json.loads((path / "model.json").read_text("utf-8"))
        version, _ = int(settings["format_version"]), settings["kind"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{path} is not a kgx model folder: it has no readable model.json.") from error
    if version > FORMAT_VERSION:
        raise ModelError(f"The model in {path} was made by a newer kgx: upgrade kgx to use it.")
    return ModelFolder(path, settings)


def choose_folder(kind: Kind, given: Sequence[str | Path] | Path = ()) -> ModelFolder:
    """The folder of this kind among those that the user gave, or else the shipped one."""
    paths = map(Path, [given] if isinstance(given, str | Path) else given)
    folders = [folder for folder in map(open_folder, paths) if folder.settings["kind"] == kind]
    if len(folders) > 1:
        raise ModelError(f"{folders[0].path} and {folders[1].path} are both {kind} models: give one of each kind.")
    return folders[0] if folders else open_folder(SHIPPED / kind)


def write_settings(path: Path, kind: Kind, settings: dict[str, Any]) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, "kind": kind, **settings}, indent=2)
    (path / "model.json").write_text(text + "\n", "utf-8")
