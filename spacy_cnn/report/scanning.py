"""A scan statistic: whether any window of time has a higher rate than chance explains.

It is a test of shares, given each day's number of reviews, so a burst of reviews is no change.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy

from .population import LEAST_REVIEWS
from .statistics import excess_evidence

_STEPS = 48  # Places at which a lasting change is tested.
_FOR_STEPS = 0.25  # Their part of the weight.
_DRAWS = 200
_TAIL = 40  # Counts beyond a window's critical one that are drawn.
_MARGIN = 1.4  # The estimate of a p-value is multiplied by this, to cover its own error.
_DOUBTFUL = 5.0  # Only a score this near to the level's logarithm needs its p-value worked out.


class Windows(NamedTuple):
    """Ranges of cells, with weights that add up to 1."""

    starts: numpy.ndarray
    ends: numpy.ndarray
    weights: numpy.ndarray


def sum_windows(values: numpy.ndarray, starts: numpy.ndarray, ends: numpy.ndarray) -> numpy.ndarray:
    """Return the sum of the values in each range of the last axis."""
    sums = numpy.insert(values.cumsum(-1), 0, 0, axis=-1)
    return sums[..., ends] - sums[..., starts]


def has_change(counts: numpy.ndarray, sizes: numpy.ndarray, level: float) -> bool:
    """Tell whether shuffling the reviews would give so high a score less often than `level`.

    The score is the greatest, over the windows, of the log likelihood ratio plus the log weight.
    """
    starts, ends, weights = windows = list_windows(len(counts))
    inside, size = sum_windows(counts, starts, ends), sum_windows(sizes, starts, ends)
    scores = excess_evidence(inside, size, counts.sum(), sizes.sum()) + numpy.log(weights)
    best = numpy.where(inside >= LEAST_REVIEWS, scores, -numpy.inf).argmax()
    if inside[best] < LEAST_REVIEWS or scores[best] < -numpy.log(level) - _DOUBTFUL:
        return False
    if scores[best] > -numpy.log(level) + _DOUBTFUL:
        return True
    return _MARGIN * estimate_p(scores[best], int(counts.sum()), sizes, windows, level) < level


def estimate_p(
    score: float, count: int, sizes: numpy.ndarray, windows: Windows, enough: float = 0.0
) -> float:
    """Return the chance that some window reaches a score, when `count` reviews fall at random.

    That is the sum of the windows' own chances, divided by how many reach it together. Importance
    sampling gives the divisor: draw a window by its chance, and then reviews such that it does.
    If the sum is already below `enough`, or far above it, it is returned as it is.
    """
    from scipy.stats import hypergeom

    starts, ends, weights = windows
    size, total = sum_windows(sizes, starts, ends), int(sizes.sum())
    critical = _find_critical(score - numpy.log(weights) - 1e-9, size, count, total)
    # Summing thousands of tails is slow. Each falls a little faster than this geometric series.
    first, second = numpy.exp(hypergeom.logpmf([critical, critical + 1], total, count, size))
    chances = first**2 / numpy.maximum(first - second, first**2 + 1e-300)
    if not enough / _MARGIN < chances.sum() < (30 * enough or numpy.inf):
        return float(chances.sum())
    generator = numpy.random.default_rng(0)
    drawn = generator.choice(len(chances), _DRAWS, p=chances / chances.sum())
    beyond = critical[drawn, None] + numpy.arange(_TAIL)
    tails = numpy.exp(hypergeom.logpmf(beyond, total, count, size[drawn, None]))
    shuffled = numpy.zeros((_DRAWS, len(sizes)), "int64")
    for row, window, tail in zip(shuffled, drawn, tails, strict=True):
        inside = critical[window] + generator.choice(_TAIL, p=tail / tail.sum())
        is_inside = numpy.zeros(len(sizes), bool)
        is_inside[starts[window] : ends[window]] = True
        row[is_inside] = generator.multivariate_hypergeometric(sizes[is_inside], inside)
        row[~is_inside] = generator.multivariate_hypergeometric(sizes[~is_inside], count - inside)
    together = (sum_windows(shuffled, starts, ends) >= critical).sum(1)
    return float(chances.sum() * (1 / together).mean())


def _find_critical(
    evidence: numpy.ndarray, size: numpy.ndarray, count: int, total: int
) -> numpy.ndarray:
    """Return the least count that gives each window its evidence, or one more than it can hold."""
    low, high = size * count // total, numpy.minimum(size, count) + 1
    while (high - low > 1).any():
        middle = (low + high) // 2
        is_enough = (excess_evidence(middle, size, count, total) >= evidence) & (middle > low)
        low, high = numpy.where(is_enough, low, middle), numpy.where(is_enough, middle, high)
    return numpy.maximum(high, LEAST_REVIEWS)


@lru_cache(maxsize=64)
def list_windows(cells: int) -> Windows:
    """Return windows that reach an end, for steps, and others whose lengths grow by a quarter.

    Most weight goes to those of about a twentieth of the cells. Longer ones hold more evidence, and
    shorter ones are too many.
    """
    cuts = numpy.unique(numpy.linspace(1, cells - 1, _STEPS).round().astype(int))
    starts, ends = [cuts, 0 * cuts], [0 * cuts + cells, cuts]
    weights = [numpy.full(2 * len(cuts), _FOR_STEPS / (2 * len(cuts)))]
    lengths = numpy.unique((1.25 ** numpy.arange(40)).round().astype(int))
    lengths = lengths[lengths < cells]
    parts = 1 / (1 + numpy.log(20 * lengths / cells) ** 2)
    for length, part in zip(lengths, (1 - _FOR_STEPS) * parts / parts.sum(), strict=True):
        firsts = numpy.arange(cells - length, -1, -max(length // 8, 1))
        starts.append(firsts)
        ends.append(firsts + length)
        weights.append(numpy.full(len(firsts), part / len(firsts)))
    return Windows(*map(numpy.concatenate, (starts, ends, weights)))
