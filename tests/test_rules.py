import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgx
from kgx.statements.phrases import any_phrase


def extractor_with(tmp_path, rules):
    (tmp_path / "mine.toml").write_text(rules, "utf-8")
    return kgx.Extractor(kgx.Settings(rules=tmp_path))


def test_a_users_pattern_finds_every_item_of_a_list(tmp_path):
    extractor = extractor_with(tmp_path, 'is_a_patterns = ["{child} get filed under {parent}"]')
    found = extractor.statements(text="Basalt, obsidian and pumice get filed under the volcanic rocks.")
    edges = {(s.subject.label, s.relation, s.object.label) for s in found}
    assert edges == {(rock, "is_a", "volcanic rock") for rock in ("basalt", "obsidian", "pumice")}


def test_a_users_stop_term_and_negation_add_to_the_built_in_ones(tmp_path, extractor):
    text = "Smoking causes lung cancer. Asbestos evidently causes mesothelioma."
    assert len(list(extractor.statements(text=text))) == 2
    strict = extractor_with(tmp_path, 'stop_terms = ["Lung Cancers"]\nnegations = ["evidently"]')
    assert len(list(strict.statements(text=text))) == 1
    assert "lung-cancer" not in strict.graph(text=text).serialize()


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("stop_terms = [", "as UTF-8 TOML"),
        ('stopterms = ["x"]', 'unknown list "stopterms"'),
        ('stop_terms = "x"', "must be a list"),
        ('is_a_patterns = ["{child} is a {child}"]', "needs one {child} and one {parent}"),
    ],
)
def test_a_faulty_rule_file_is_explained(tmp_path, rules, message):
    with pytest.raises(kgx.KgxError, match=message):
        extractor_with(tmp_path, rules)


PHRASES = st.lists(st.sampled_from(["no", "No more", "not", "n't", "a lack", "a", ";", "(sic)", "can"]), unique=True)


@given(PHRASES, st.lists(st.sampled_from(["no", "NO", "more", "not", "isn't", "a", "lack", ";", "(sic)", "cannot"])))
def test_a_list_of_phrases_finds_the_longest_of_the_first(phrases, words):
    text = "  ".join(words)
    alone = [match.span() for phrase in phrases if (match := any_phrase([phrase]).search(text))]
    found = any_phrase(phrases).search(text)
    assert (found and found.span()) == min(alone, key=lambda span: (span[0], -span[1]), default=None)
