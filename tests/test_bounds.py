import pytest

from kgx.models.skos_wording import wording
from kgx.models.words import WORD
from kgx.statements.bounds import clean_bounds


@pytest.mark.parametrize(
    ("text", "span", "clean"),
    [
        ("the red cell", (0, 2, 2), "red cell"),
        ("gram-negative rods", (2, 3, 3), "gram-negative rods"),
        ("in-house rules", (0, 3, 3), "in-house rules"),
        ("salt, table sugar", (0, 3, 3), "table sugar"),
        ("1,3-butadiene", (0, 4, 4), "1,3-butadiene"),
        ("vitamin (thiamine) pills", (2, 4, 4), "pills"),
        ("(n) shell", (0, 3, 3), "(n) shell"),
        ("law of", (0, 0, 1), "law"),
        ("C++ code", (0, 0, 0), "C++"),
        ("the U.S. today", (1, 1, 3), "U.S."),
        ("five senses", (0, 1, 1), "senses"),
        ("three dimensional maps", (0, 2, 2), "three dimensional maps"),
        ("changes in their diet", (0, 0, 3), "changes"),
        ("Ada Byron, Mary Somerville", (0, 1, 4), "Ada Byron"),
        ("Paris, Texas", (0, 0, 2), "Paris, Texas"),
        ("Romans, such as Cato", (0, 0, 4), "Romans"),
    ],
)
def test_clean_bounds(text, span, clean):
    words = list(WORD.finditer(text))
    joined = {index for index in range(1, len(words)) if words[index].start() == words[index - 1].end()}
    first, last = clean_bounds([word[0] for word in words], joined, span, {"the", "of", "in"})
    assert text[words[first].start() : words[last].end()] == clean


def test_a_hyphenated_preposition_does_not_end_the_head():
    assert wording("mass-to-charge ratio").head_word == "ratio"
    assert wording("ratio of mass").head_word == "ratio"
