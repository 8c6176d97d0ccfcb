"""The SKOS integrity conditions, and the structural faults of a thesaurus."""

from kgx.check.findings import Finding, Severity
from kgx.check.rules import RULES, check_file, check_thesaurus

__all__ = ["RULES", "Finding", "Severity", "check_file", "check_thesaurus"]
