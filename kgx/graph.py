"""The knowledge graph as plain data: what the corpus stage builds and the RDF writer reads."""

from dataclasses import dataclass, field

import msgspec

IS_A = "is_a"
SAME_AS = "same_as"
CAUSES = "causes"
INSTANCE_OF = "instance_of"
BROADER = "broader"
RELATED = "related"


# Not a dataclass, as a corpus has millions: these are quicker to make and store, and the garbage collector skips them.
class Evidence(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A sentence and where it stands. All offsets count characters of the decoded source."""

    source: str
    start: int
    location: str
    sentence: str
    subject: tuple[int, int] | None = None
    object: tuple[int, int] | None = None

    def __lt__(self, other: "Evidence") -> bool:
        return msgspec.structs.astuple(self) < msgspec.structs.astuple(other)


@dataclass(frozen=True, slots=True)
class Node:
    """A concept, or an entity outside the scheme. `key` is the folded label that its IRI is made from.

    `termhood` is the mean term score of its mentions. It is not written out.
    """

    key: str
    label: str
    is_concept: bool
    is_name: bool = False
    alt_labels: tuple[str, ...] = ()
    frequency: int = 1
    document_count: int = 1
    score: float = 0.0
    best_sentence: Evidence | None = None
    is_defined: bool = False
    note: str | None = None
    termhood: float = field(default=1.0, compare=False)


@dataclass(frozen=True, slots=True)
class Edge:
    """A link between two node keys. A broader edge runs from child to parent; a related edge is held once."""

    subject: str
    relation: str
    object: str
    confidence: float
    method: str
    count: int = 0
    evidence: tuple[Evidence, ...] = ()
    hedge: str | None = None
    subject_trend: str | None = None
    object_trend: str | None = None


@dataclass
class KnowledgeGraph:
    """`iris` are by node key, for the nodes that a file or a thesaurus has named.

    `predicates` are by relation, for those that a user has given an IRI in place of kgx's own.
    """

    title: str
    nodes: dict[str, Node] = field(default_factory=dict)
    edges: list[Edge] = field(default_factory=list)
    iris: dict[str, str] = field(default_factory=dict)
    is_from_text: bool = True
    is_large: bool = False
    predicates: dict[str, str] = field(default_factory=dict)

    @property
    def concepts(self) -> list[Node]:
        return [node for node in self.nodes.values() if node.is_concept]
