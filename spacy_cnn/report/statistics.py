"""The few statistics that the report's claims rest on.

SciPy is slow to import, so it is loaded only when a test may succeed.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy

FALSE_ALARMS = 0.01
"""The most often that a section may report anything from data in which there is nothing."""

_Z_95 = 1.959964
_COMMON = 0.02  # Subjects that have this share of the reviews, or more, weigh alike.
_SLACK = 6.0  # A tail is never this many powers of e smaller than its likelihood ratio suggests.


class Share(NamedTuple):
    """A number of reviews out of a total."""

    reviews: int
    total: int

    @property
    def value(self) -> float:
        """The share, from 0 to 1."""
        return self.reviews / max(self.total, 1)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval."""
        count, total, z = self.reviews, self.total, _Z_95
        if not total:
            return 0.0, 1.0
        centre = (count + z**2 / 2) / (total + z**2)
        margin = z * math.sqrt(count * (total - count) / total + z**2 / 4) / (total + z**2)
        return max(centre - margin, 0.0), min(centre + margin, 1.0)


class Effects(NamedTuple):
    """Coefficients, their standard errors, and the degrees of freedom of each."""

    values: numpy.ndarray
    errors: numpy.ndarray
    freedom: numpy.ndarray


def excess_evidence(counts: Any, sizes: Any, all_count: Any, total: Any) -> numpy.ndarray:
    """Return the log likelihood ratio for each part's having a higher rate than the rest, or 0.

    A part has `sizes` of the `total` reviews, and `counts` of the `all_count` that say something.
    """

    def fit(count: Any, size: Any) -> Any:
        return _x_log_x(count) + _x_log_x(size - count) - _x_log_x(size)

    ratios = fit(counts, sizes) + fit(all_count - counts, total - sizes) - fit(all_count, total)
    is_higher = numpy.multiply(counts, total, dtype="float64") > numpy.multiply(
        sizes, all_count, dtype="float64"
    )
    return numpy.where(is_higher, ratios, 0.0)


def is_excess(counts: Any, sizes: Any, all_count: Any, total: Any, levels: Any) -> numpy.ndarray:
    """Tell which parts have more than chance explains: Fisher's exact test, on one side."""
    arrays = numpy.broadcast_arrays(*numpy.atleast_1d(counts, sizes, all_count, total, levels))
    evidence = excess_evidence(*arrays[:4])
    passes = (evidence > 0) & (evidence + _SLACK > -numpy.log(arrays[4]))
    if passes.any():
        from scipy.stats import hypergeom

        counts, sizes, all_count, total, levels = (array[passes] for array in arrays)
        passes[passes] = hypergeom.sf(counts - 1, total, all_count, sizes) < levels
    return passes


def regress(features: Sequence[numpy.ndarray], values: numpy.ndarray) -> Effects:
    """Fit values to yes-or-no features, each the indices at which it holds, by least squares.

    An error is the greater of the classical one and White's (HC1). Alone, White's is far too small
    for a rare feature whose few values happen to agree.
    """
    from scipy import sparse

    size, columns = len(values), [*features, numpy.arange(len(values))]
    counts = numpy.array([len(column) for column in columns])
    ends = numpy.append(0, counts.cumsum())
    X = sparse.csc_array(
        (numpy.ones(ends[-1]), numpy.concatenate(columns), ends), (size, len(columns))
    )
    inverse = numpy.linalg.pinv((X.T @ X).toarray(), hermitian=True)
    effects = inverse @ (X.T @ values)
    squares = (values - X @ effects) ** 2 * size / max(size - len(columns), 1)
    white = numpy.diag(inverse @ (X.T @ (sparse.diags_array(squares) @ X)).toarray() @ inverse)
    errors = numpy.sqrt(abs(numpy.maximum(white, numpy.diag(inverse) * squares.mean())))
    freedom = numpy.maximum(numpy.minimum(counts, size - counts) - 1, 1)
    return Effects(effects[:-1], errors[:-1], freedom[:-1])


def compare_within(counts: numpy.ndarray, sizes: numpy.ndarray) -> tuple[float, float]:
    """Return the rise of a share within groups, with Mantel and Haenszel's weights, and its error.

    Both arrays have the shape (2, groups): before, and after. The error is infinite if no group
    is in both periods.
    """
    totals = numpy.maximum(sizes.sum(0), 1)
    weights = sizes[0] / totals * sizes[1]
    if not weights.any():
        return 0.0, math.inf
    earlier, later = counts / numpy.maximum(sizes, 1)
    rates = (counts.sum(0) + 0.5) / (totals + 1)
    rise = weights @ (later - earlier) / weights.sum()
    return float(rise), math.sqrt(weights @ (rates * (1 - rates))) / weights.sum()


def share_out(level: float, counts: Sequence[int], total: int) -> list[float]:
    """Part a level of error among subjects, as in Bonferroni's rule, by their numbers of reviews.

    Hundreds of rare themes then take little power from the common ones. The tests stay exact, as
    they take those numbers as given.
    """
    weights = numpy.minimum(counts, max(_COMMON * total, 1))
    return (level * weights / max(weights.sum(), 1)).tolist()


def _x_log_x(x: Any) -> Any:
    return x * numpy.log(numpy.maximum(x, 1))
