import tomllib
from pathlib import Path

import pytest

FAMILIES = tomllib.loads(Path(__file__).with_name("behaviour.toml").read_text("utf-8"))
MARKS = {"known_misses": pytest.mark.xfail(strict=True)}
CASES = [
    pytest.param(case, id=f"{family}: {case[:40]}", marks=MARKS.get(family, ()))
    for family, cases in FAMILIES.items()
    for case in cases
]


@pytest.mark.parametrize("case", CASES)
def test_sentence_gives_exactly_its_edges(extractor, case):
    sentence, _, edges = case.partition("|")
    found = {f"{s.subject.label} > {s.relation} > {s.object.label}" for s in extractor.statements(text=sentence)}
    assert found == {edge.strip() for edge in edges.split(";") if edge.strip()}


def test_hedge_and_trends_stay_on_the_statement(extractor):
    [hedged] = extractor.statements(text="Dehydration may cause headaches.")
    assert (hedged.subject.label, hedged.hedge, hedged.object.label) == ("dehydration", "may", "headache")
    [trend] = extractor.statements(text="A higher price leads to lower demand.")
    assert (trend.subject_trend, trend.subject.label) == ("higher", "price")
    assert (trend.object_trend, trend.object.label) == ("lower", "demand")


@pytest.mark.parametrize(
    ("sentence", "label"),
    [
        ("Wales is a country.", "Wales"),
        ("Whales are mammals.", "whale"),
        ("AIDS is a disease.", "AIDS"),
        ("Physics is a science.", "physics"),
        ("GPUs are processors.", "GPU"),
        ("C++ is a programming language.", "C++"),
        ("Einstein was a physicist.", "Einstein"),
        ("The mitochondria are organelles.", "mitochondrion"),
        ("MALARIA IS A DISEASE.", "malaria"),
        ("Chemotaxis is a kind of movement.", "chemotaxis"),
        ("Taxis is a kind of movement.", "taxis"),
        ("Safety glasses are protective equipment.", "safety glasses"),
        ("Phytophthora infestans causes potato blight.", "Phytophthora infestans"),
        ("PricewaterhouseCoopers is an accounting firm.", "PricewaterhouseCoopers"),
        ("Crohn's disease causes diarrhoea.", "Crohn's disease"),
        ("Art Nouveau is a decorative style.", "Art Nouveau"),
        ("Quinoa is a crop.", "quinoa"),
    ],
)
def test_labels_are_in_dictionary_form(extractor, sentence, label):
    assert [statement.subject.label for statement in extractor.statements(text=sentence)] == [label]


def test_a_name_at_the_end_of_a_label_keeps_its_s(extractor):
    labels = [s.subject.label for s in extractor.statements(text="The Median satrap Atropates founded a kingdom.")]
    labels += [s.object.label for s in extractor.statements(text="The Median satrap Atropates founded a kingdom.")]
    assert {label.split()[-1] for label in labels if "atropat" in label.lower()} == {"Atropates"}


def test_a_word_broken_at_a_line_end_is_mended(extractor):
    text = "Photo-\nsynthesis produces oxy-\r\n  gen. Gram-\nnegative bacteria cause infections."
    mentions = [mention for s in extractor.statements(text=text) for mention in (s.subject, s.object)]
    assert {m.label.lower() for m in mentions} == {"photosynthesis", "oxygen", "gram-negative bacterium", "infection"}
    assert all(text[mention.start : mention.end] == mention.text for mention in mentions)
