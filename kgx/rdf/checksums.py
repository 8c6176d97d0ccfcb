"""Short digests that tell whether anyone has worked on some rows since kgx wrote them."""

import hashlib
import json
from collections.abc import Iterable

from kgx.rdf.rows import Literal, Row, Term
from kgx.rdf.vocabulary import KGX, RDF

EXTRACTION_CHECKSUM = KGX + "extractionChecksum"


def digest(content: object) -> str:
    return hashlib.blake2b(json.dumps(content).encode(), digest_size=6).hexdigest()


def checksum(rows: Iterable[Row]) -> Literal:
    def plain(value: Term) -> str:
        return value if isinstance(value, str) else f"{value.text}@{value.language.lower()}"

    return Literal(digest(sorted({(subject, predicate, plain(value)) for subject, predicate, value in rows})))


def extraction_checksum(rows: Iterable[Row]) -> Literal:
    """Of the labels, notes and links. Figures are left out, as other programs rewrite numbers when they save a file."""
    return checksum(row for row in rows if not (row[0].startswith(KGX) or row[1].startswith((KGX, RDF))))
