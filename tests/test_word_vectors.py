import gzip
import json

import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgx.errors import InputError
from kgx.models.words import WORD, split_words
from kgx.training.word_vectors import UNKNOWN, read_word_vectors, word_tokenizer

GLOVE = "The 9 9\nthe 1 2\n. . . 0 0\n\x85 0 0\nBean 3 -4e-1\nroast 5 6\nrare 7 8\n"
# As spacy.strings.hash_string gives them.
SPACY_KEYS = {"fermentation": 14096203441933868874, "espresso": 7219159164583367396, "Qualità": 15968044522177285978}


@pytest.mark.parametrize(
    "content",
    [GLOVE.encode(), gzip.compress(GLOVE.encode()), ("7 2\n" + GLOVE).replace("\n", " \r\n").encode("utf-8-sig")],
    ids=["glove", "gzip", "word2vec"],
)
def test_a_text_file_gives_the_commonest_and_the_wanted_words(tmp_path, content):
    (tmp_path / "vectors").write_bytes(content)
    vectors = read_word_vectors(tmp_path / "vectors", ["A RARE sight"], commonest=2)
    assert vectors.words == (UNKNOWN, "the", "bean", "rare")
    np.testing.assert_allclose(vectors.matrix, [[0, 0], [1, 2], [3, -0.4], [7, 8]])


@pytest.mark.parametrize("row", ["bean 1.0", "bean 1.0 2.0 3.0", "bean 1.0 x", "bean 1.0 nan"])
def test_a_bad_row_is_named_by_its_line(tmp_path, row):
    (tmp_path / "vectors.txt").write_text(f"the 1.0 2.0\n{row}\n")
    with pytest.raises(InputError, match="line 2: expected a word"):
        read_word_vectors(tmp_path / "vectors.txt")


def test_a_spacy_pipeline_is_read_by_name_or_folder(tmp_path, monkeypatch):
    vocab = tmp_path / "en_tiny/en_tiny-1.0/vocab"
    vocab.mkdir(parents=True)
    (tmp_path / "en_tiny/__init__.py").write_text("import spacy")
    (vocab / "strings.json").write_text(json.dumps([*sorted(SPACY_KEYS), "vectorless"]))
    (vocab / "key2row").write_bytes(msgpack.packb(dict(zip(SPACY_KEYS.values(), (2, 0, 1), strict=True))))
    with (vocab / "vectors").open("wb") as stream:
        np.save(stream, np.array([[1], [2], [3]], dtype=np.float32))
    monkeypatch.syspath_prepend(tmp_path)
    for vectors in map(read_word_vectors, ("en_tiny", vocab.parent)):
        assert vectors.words == (UNKNOWN, "fermentation", "espresso", "qualità")
        assert vectors.matrix.ravel().tolist() == [0, 3, 1, 2]


def test_what_has_no_vectors_is_refused(tmp_path):
    for source, message in (tmp_path, "not a spaCy pipeline with word vectors"), ("en_absent", "nor an installed"):
        with pytest.raises(InputError, match=message):
            read_word_vectors(source)


@given(st.text("abÉé1_-.'[ \n", min_size=1).filter(str.strip))
def test_each_word_is_one_piece(text):
    words = (UNKNOWN, *dict.fromkeys(WORD.findall(text.lower())))
    split = split_words(text, word_tokenizer(words))
    assert [words[row] for row in split.pieces[split.last_piece]] == WORD.findall(text.lower())
