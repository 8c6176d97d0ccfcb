"""Takes off the capitals that come only from starting a sentence or a list item, or from a heading's style."""

import re
from collections.abc import Container, Sequence
from itertools import pairwise

from kgx.models.scores import SentenceScores

# How likely it must be that a word always has its capital, for it to keep it. A rare word looks like a name to the
# model, but few terms are names. Few common words stand before "'s" with no article.
_USUAL, _IN_A_TERM, _LIKE_A_NAME = 0.5, 0.7, 0.15
_APOSTROPHES = ("'", "’")
_GENUS, _EPITHET = r"[A-Z][a-z]{2,}(?:[^i]a|us|um|is|as|ops|ix)", r"[a-z]{3,}(?:[^ei]ans|[^gm]ens|[ei]ae|ipes)"
_SPECIES = re.compile(rf"[A-Z]\. ?[a-z]+|{_GENUS} {_EPITHET}")


def is_species(phrase: str) -> bool:
    """Such as "L. stoechas", or a genus with a Latin word that looks like a plural: "Phytophthora infestans"."""
    return bool(_SPECIES.fullmatch(phrase))


def true_case(
    tokens: Sequence[str], fresh_starts: Sequence[int], scores: SentenceScores, function_words: Container[str]
) -> list[str]:
    """`fresh_starts` are the words, other than the first, that open a list item."""
    cased = list(tokens)
    for start, end in pairwise([0, *fresh_starts, len(tokens)]):
        lettered = [index for index in range(start, end) if tokens[index][0].isalpha()]
        is_heading = not any(tokens[index].islower() and tokens[index] not in function_words for index in lettered)
        is_shouted = is_heading and _is_shouted([tokens[index] for index in lettered], function_words)
        openers = [index for index in lettered[1:] if tokens[index - 1] in ':"“']
        for index in lettered if is_heading else [*lettered[:1], *openers]:
            token = tokens[index]
            is_code = token[-1].isdigit() or (len(token) == 1 and token != "A")  # "B12", "T cell"
            if not is_code and (token.istitle() or is_shouted) and _is_common(tokens, index, scores):
                cased[index] = token.lower()
            elif is_shouted and len(token) > 4:
                cased[index] = token.title()
    return cased


def _is_shouted(words: Sequence[str], function_words: Container[str]) -> bool:
    content = [word for word in words if word.lower() not in function_words]
    return all(map(str.isupper, content)) and any(len(word) > 4 for word in content)


def _is_common(tokens: Sequence[str], index: int, scores: SentenceScores) -> bool:
    following = tokens[index + 1] if index + 1 < len(tokens) else ""
    if is_species(f"{tokens[index]} {following}"):
        return False
    is_in_term = not following.istitle() and scores.term[index] > _USUAL
    least = _LIKE_A_NAME if following in _APOSTROPHES else _IN_A_TERM if is_in_term else _USUAL
    return bool(scores.capital[index] < least)


def opens_a_name(cased: Sequence[str]) -> bool:
    """Whether a mention's first word needs its capital back, as the rest have theirs: "art Nouveau"."""
    return len(cased) > 1 and all(word.istitle() and len(word) > 1 for word in cased[1:])
