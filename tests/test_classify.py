import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgx import task8
from kgx.evaluation import explaining
from kgx.evaluation.marked import confusion, macro_f1
from kgx.models.folder import choose_folder
from kgx.models.relations import RelationModel
from kgx.text.sources import Source

SENTENCES = """\
7\t"The <e1>storm</e1> caused a <e2>flash flood</e2>."
Cause-Effect(e1,e2)
Comment:

The <e1>rash</e1> was caused by an <e2>allergy</e2>.
Cause-Effect(e2,e1)
"""


def test_answers_and_score(run_kgx):
    result = run_kgx("classify", "-", stdin=SENTENCES)
    assert result.stdout == "7\tCause-Effect(e1,e2)\n5\tCause-Effect(e2,e1)\n"
    assert "Macro-F1 100.0" in result.stderr


def test_an_unmarked_sentence_is_named_by_its_line(run_kgx):
    assert "line 7: expected <e1>" in run_kgx("classify", "-", stdin=SENTENCES + "No marks.", status=2).stderr


def test_a_wrong_direction_is_wrong_and_other_is_no_class():
    labels = ["Cause-Effect(e1,e2)", "Cause-Effect(e1,e2)", "Message-Topic(e1,e2)", "Other"]
    answers = ["Cause-Effect(e1,e2)", "Cause-Effect(e2,e1)", "Message-Topic(e1,e2)", "Message-Topic(e2,e1)"]
    assert macro_f1(labels, answers) == pytest.approx(100 * (1 / 2 + 2 / 3) / 2)


def test_a_name_that_begins_another_is_its_own_relation():
    assert macro_f1(["part(e1,e2)", "part_of(e1,e2)"], ["part(e1,e2)", "Other"]) == 50


@given(st.lists(st.tuples(st.sampled_from(task8.LABELS), st.sampled_from(task8.LABELS)), min_size=1))
def test_the_confusion_matrix_holds_the_score(pairs):
    labels, answers = zip(*pairs, strict=True)
    matrix, scores = confusion(labels, answers), []
    for relation in task8.RELATIONS:
        both = [label for label in matrix if label.startswith(relation)]
        wanted = sum(sum(matrix[label].values()) for label in both)
        found = sum(row[label] for row in matrix.values() for label in both)
        if wanted:
            scores.append(200 * sum(matrix[label][label] for label in both) / (wanted + found))
    assert macro_f1(labels, answers) == pytest.approx(sum(scores) / max(1, len(scores)))


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        ("cause-effect (E2, E1)", "Cause-Effect(e2,e1)"),
        ("OTHER", "Other"),
        ("no_relation", "Other"),
        ("used for(e1,e2)", "used for(e1,e2)"),
        ("org:founded_by", "org:founded_by"),
        ("Comments-On(e1,e2)", "Comments-On(e1,e2)"),
    ],
)
def test_labels_as_people_type_them(typed, label):
    [record] = task8.read_records(Source("typed", text=f"<e1>a</e1> <e2>b</e2>\n{typed}\nComment: c\n"))
    assert record.label == label


def test_eval_gives_the_matrix_and_the_score(run_kgx):
    lines = run_kgx("eval", "-", stdin=SENTENCES.replace("Cause-Effect(e2,e1)", "Other")).stdout.splitlines()
    assert [line.split() for line in lines[2:5]] == [
        ["1", "Cause-Effect(e1,e2)", "1", ".", "."],
        ["2", "Cause-Effect(e2,e1)", ".", ".", "."],
        ["3", "Other", ".", "1", "."],
    ]
    assert lines[-1].startswith("Macro-F1 66.67 on 2 sentences")


def test_the_explanation_has_the_three_pictures_and_keeps_text_as_text(run_kgx, tmp_path):
    line = "<img src=x>\tThe <e1><script>storm</e1> caused a <e2>$types flood</e2> & more."
    run_kgx("classify", "-", "--explain", "page.html", stdin=line)
    page = lxml.html.parse(tmp_path / "page.html").getroot()
    assert not page.xpath("//script | //img | //*[@src or @href]")
    assert "<img src=x>" in page.xpath("string(//h3)")
    assert page.xpath("//article/p//b[@class='e2']/text()") == ["$", "types", "flood"]
    assert page.xpath("//article/p/span[@class='s9']")
    assert "<script>storm" in page.xpath("string(//table[@class='types'])")
    assert page.xpath("//table[@class='heat']/tbody/tr[2]/th//text()") == ["e1", " head 2", "e2", " head 2"]


def test_a_long_input_gives_a_short_page(monkeypatch):
    monkeypatch.setattr(explaining, "SHOWN_WORDS", 20)
    records = [task8.Record(str(n), ("The ", f"storm{n}", " caused a ", "flood", ".")) for n in range(30)]
    page = explaining.explanation_page(RelationModel(choose_folder("relations")), records)
    assert page.count("<article>") < 5 and "of 30 sentences are drawn" in page
