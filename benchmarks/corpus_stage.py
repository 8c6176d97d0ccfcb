"""Time and peak memory of the corpus stage alone, on generated statements.

    python benchmarks/corpus_stage.py 10000000 [--distinct N] [--sentences-per-document N]

Each sentence has one statement and a third mention. Terms follow a Zipf law over two million, and a statement's two
terms are drawn apart, so nearly every edge is new. Such a run ends once the statements are pooled.

With --distinct, the statements repeat that many edges among a third as many terms, and the graph is built and written.
CPU time leaves out the generator.
"""

import argparse
import resource
import time
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile

import numpy as np

from kgx.collecting import fewer_collections
from kgx.concepts.corpus import Corpus
from kgx.concepts.synonyms import join_synonyms
from kgx.folding import Folding
from kgx.options import Format
from kgx.pipeline import Pipeline, Settings
from kgx.rdf.vocabulary import PREFIXES
from kgx.rdf.writing import write_triples
from kgx.statements.types import Analysis, Mention, Statement
from kgx.text.sentences import Sentence

VOCABULARY = 2_000_000
BATCH = 2_000
SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprtvwz" for vowel in "aeio"]
RELATIONS = ["is_a"] * 6 + ["causes", "component_of"] * 3 + ["produced_by", "used_by", "member_of", "same_as"]
ENDINGS = " in most of the cases that have been studied so far, as the next section shows in some detail".split(" ")


def term(rank: int) -> str:
    """Rarer terms are longer, and one in fifty is an acronym."""
    syllables = [SYLLABLES[rank >> shift & 63] for shift in range(0, max(12, rank.bit_length()), 6)]
    word, head = "".join(syllables[2:]), "".join(syllables[:2]) + "n"
    return (word + head).upper() if rank % 50 == 49 else f"{word}l {head}" if word else head


def batches(count: int, per_document: int, distinct: int | None) -> Iterator[list[Analysis]]:
    random, offset = np.random.default_rng(0), 0
    chances = np.cumsum(1 / (np.arange(distinct // 3 if distinct else VOCABULARY) + 10.0))

    def draw(*shape: int) -> np.ndarray:
        return np.searchsorted(chances, random.random(shape) * chances[-1])

    edges = draw(distinct or 0, 2)
    for first in range(0, count, BATCH):
        size, batch = min(BATCH, count - first), []
        ranks = draw(size, 3)
        if distinct:
            ranks[:, :2] = edges[random.integers(distinct, size=size)]
        for number, three, (doubt, noise) in zip(
            range(first, first + size), ranks.tolist(), random.random((size, 2)).tolist(), strict=True
        ):
            document, relation = f"texts/{number // per_document}.txt", RELATIONS[sum(three[:2]) % len(RELATIONS)]
            text, mentions = "", []
            for rank, lead in zip(three, ("The ", f" {relation} a ", " with "), strict=True):
                label, start = term(rank), offset + len(text + lead)
                score = (0.7 if rank % 3 else 0.1) + 0.3 * noise
                mentions.append(Mention(label, label, start, start + len(label), score, label.isupper()))
                text += lead + label
            text += " ".join(ENDINGS[: 10 + number % 11]) + "."
            sentence = Sentence(document, document, f"line {number % per_document + 1}", offset, text)
            statement = Statement(sentence, mentions[0], relation, mentions[1], round(0.99 - 0.59 * doubt, 2))
            batch.append(Analysis(sentence, tuple(mentions), (statement,)))
            offset += len(text) + 1
        yield batch


def pool(analyses: Iterable[Analysis]) -> str:
    corpus = Corpus(folding := Folding(), pooled_from=0.4)
    for analysis in analyses:
        corpus.add(analysis)
    tallies = join_synonyms(corpus.finish(), folding)
    return f"{len(tallies.nodes):,} nodes, {len(tallies.edges):,} edges and {len(tallies.together):,} pairs pooled"


def build(analyses: Iterable[Analysis]) -> str:
    pipeline = Pipeline(Settings())
    graph = pipeline.build_graph(analyses)
    with TemporaryFile() as stream:
        write_triples(pipeline.triples(graph), stream, Format.TURTLE, PREFIXES)
    return f"{len(graph.nodes):,} nodes and {len(graph.edges):,} edges written"


@fewer_collections()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("statements", type=int)
    parser.add_argument("--distinct", type=int)
    parser.add_argument("--sentences-per-document", type=int, default=200)
    arguments, generating = parser.parse_args(), 0.0

    def analyses() -> Iterator[Analysis]:
        nonlocal generating
        started = time.process_time()
        for batch in batches(arguments.statements, arguments.sentences_per_document, arguments.distinct):
            generating += time.process_time() - started
            yield from batch
            started = time.process_time()

    print((build if arguments.distinct else pool)(analyses()))
    seconds = time.process_time() - generating
    print(f"CPU: {seconds:.1f} s, {seconds / arguments.statements * 1e6:.0f} µs a statement")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB")


if __name__ == "__main__":
    main()
