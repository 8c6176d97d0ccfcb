"""Training batches. A batch is a few dozen families of terms, so that each encoded term serves in many pairs."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate, chain, combinations

from tokenizers import Tokenizer

from kgx.folding import Folding
from kgx.links import Links, reachable
from kgx.models.skos_wording import wording
from kgx.training.skos.vocabularies import Pair, Vocabulary

_SOURCES_PER_BATCH, _TERMS_PER_SOURCE = 4, 40
_SINGULAR_SHARE = 0.7
_STRANGERS_PER_TERM = 0.6
_NEAR_PER_FAMILY = 8
_TERMS_SURVEYED = 60
_SURVEYS = 40


class Link(IntEnum):
    """What the second term of a pair is to the first."""

    PARENT = 0
    ANCESTOR = 1
    RELATED = 2
    KIN = 3  # a sibling or cousin with no link
    NEAR = 4  # no link, though they share a word or a linked term
    STRANGER = 5


# Each kind's share of a source's loss. A vertical link stands for two classes, as pairs are read both ways round.
_SHARES = dict(zip(Link, (1.7, 0.3, 1.0, 0.45, 0.35, 0.3), strict=True))


@dataclass
class Batch:
    """Numbers are places in `texts`. `kin` holds, for each text, those that must not be pushed away from it."""

    texts: list[str] = field(default_factory=list)
    pairs: list[tuple[int, int, Link]] = field(default_factory=list)
    sources: list[Vocabulary] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    share_parent: list[bool] = field(default_factory=list)
    synonyms: list[tuple[int, int]] = field(default_factory=list)
    siblings: list[tuple[int, int]] = field(default_factory=list)
    kin: list[tuple[int, int]] = field(default_factory=list)


class Families:
    """Draws a term with its parent, a sibling, related terms, and the terms most easily mistaken for those."""

    def __init__(self, vocabulary: Vocabulary, tokenizer: Tokenizer, withheld: Collection[Pair]) -> None:
        self.vocabulary, self._withheld = vocabulary, withheld
        self._children = Links((parent, child) for child, parent in vocabulary.parents.pairs())
        self._all_parents = Links(chain(vocabulary.parents.pairs(), vocabulary.doubtful.pairs()))
        self._wordings = {concept: wording(label) for concept, label in vocabulary.labels.items()}
        self._by_key = Links((words.key, concept) for concept, words in self._wordings.items())
        self._by_word = Links((word, concept) for concept, words in self._wordings.items() for word in words.words)
        self._anchors = sorted(vocabulary.parents.keys() | vocabulary.related.keys())
        labels = [vocabulary.labels[concept] for concept in self._anchors]
        # A word that falls into many pieces is rare, and the encoder can only learn it by rote.
        sizes = (len(encoding.ids) for encoding in tokenizer.encode_batch(labels, add_special_tokens=False))
        familiarity = (
            min(1, (len(label.split()) + 1) / (size + 1)) ** 2 for label, size in zip(labels, sizes, strict=True)
        )
        self._weights = list(accumulate(familiarity))
        self._singular = Folding().singular
        self._keys_above = lru_cache(maxsize=20_000)(self._find_keys_above)
        self._link_weights = dict.fromkeys(Link, 1.0)
        self._balance()

    def _balance(self) -> None:
        """Every source gives each class the same weight, or the network would guess the class from the subject."""
        survey, rng = Batch(), random.Random(0)
        for _ in range(_SURVEYS):
            self.add_to(survey, _TERMS_SURVEYED, rng)
        counts, terms = Counter(link for *_, link in survey.pairs), len(survey.texts)
        self._link_weights = {link: share * terms / max(counts[link], terms / 20) for link, share in _SHARES.items()}

    @property
    def weight(self) -> float:
        """Large vocabularies must not drown the others, and related links and strict is-a links are the scarce ones."""
        return float(
            self._weights[-1] ** 0.5 * (2 if self.vocabulary.records_related or self.vocabulary.is_strict else 1)
        )

    def add_to(self, batch: Batch, terms: int, rng: random.Random) -> None:
        places: dict[str, int] = {}
        first, near = len(batch.texts), []
        for _ in range(terms):
            family = self._family(rng)
            for concept in family:
                if concept not in places:
                    places[concept] = len(batch.texts)
                    batch.texts.append(self.vocabulary.labels[concept])
            if (synonyms := self.vocabulary.synonyms[family[0]]) and rng.random() < 0.5:
                batch.synonyms.append((places[family[0]], len(batch.texts)))
                batch.texts.append(rng.choice(synonyms))
            others = list(combinations(family[1:], 2))
            near += [(family[0], other) for other in family[1:]] + rng.sample(
                others, min(len(others), _NEAR_PER_FAMILY)
            )
            batch.kin += [(places[a], places[b]) for a, b in combinations(family, 2)]
            if len(batch.texts) - first >= terms:
                break
        if rng.random() < _SINGULAR_SHARE:
            batch.texts[first:] = map(self._singular, batch.texts[first:])
        self._label_pairs(batch, places, near, rng)

    def _family(self, rng: random.Random) -> list[str]:
        def draw(options: Sequence[str], chance: float = 1.0) -> list[str]:
            return [rng.choice(options)] if options and rng.random() < chance else []

        parents, related = self.vocabulary.parents, self.vocabulary.related
        [anchor] = rng.choices(self._anchors, cum_weights=self._weights)
        words = self._wordings[anchor]
        family = [anchor, *draw(related[anchor]), *draw(related[anchor], 0.5)]
        for parent in draw(parents[anchor]):
            family += [parent, *draw(self._children[parent]), *draw(related[parent], 0.2)]
            for grandparent in draw(parents[parent], 0.5):
                family.append(grandparent)
                for uncle in draw(self._children[grandparent], 0.8):
                    family += [uncle, *draw(self._children[uncle], 0.6)]
            family += draw(sorted(reachable([parent], parents)), 0.2)
        family += draw([concept for head in words.heads for concept in self._by_key[head]])
        for word in draw(sorted(words.words)):
            family += draw(self._by_key[word], 0.4) + draw(self._by_word[word], 0.4)
        return list(dict.fromkeys(family))

    def _label_pairs(
        self, batch: Batch, places: dict[str, int], near: list[tuple[str, str]], rng: random.Random
    ) -> None:
        parents, concepts = self.vocabulary.parents, list(places)
        links: dict[tuple[str, str], Link] = {}
        children = defaultdict(list)
        for concept in concepts:
            links |= {
                (concept, b): Link.RELATED for b in self.vocabulary.related[concept] if b in places and concept < b
            }
            links |= {(concept, b): Link.ANCESTOR for b in sorted(reachable([concept], parents) & places.keys())}
            for parent in filter(places.__contains__, parents[concept]):
                links[concept, parent] = Link.PARENT
                children[parent].append(places[concept])
        strangers = [
            (rng.choice(concepts), rng.choice(concepts)) for _ in range(int(_STRANGERS_PER_TERM * len(places)))
        ]
        for pairs, link in (near, Link.NEAR), (strangers, Link.STRANGER):
            for a, b in pairs:
                if (a, b) not in links and (b, a) not in links and not self._may_be_in_line(a, b):
                    links[a, b] = Link.KIN if self._are_kin(a, b) else link
        for (a, b), link in links.items():
            if a != b and frozenset((self._wordings[a].key, self._wordings[b].key)) not in self._withheld:
                batch.pairs.append((places[a], places[b], link))
                batch.sources.append(self.vocabulary)
                batch.weights.append(self._link_weights[link])
                batch.share_parent.append(not set(parents[a]).isdisjoint(parents[b]))
        batch.siblings += [(same[0], same[1]) for same in children.values() if len(same) > 1]

    def _are_kin(self, first: str, second: str) -> bool:
        parents = self.vocabulary.parents
        above = [
            ({*parents[concept]}, {top for parent in parents[concept] for top in parents[parent]})
            for concept in (first, second)
        ]
        return any(map(set.intersection, *above))

    def _may_be_in_line(self, first: str, second: str) -> bool:
        """In any sense of the two terms, and by withheld links too."""
        a, b = self._wordings[first].key, self._wordings[second].key
        return a == b or a in self._keys_above(b) or b in self._keys_above(a)

    def _find_keys_above(self, key: str) -> set[str]:
        return {self._wordings[concept].key for concept in reachable(self._by_key[key], self._all_parents)}


def draw_batch(sources: Sequence[Families], weights: Sequence[float], rng: random.Random) -> Batch:
    batch = Batch()
    for source in rng.choices(sources, weights, k=_SOURCES_PER_BATCH):
        source.add_to(batch, _TERMS_PER_SOURCE, rng)
    return batch
