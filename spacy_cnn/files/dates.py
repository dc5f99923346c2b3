"""Dates as people spell them."""

import datetime
import re
from functools import lru_cache
from typing import Any

import numpy
from dateutil import parser

NO_DATE = 0
ORDERS = ("dmy", "mdy", "ymd")

_TIME = re.compile(
    r"T?\d{1,2}:\d{2}(?::\d{2}(?:[.,]\d+)?)?(?:\s?[ap]\.?m\b\.?)?"
    r"(?: ?Z| ?[-+]\d\d(?::?\d\d)?(?![-/.\d]))?"
    r"|\b\d{1,2}\s?[ap]m\b"
    r"|(?:GMT|UTC) ?[-+\u2212] ?\d{1,2}(?::?\d\d)?"
    r"|[(\[][^\d()\[\]]*[)\]]",  # A zone's name.
    re.IGNORECASE,
)
_NUMERIC = re.compile(r"\D*(\d{1,2})[-/., ]+(\d{1,2})[-/., ]+(\d{4}|\d{2})\D*")
_MONTH = re.compile(
    r"\b(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)(?![^\W\d])",
    re.IGNORECASE,
)
# In the other bundled languages, Italian and Portuguese, where they differ from English.
_FOREIGN_MONTHS = {
    "jan": "januar|jänner|janvier|janv|enero|ene|januari|janeiro|gennaio|gen",
    "feb": "februar|février|févr|febrero|februari|fevereiro|febbraio|fev",
    "mar": "märz|mrz|mars|marzo|maart|mrt|março",
    "apr": "avril|avr|abril|aprile|abr",
    "may": "mai|mayo|mei|maio|maggio|mag",
    "jun": "juni|juin|junio|junho|giugno|giu",
    "jul": "juli|juillet|juil|julio|julho|luglio|lug",
    "aug": "août|agosto|augustus",
    "sep": "septembre|septiembre|setembro|settembre",
    "oct": "oktober|okt|octobre|octubre|outubro|ottobre|ott",
    "nov": "novembre|noviembre|novembro",
    "dec": "dezember|dez|décembre|déc|diciembre|dic|dezembro|dicembre",
}
_FOREIGN_MONTH = re.compile(
    "|".join(rf"\b(?P<{month}>{names})\b" for month, names in _FOREIGN_MONTHS.items()),
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"\D*\d{4}([-/.]\d|\d{4}$)")
_CJK_UNITS = str.maketrans("年月日", "-- ")
_YEARS = range(1901, 2200)
_EXCEL_EPOCH = datetime.date(1899, 12, 30).toordinal()
_UNIX_EPOCH = datetime.date(1970, 1, 1).toordinal()
_LONGEST_SPREAD = 25 * 365  # Days of the month, misread as years, spread wider than this.


def read_date(value: Any) -> tuple[int, ...]:
    """Return a date's ordinal read in each of the `ORDERS`: `NO_DATE` where impossible.

    They differ only for all-number dates such as 01/02/2024, which the column must settle.
    """
    if isinstance(value, datetime.date):
        day = value.toordinal() if value.year in _YEARS else NO_DATE
        return (_unless_default(day),) * len(ORDERS)
    return _read(_TIME.sub(" ", str(value)[:100]).translate(_CJK_UNITS).strip())


def find_order(readings: numpy.ndarray) -> str:
    """Tell a column's order from `read_date` of each of its dates, or say why it cannot be told."""
    days = dict(zip(ORDERS, readings.T, strict=True))
    # The days that the dates span if the year comes first, and if it comes last.
    first, last = _spread(readings[:, 2]), _spread(readings[:, :2])
    years, others = (part[part != NO_DATE] for part in (readings[:, 2], readings[:, :2]))
    # Misread, a few days of the month become years that are both more scattered and longer ago.
    is_scattered = first > 3 * last and others.size and years.min() < others.min()
    if is_scattered or first > max(last, _LONGEST_SPREAD):
        del days["ymd"]
    is_dated = numpy.any(list(days.values()), axis=0)
    fitting = [order for order, ordinals in days.items() if ordinals[is_dated].all()]
    if "ymd" in fitting and first <= _LONGEST_SPREAD < last:
        return "ymd"
    if not fitting:
        raise ValueError(
            "The dates put the day, month and year in different orders. Spell them one way, or "
            "set the date order (--date-order)."
        )
    differs = numpy.ptp([days[order] for order in fitting], axis=0).nonzero()[0]
    if differs.size:
        options = (
            f"{datetime.date.fromordinal(days[order][differs[0]]):%d %b %Y} ({order})"
            for order in fitting
        )
        raise ValueError(
            f"The dates are ambiguous: one could be {' or '.join(options)}. Set the date order "
            "(--date-order)."
        )
    return fitting[0]


def _unless_default(day: int) -> int:
    """Drop 1 January 1970, which programs write where they have no date."""
    return NO_DATE if day == _UNIX_EPOCH else day


def _spread(days: numpy.ndarray) -> int:
    return int(numpy.ptp(days[days != NO_DATE])) if days.any() else 0


@lru_cache(maxsize=20_000)
def _read(text: str) -> tuple[int, ...]:
    text = _FOREIGN_MONTH.sub(lambda match: str(match.lastgroup), text)
    text = re.sub(r"(?<=\d)(er\b|\.(?= [a-zA-Z]))", "", text)  # As in "1er mai" and "1. Mai".
    if (match := _NUMERIC.fullmatch(text)) and not _MONTH.search(text):
        a, b, c = match.groups()
        return _ordinal(c, b, a), _ordinal(c, a, b), _ordinal(a, b, c)
    return (_unless_default(_read_unambiguous(text)),) * len(ORDERS)


def _read_unambiguous(text: str) -> int:
    # Excel's days; Unix seconds, or their thousandths, millionths or billionths.
    if re.fullmatch(r"(\d{5}|\d{9,10}|\d{12,13}|\d{16}|\d{19})(\.\d*)?", text):
        number = int(float(text))
        if number < 10**5:
            return _EXCEL_EPOCH + number
        while number >= 10**10:
            number //= 1000
        return _UNIX_EPOCH + number // 86_400
    if not (_MONTH.search(text) or _YEAR_FIRST.match(text)):  # The parser would make a month up.
        return NO_DATE
    try:
        day = parser.parse(text, default=datetime.datetime(1, 1, 1), fuzzy=True, ignoretz=True)
    except (ValueError, ArithmeticError):
        return NO_DATE
    return day.toordinal() if day.year in _YEARS else NO_DATE


def _ordinal(year: str, month: str, day: str) -> int:
    number = int(year) + (0 if len(year) != 2 else 2000 if int(year) < 69 else 1900)
    try:
        ordinal = datetime.date(number, int(month), int(day)).toordinal()
    except ValueError:
        return NO_DATE
    return _unless_default(ordinal) if number in _YEARS and len(day) <= 2 else NO_DATE
