"""Distillation: a larger model's probabilities on unlabelled text become the student's targets."""

import logging
import math
import pickle
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from kgx.evaluation.labelled import LabelledSentence
from kgx.models.relations import RelationModel
from kgx.models.runtime import usable_cores
from kgx.models.scores import SentenceScores
from kgx.parallel import ordered_map

log = logging.getLogger(__name__)
_SHARD = 2000
_WORDS = range(4, 61)


def _cues(text: str) -> set[str]:
    words = text.lower().replace(",", " ,").replace("(", "( ").split()
    return {*words, *map(" ".join, pairwise(words))}


def choose_sentences(texts: Iterable[str], labelled: Sequence[LabelledSentence], count: int) -> list[str]:
    """A shuffled sample that favours sentences whose words go with edges, since half of all sentences state nothing.

    No labelled sentence is chosen, so that the dev split stays unseen.
    """
    seen, edges = Counter[str](), Counter[str]()
    for sentence in labelled:
        cues = _cues(sentence.text)
        seen.update(cues)
        edges.update(cues if sentence.edges else ())
    usual = sum(bool(sentence.edges) for sentence in labelled) / len(labelled)
    lift = {cue: (edges[cue] + 10 * usual) / (times + 10) - usual for cue, times in seen.items() if times >= 5}
    rng, known = random.Random(0), {sentence.text for sentence in labelled}

    def lot(text: str) -> float:
        promise = math.fsum(lift.get(cue, 0) for cue in _cues(text))
        return rng.expovariate(0.1 + 1 / (1 + math.exp(-2 * (promise - 0.5))))

    pool = [text for text in dict.fromkeys(texts) if text not in known and len(text.split()) in _WORDS]
    return sorted(pool, key=lot)[:count]


def teach(teacher: RelationModel, texts: Sequence[str], work: Path) -> list[SentenceScores]:
    """The teacher's scores for each text. Finished shards wait in `work` for a resumed run."""
    scores: list[SentenceScores] = []
    for start in range(0, len(texts), _SHARD):
        shard, path = texts[start : start + _SHARD], work / f"taught-{start}.pickle"
        saved_texts, answers = pickle.loads(path.read_bytes()) if path.exists() else (None, [])
        if saved_texts != shard:
            answers = [answer for _, answer in ordered_map(teacher.score, shard, usable_cores())]
            path.with_suffix(".part").write_bytes(pickle.dumps((shard, answers)))
            path.with_suffix(".part").replace(path)
            log.info("the teacher has labelled %d of %d sentences", start + len(shard), len(texts))
        scores += answers
    return scores
