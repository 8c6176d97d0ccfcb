import pytest

from kgx.evaluation.marked import macro_f1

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
