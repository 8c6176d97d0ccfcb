"""The chunk function, and what another process needs to give the very same results."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy
import onnxruntime
import tokenizers

import kgx
from kgx.errors import ModelError, WorkerError
from kgx.folding import Folding
from kgx.models.folder import open_folder
from kgx.models.relations import RelationModel
from kgx.options import Device
from kgx.rulebook import Rulebook
from kgx.statements.analyser import Analyser
from kgx.text.sentences import Sentence
from kgx.workers.findings import Finding, finding_of

_PACKAGE = Path(kgx.__file__).parent
_loading = Lock()


class Versions(NamedTuple):
    """What results depend on besides the rules and the device. kgx and the model are digests of their files."""

    kgx: str
    model: str
    onnxruntime: str
    tokenizers: str
    numpy: str


@dataclass(frozen=True)
class Recipe:
    """A relative `model` lies within the kgx package, wherever a machine has installed that."""

    model: Path
    rules: Rulebook
    device: Device

    @staticmethod
    def of(model: Path, rules: Rulebook, device: Device) -> "Recipe":
        return Recipe(model.relative_to(_PACKAGE) if model.is_relative_to(_PACKAGE) else model.resolve(), rules, device)

    def versions(self) -> Versions:
        """As they are on this machine."""
        folder = open_folder(_PACKAGE / self.model).path
        try:
            model = _digest(folder, (path for path in folder.iterdir() if path.suffix in (".onnx", ".json")))
        except OSError as error:
            raise ModelError(f"Cannot read the model in {folder}: {(error.strerror or str(error)).lower()}.") from error
        return Versions(_code_digest(), model, onnxruntime.__version__, tokenizers.__version__, numpy.__version__)


def _digest(folder: Path, files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(folder).as_posix() for path in files):
        with (folder / name).open("rb") as file:
            digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]


@cache
def _code_digest() -> str:
    # An editable install keeps these two outside the package.
    outside = _PACKAGE / "cli", _PACKAGE / "rules"
    return _digest(_PACKAGE, (path for path in _PACKAGE.rglob("*.py") if path.parent not in outside))


class Finder:
    """Loads the model. Calling it is the chunk function."""

    def __init__(self, recipe: Recipe) -> None:
        model = RelationModel(open_folder(_PACKAGE / recipe.model), recipe.device)
        self._analyser = Analyser(model, recipe.rules, Folding(recipe.rules))

    def __call__(self, texts: list[str]) -> list[Finding]:
        return list(map(finding_of, self._analyser.analyse_chunk([Sentence("", "", "", 0, text) for text in texts])))


def find_in_worker(recipe: Recipe, versions: Versions, texts: list[str]) -> list[Finding]:
    """The chunk function in another process, which refuses to work with other `versions` than its caller's."""
    with _loading:
        finder = _checked_finder(recipe, versions)
    return finder(texts)


@lru_cache(maxsize=2)
def _checked_finder(recipe: Recipe, wanted: Versions) -> Finder:
    if not (_PACKAGE / recipe.model).is_dir():
        raise WorkerError(f"A worker has no model in {recipe.model}: put the folder at that path on every machine.")
    for name, theirs, ours in zip(Versions._fields, recipe.versions(), wanted, strict=True):
        if theirs != ours:
            raise WorkerError(f"A worker has {name} {theirs} where this run has {ours}: give both the same.")
    return Finder(recipe)
