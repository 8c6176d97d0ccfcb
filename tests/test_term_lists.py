"""Lists of terms and pairs, in the forms that people save them in."""

import pytest

from kgx.errors import InputError
from kgx.hierarchy.term_lists import read_pairs, read_terms
from kgx.text.sources import Source

PAIRS = [("Oak", "tree"), ("bread, white", "bread")]
TERMS = ["Oak", "bread, white"]


@pytest.mark.parametrize(
    "text",
    [
        "Oak\ttree\nbread, white\tbread\n",
        'Oak,tree\r\n\r\n"bread, white",bread',
        "Oak; tree;;\n;;\nbread, white; bread;;\n",
        "Term 1;Term 2\nOak;tree\nbread, white;bread\n",
        "Our pairs\n\nchild\tparent\nOak\ttree\nbread, white\tbread\n",
        "label1\trelation\tlabel2\nOak\tbroader\ttree\nbread, white\t\tbread\n",
        "1\tOak\ttree\n2\tbread, white\tbread\n",
        "Oak\ttree\tbroader\t0.90\nbread, white\tbread\tbroader\t0.80\n",
    ],
)
def test_pairs_read_the_same_in_every_layout(text):
    assert read_pairs(Source("pairs", text=text)) == PAIRS


@pytest.mark.parametrize(
    "text",
    [
        "Oak\nbread, white\n",
        '  Oak \r\n\r\n"bread, white"',
        "Term\nOak\nbread, white\n",
        "Oak;;\n;;\nbread, white;;\n",
        "7\tOak\n8\tbread, white\n",
        'count,Preferred label\n3,Oak\n4,"bread, white"\n',
        "Our terms;\nterm;count\nOak;3\nbread, white;4\n",
    ],
)
def test_terms_read_the_same_in_every_layout(text):
    assert read_terms(Source("terms", text=text)) == TERMS


def test_a_header_word_further_down_is_a_term():
    assert read_terms(Source("terms", text="idea\nconcept\nword\n")) == ["idea", "concept", "word"]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_pairs, "oak\ttree\nelm\n", "line 2: expected two terms"),
        (read_pairs, "oak tree\n", "line 1: expected two terms"),
        (read_pairs, "oak,tree\nbread, white,bread\n", "line 2: the row has more cells"),
        (read_terms, "oak\n" + "A long paragraph. " * 20, "line 2: a term may have 300 characters"),
    ],
)
def test_a_bad_row_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(Source("list", text=text))


@pytest.mark.parametrize("read", [read_pairs, read_terms])
def test_an_empty_file_has_no_rows(read):
    assert read(Source("list", text="\n")) == []
