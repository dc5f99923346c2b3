"""The few statistics that the report's claims rest on."""

import math

import numpy

Z_95 = 1.959964


def wilson(count: int, total: int) -> tuple[float, float]:
    """Return Wilson's 95% interval for a share."""
    if not total:
        return 0.0, 1.0
    centre = (count + Z_95**2 / 2) / (total + Z_95**2)
    margin = Z_95 * math.sqrt(count * (total - count) / total + Z_95**2 / 4) / (total + Z_95**2)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)


def fisher(count: int, size: int, all_count: int, total: int) -> float:
    """Return how likely a group's count is by chance: Fisher's exact test, the nearer tail doubled.

    The group has `size` of the `total` reviews, and `count` of the `all_count` that say something.
    """
    if count * total < all_count * size:
        count, all_count = size - count, total - all_count
    others = total - all_count
    first = (
        _log_choose(all_count, count) + _log_choose(others, size - count) - _log_choose(total, size)
    )
    k = numpy.arange(count, min(size, all_count), dtype="float64")
    ratios = numpy.log((all_count - k) * (size - k)) - numpy.log((k + 1) * (others - size + k + 1))
    return min(2 * (math.exp(first) + numpy.exp(first + ratios.cumsum()).sum()), 1.0)


def regress(
    features: list[numpy.ndarray], values: numpy.ndarray
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Fit values to yes-or-no features by least squares: each one's effect, and its standard error.

    Each feature is the sorted indices at which it holds. The errors allow for unequal variances
    (HC1), and the work goes in blocks so that memory does not grow with the reviews.
    """
    size, width = len(values), len(features) + 1

    def block(start: int) -> tuple[numpy.ndarray, numpy.ndarray]:
        y = values[start : start + 20_000].astype("float64")
        X = numpy.zeros((len(y), width))
        X[:, -1] = 1
        for column, indices in enumerate(features):
            low, high = indices.searchsorted([start, start + len(y)])
            X[indices[low:high] - start, column] = 1
        return X, y

    starts = range(0, size, 20_000)
    inverse = numpy.linalg.pinv(sum(X.T @ X for X, _ in map(block, starts)))
    effects = inverse @ sum(X.T @ y for X, y in map(block, starts))
    spread = sum((X.T * (y - X @ effects) ** 2) @ X for X, y in map(block, starts))
    variances = numpy.diag(inverse @ spread @ inverse) * size / max(size - width, 1)
    return effects[:-1], numpy.sqrt(abs(variances[:-1]))


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
