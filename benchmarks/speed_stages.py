"""The seconds that each stage of one extraction takes, as JSON. speed.py runs this.

python benchmarks/speed_stages.py INPUT [MODEL...]
"""

import json
import sys
import time
from collections.abc import Iterator
from itertools import pairwise
from tempfile import TemporaryFile

import psutil

from kgx.options import SWITCH_INTERVAL, Format
from kgx.pipeline import Pipeline, Settings
from kgx.rdf.vocabulary import PREFIXES
from kgx.rdf.writing import write_triples
from kgx.statements.types import Analysis
from kgx.text.sources import find_sources

STAGES = "start-up", "sentences: reading, model, pooling", "concepts and hierarchy", "triples and Turtle"


def main() -> None:
    sys.setswitchinterval(SWITCH_INTERVAL)
    pipeline = Pipeline(Settings(models=sys.argv[2:]))
    times = [psutil.Process().create_time() - psutil.boot_time(), now()]

    def analyses() -> Iterator[Analysis]:
        yield from pipeline.analyse(pipeline.read(find_sources(sys.argv[1:2])))
        times.append(now())

    graph = pipeline.build_graph(analyses())
    times.append(now())
    with TemporaryFile() as stream:
        write_triples(pipeline.triples(graph), stream, Format.TURTLE, PREFIXES, None)
    times.append(now())
    print(json.dumps({stage: end - start for stage, (start, end) in zip(STAGES, pairwise(times), strict=True)}))


def now() -> float:
    """On the clock by which Linux notes when a process began."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


if __name__ == "__main__":
    main()
