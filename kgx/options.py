"""Choices that the command line shares with the library. Importing this costs nothing."""

from enum import StrEnum
from pathlib import Path

from kgx.errors import InputError

# In seconds. With Python's 5 ms, a thread that is back from the model waits as long as its next batch would take.
SWITCH_INTERVAL = 0.0003
DEFAULT_BASE = "http://example.org/kgx/"
DEFAULT_PARENT_CONFIDENCE = 0.6


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"

    @classmethod
    def named(cls, name: str) -> "Device":
        if name not in list(cls):
            raise InputError(f'The device must be one of {", ".join(cls)}, not "{name}".')
        return cls(name)


class Format(StrEnum):
    TURTLE = "ttl"
    N_TRIPLES = "nt"
    N_QUADS = "nq"
    RDF_XML = "xml"
    JSON_LD = "jsonld"
    JSON_LINES = "jsonl"
    CSV = "csv"

    @property
    def is_rdf(self) -> bool:
        return self not in (Format.JSON_LINES, Format.CSV)


_EXTENSIONS = {format.value: format for format in Format} | {
    "rdf": Format.RDF_XML,
    "owl": Format.RDF_XML,
    "json": Format.JSON_LD,
    "ndjson": Format.JSON_LINES,
}


def format_of(path: Path | None) -> Format | None:
    """The format that a file's name suggests, looking through ".gz"."""
    return _EXTENSIONS.get(path.name.lower().removesuffix(".gz").rpartition(".")[2]) if path else None


class Ablation(StrEnum):
    """A part that the published relation network can do without."""

    POSITIONS = "positions"
    SELF_ATTENTION = "self-attention"
    ENTITIES = "entities"
    LATENT_TYPES = "latent-types"


class PairFeature(StrEnum):
    """What the published SKOS classifier can take from a corpus."""

    POS = "pos"
    ROLE = "role"
    SENTENCE = "sentence"
