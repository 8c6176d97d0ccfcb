"""One spelling for the British and American forms of a word. It only has to be the same, not right."""

import re

# Each rule starts with letters that a word must have for it to apply, which spares most words the search.
_RULES = [
    (letters, re.compile(british), american)
    for letters, british, american in (
        ("s", r"(?<=\w{3})([iy])s(?=(?:e|ed|er|ing|able|ation|ational)$)", r"\1z"),
        ("our", r"(?<=\w\w)our(?=(?:|a[bln]\w*|e[dr]|ful|hood|i[nst]\w*|less|y)$)", "or"),
        ("re", r"(?<=\w\w[tb])re(?=(?:board|glass)?$)", "er"),
        ("ogue", r"(?<=\w{3})ogue$", "og"),
        ("ence", r"(def|off|lic|pret)ence", r"\1ense"),
        (
            "ll",
            r"(cancel|channel|counsel|enrol|fuel|fulfil|instal|label|level|model|signal|travel|tunnel|wool)l",
            r"\1",
        ),
        ("ae", r"(?:(?<=h)ae(?=m|o)|ae(?=mi|sth|tiol|val)|(?<=[pfc])ae(?=[dcs])|(?<=pal|gyn)ae)", "e"),
        ("oe", r"oe(?=str|soph|dem|liac)|(?<=f)oe(?=t)|(?<=rrh)oe|(?<=pn|am)oe|(?<=hom)oe(?=o)", "e"),
        ("gramme", r"gramme$", "gram"),
    )
]
_STEMS = {
    "aeroplane": "airplane",
    "ageing": "aging",
    "aluminium": "aluminum",
    "artefact": "artifact",
    "centred": "centered",
    "cheque": "check",
    "draught": "draft",
    "grey": "gray",
    "jewellery": "jewelry",
    "judgement": "judgment",
    "leuco": "leuko",
    "manoeuvre": "maneuver",
    "mollusc": "mollusk",
    "mould": "mold",
    "moult": "molt",
    "plough": "plow",
    "sceptic": "skeptic",
    "sulph": "sulf",
    "tyre": "tire",
    "yoghurt": "yogurt",
}
_STEM = re.compile("|".join(_STEMS))


def american(word: str) -> str:
    """`word` is singular and in lower case."""
    word = _STEM.sub(lambda match: _STEMS[match[0]], word)
    for letters, british, replacement in _RULES:
        if letters in word:
            word = british.sub(replacement, word)
    return word
