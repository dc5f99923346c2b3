"""Finding the days at which a rate changes.

This is circular binary segmentation (Olshen et al., 2004). Whether there is a change is decided by
exact tests on a sparse set of windows, with a weighted Bonferroni correction, and where it is by
the greatest likelihood over all windows. Tests are of shares, so a burst of reviews is no change.
"""

from functools import lru_cache
from itertools import pairwise

import numpy

from .population import LEAST_RATIO, LEAST_REVIEWS
from .statistics import excess_evidence, is_excess

_DEPTH = 3
_STEPS = 48  # Places at which a lasting change is tested.
_FOR_STEPS = 0.25  # Their part of the error.
_TRIED = 4  # The likeliest windows, to which the slow exact test is put.
_TO_HAVE_ENDED = 4.5  # The log likelihood by which a window with two ends must beat a step.


def find_cuts(counts: numpy.ndarray, sizes: numpy.ndarray, level: float) -> list[int]:
    """Return the cells at which a new rate begins. Each has `counts` among `sizes` reviews.

    With one rate throughout, the chance of any cut is under `level`.
    """
    edges = [0, *_cut(counts, sizes, level, _DEPTH), len(counts)]
    while len(edges) > 2:
        rates = [counts[a:b].sum() / sizes[a:b].sum() for a, b in pairwise(edges)]
        likeness = [min(pair) / max(*pair, 1e-12) if any(pair) else 1 for pair in pairwise(rates)]
        if max(likeness) <= 1 / LEAST_RATIO:
            break
        del edges[1 + int(numpy.argmax(likeness))]
    return edges[1:-1]


def _cut(counts: numpy.ndarray, sizes: numpy.ndarray, level: float, depth: int) -> list[int]:
    if not depth or len(counts) < 2 or counts.sum() < LEAST_REVIEWS:
        return []
    sums = numpy.pad(numpy.cumsum([counts, sizes], axis=1), ((0, 0), (1, 0)))
    if not _has_change(sums, level):
        return []
    edges = sorted({0, *_locate(sums), len(counts)})
    cuts: list[int] = []
    for start, end in pairwise(edges):
        inner = _cut(counts[start:end], sizes[start:end], level, depth - 1)
        cuts += [start, *(start + cut for cut in inner)]
    return cuts[1:]


def _has_change(sums: numpy.ndarray, level: float) -> bool:
    starts, ends, weights = _list_windows(sums.shape[1] - 1)
    counts, sizes = sums[:, ends] - sums[:, starts]
    scores = excess_evidence(counts, sizes, *sums[:, -1]) + numpy.log(weights)
    best = numpy.where(counts >= LEAST_REVIEWS, -scores, numpy.inf).argsort()[:_TRIED]
    all_count, total = sums[:, -1]
    return bool(is_excess(counts[best], sizes[best], all_count, total, level * weights[best]).any())


def _locate(sums: numpy.ndarray) -> tuple[int, int]:
    """Return the likeliest window of a higher rate. In doubt, it runs to an end of the data."""
    starts, ends = numpy.triu_indices(sums.shape[1], 1)
    counts, sizes = sums[:, ends] - sums[:, starts]
    scores = excess_evidence(counts, sizes, *sums[:, -1])
    best = (scores + _TO_HAVE_ENDED * ((starts == 0) | (ends == ends[-1]))).argmax()
    return int(starts[best]), int(ends[best])


@lru_cache(maxsize=64)
def _list_windows(cells: int) -> tuple[numpy.ndarray, numpy.ndarray, numpy.ndarray]:
    """Return the starts and ends of the windows to test, and their weights, which add up to 1.

    Lengths grow by a factor of √2, and each length has the same weight in all.
    """
    cuts = numpy.unique(numpy.linspace(1, cells - 1, _STEPS).round().astype(int))
    starts, ends = [cuts, 0 * cuts], [0 * cuts + cells, cuts]
    weights = [numpy.full(2 * len(cuts), _FOR_STEPS / (2 * len(cuts)))]
    lengths = sorted({round(2 ** (power / 2)) for power in range(40) if 2 ** (power / 2) < cells})
    for length in lengths:
        firsts = numpy.arange(cells - length, -1, -max(length // 5, 1))
        starts.append(firsts)
        ends.append(firsts + length)
        weights.append(numpy.full(len(firsts), (1 - _FOR_STEPS) / len(lengths) / len(firsts)))
    return numpy.concatenate(starts), numpy.concatenate(ends), numpy.concatenate(weights)
