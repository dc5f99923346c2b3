"""Dates as people spell them."""

import datetime
import re
from functools import lru_cache
from typing import Any

from dateutil import parser

NO_DATE = 0

_TIME = re.compile(
    r"T?\d{1,2}:\d{2}(?::\d{2}(?:[.,]\d+)?)?(?: ?[ap]\.?m\b\.?)?(?: ?Z| ?[-+]\d\d:?\d\d)?"
    r"|\b\d{1,2} ?[ap]m\b",
    re.IGNORECASE,
)
_NUMERIC = re.compile(r"\D*(\d{1,2})[-/., ]+(\d{1,2})[-/., ]+(\d{4}|\d{2})\D*")
_MONTH = re.compile(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"\D*\d{4}([-/.]\d|\d{4}$)")
_EXCEL_EPOCH = datetime.date(1899, 12, 30).toordinal()
_UNIX_EPOCH = datetime.date(1970, 1, 1).toordinal()


def read_date(value: Any) -> tuple[int, int]:
    """Return a date's ordinal read day first, and read month first: `NO_DATE` where impossible.

    The two differ only for all-number dates such as 01/02/2024, which the column must settle.
    """
    if isinstance(value, datetime.date):
        return value.toordinal(), value.toordinal()
    return _read(_TIME.sub(" ", str(value)[:100]).strip())


@lru_cache(maxsize=20_000)
def _read(text: str) -> tuple[int, int]:
    if (match := _NUMERIC.fullmatch(text)) and not _MONTH.search(text):
        first, second, year = match.groups()
        year = year if len(year) == 4 else ("20" if year < "69" else "19") + year
        return _ordinal(year, second, first), _ordinal(year, first, second)
    day = _read_unambiguous(text)
    return day, day


def _read_unambiguous(text: str) -> int:
    if re.fullmatch(
        r"(\d{5}|\d{9,10}|\d{12,13})(\.\d*)?", text
    ):  # Excel's days; Unix seconds or milliseconds.
        number = int(float(text))
        return (
            _EXCEL_EPOCH + number
            if number < 10**5
            else _UNIX_EPOCH + number // (86_400 if number < 10**10 else 86_400_000)
        )
    if not (_MONTH.search(text) or _YEAR_FIRST.match(text)):  # The parser would make a month up.
        return NO_DATE
    try:
        day = parser.parse(text, default=datetime.datetime(1, 1, 1), fuzzy=True, ignoretz=True)
    except (ValueError, OverflowError):
        return NO_DATE
    return day.toordinal() if 1900 < day.year < 2200 else NO_DATE


def _ordinal(year: str, month: str, day: str) -> int:
    try:
        return datetime.date(int(year), int(month), int(day)).toordinal()
    except ValueError:
        return NO_DATE
