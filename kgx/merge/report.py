"""What a merge matched, added and left out, in words."""

from collections import Counter
from collections.abc import Iterator

from kgx.merge.account import Account
from kgx.merge.deciding import DECIDED
from kgx.merge.plan import Outcome, Parent, Proposal

_HINT_CONFIDENCE, _HINT_VALIDITY = 0.25, 0.5


def report_lines(account: Account, most: int | None = None) -> Iterator[str]:
    """Each list is cut after `most` entries, and starts with the best terms. Undecided terms are not listed."""
    thesaurus, names, decided = account.thesaurus, account.names, account.plan.decided

    def in_context(iri: str) -> str:
        above = thesaurus.parents[iri]
        return thesaurus.name(iri) + (f" (under {thesaurus.name(above[0])})" if above else "")

    def under(parent: Parent) -> str:
        name = names[parent.target] if parent.is_new else parent.label
        return f"under {name}" if parent.method == DECIDED else f"under {name} ({parent.confidence:.2f})"

    def place(new: Proposal) -> str:
        return under(new.parents[0]) if new.parents else "at the top"

    def hint(candidate: Proposal) -> str:
        likely = (p for p in candidate.parents if p.confidence >= _HINT_CONFIDENCE and p.validity >= _HINT_VALIDITY)
        return next((f"; perhaps {under(parent)}" for parent in likely), "")

    def having(outcome: Outcome) -> list[Proposal]:
        return [p for p in account.plan.having(outcome) if decided is None or p.node.key in decided]

    sections = {
        "Matched": [f"{p.node.label} = {names[p.node.key]}" for p in having(Outcome.MATCHED)],
        "New concepts": [f"{names[p.node.key]}, {place(p)}" for p in having(Outcome.NEW)],
        "Links and labels added": account.added,
        "Doubtful matches, left out": [
            f"{p.node.label} = {' or '.join(map(in_context, p.rivals))}? {p.reason.capitalize()}."
            for p in having(Outcome.DOUBTFUL)
        ],
        "Candidates, left out": [f"{p.node.label}: {p.reason}{hint(p)}" for p in having(Outcome.CANDIDATE)],
        "Other terms that are not concepts" if decided is None else "Terms left out": [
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


def summary(account: Account) -> str:
    """How many terms came to each end."""
    plan = account.plan
    ends = Counter(p.outcome for key, p in plan.proposals.items() if plan.decided is None or key in plan.decided)
    taken = f"{ends[Outcome.MATCHED]:,} matched, {ends[Outcome.NEW]:,} new"
    if plan.decided is None:
        candidates = ends[Outcome.CANDIDATE]
        return f"{taken}, {ends[Outcome.DOUBTFUL]:,} doubtful, {candidates:,} candidate{'s' * (candidates != 1)}"
    waiting = sum(
        p.node.key not in plan.decided for p in plan.having(Outcome.CANDIDATE) + plan.having(Outcome.DOUBTFUL)
    )
    return f"{taken}, {ends[Outcome.SKIPPED]:,} left out, {waiting:,} undecided"
