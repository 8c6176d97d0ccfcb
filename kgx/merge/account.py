"""What a merge did with one graph."""

from dataclasses import dataclass, field

from kgx.merge.plan import Plan
from kgx.rdf.rows import Row
from kgx.thesaurus.view import Thesaurus


@dataclass
class Account:
    """What became of one graph in `thesaurus`, as it then was.

    `names` and `iris` are by node key. Links and labels are given in words, and `left_out` also says why.
    """

    name: str
    thesaurus: Thesaurus
    plan: Plan
    names: dict[str, str]
    iris: dict[str, str] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)
