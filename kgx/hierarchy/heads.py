"""What the head of a term says about its parent: "blood cell" is a cell, but "guinea pig" is no pig."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from kgx.folding import Folding
from kgx.graph import IS_A, Edge, KnowledgeGraph, Node
from kgx.models.skos_wording import wording
from kgx.rulebook import Rulebook, builtin_rules

SHARED_HEAD = "shared-head"
_CONJUNCTIONS = ("and", "or")
_ALT_LABEL_CONFIDENCE = 0.8
_FEWEST_IN_GROUP = 2


class FalseHeads:
    """The model reads a compound from its words, so the exceptions are listed in rules."""

    def __init__(self, rules: Rulebook | None = None) -> None:
        rules = rules or builtin_rules()
        self._compounds = {wording(compound).key for compound in rules.false_heads}
        self._breaks = {*_CONJUNCTIONS, *(word.casefold() for word in rules.privatives)}

    def misleads(self, term: str, head: str) -> bool:
        """Whether `term` has this head and is still no kind of it."""
        words, key = wording(term), wording(head).key
        if key not in words.heads:
            return False
        modifiers = f" {words.key} ".partition(f" {key} ")[0].split()
        if modifiers and modifiers[-1] in self._breaks:
            return True
        return any(" ".join([*modifiers[start:], key]) in self._compounds for start in range(len(modifiers)))


class CorpusHeads:
    """The heads of a graph's concepts that are not themselves the label of a concept."""

    def __init__(self, graph: KnowledgeGraph, rules: Rulebook | None = None) -> None:
        self._graph, self._rules = graph, rules or builtin_rules()
        self._false_heads = FalseHeads(rules)
        self._concepts = sorted(graph.concepts, key=lambda node: (-node.score, node.key))
        self._by_label = {wording(node.label).key for node in self._concepts}
        self._by_alt_label = {wording(text).key: node for node in self._concepts[::-1] for text in node.alt_labels}

    def _unheaded(self) -> Iterator[tuple[Node, str]]:
        """Each concept with its heads, from the longest to the first that is a label."""
        for node in self._concepts:
            for head in takewhile(lambda head: head not in self._by_label, wording(node.label).heads):
                if not node.is_name and not self._false_heads.misleads(node.label, head):
                    yield node, head

    def through_alt_labels(self) -> Iterator[Edge]:
        """Is-a claims such as that of "messenger RNA" to "ribonucleic acid"."""
        for node, head in self._unheaded():
            if (parent := self._by_alt_label.get(head, node)) is not node:
                yield Edge(node.key, IS_A, parent.key, _ALT_LABEL_CONFIDENCE, SHARED_HEAD)

    def groups(self) -> Iterator[Node]:
        """A concept for each word that heads several, so that "fixed cost" and its kind are not all top concepts."""
        folding, members = Folding(self._rules), defaultdict(list)
        for node, head in self._unheaded():
            words = (word for word in node.label.split() if word.islower() and wording(word).key == head)
            # A thesaurus's own concepts have their place already.
            if node.key not in self._graph.iris and head not in self._by_alt_label and (word := next(words, None)):
                members[folding.singular(word)].append(node)
        # A user's own stop term is listed once more, so it still holds.
        listed = Counter(self._rules.stop_terms) - Counter(self._rules.grouping_heads)
        stop_terms = set(map(folding.term_key, listed))
        ambiguous = set(self._rules.ambiguous_nouns)
        for word, nodes in members.items():
            key = folding.key(word)
            entity = self._graph.nodes.get(key)
            fewest = _FEWEST_IN_GROUP + (key in ambiguous)
            if len(nodes) < fewest or key in stop_terms or (entity and entity.is_name):
                continue
            yield replace(
                entity or Node(key, word, is_concept=True, best_sentence=nodes[0].best_sentence, termhood=0),
                is_concept=True,
                frequency=sum(node.frequency for node in nodes) + (entity.frequency if entity else 0),
                document_count=max(node.document_count for node in filter(None, [entity, *nodes])),
            )
