"""Finding terms in a thesaurus."""

import numpy as np
import pytest
from merging import DISEASES, T, concept, findings, node, stated, write_thesaurus

import kgx
from kgx.errors import InputError
from kgx.folding import Folding
from kgx.graph import RELATED, KnowledgeGraph
from kgx.merge.planning import load_model
from kgx.rdf.vocabulary import SKOS
from kgx.text.sources import Source
from kgx.thesaurus.adoption import Adopter
from kgx.thesaurus.lookup import LabelLookup
from kgx.thesaurus.matching import Matcher
from kgx.thesaurus.vectors import label_vectors
from kgx.thesaurus.view import read_thesaurus


@pytest.fixture(scope="module")
def model():
    return load_model()


@pytest.fixture
def find(tmp_path):
    def owners(term, *parts):
        lookup = LabelLookup(read_thesaurus(write_thesaurus(tmp_path / "t.ttl", *parts)))
        return {hit.concept.removeprefix(T) for hit in lookup.find(term) if not hit.is_clash}

    return owners


@pytest.fixture
def match(tmp_path, model):
    def matched(term, *parts):
        thesaurus = read_thesaurus(write_thesaurus(tmp_path / "t.ttl", *parts))
        return (
            Matcher(thesaurus, LabelLookup(thesaurus), model).match(KnowledgeGraph("", {term.key: term})).get(term.key)
        )

    return matched


@pytest.mark.parametrize(
    ("term", "label"),
    [
        ("plant disease", "PLANT DISEASES"),
        ("tree", "TREES"),
        ("fungus", "Fungi"),
        ("health-care", "Healthcare"),
        ("labor organization", "Labour organisations"),
        ("muscle fiber", "Muscle fibres"),
        ("anemia", "Anaemia"),
        ("hemoglobin", "Haemoglobins"),
        ("pediatrics", "Paediatrics"),
        ("estrogen", "Oestrogens"),
        ("sulfur", "Sulphur"),
        ("defense program", "Defence programmes"),
        ("modeling", "Modelling"),
        ("cafe", "Cafés"),
        ("mercury", "Mercury (metal)"),
        ("organic acid", "Acids, organic"),
        ("DNA", "dna"),
        ("NGO", "NGOs"),
    ],
)
def test_spellings_of_one_label(find, term, label):
    assert find(term, concept("a", label)) == {"a"}


@pytest.mark.parametrize(
    ("term", "label"), [("aid", "AIDS"), ("PET", "Pets"), ("for", "Four"), ("filing", "Filling"), ("C", "C++")]
)
def test_different_words_stay_apart(find, term, label):
    assert find(term, concept("a", label), concept("b", "Other things")) == set()


@pytest.mark.parametrize(
    "label",
    [
        'skos:altLabel "Maize"@en-GB ;',
        'skos:hiddenLabel "Maize"@en ;',
        'skos:altLabel "Maize" ;',
        'xl:altLabel [ xl:literalForm "Maize"@en ] ;',
    ],
)
def test_every_kind_of_label_matches(match, label):
    found = match(node("maize"), concept("cereals", "Cereals"), concept("corn", "Corn", "cereals", label))
    assert (found.hits[0].concept, found.doubt) == (T + "corn", "")


def test_other_languages_do_not_match(find):
    assert find("pain", concept("a", "Bread", more='skos:prefLabel "Pain"@fr ;')) == set()
    with pytest.raises(InputError, match="no English or untagged labels"):
        find("pain", concept("a", "Pain", tag="@fr"))


def test_another_sense_is_doubtful(match):
    library = concept("l", "Libraries"), concept("u", "Library users", "l", 'skos:altLabel "Borrowers"@en ;')
    debtor = node("borrower", "Banks charge borrowers a higher interest rate when a loan is risky.")
    assert "something else" in match(debtor, *library).doubt
    assert not match(node("library", "The library lends books to its readers."), *library).doubt


def test_a_preferred_label_is_checked_too(match):
    kinds = "Open prisons", "Military prisons", "Private prisons", "Cells"
    prisons = concept("p", "Prisons"), *(concept(f"c{n}", label, "p") for n, label in enumerate(kinds))
    assert match(node("cell", "Mitochondria supply the cell with ATP."), *prisons).doubt
    assert not match(node("cell", "Each inmate is locked in a cell at night."), *prisons).doubt


def test_a_coarse_thesaurus_still_matches(match):
    parts = concept("r", "Resources"), concept("w", "Water", "r"), concept("l", "Land", "r")
    assert not match(node("water", "Plants absorb water through their roots."), *parts).doubt


def test_a_label_with_several_owners_is_never_guessed(match):
    term = node("mercury", "Mercury is a toxic metal.")
    found = match(term, concept("a", "Mercury (metal)"), concept("b", "Mercury (planet)"))
    assert {hit.concept for hit in found.hits} == {T + "a", T + "b"}
    assert "several" in found.doubt


def test_names_abbreviations_and_two_senses_are_doubtful(match):
    parts = concept("a", "Apples"), concept("c", "Tomography", more='skos:altLabel "CAT"@en ;')
    assert "a name" in match(node("Apple", is_concept=False, is_name=True), *parts).doubt
    assert "abbreviation" in match(node("cat"), *parts).doubt
    assert "two senses" in match(node("apple", note="Two meanings."), *parts).doubt


def test_a_shared_abbreviation_alone_is_no_match(match):
    parts = concept("h", "Heart surgery", more='skos:altLabel "IPM"@en ;'), concept("b", "Bypass surgery", "h")
    assert match(node("integrated pest management", alt_labels=("IPM",)), *parts) is None


def test_a_deprecated_concept_leads_to_its_replacement(match):
    old = ':old rdfs:label "Ethyl alcohol"@en ; owl:deprecated true ; dct:isReplacedBy :older .'
    older = ":older owl:deprecated true . :new dct:replaces :older ."
    found = match(node("ethyl alcohol"), old, older, concept("new", "Ethanol"))
    assert (found.hits[0].concept, found.doubt) == (T + "new", "")
    assert "deprecated" in match(node("telex"), concept("a", "Telex", more="owl:deprecated true ;")).doubt


def test_label_vectors_are_cached_one_by_one(model, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    labels = [str(number) for number in range(520)]
    first = label_vectors(model, labels)
    [file] = tmp_path.rglob("*.npy")
    file.with_name("damaged.npy").write_bytes(file.read_bytes()[:999])
    embedded, embed = [], model.embed
    monkeypatch.setattr(model, "embed", lambda terms: embedded.extend(terms) or embed(terms))
    assert np.array_equal(label_vectors(model, ["new", *labels[::-1]])[:0:-1], first)
    assert embedded == ["new"]


def test_extraction_uses_the_iris_and_names_of_a_thesaurus(tmp_path):
    thesaurus = write_thesaurus(
        tmp_path / "t.ttl",
        concept("metals", "Metals"),
        concept("lead", "Lead", "metals"),
        concept("cereals", "Cereals"),
        concept("corn", "Corn", "cereals", 'skos:altLabel "Maize"@en ;'),
    )
    text = "Drought leads to poor harvests. Maize is a cereal. Farmers grow corn and wheat."
    graph = kgx.extract(text=text, settings=kgx.Settings(thesaurus=thesaurus))
    names = {(str(s), str(label)) for s, p, label in graph if str(p) == SKOS + "prefLabel" and s.startswith(T)}
    assert names == {(T + "cereals", "Cereals"), (T + "corn", "Corn")}
    assert not any(str(s).endswith(("/maize", "/kgx/corn")) for s in graph.subjects())


def test_a_thesauruss_concept_stays_out_of_the_extractions_scheme(tmp_path):
    thesaurus = write_thesaurus(tmp_path / "t.ttl", *DISEASES)
    text = "Leaf rust is a fungal disease. Powdery mildew is common. Plant diseases matter. Tin is a metal."
    alone = kgx.extract(text=text, settings=kgx.Settings(thesaurus=thesaurus)).serialize(format="nt")
    extraction = read_thesaurus(Source("found.nt", text=alone))
    assert {T + "fungal", T + "mildew"} <= extraction.concepts.keys()
    assert {extraction.name(iri) for iri in extraction.top_concepts} == {"metal"}
    assert not any(iri.startswith(T) for iri in extraction.schemes_of)
    assert findings(extraction) == set()
    side_by_side = read_thesaurus(Source("both.ttl", text=thesaurus.read_text() + alone))
    assert findings(side_by_side) == findings(read_thesaurus(thesaurus))


@pytest.fixture
def reconcile(tmp_path, model):
    """Each of `known` is the name of a concept of the thesaurus, and the key of its node."""
    parts = [
        concept("acid", "Acids"),
        concept("organic", "Organic acids", "acid"),
        concept("citric", "Citric acid", "organic"),
    ]
    adopter = Adopter(read_thesaurus(write_thesaurus(tmp_path / "t.ttl", *parts)), model, Folding())

    def run(known, edges, heads=()):
        nodes = {key: node(key) for edge in edges for key in (edge.subject, edge.object)}
        adopted = KnowledgeGraph("", {key: nodes[key] for key in nodes if key not in heads})
        return adopter.reconcile(adopted, KnowledgeGraph("", nodes, edges, {key: T + key for key in known}))

    return run


def test_extraction_states_no_link_that_would_harm_the_thesaurus(reconcile):
    kept = [stated("citric", "organic"), stated("vinegar", "citric"), stated("citric", "acid", "causes")]
    harmful = [
        stated("citric", "acid"),
        stated("organic", "citric"),
        stated("citric", "acid", RELATED),
        stated("vinegar", "acid", RELATED),
    ]
    assert reconcile(["acid", "organic", "citric"], kept + harmful).edges == kept


def test_a_head_word_takes_the_iri_of_the_thesaurus(reconcile):
    graph = reconcile([], [stated("fatty acid", "acid")], heads=["acid"])
    assert (graph.iris, graph.nodes["acid"].label) == ({"acid": T + "acid"}, "Acids")
    joined = reconcile(["organic"], [stated("citric", "organic"), stated("vinegar", "organic acid")], ["organic acid"])
    assert (set(joined.nodes), {edge.object for edge in joined.edges}) == (
        {"citric", "organic", "vinegar"},
        {"organic"},
    )
