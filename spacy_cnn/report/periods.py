"""The days, weeks, months, quarters or years into which trends are cut."""

import datetime
from typing import NamedTuple

import numpy

from .queries import ALL, Query
from .summary import Summary

THIN = 10
"""A period with fewer reviews is drawn faintly and sets no scale, unless all have few."""

_MOST_PERIODS = 400
_USUAL_PERIODS = 66
_STRAY = 0.005


class Calendar(NamedTuple):
    """For each unit that suits the dates, its periods' first days and the day after the last."""

    edges: dict[str, numpy.ndarray]
    unit: str
    """The one that charts start with."""
    first: datetime.date
    last: datetime.date
    strays: int
    """Reviews whose dates lie so far from the others' that charts leave them out."""

    def tally(self, summary: Summary, query: Query) -> numpy.ndarray:
        """Count some reviews in each period."""
        days, edges = summary.days[summary.select(query)], self.edges[self.unit]
        places = edges.searchsorted(days[~numpy.isnat(days)], "right")
        return numpy.bincount(places, minlength=len(edges) + 1)[1:-1]

    def place(self, day: datetime.date, part: float = 0) -> float:
        """Return how many periods into a chart a day begins, or a `part` of it has gone."""
        edges = self.edges[self.unit].astype("int64")
        number = numpy.datetime64(day, "D").astype("int64") + part
        return float(numpy.interp(number, edges, numpy.arange(len(edges))))


def make_calendar(summary: Summary) -> Calendar | None:
    """Choose the finest unit whose periods are neither many nor thin. None without two dates."""
    days = summary.days[summary.select(ALL)]
    days = numpy.sort(days[~numpy.isnat(days)])
    if not days.size or days[0] == days[-1]:
        return None
    margin = int(_STRAY * len(days) + 0.9)
    low, high = days[min(margin, len(days) // 4)], days[-1 - min(margin, len(days) // 4)]
    reach = max(high - low, numpy.timedelta64(365, "D"))
    near = days[(days >= low - reach) & (days <= high + reach)]
    edges = _cut(near[0], near[-1])
    edges = {unit: at for unit, at in edges.items() if len(at) <= _MOST_PERIODS or unit == "year"}
    edges = {unit: at for i, (unit, at) in enumerate(edges.items()) if len(at) > 4 or not i}
    suitable = (
        unit
        for unit, at in edges.items()
        if len(at) <= _USUAL_PERIODS and numpy.median(numpy.diff(near.searchsorted(at))) >= 2 * THIN
    )
    unit = next(suitable, "month" if len(edges.get("month", ())) in range(5, 26) else [*edges][-1])
    return Calendar(edges, unit, near[0].item(), near[-1].item(), len(days) - len(near))


def _cut(first: numpy.datetime64, last: numpy.datetime64) -> dict[str, numpy.ndarray]:
    def span(kind: str, step: int, offset: int = 0) -> numpy.ndarray:
        start, end = (int(day.astype(f"datetime64[{kind}]").astype(int)) for day in (first, last))
        numbers = numpy.arange(start - (start + offset) % step, end + step + 1, step)
        return numbers.astype(f"datetime64[{kind}]").astype("datetime64[D]")

    # Weeks begin on Monday, and day 0 is a Thursday.
    days = {"day": span("D", 1), "week": span("D", 7, 3)}
    return days | {"month": span("M", 1), "quarter": span("M", 3), "year": span("Y", 1)}
