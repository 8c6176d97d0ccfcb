"""Short digests that tell whether anyone has worked on some rows since kgx wrote them."""

import hashlib
import json
from collections.abc import Iterable

from kgx.rdf.rows import Literal, Row, Term
from kgx.rdf.vocabulary import KGX, RDF

EXTRACTION_CHECKSUM = KGX + "extractionChecksum"
_DIGEST_BYTES = 6
_ROWS_AT_ONCE = 1000


def digest(content: object) -> str:
    return hashlib.blake2b(json.dumps(content).encode(), digest_size=_DIGEST_BYTES).hexdigest()


def checksum(rows: Iterable[Row]) -> Literal:
    def plain(value: Term) -> str:
        return value if isinstance(value, str) else f"{value.text}@{value.language.lower()}"

    # The `digest` of this list, taken in parts so that its JSON is never held whole.
    content = sorted({(subject, predicate, plain(value)) for subject, predicate, value in rows})
    hasher = hashlib.blake2b(b"[", digest_size=_DIGEST_BYTES)
    for start in range(0, len(content), _ROWS_AT_ONCE):
        hasher.update(((", " if start else "") + json.dumps(content[start : start + _ROWS_AT_ONCE])[1:-1]).encode())
    hasher.update(b"]")
    return Literal(hasher.hexdigest())


def extraction_checksum(rows: Iterable[Row]) -> Literal:
    """Of the labels, notes and links. Figures are left out, as other programs rewrite numbers when they save a file."""
    return checksum(row for row in rows if not (row[0].startswith(KGX) or row[1].startswith((KGX, RDF))))
