import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import NamedNode

from kgx.abbreviations import letters_fit
from kgx.folding import Folding
from kgx.rdf.vocabulary import Namespace

folding = Folding()


@pytest.mark.parametrize(
    "pair",
    "cells:cell viruses:virus diseases:disease analyses:analysis hypotheses:hypothesis bases:base houses:house "
    "causes:cause gases:gas lenses:lens processes:process boxes:box niches:niche branches:branch calories:calorie "
    "bodies:body volcanoes:volcano shoes:shoe leaves:leaf valves:valve wolves:wolf larvae:larva fungi:fungus "
    "cyanobacteria:cyanobacterium streptococci:streptococcus fishermen:fisherman specimens:specimen "
    "antigens:antigen humans:human antibiotics:antibiotic CPUs:CPU mRNAs:mRNA sizes:size codices:codex "
    "tetrahedra:tetrahedron crewmen:crewman characteristics:characteristic harmonics:harmonic "
    "follow-ups:follow-up".split(),
)
def test_plural_becomes_singular_and_stays_so(pair):
    plural, singular = pair.split(":")
    assert folding.singular(plural) == folding.singular(singular) == singular


@pytest.mark.parametrize(
    "label",
    [
        "AIDS",
        "Wales",
        "physics",
        "species",
        "macroeconomics",
        "diabetes",
        "United States",
        "Candida albicans",
        "cladistics",
        "avionics",
        "safety goggles",
        "miniseries",
        "hymen",
        "macOS",
    ],
)
def test_words_that_only_look_plural_stay_whole(label):
    assert folding.singular(label) == label


def test_only_the_head_word_changes():
    assert folding.singular("laws of returns") == "law of returns"
    assert folding.singular("sales taxes") == "sales tax"


@pytest.mark.parametrize(
    "spellings",
    [
        ("cell wall", "Cell-walls", "CELL WALLS", "cell\u00a0wall", "cell‐wall"),
        ("non-metals", "nonmetal"),
        ("café", "cafe\u0301", "cafes"),
        ("Alzheimer's disease", "Alzheimer’s Disease", "Alzheimer disease"),
        ("US", "U.S."),
        ("The Lancet", "Lancet"),
    ],
)
def test_spellings_share_a_key(spellings):
    assert len({folding.term_key(spelling) for spelling in spellings}) == 1


@pytest.mark.parametrize(
    "terms",
    [
        ("US", "us"),
        ("AIDS", "aids"),
        ("C", "C++", "C#"),
        ("Na", "Na+"),
        ("Cl", "Cl−"),
        ("Rh blood", "Rh- blood"),
        ("Wales", "wale"),
    ],
)
def test_different_things_keep_different_keys(terms):
    assert len({folding.term_key(term) for term in terms}) == len(terms)


@given(st.text(), st.text())
def test_each_key_has_its_own_valid_iri(first, second):
    names, keys = Namespace("https://example.org/terms"), {folding.key(first), folding.key(second)}
    assert len({NamedNode(names.node(key)) for key in keys}) == len(keys)


@pytest.mark.parametrize(
    ("short", "long", "fits"),
    [
        ("ATP", "adenosine triphosphate", True),
        ("mRNA", "messenger RNA", True),
        ("FDA", "Food and Drug Administration", True),
        ("USA", "Boston", False),
        ("DNA", "DNA polymerase", False),
        ("cat", "carnivorous pet", False),
    ],
)
def test_letters_fit(short, long, fits):
    assert letters_fit(short, long) is fits
