"""What each complaint costs in rating."""

from typing import NamedTuple

import numpy

from ..annotations.aspects import NEGATIVE
from .population import LEAST_REVIEWS, Population
from .queries import ALL
from .statistics import FALSE_ALARMS, is_excess, regress, share_out
from .subjects import ANY_COMPLAINT, Subject, list_headlines

_MOST_SUBJECTS = 300
_MOST_BOUNDS = 4


class Cost(NamedTuple):
    """How much lower a review with one complaint is rated, its other complaints being equal."""

    subject: Subject
    points: float
    margin: float
    """Half the width of the 95% interval."""
    off_the_mean: float
    """The points, times the share of rated reviews that have the complaint."""


def find_costs(population: Population) -> list[Cost]:
    """Return the complaints that surely go with lower ratings, the costliest in all first.

    An exact test decides whether one does, as it holds however skewed the ratings are. A regression
    on all complaints must then agree, so that none is blamed for the company that it keeps.
    """
    stars = population.summary.stars
    rated = population.select(ALL)
    rated = rated[~numpy.isnan(stars[rated])]
    places = numpy.full(len(stars), -1, "int32")
    places[rated] = numpy.arange(len(rated))

    def find(subject: Subject) -> numpy.ndarray:
        found = places[population.select(subject.query)]
        return found[found >= 0]

    features = {s: find(s) for s in list_headlines(population.summary, NEGATIVE)[:_MOST_SUBJECTS]}
    features = {s: rows for s, rows in features.items() if LEAST_REVIEWS <= len(rows) < len(rated)}
    values, columns = stars[rated], list(features.values())
    levels = share_out(FALSE_ALARMS, list(map(len, columns)), len(rated))
    is_lower = _test_exactly(columns, values, levels) if features else []
    if not any(is_lower):
        return []

    from scipy.stats import t

    others = numpy.setdiff1d(find(ANY_COMPLAINT), numpy.concatenate(columns))
    effects, errors, freedom = regress([*columns, others], values)
    is_sure = effects < t.ppf([*levels, FALSE_ALARMS], freedom) * errors - 1e-9
    margins = t.ppf(0.975, freedom) * errors
    costs = [
        Cost(subject, -effects[i], margins[i], -effects[i] * len(rows) / len(rated))
        for i, (subject, rows) in enumerate(features.items())
        if is_lower[i] and is_sure[i]
    ]
    return sorted(costs, key=lambda cost: -cost.off_the_mean)


def _test_exactly(
    features: list[numpy.ndarray], values: numpy.ndarray, levels: list[float]
) -> list[bool]:
    """Tell which features have too many of the ratings at or below any of a few bounds."""
    bounds = numpy.unique(values)[:-1]
    if len(bounds) > _MOST_BOUNDS:
        parts = numpy.linspace(0.1, 0.7, _MOST_BOUNDS)
        bounds = numpy.unique(numpy.quantile(values, parts, method="lower").clip(max=bounds[-1]))
    is_low = values[:, None] <= bounds
    lows, tries = is_low.sum(0), max(len(bounds), 1)
    return [
        bool(is_excess(is_low[rows].sum(0), len(rows), lows, len(values), level / tries).any())
        for rows, level in zip(features, levels, strict=True)
    ]
