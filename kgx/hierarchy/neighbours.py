"""Nearest neighbours among unit vectors, without comparing all pairs of a large vocabulary."""

import math

import numpy as np

from kgx.models.skos import Floats, Rows

_EXACT_UP_TO = 200_000_000  # comparisons
_BLOCK = 4_000_000  # comparisons held at once
_CLUSTERS_SEARCHED = 12
_CLUSTERING_ROUNDS = 3
_SAMPLE_PER_CLUSTER = 30


def nearest(queries: Floats, vectors: Floats, count: int) -> tuple[Rows, Floats]:
    """For each query, the rows of its `count` nearest vectors and their cosines, best first.

    The search is exact unless both sides are large. Then a query looks only in the clusters nearest to it.
    """
    count = min(count, len(vectors))
    if len(queries) * len(vectors) <= _EXACT_UP_TO:
        return _exact(queries, vectors, count)
    centres = _cluster_centres(vectors)
    homes = _exact(vectors, centres, 1)[0][:, 0]
    visits = _exact(queries, centres, min(_CLUSTERS_SEARCHED, len(centres)))[0]
    rows = np.zeros((len(queries), count), dtype=np.int64)
    cosines = np.full((len(queries), count), -np.inf, dtype=np.float32)
    for cluster in range(len(centres)):
        members, visitors = np.flatnonzero(homes == cluster), np.nonzero(visits == cluster)[0]
        found, found_cosines = _exact(queries[visitors], vectors[members], min(count, len(members)))
        best, cosines[visitors] = _largest(np.hstack([cosines[visitors], found_cosines]), count)
        rows[visitors] = np.take_along_axis(np.hstack([rows[visitors], members[found]]), best, axis=1)
    short = np.isinf(cosines).any(axis=1)
    rows[short], cosines[short] = _exact(queries[short], vectors, count)
    return rows, cosines


def _exact(queries: Floats, vectors: Floats, count: int) -> tuple[Rows, Floats]:
    rows = np.empty((len(queries), count), dtype=np.int64)
    cosines = np.empty((len(queries), count), dtype=np.float32)
    if count:
        step = max(1, _BLOCK // len(vectors))
        for start in range(0, len(queries), step):
            block = slice(start, start + step)
            rows[block], cosines[block] = _largest(queries[block] @ vectors.T, count)
    return rows, cosines


def _largest(scores: Floats, count: int) -> tuple[Rows, Floats]:
    columns = np.argpartition(scores, -count, axis=1)[:, -count:]
    values = np.take_along_axis(scores, columns, axis=1)
    order = np.lexsort((columns, -values))
    return np.take_along_axis(columns, order, axis=1), np.take_along_axis(values, order, axis=1)


def _cluster_centres(vectors: Floats) -> Floats:
    """Spherical k-means on an even sample."""
    clusters = 2 * math.isqrt(len(vectors))
    sample = vectors[:: max(1, len(vectors) // (clusters * _SAMPLE_PER_CLUSTER))]
    centres = sample[:: max(1, len(sample) // clusters)].copy()
    for _ in range(_CLUSTERING_ROUNDS):
        np.add.at(centres, _exact(sample, centres, 1)[0][:, 0], sample)
        centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    return centres
