"""Takes the additions of some merges out of a thesaurus again, but never what someone has built on."""

from collections import defaultdict
from collections.abc import Collection

from kgx.links import Links, reachable
from kgx.merge.provenance import ADDED_BY, CHECKSUM, DECIDED_MERGE, MERGE, MERGES, claimed_rows, declaration
from kgx.rdf.checksums import EXTRACTION_CHECKSUM, checksum, extraction_checksum
from kgx.rdf.rows import TYPE, Row
from kgx.rdf.vocabulary import KGX
from kgx.thesaurus.view import LABEL_KINDS, SKOSXL, Thesaurus

_LABEL_LINKS = [f"{SKOSXL}{kind}Label" for kind in LABEL_KINDS]


def recorded_merges(thesaurus: Thesaurus) -> set[str]:
    index = thesaurus.index
    return {*(merge for _, merge in index.links(ADDED_BY)), *index.instances(MERGE), *index.instances(DECIDED_MERGE)}


def is_pure_extraction(thesaurus: Thesaurus) -> bool:
    """Whether the file is as `kgx extract` wrote it, apart from what has been merged into it."""
    if not (recorded := [value for _, value in thesaurus.index.pairs(EXTRACTION_CHECKSUM)]):
        return False
    merged, built_on = undo(thesaurus, recorded_merges(thesaurus))
    return not built_on and recorded == [extraction_checksum(r for r in thesaurus.document.rows if r not in merged)]


def undo(thesaurus: Thesaurus, merges: Collection[str]) -> tuple[set[Row], set[str]]:
    """The rows to remove, and the added resources that must stay."""
    index, all_rows = thesaurus.index, thesaurus.document.rows
    marked = {iri for iri, merge in index.links(ADDED_BY) if merge in merges}
    statements = {iri for iri in marked if iri.startswith(MERGES)}
    claims = {statement: claimed_rows(index, statement) for statement in statements}
    claimed = {row for rows in claims.values() for row in rows}
    resources = marked - statements
    prefixes = tuple(f"{merge}:" for merge in merges)
    own = [row for row in all_rows if row not in claimed and not row[0].startswith(prefixes)]
    kept = _built_on(thesaurus, resources, own)
    removed = resources - kept

    # A kept concept stays where it was put.
    placings = {s for s, rows in claims.items() if rows and rows[0][0] in kept and rows[0][2] not in removed}
    staying = {*placings, *(place for statement in placings for place in index.iris(statement, KGX + "evidence"))}
    in_use = {merge for iri in kept for merge in index.iris(iri, ADDED_BY)}
    gone = removed | (set(merges) - in_use)
    rows = {row for statement in statements - placings for row in claims[statement] if row in index}
    for row in all_rows:
        subject, predicate, value = row
        is_record = subject.startswith(prefixes) and subject not in staying
        if is_record or subject in gone or value in gone or (subject in merges and predicate == TYPE):
            rows.add(row)
    unused = {row[1] for row in rows if row[1].startswith(KGX)} - {row[1] for row in all_rows if row not in rows}
    rows.update(row for iri in unused for row in declaration(iri) if row in index)
    return rows, kept


def _built_on(thesaurus: Thesaurus, resources: set[str], rows: list[Row]) -> set[str]:
    """The resources whose rows have changed, with the new parents and SKOS-XL labels that they need."""
    index = thesaurus.index
    touching = defaultdict(list)
    for row in rows:
        if row[1] not in (ADDED_BY, CHECKSUM):
            for end in {row[0], row[2]} & resources:
                touching[end].append(row)
    changed = {iri for iri in resources if checksum(touching[iri]).text != index.text(iri, CHECKSUM)}
    labels = [(iri, label) for link in _LABEL_LINKS for iri, label in index.links(link) if label in resources]
    parents = [(iri, parent) for iri in resources for parent in thesaurus.parents[iri]]
    needs = Links([*parents, *labels, *((label, iri) for iri, label in labels if iri in resources)])
    return (changed | reachable(changed, needs)) & resources
