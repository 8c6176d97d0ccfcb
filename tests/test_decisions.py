import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgx.decisions import (
    COLUMNS,
    Decisions,
    EdgeDecision,
    Reference,
    TermDecision,
    Verdict,
    holds_decisions,
    read_decisions,
)
from kgx.errors import InputError
from kgx.folding import Folding, tidy
from kgx.graph import Edge, Node
from kgx.review.rows import decided_row
from kgx.text.sources import Source
from kgx.text.spreadsheet import as_text, from_text, read_rows

# The first release's format. Files like this one are in people's folders, so it must always read the same.
FIRST_RELEASE = """\
decision,kind,term,relation,target,rename_to,new_parent,synonym_of,confidence,note
accept,term,café crème,,Drinks <http://t.example/drinks>,,,,61%,
reject,term,morning,,,,,,,
,term,saucer,,Dishes <http://t.example/dishes>,,,,20%,"undecided; for now, at least"
accept,term,burr mill,,Tools <http://t.example/tools>,burr grinder,Mills <http://t.example/mills>,,,
,term,java,,,,,Coffee,,
accept,match,frost,,Frost <http://t.example/frost>,,,,,
reject,match,pulp,,Wood pulp <http://t.example/pulp>,,,,,
reject,match,espresso,,Coffee <http://t.example/coffee>,,coffee drink,,,
accept,edge,frost,causes,crop failure,,,,90%,
reject,edge,pump,component_of,saucer,,,,,
accept,term,'=SUM(A1),,,,,,,
"""
MEANING = [
    TermDecision("café crème", Verdict.ADD, Reference("Drinks", "http://t.example/drinks")),
    TermDecision("morning", Verdict.REJECT),
    TermDecision("burr mill", Verdict.ADD, Reference("Mills", "http://t.example/mills"), "burr grinder"),
    TermDecision("java", Verdict.SYNONYM, Reference("Coffee")),
    TermDecision("frost", Verdict.MATCH, Reference("Frost", "http://t.example/frost")),
    TermDecision("pulp", Verdict.REJECT),
    TermDecision("espresso", Verdict.SPLIT, Reference("coffee drink")),
    EdgeDecision("frost", "causes", "crop failure", accepted=True),
    EdgeDecision("pump", "component_of", "saucer", accepted=False),
    TermDecision("=SUM(A1)", Verdict.ADD),
]
ROWS = list(csv.reader(io.StringIO(FIRST_RELEASE)))


def saved(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def read(text):
    return read_decisions(Source("d.csv", text=text))


def nodes_of(*labels, **alt_labels):
    key = Folding().key
    return {key(label): Node(key(label), label, True, alt_labels=alt_labels.get(label, ())) for label in labels}


SAVED_FORMS = {
    "as written": FIRST_RELEASE.encode(),
    "byte-order mark": saved().encode("utf-8-sig"),
    "semicolons in Windows-1252": saved(delimiter=";").encode("cp1252"),
    "Unicode text": saved(delimiter="\t").encode("utf-16"),
    "separator line": f"sep=;\r\n{saved(delimiter=';')}".encode(),
    "all quoted": saved(quoting=csv.QUOTE_ALL).encode(),
    "old Mac line ends": saved(lineterminator="\r").encode(),
    "title": saved([["Terms, March; second round", "", ""], [], *ROWS], delimiter=";").encode(),
    "empty rows": saved([part for row in ROWS for part in (row, [""] * len(row), [])]).encode(),
    "columns moved": saved([["", *row[::-1], ""] for row in ROWS]).encode(),
    "capitals": saved(
        [[name.replace("_", " ").title() for name in ROWS[0]]]
        + [[row[0].upper(), row[1].title(), *row[2:]] for row in ROWS[1:]]
    ).encode(),
    "spaces": saved([[f" {cell}\u00a0" for cell in row] for row in ROWS]).encode(),
    "apostrophe dropped": FIRST_RELEASE.replace("'=", "=").encode(),
    "two files joined": (saved(ROWS[:4]) + saved([ROWS[0], *ROWS[4:]])).encode(),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_file_means_the_same_however_it_was_saved(form, tmp_path):
    (tmp_path / "d.csv").write_bytes(SAVED_FORMS[form])
    assert read_decisions(tmp_path / "d.csv") == MEANING


def test_two_columns_are_enough():
    assert read("Term;Decision\nfrost;Yes\nrain;no\n") == [
        TermDecision("frost", Verdict.ADD),
        TermDecision("rain", Verdict.REJECT),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("maybe,term,frost", 'line 3: the decision "maybe" should be accept, reject or empty'),
        ("accept,concept,frost", 'line 3: the kind "concept" should be'),
        ("accept,term,", "line 3: the row has a decision but no term"),
        ("accept,edge,frost,causes,", "line 3: an edge needs a relation and a target"),
        ("accept,edge,frost,causes,loss,ice", "line 3: an edge can only be accepted or rejected"),
        ("accept,term,frost,,,,Weather,Ice", "line 3: .* both new_parent and synonym_of"),
        ("accept,match,frost,,Frost,hoar frost", "line 3: a matched concept keeps its label"),
        ('accept,term,"frost\naccept,term,rain', "line 3: a quotation mark is out of place"),
        ("accept,term,frost,,,,,,ice", "line 3: the row has more cells than the header"),
    ],
)
def test_a_row_that_makes_no_sense_is_named(row, message):
    with pytest.raises(InputError, match=f"d.csv, {message}"):
        read(f"{','.join(COLUMNS)}\n\n{row}\n")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.csv", b"", "no header row with the columns decision and term"),
        ("d.csv", b"accept,frost\n", "no header row"),
        ("d.csv", b"decision,term,Decision\n", 'two columns named "decision"'),
        ("d.xlsx", b"PK\x03\x04", "is a workbook: save it as CSV"),
    ],
)
def test_another_kind_of_file_is_refused(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_decisions(tmp_path / name)


@pytest.mark.parametrize(
    ("content", "is_work"),
    [
        ("a,b\n1,2", False),
        ("decision,term\n,tea", False),
        ("decision,term\nhm,tea", True),
        ('decision,term\n,"t', True),
    ],
)
def test_a_sheet_that_someone_wrote_in_counts_as_their_work(content, is_work, tmp_path):
    (tmp_path / "d.csv").write_text(content)
    assert holds_decisions(tmp_path / "d.csv") == is_work


@pytest.mark.parametrize("typed", ["shade tree", "Shade Trees", "shade-trees", "SHADE TREES"])
def test_a_decision_finds_its_term_in_any_spelling(typed):
    nodes = nodes_of("shade tree", "tree")
    decisions = Decisions(read(f"decision,term\naccept,{typed}"), nodes)
    assert [key for key, node in nodes.items() if decisions.on_term(node)] == ["shade tree"]


def test_an_abbreviation_reaches_its_long_form_only_when_it_is_no_node_itself():
    rejected = read("decision,term\nreject,PC")
    joined, apart = nodes_of("computer", computer=("PC",)), nodes_of("computer", "PC", computer=("PC",))
    assert Decisions(rejected, joined).on_term(joined["computer"]).verdict == Verdict.REJECT
    assert Decisions(rejected, apart).on_term(apart["computer"]) is None
    both = read("decision,term\nreject,PC\naccept,computer")
    assert Decisions(both, joined).on_term(joined["computer"]).verdict == Verdict.ADD


def test_terms_that_differ_only_by_a_plural_are_decided_apart():
    nodes = nodes_of("Windows", "window")
    decisions = Decisions(read("decision,term\naccept,Windows"), nodes)
    assert decisions.on_term(nodes["windows"])
    assert not decisions.on_term(nodes["window"])


def test_a_letter_lost_in_saving_does_not_decide_another_term():
    nodes = nodes_of("β-carotene", "carotene")
    decisions = Decisions(read("decision,term\naccept,?-carotene"), nodes)
    assert not list(decisions)
    assert [decision.place for decision in decisions.missing] == ["d.csv, line 2"]


def test_only_a_related_edge_is_decided_both_ways():
    text = "decision,kind,term,relation,target\naccept,edge,tea,related,milk\naccept,edge,tea,Contained in,milk"
    decisions = Decisions(read(text), nodes_of("tea", "milk"))
    assert decisions.on_edge(Edge("milk", "related", "tea", 1, "model")).accepted
    assert decisions.on_edge(Edge("tea", "contained_in", "milk", 1, "model")).accepted
    assert decisions.on_edge(Edge("milk", "contained_in", "tea", 1, "model")) is None


def test_rows_may_repeat_but_not_disagree():
    assert len(list(Decisions(read("decision,term\naccept,tea\nyes,Teas"), nodes_of("tea")))) == 1
    with pytest.raises(InputError, match=r'line 3: "tea" was decided otherwise at d\.csv, line 2'):
        Decisions(read("decision,term\naccept,tea\nreject,Teas"), nodes_of("tea"))


LABELS = st.text("ab é=+-@'\",;<>β", min_size=1, max_size=8).map(tidy).filter(bool)
REFERENCES = st.builds(Reference, LABELS, st.sampled_from([None, "http://t.example/a#1", "urn:x:y z"]))
DECISIONS = st.one_of(
    st.builds(EdgeDecision, LABELS, st.sampled_from(["causes", "used_by"]), LABELS, st.booleans()),
    st.builds(TermDecision, LABELS, st.just(Verdict.REJECT)),
    st.builds(TermDecision, LABELS, st.just(Verdict.MATCH), st.none() | REFERENCES),
    st.builds(
        TermDecision,
        LABELS,
        st.sampled_from([Verdict.ADD, Verdict.SPLIT, Verdict.SYNONYM]),
        REFERENCES,
        st.none() | LABELS,
    ),
)


@given(st.lists(DECISIONS, max_size=4), st.sampled_from(",;\t"))
def test_decisions_come_back_as_they_were_written(decisions, separator):
    rows = [[as_text(decided_row(decision).get(name, "")) for name in COLUMNS] for decision in decisions]
    assert read(saved([COLUMNS, *rows], delimiter=separator)) == decisions


@given(st.text("'= +-@a\t", max_size=5))
def test_no_cell_can_run_as_a_formula_and_every_cell_comes_back(cell):
    assert not as_text(cell).lstrip().startswith(tuple("=+-@"))
    assert from_text(as_text(cell)) == cell


@pytest.mark.parametrize("separator", ",;\t")
def test_rows_without_a_header_are_split_at_their_own_separator(separator):
    rows = [["Pairs"], [], ["tea, green", "drink"], ["oak", "tree"]]
    found = read_rows(Source("pairs", text=saved(rows, delimiter=separator)), width=2)
    assert found == [(1, ["Pairs"]), (3, ["tea, green", "drink"]), (4, ["oak", "tree"])]
