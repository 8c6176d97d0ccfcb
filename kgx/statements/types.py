"""What one sentence yields. Offsets count characters of the decoded source."""

from dataclasses import dataclass

from kgx.text.sentences import Sentence


@dataclass(frozen=True, slots=True)
class Mention:
    """`label` is the mention in dictionary form, and `term_score` the probability that it is a term."""

    text: str
    label: str
    start: int
    end: int
    term_score: float
    is_name: bool


@dataclass(frozen=True, slots=True)
class Statement:
    """`method` is "model" or "rule". A hedge ("may") and trends ("higher") are as the sentence has them."""

    sentence: Sentence
    subject: Mention
    relation: str
    object: Mention
    confidence: float
    method: str = "model"
    hedge: str | None = None
    subject_trend: str | None = None
    object_trend: str | None = None


@dataclass(frozen=True, slots=True)
class Analysis:
    """A sentence with all its mentions, and its statements down to a low confidence."""

    sentence: Sentence
    mentions: tuple[Mention, ...]
    statements: tuple[Statement, ...]
