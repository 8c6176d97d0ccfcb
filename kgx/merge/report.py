"""What a merge matched, added and left out, in words."""

from collections.abc import Iterator

from kgx.merge.applying import Account
from kgx.merge.plan import Outcome, Proposal


def report_lines(account: Account, most: int | None = None) -> Iterator[str]:
    """Each list is cut after `most` entries, and starts with the best terms."""
    thesaurus, names = account.thesaurus, account.names

    def in_context(iri: str) -> str:
        above = thesaurus.parents[iri]
        return thesaurus.name(iri) + (f" (under {thesaurus.name(above[0])})" if above else "")

    def place(proposal: Proposal) -> str:
        if not proposal.parents:
            return "at the top"
        parent = proposal.parents[0]
        name = names[parent.target] if parent.is_new else parent.label
        return f"under {name} ({parent.confidence:.2f})"

    having = account.plan.having
    sections = {
        "Matched": [f"{p.node.label} = {names[p.node.key]}" for p in having(Outcome.MATCHED)],
        "New concepts": [f"{names[p.node.key]}, {place(p)}" for p in having(Outcome.NEW)],
        "Links and labels added": account.added,
        "Doubtful matches, left out": [
            f"{p.node.label} = {' or '.join(map(in_context, p.rivals))}? {p.reason.capitalize()}."
            for p in having(Outcome.DOUBTFUL)
        ],
        "Candidates, left out": [
            f"{p.node.label}: {p.reason}" + (f"; perhaps {place(p)}" if p.parents else "")
            for p in having(Outcome.CANDIDATE)
        ],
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
