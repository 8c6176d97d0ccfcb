"""Corrects the bounds that the model gives a mention."""

from collections.abc import Container, Sequence

_HYPHENS = ("-", "‐", "‑")
# What follows one of these means nothing without the sentence: "a difference in their properties".
_POINTING = frozenset("her his its our such that their these this those which your".split())
_NUMBERS = frozenset("two three four five six seven eight nine ten eleven twelve".split())


def clean_bounds(
    tokens: Sequence[str], joined: Container[int], span: tuple[int, int, int], function_words: Container[str]
) -> tuple[int, int]:
    """First and last word of a mention that cuts no hyphenated word or bracket, and has no loose word at either end.

    `span` is its first, head and last word. `joined` has the words with no space before them.
    """
    first, head, last = span

    def is_loose(index: int) -> bool:
        is_hyphenated = index + 1 in joined and tokens[index + 1] in _HYPHENS
        is_count = tokens[index] in _NUMBERS and index + 1 == head and tokens[head].endswith("s")
        return not tokens[index][0].isalnum() or ((tokens[index] in function_words or is_count) and not is_hyphenated)

    def is_break(index: int) -> bool:
        if tokens[index] in ",;":  # "1,3-butadiene" holds a comma, and so may a name, but not after two words
            follows_full_name = index - 2 >= span[0] and tokens[index - 2].istitle()
            is_in_name = tokens[head].istitle() and not (tokens[index + 1 : index + 2] or [""])[0].islower()
            return index + 1 not in joined and (tokens[index] == ";" or follows_full_name or not is_in_name)
        if tokens[index] in _POINTING and index > head:
            return not tokens[head].istitle()
        if tokens[index] == "(":
            return ")" not in tokens[index : last + 1]
        return tokens[index] == ")" and "(" not in tokens[first:index]

    def hyphen_at(index: int) -> bool:
        is_inside = index in joined and index + 1 in joined
        return is_inside and tokens[index] in _HYPHENS and tokens[index - 1].isalnum() and tokens[index + 1].isalnum()

    for index in range(first, head):
        if is_break(index):
            first = index + 1
    for index in range(last, head, -1):
        if is_break(index):
            last = index - 1
    while first < head and is_loose(first) and tokens[first] != "(":
        first += 1
    while last > head and is_loose(last) and tokens[last] != ")":
        last -= 1
    while hyphen_at(first - 1):
        first -= 2
    while hyphen_at(last + 1):
        last += 2
    # "C++" and "Na+", but not the plus of "a+b".
    while last + 1 in joined and tokens[last + 1] in "+#⁺⁻" and not (last + 2 in joined and tokens[last + 2].isalnum()):
        last += 1
    if last - 2 >= first and len(tokens[last]) == 1 and tokens[last - 1] == "." and last + 1 in joined:  # "U.S."
        last += tokens[last].isalpha() and tokens[last + 1] == "."
    return first, last


def long_form_start(tokens: Sequence[str], span: tuple[int, int, int]) -> int:
    """Start at the words that a bracketed short form stands for.

    That may be further back, as in "total dissolved solids (TDS)", or further on, as in "high relative humidity (RH)".
    """
    first, head, last = span
    if list(tokens[last + 1 : last + 4 : 2]) == ["(", ")"] and (short := tokens[last + 2]).isupper():
        start = last + 1 - len(short)
        initials = "".join(token[0] for token in tokens[start : last + 1])
        if 0 <= start <= head and len(short) > 1 and initials.upper() == short and tokens[start - 1] not in _HYPHENS:
            return start
    return first
