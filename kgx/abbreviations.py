"""Whether a short form can stand for a long one."""

import re

_MAX_SHORT_FORM = 10


def is_short_form(label: str) -> bool:
    capitals = sum(map(str.isupper, label))
    return len(label) <= _MAX_SHORT_FORM and " " not in label and (capitals >= 2 or (capitals == 1 and len(label) <= 3))


def letters_fit(short: str, long: str) -> bool:
    """The short form's letters occur in order in the long form, starting with its first."""
    letters, long = re.sub(r"[\W_]", "", short).lower(), long.lower()
    if not is_short_form(short) or len(letters) < 2 or len(long) <= len(short) + 2 or not long.startswith(letters[0]):
        return False
    if re.search(rf"\b{re.escape(short.lower())}\b", long):
        return False
    remaining = iter(long)
    return all(letter in remaining for letter in letters)
