"""Finding the days at which a rate changes, by circular binary segmentation.

If a scan finds a change, the likeliest window of a higher rate is cut out, and each piece is then
searched in turn.
"""

from itertools import pairwise

import numpy

from .population import LEAST_REVIEWS
from .scanning import has_change, sum_windows
from .statistics import excess_evidence

_DEPTH = 3
_NEARLY_AS_LIKELY = 3.0  # In log likelihood: about a 95% range for the day of a change.
_TO_HAVE_ENDED = 4.5  # The log likelihood by which a window with two ends must beat a step.


def find_cuts(counts: numpy.ndarray, sizes: numpy.ndarray, level: float, ratio: float) -> list[int]:
    """Return the cells at which a new rate begins. Each has `counts` among `sizes` reviews.

    With one rate throughout, the chance of any cut is under `level`. Neighbouring rates
    differ by `ratio` or more.
    """
    edges = [0, *_cut(counts, sizes, level, _DEPTH), len(counts)]
    while len(edges) > 2:
        rates = [counts[a:b].sum() / sizes[a:b].sum() for a, b in pairwise(edges)]
        likeness = [min(pair) / max(*pair, 1e-12) if any(pair) else 1 for pair in pairwise(rates)]
        if max(likeness) <= 1 / ratio:
            break
        del edges[1 + int(numpy.argmax(likeness))]
    return edges[1:-1]


def find_earliest(counts: numpy.ndarray, sizes: numpy.ndarray, is_rise: bool) -> int:
    """Return the first cell at which the one change in some cells may well have come."""
    cuts = numpy.arange(1, len(counts))
    window = (cuts, 0 * cuts + len(counts)) if is_rise else (0 * cuts, cuts)
    inside = sum_windows(counts, *window), sum_windows(sizes, *window)
    scores = excess_evidence(*inside, counts.sum(), sizes.sum())
    return int(cuts[(scores >= scores.max() - _NEARLY_AS_LIKELY).argmax()])


def _cut(counts: numpy.ndarray, sizes: numpy.ndarray, level: float, depth: int) -> list[int]:
    if not depth or len(counts) < 2 or counts.sum() < LEAST_REVIEWS:
        return []
    if not has_change(counts, sizes, level):
        return []
    edges = sorted({0, *_locate(counts, sizes), len(counts)})
    cuts: list[int] = []
    for start, end in pairwise(edges):
        inner = _cut(counts[start:end], sizes[start:end], level, depth - 1)
        cuts += [start, *(start + cut for cut in inner)]
    return cuts[1:]


def _locate(counts: numpy.ndarray, sizes: numpy.ndarray) -> tuple[int, int]:
    """Return the likeliest window of a higher rate. In doubt, it runs to an end of the data."""
    starts, ends = numpy.triu_indices(len(counts) + 1, 1)
    inside = sum_windows(counts, starts, ends), sum_windows(sizes, starts, ends)
    scores = excess_evidence(*inside, counts.sum(), sizes.sum())
    best = (scores + _TO_HAVE_ENDED * ((starts == 0) | (ends == ends[-1]))).argmax()
    return int(starts[best]), int(ends[best])
