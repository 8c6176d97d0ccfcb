"""Findings as a table for people, or as JSON for programs."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby

from kgx.check.findings import Finding, Severity
from kgx.thesaurus.view import Thesaurus

_HEADER = "SEVERITY", "RULE", "FINDING", "RESOURCES"
_RESOURCES_SHOWN = 3
_WIDEST_ALIGNED = 80


def as_json(thesaurus: Thesaurus, findings: Sequence[Finding]) -> str:
    severities = Counter(finding.severity for finding in findings)
    report = {
        "file": thesaurus.document.name,
        "concepts": len(thesaurus.concepts),
        "errors": severities[Severity.ERROR],
        "warnings": severities[Severity.WARNING],
        "counts": Counter(finding.rule for finding in findings),
        "findings": [asdict(finding) for finding in findings],
    }
    return json.dumps(report, ensure_ascii=False, indent=2) + "\n"


def _rows(findings: Sequence[Finding], per_rule: int | None) -> Iterator[tuple[str, str, str, str]]:
    for (severity, rule), group in groupby(findings, lambda finding: (finding.severity, finding.rule)):
        found = list(group)
        for finding in (shown := found[:per_rule]):
            more = " ..." * (len(finding.resources) > _RESOURCES_SHOWN)
            yield severity, rule, finding.message, " ".join(finding.resources[:_RESOURCES_SHOWN]) + more
        if len(found) > len(shown):
            yield severity, rule, f"... and {len(found) - len(shown):,} more; --all lists them.", ""


def as_table(findings: Sequence[Finding], *, per_rule: int | None) -> str:
    """One line a finding, so that grep and diff work on it."""
    rows = [_HEADER, *_rows(findings, per_rule)] if findings else []
    widths = [min(max(map(len, column)), _WIDEST_ALIGNED) for column in zip(*rows, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)
