"""The shipped SKOS model, and the neighbour search over its vectors."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgx.hierarchy import neighbours
from kgx.hierarchy.arranging import TermList, arrange_list, arrange_under
from kgx.hierarchy.placement import Taxonomy
from kgx.models.folder import choose_folder
from kgx.models.skos import RELATIONS, SWAPPED, SkosModel
from kgx.models.skos_wording import endings, wording

MODEL = SkosModel(choose_folder("skos"))
WORDS = st.sampled_from(["oak", "Tree", "trees", "of", "tax", "income", "(EU)", "café", "C++", "水"])
TERMS = st.lists(WORDS, min_size=1, max_size=4).map(" ".join) | st.text(max_size=12)


@settings(max_examples=25)
@given(st.lists(TERMS, min_size=1, max_size=8))
def test_a_vector_is_of_unit_length_and_the_same_in_any_batch(terms):
    vectors = MODEL.embed(terms)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-4)
    assert np.array_equal(vectors, np.concatenate([MODEL.embed([term]) for term in terms]))


@settings(max_examples=25)
@given(st.lists(st.tuples(TERMS, TERMS), min_size=1, max_size=8))
def test_swapping_two_terms_swaps_broader_and_narrower_exactly_in_any_batch(pairs):
    chances = MODEL.classify(pairs)
    assert np.allclose(chances.sum(axis=1), 1, atol=1e-5)
    assert np.array_equal(chances[:, SWAPPED], np.concatenate([MODEL.classify([pair[::-1]]) for pair in pairs]))


@pytest.mark.parametrize(
    ("first", "second", "relation"),
    [
        ("income tax", "tax", "broader"),
        ("violin", "musical instrument", "broader"),
        ("Diseases", "Malaria", "narrower"),
        ("teacher", "teaching", "related"),
        ("volcano", "income tax", "none"),
    ],
)
def test_plain_pairs(first, second, relation):
    assert RELATIONS[MODEL.classify([(first, second)]).argmax()] == relation


def test_nothing_in_gives_nothing_out():
    assert MODEL.embed([]).shape == (0, 384)
    assert MODEL.classify([]).shape == (0, 4)


@pytest.mark.parametrize(
    ("term", "heads"),
    [
        ("Red blood cells", ("blood cell", "cell")),
        ("high rate of interest", ("rate of interest", "high rate", "rate")),
        ("plant cell (biology)", ("cell",)),
        ("cell", ()),
    ],
)
def test_heads(term, heads):
    assert wording(term).heads == heads


def test_a_closed_compound_ends_in_its_head():
    assert "chemistry" in endings(wording("marine Biochemistry"))
    assert endings(wording("scar")) == endings(wording("")) == []


def test_the_clustered_search_finds_nearly_what_the_exact_one_does(monkeypatch):
    rng = np.random.default_rng(0)
    vectors = (rng.normal(size=(60, 24)).repeat(50, axis=0) + rng.normal(size=(3000, 24)) / 2).astype(np.float32)
    vectors = rng.permutation(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    exact, _ = neighbours.nearest(vectors, vectors, 5)
    assert np.array_equal(exact[:, 0], np.arange(3000))
    monkeypatch.setattr(neighbours, "_EXACT_UP_TO", 0)
    rows, cosines = neighbours.nearest(vectors, vectors, 5)
    assert (rows == exact).mean() > 0.95
    assert np.allclose(cosines, np.vecdot(vectors[:, None], vectors[rows]), atol=1e-5)


def test_a_folder_of_format_1_gives_the_answers_that_it_gave_then():
    model = SkosModel(choose_folder("skos", [Path(__file__).parent / "format_1/skos"]))
    chances = model.classify([("red boat", "boat"), ("red cup", "red hat")])
    assert np.allclose(chances, [[1, 0, 0, 0], [0, 0, 0.884, 0.116]], atol=0.002)
    listed = arrange_list(model, TermList(["boat", "red boat", "cup", "blue cup"]))
    assert [row[:2] for row in listed.rows()] == [("red boat", "boat"), ("blue cup", "cup")]
    labels = {label: label for label in ["car", "red car", "blue car", "hat", "red hat"]}
    parents = {"red car": ["car"], "blue car": ["car"], "red hat": ["hat"]}
    taxonomy = Taxonomy(labels, parents, model.embed(list(labels)))
    placed = arrange_under(model, TermList(["green car"]), taxonomy, {}, str)
    assert list(placed.rows()) == [("green car", "car", pytest.approx(0.99981, abs=1e-4))]
