"""Average-linkage clustering of unit vectors, which finds the number of groups itself."""

import numpy

from ..layers.primitives import linear

_BLOCK_ROWS = 256  # Rows of the similarity matrix held at once.


def cluster(
    vectors: numpy.ndarray, least_similarity: float, weights: numpy.ndarray | None = None
) -> list[numpy.ndarray]:
    """Group rows until no two groups have a mean cosine of `least_similarity` between them.

    Returns each group's row numbers, heaviest group first. The mean cosine of two groups is the dot
    product of their means, so no matrix of all pairs is kept. Each round joins every pair of mutual
    nearest neighbours, which gives the same groups as joining one pair at a time.
    """
    weights = numpy.ones(len(vectors)) if weights is None else weights
    means, sizes = vectors.astype("float32"), weights.astype("float32")
    parents, nearest = numpy.arange(len(vectors)), numpy.arange(len(vectors))
    active = stale = numpy.arange(len(vectors))
    while len(active) > 1:
        nearest[stale], similarities = _find_nearest(means, stale, active)
        # Joining never brings a group nearer to a third, so one with no near neighbour is final.
        is_gone = numpy.zeros(len(vectors), bool)
        is_gone[stale[similarities < least_similarity]] = True
        active = active[~is_gone[active]]
        kept = active[(nearest[nearest[active]] == active) & (active < nearest[active])]
        kept = kept[~is_gone[nearest[kept]]]
        if not len(kept) and len(active) and not is_gone[nearest[active]].any():
            kept = active[:1]  # Rounding has made a ring of nearly equal neighbours.
        joined = nearest[kept]
        shares = (sizes[joined] / (sizes[kept] + sizes[joined]))[:, None]
        means[kept] += shares * (means[joined] - means[kept])
        sizes[kept] += sizes[joined]
        parents[joined], is_gone[joined] = kept, True
        active = active[~is_gone[active]]
        is_gone[kept] = True
        stale = active[is_gone[nearest[active]]]
    while (parents != parents[parents]).any():
        parents = parents[parents]
    return group_rows(parents, weights)


def group_rows(labels: numpy.ndarray, weights: numpy.ndarray) -> list[numpy.ndarray]:
    """Return the row numbers that have each label, heaviest group first."""
    if not len(labels):
        return []
    order = labels.argsort(kind="stable")
    starts = numpy.unique(labels[order], return_index=True)[1]
    groups = numpy.split(order, starts[1:])
    totals = numpy.add.reduceat(weights[order], starts)
    return [groups[i] for i in (-totals).argsort(kind="stable")]


def _find_nearest(
    means: numpy.ndarray, rows: numpy.ndarray, candidates: numpy.ndarray
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Return the nearest other candidate to each of the rows, and their similarity."""
    best, similarities = numpy.zeros(len(rows), "int64"), numpy.zeros(len(rows), "float32")
    others = means[candidates]
    for start in range(0, len(rows), _BLOCK_ROWS):
        part = slice(start, start + _BLOCK_ROWS)
        block = linear(means[rows[part]], others)
        lines = numpy.arange(len(block))
        block[lines, candidates.searchsorted(rows[part])] = -numpy.inf
        best[part] = block.argmax(1)
        similarities[part] = block[lines, best[part]]
    return candidates[best], similarities
