"""The vectors of a thesaurus's labels, kept in the user's cache folder between runs."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np

from kgx.errors import OutputError
from kgx.models.skos import Floats, SkosModel
from kgx.output import open_output

_WORTH_KEEPING = 500  # labels


class RememberingModel(SkosModel):
    """Embeds a term only once, though both matching and placing ask for it."""

    @cached_property
    def _known(self) -> dict[str, Floats]:
        return {}

    def embed(self, terms: Sequence[str]) -> Floats:
        new = [term for term in terms if term not in self._known]
        vectors = super().embed(new)
        self._known.update(zip(new, vectors, strict=True))
        return vectors if len(new) == len(terms) else np.array([self._known[term] for term in terms])


def label_vectors(model: SkosModel, labels: Sequence[str]) -> Floats:
    """As `model.embed`. Labels are cached one by one, so an edited thesaurus costs only its new labels."""
    if len(labels) < _WORTH_KEEPING:
        return model.embed(labels)
    folder = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "kgx" / "labels" / model.fingerprint
    digests = b"".join(hashlib.blake2b(label.encode(), digest_size=8).digest() for label in labels)
    keys = np.frombuffer(digests, dtype="<u8")
    vectors = np.empty((len(labels), model.embed([]).shape[1]), dtype=np.float32)
    missing = np.arange(len(labels))
    # The cache only saves time, so a file that cannot be read or written is passed over.
    for file in sorted(folder.glob("*.npy")):
        with suppress(OSError, ValueError, EOFError, IndexError):
            stored = np.load(file, mmap_mode="r")
            stored_keys = np.array(stored["key"])
            rows = np.searchsorted(stored_keys, keys[missing]) % len(stored_keys)
            found = stored_keys[rows] == keys[missing]
            vectors[missing[found]] = stored["vector"][rows[found]]
            missing = missing[~found]
    vectors[missing] = model.embed([labels[row] for row in missing.tolist()])
    if len(missing) >= _WORTH_KEEPING:
        in_order = missing[np.argsort(keys[missing])]
        records = np.empty(len(in_order), dtype=[("key", "<u8"), ("vector", "<f4", vectors.shape[1])])
        records["key"], records["vector"] = keys[in_order], vectors[in_order]
        with suppress(OSError, OutputError):
            folder.mkdir(parents=True, exist_ok=True)
            with open_output(folder / f"{hashlib.sha256(keys[in_order].tobytes()).hexdigest()[:20]}.npy") as stream:
                np.save(stream, records)
    return vectors
