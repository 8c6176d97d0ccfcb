"""What a merge matched, added and left out, in words."""

from collections.abc import Iterator

from kgx.merge.account import Account
from kgx.merge.plan import Outcome, Parent, Proposal

_HINT_CONFIDENCE, _HINT_VALIDITY = 0.25, 0.5


def report_lines(account: Account, most: int | None = None) -> Iterator[str]:
    """Each list is cut after `most` entries, and starts with the best terms."""
    thesaurus, names = account.thesaurus, account.names

    def in_context(iri: str) -> str:
        above = thesaurus.parents[iri]
        return thesaurus.name(iri) + (f" (under {thesaurus.name(above[0])})" if above else "")

    def under(parent: Parent) -> str:
        return f"under {names[parent.target] if parent.is_new else parent.label} ({parent.confidence:.2f})"

    def place(new: Proposal) -> str:
        return under(new.parents[0]) if new.parents else "at the top"

    def hint(candidate: Proposal) -> str:
        likely = (p for p in candidate.parents if p.confidence >= _HINT_CONFIDENCE and p.validity >= _HINT_VALIDITY)
        return next((f"; perhaps {under(parent)}" for parent in likely), "")

    having = account.plan.having
    sections = {
        "Matched": [f"{p.node.label} = {names[p.node.key]}" for p in having(Outcome.MATCHED)],
        "New concepts": [f"{names[p.node.key]}, {place(p)}" for p in having(Outcome.NEW)],
        "Links and labels added": account.added,
        "Doubtful matches, left out": [
            f"{p.node.label} = {' or '.join(map(in_context, p.rivals))}? {p.reason.capitalize()}."
            for p in having(Outcome.DOUBTFUL)
        ],
        "Candidates, left out": [f"{p.node.label}: {p.reason}{hint(p)}" for p in having(Outcome.CANDIDATE)],
        "Other terms that are not concepts": [
            f"{p.node.label}: {p.reason or 'a name or an everyday noun'}" for p in having(Outcome.SKIPPED)
        ],
        "Links and labels left out": [f"{words}: {reason}" for words, reason in account.left_out],
    }
    for title, entries in sections.items():
        if entries:
            yield f"{title} ({len(entries):,})"
            yield from (f"  {' '.join(entry.split())}" for entry in entries[:most])
            if most is not None and len(entries) > most:
                yield f"  and {len(entries) - most:,} more, which --dry-run lists"
