"""Word vectors from a GloVe or word2vec text file, or from a spaCy pipeline, which is read without spaCy."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import msgpack
import numpy as np
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

from kgx.errors import InputError
from kgx.models.words import WORD, Floats
from kgx.text.sources import one_source

UNKNOWN = "[UNK]"
COMMONEST = 100_000
_SPARE_NUMBER = re.compile(r"\s-?\d+\.\d+$")
_WORD2VEC_HEADER = re.compile(r"\d+\s+\d+")


@dataclass(frozen=True)
class WordVectors:
    """`matrix` is (words, width). The words are in lower case, and the first is UNKNOWN, with a vector of zeros."""

    words: tuple[str, ...]
    matrix: Floats


def word_tokenizer(words: Sequence[str]) -> Tokenizer:
    """A text's ids are places in `words`. UNKNOWN stands at both ends, where BERT has its special tokens."""
    tokenizer = Tokenizer(models.WordLevel({word: row for row, word in enumerate(words)}, UNKNOWN))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(WORD.pattern), "removed", invert=True)
    tokenizer.post_processor = processors.BertProcessing((UNKNOWN, 0), (UNKNOWN, 0))
    return tokenizer


def words_in(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in WORD.findall(text.lower())}


def _text_entries(path: Path) -> Iterator[tuple[str, tuple[int, list[str]]]]:
    """Each word with its line number and its numbers, still as text: most lines are never needed."""
    width = 0
    with one_source(path).open_text() as stream:
        for number, line in enumerate(stream, 1):
            if not line.strip() or (not width and _WORD2VEC_HEADER.fullmatch(line.strip())):
                continue
            width = width or len(line.split()) - 1
            word, *fields = line.strip().rsplit(maxsplit=width)
            # GloVe has a few words with spaces in them, and a few that are spaces.
            if line[0].isspace() and len(fields) == width - 1:
                continue
            if not width or len(fields) < width or _SPARE_NUMBER.search(word):
                raise InputError(f"{path}, line {number}: expected a word and then {width or 'its'} numbers.")
            yield word, (number, fields)


def _numbers(path: Path, number: int, fields: list[str]) -> Floats:
    try:
        return np.asarray_chkfinite(fields, dtype=np.float32)
    except ValueError as error:
        raise InputError(f"{path}, line {number}: expected a word and then numbers only.") from error


def _spacy_key(word: str) -> int:
    """MurmurHash64A with seed 1, under which spaCy files a word. No package offers it to Python without spaCy."""
    content, factor, mask = word.encode(errors="surrogatepass"), 0xC6A4A7935BD1E995, 2**64 - 1
    key = 1 ^ len(content) * factor & mask
    for start in range(0, len(content), 8):
        block = int.from_bytes(content[start : start + 8], "little")
        if start + 8 <= len(content):
            block = block * factor & mask
            block = (block ^ block >> 47) * factor & mask
        key = (key ^ block) * factor & mask
    key = (key ^ key >> 47) * factor & mask
    return key ^ key >> 47


def _spacy_entries(pipeline: Path) -> list[tuple[str, Floats]]:
    try:
        vocab = min(pipeline.glob("**/vocab/key2row")).parent
        rows = msgpack.unpackb((vocab / "key2row").read_bytes(), strict_map_key=False)
        words = json.loads((vocab / "strings.json").read_text("utf-8")) if rows else []
        matrix = np.asarray(np.load(vocab / "vectors", mmap_mode="r"))
    except (OSError, ValueError) as error:
        raise InputError(f"{pipeline} is not a spaCy pipeline with word vectors.") from error
    # The keys are in order of frequency; the rows and the strings are not.
    by_key = {_spacy_key(word): word for word in words}
    return [(by_key[key], matrix[row]) for key, row in rows.items() if key in by_key]


def _location(given: str | Path) -> Path:
    if Path(given).exists():
        return Path(given)
    package = find_spec(str(given)) if str(given).isidentifier() else None
    if not (package and package.submodule_search_locations):
        raise InputError(f"{given} is neither a file of word vectors nor an installed spaCy pipeline.")
    return Path(next(iter(package.submodule_search_locations)))


def read_word_vectors(given: str | Path, texts: Iterable[str] = (), commonest: int = COMMONEST) -> WordVectors:
    """The vectors of the words in `texts` and of the first `commonest` words, since these files put common ones first.

    A word takes the vector of its lower-case form, or else of its first other form.
    """
    path, wanted = _location(given), words_in(texts)
    vectors: dict[str, Floats] = {}
    for form, vector in _spacy_entries(path) if path.is_dir() else _text_entries(path):
        word = form.lower()
        is_needed = word in wanted or (len(vectors) < commonest and WORD.fullmatch(word))
        if (word == form) if word in vectors else is_needed:
            vectors[word] = _numbers(path, *vector) if isinstance(vector, tuple) else vector
    if not vectors:
        raise InputError(f"{given} has no word vectors.")
    rows = list(vectors.values())
    return WordVectors((UNKNOWN, *vectors), np.array([np.zeros_like(rows[0]), *rows], dtype=np.float32))
