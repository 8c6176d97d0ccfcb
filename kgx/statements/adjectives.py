"""Gives a noun back to the adjectives of "three types of rock: igneous, sedimentary and metamorphic"."""

import re
from collections import defaultdict
from dataclasses import replace

from kgx.graph import IS_A
from kgx.statements.types import Analysis, Mention

# Some nouns end so too, and come to little harm: "plastic material".
_ADJECTIVE = re.compile(r"[a-z-]{3,}(?:ous|ic|[^ov]al|ary|ory|lar|ive|ile|[^e]ed|less)")
_AFTER_ARTICLE = re.compile(r"\b(?:an?|the)\s+\Z", re.IGNORECASE)


def with_nouns(analysis: Analysis) -> Analysis:
    """It takes two such words, and most of the list, since one alone is as likely a noun."""
    sentence, kinds = analysis.sentence, defaultdict(list)
    for statement in analysis.statements:
        if statement.relation == IS_A and statement.object.end < statement.subject.start and statement.confidence > 0.5:
            kinds[statement.object].append(statement.subject)

    def is_adjective(kind: Mention) -> bool:
        is_bare = kind.text.lower() == kind.label and _ADJECTIVE.fullmatch(kind.label)
        return bool(is_bare) and not _AFTER_ARTICLE.search(sentence.text, 0, kind.start - sentence.start)

    whole: dict[Mention, Mention] = {}
    for parent, children in kinds.items():
        adjectives = list(filter(is_adjective, children))
        if len(adjectives) >= max(2, len(children) / 2):
            whole |= {kind: replace(kind, label=f"{kind.label} {parent.label}") for kind in adjectives}
    if not whole:
        return analysis
    statements = (
        replace(found, subject=whole.get(found.subject, found.subject), object=whole.get(found.object, found.object))
        for found in analysis.statements
    )
    return Analysis(sentence, tuple(whole.get(mention, mention) for mention in analysis.mentions), tuple(statements))
