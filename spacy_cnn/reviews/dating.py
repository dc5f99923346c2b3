"""A column of dates, whose order of day, month and year is settled once all are read."""

import datetime
from array import array
from typing import Any, NamedTuple

import numpy

from ..files.dates import NO_DATE, ORDERS, find_order, read_date
from ..files.table import is_blank


class Dates(NamedTuple):
    """Each review's day, or NaT; what was left out; and why, if there are no days at all."""

    days: numpy.ndarray
    notes: list[str]
    problem: str | None


def check_order(order: str | None) -> None:
    """Refuse an unknown order of day, month and year."""
    if order and order not in ORDERS:
        raise ValueError(f"The date order is one of {', '.join(ORDERS)}, not {order!r}.")


class DateColumn:
    """The reviews' dates, read in every order."""

    def __init__(self) -> None:
        """Start with no reviews."""
        self._readings = array("i")
        self._unread, self._example = 0, ""

    def add(self, value: Any) -> None:
        """Add a review's cell."""
        readings = (NO_DATE,) * len(ORDERS) if is_blank(value) else read_date(value)
        self._readings.extend(readings)
        if not any(readings) and not is_blank(value):
            self._unread, self._example = self._unread + 1, self._example or str(value)[:40]

    def settle(self, order: str | None) -> Dates:
        """Read the dates in the given order, or else in the one that fits them all."""
        readings = numpy.asarray(self._readings).reshape(-1, len(ORDERS))
        days = numpy.full(len(readings), "NaT", "datetime64[D]")
        if not readings.any():
            problem = f"The dates cannot be read, for instance {self._example!r}."
            return Dates(days, [], problem if self._unread else None)
        try:
            ordinals = readings[:, ORDERS.index(order or find_order(readings))]
        except ValueError as error:
            return Dates(days, [], str(error))
        is_dated, notes = ordinals != NO_DATE, []
        if not is_dated.any():
            return Dates(days, [], f"None of the dates can be read in the order {order}.")
        days[is_dated] = numpy.datetime64(datetime.date.min) + (ordinals[is_dated] - 1)
        if self._unread:
            notes.append(
                f"{self._unread:,} date(s) cannot be read and are left out, such as "
                f"{self._example!r}."
            )
        if order and (lost := (readings.any(axis=1) & ~is_dated).sum()):
            notes.append(f"{lost:,} date(s) do not fit the order {order} and are left out.")
        return Dates(days, notes, None)
