"""Turn SciERC's JSON documents into kgx's labelled sentences.

python examples/scierc_to_jsonl.py train.json > train.jsonl
"""

import json
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from kgx.text.sources import one_source

BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "``": '"', "''": '"'}
CLINGING = {",", ".", ";", ":", "?", "!", ")", "]", "%", "'s"}


def as_text(tokens: Sequence[str]) -> str:
    """With spaces where people put them, since the model will meet plain text."""
    words = [BRACKETS.get(token, token) for token in tokens]
    pairs = zip(["(", *words], words, strict=False)
    return "".join(word if word in CLINGING or before in ("(", "[") else f" {word}" for before, word in pairs)


def sentences_of(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    tokens = [token for sentence in document["sentences"] for token in sentence]

    def phrase(first: int, last: int) -> str:
        return as_text(tokens[first : last + 1])

    for sentence, entities, relations in zip(
        document["sentences"], document["ner"], document["relations"], strict=True
    ):
        yield {
            "text": as_text(sentence),
            "terms": [phrase(first, last) for first, last, kind in entities if kind != "Generic"],
            "edges": [[phrase(a, b), name, phrase(c, d)] for a, b, c, d, name in relations],
        }


if __name__ == "__main__":
    with one_source(sys.argv[1]).open_text() as lines:
        for line in filter(str.strip, lines):
            for row in sentences_of(json.loads(line)):
                print(json.dumps(row))
