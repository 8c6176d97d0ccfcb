from kgx.evaluation.labelled import LabelledSentence
from kgx.evaluation.scoring import judge, whole_phrase
from kgx.statements.types import Mention, Statement


def found(subject, relation, target, confidence):
    first, second = (Mention(text, text, 0, 0, 1.0, False) for text in (subject, target))
    return Statement(None, first, relation, second, confidence)


def test_figures_and_calibration_error():
    edges = ("acid rain", "causes", "corrosion"), ("SO2", "same_as", "sulphur dioxide"), ("tin", "is_a", "metal")
    sentence = LabelledSentence("", (), edges, debatable=(("smoke", "causes", "acid rain"),))
    statements = [
        found("rain", "causes", "corrosion", 0.9),
        found("heavy rain", "causes", "corrosion", 0.6),  # its labelled edge is used up
        found("sulphur dioxide", "same_as", "SO2", 0.9),
        found("smoke", "causes", "acid rain", 0.6),
        found("tin", "is_a", "metal", 0.2),
    ]
    by_head = judge([sentence], [statements])
    assert by_head.figures(0.5) == (3, 4, 0.75, 0.667, 0.706)
    assert by_head.figures(0.5, "same_as").f1 == 1
    assert by_head.calibration_error(0.5) == 0.1
    assert judge([sentence], [statements], whole_phrase).figures(0.5).precision == 0.5
