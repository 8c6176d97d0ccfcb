"""How a thesaurus writes its concepts, so that a new one looks like the rest."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from kgx.rdf.rows import TYPE, Literal
from kgx.rdf.vocabulary import SKOS
from kgx.thesaurus.view import SKOSXL, Thesaurus

_NAMESPACE = re.compile(r".*[/#:]", re.DOTALL)
_SMALL_WORDS = {"a", "against", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with"}
_LAST_WORD = re.compile(r"[^\W\d_]+$")


def _most(flags: Iterable[bool]) -> bool:
    counts = Counter(flags)
    return counts[True] > counts[False]


def _shared(concepts: Sequence[str], values: Callable[[str], Iterable[str]]) -> list[str]:
    """The values that more than half of the concepts have."""
    counts = Counter(value for concept in concepts for value in values(concept))
    return sorted(value for value, count in counts.items() if 2 * count > len(concepts))


def _capitalised(word: str) -> str:
    return word[0].upper() + word[1:] if word.islower() else word  # not "mRNA"


class LabelStyle:
    """Language tag, letter case, plurals, and plain or SKOS-XL labels."""

    def __init__(self, thesaurus: Thesaurus, singular: Callable[[str], str]) -> None:
        self._singular = singular
        labels = [labels[0] for iri in thesaurus.current if (labels := thesaurus.english_labels(iri))]
        languages = Counter(label.language for label in labels)
        self._language = max(sorted(languages), key=languages.__getitem__, default="en")
        self._texts = [text for label in labels if (text := label.text.strip())]
        plain, reified = (len(list(thesaurus.index.subjects(space + "prefLabel"))) for space in (SKOS, SKOSXL))
        self.is_plain, self.is_reified = 2 * plain >= reified, 2 * reified > plain

    def preferred(self, label: str, sentence: str = "") -> Literal:
        """The plural is used only where the thesaurus, or the term's own sentence, shows that there is one."""
        if (last := _LAST_WORD.search(label)) and last[0].islower() and _SMALL_WORDS.isdisjoint(label.split()):
            label = label[: last.start()] + self._number_of(last[0], sentence)
        return self.cased(label)

    def cased(self, label: str) -> Literal:
        return self.as_typed(self._recase(label))

    def as_typed(self, label: str) -> Literal:
        return Literal(label, self._language)

    @cached_property
    def _recase(self) -> Callable[[str], str]:
        if _most(text.isupper() for text in self._texts):
            return str.upper
        if not _most(text[0].isupper() for text in self._texts):
            return str
        later_words = (word for text in self._texts for word in text.split()[1:] if word not in _SMALL_WORDS)
        is_title = _most(word.istitle() for word in later_words if word.isalpha())
        return lambda label: " ".join(
            _capitalised(word) if not place or (is_title and word not in _SMALL_WORDS) else word
            for place, word in enumerate(label.split())
        )

    @cached_property
    def _head_forms(self) -> dict[str, Counter[str]]:
        forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for word, count in Counter(text.rsplit(None, 1)[-1].lower() for text in self._texts).items():
            forms[self._singular(word)][word] = count
        return dict(forms)

    @cached_property
    def _likes_plurals(self) -> bool:
        # Even then, most labels are mass nouns.
        plurals = sum(forms.total() - forms[singular] for singular, forms in self._head_forms.items())
        return 5 * plurals > len(self._texts)

    def _number_of(self, head: str, sentence: str) -> str:
        if not self._likes_plurals:
            return head
        if forms := self._head_forms.get(head):
            return max(sorted(forms), key=forms.__getitem__)
        words = re.findall(r"\w+", sentence.lower())
        return next((word for word in words if word != head == self._singular(word)), head)


class Membership:
    """The types, schemes and collections that a concept takes from its siblings, or else from its parent."""

    def __init__(self, thesaurus: Thesaurus) -> None:
        self._thesaurus = thesaurus

    @cached_property
    def namespace(self) -> str:
        """The one that most concepts are in."""
        counts = Counter(match[0] for iri in self._thesaurus.current if (match := _NAMESPACE.match(iri)))
        return max(sorted(counts), key=counts.__getitem__, default="")

    def types(self, parent: str | None) -> list[str]:
        # Only leaves count, as a parent may be of a type that is meant for categories.
        leaves = self._leaves(self._siblings(parent))
        shared = _shared(leaves, self._types_of) if len(leaves) > 1 else self._usual_types
        return list(dict.fromkeys([SKOS + "Concept", *shared]))

    def schemes(self, parent: str | None) -> list[str]:
        thesaurus = self._thesaurus
        if parent is None:
            return self._main_scheme
        schemes_of = thesaurus.schemes_of.__getitem__
        return (
            _shared(self._siblings(parent), schemes_of)
            or schemes_of(parent)
            or sorted({scheme for ancestor in thesaurus.ancestors(parent) for scheme in schemes_of(ancestor)})
            or (thesaurus.schemes if len(thesaurus.schemes) == 1 else [])
        )

    def collections(self, parent: str | None) -> list[str]:
        """An ordered collection is left alone, as its list would have to change."""
        thesaurus = self._thesaurus
        models = [*self._siblings(parent), parent] if parent and len(self._siblings(parent)) < 2 else []
        shared = _shared(models or self._siblings(parent), thesaurus.collections_of.__getitem__)
        return [iri for iri in shared if not thesaurus.index.objects(iri, SKOS + "memberList")]

    def _siblings(self, parent: str | None) -> list[str]:
        return [iri for iri in self._thesaurus.children[parent] if iri in self._thesaurus.current] if parent else []

    def _leaves(self, concepts: Iterable[str]) -> list[str]:
        return [iri for iri in concepts if iri not in self._thesaurus.children]

    def _types_of(self, concept: str) -> list[str]:
        return self._thesaurus.index.iris(concept, TYPE)

    @cached_property
    def _usual_types(self) -> list[str]:
        return _shared(self._leaves(self._thesaurus.current), self._types_of)

    @cached_property
    def _main_scheme(self) -> list[str]:
        sizes = Counter(scheme for _, scheme in self._thesaurus.schemes_of.pairs())
        return sorted(self._thesaurus.schemes or sizes, key=lambda scheme: (-sizes[scheme], scheme))[:1]
