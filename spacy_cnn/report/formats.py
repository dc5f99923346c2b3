"""How figures are spelt for readers. `scripts/formats.js` spells them alike when it recounts."""

import datetime
import math
from collections.abc import Callable

_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905


def decimals(value: float, places: int) -> str:
    """Spell a number, rounding a half up."""
    rounded = math.floor(value * 10**places + 0.5 + 1e-9) / 10**places
    return f"{rounded:.{places}f}".replace("-", "−")


def percent(share: float) -> str:
    """Spell a share, with a decimal if it is small. Only none is 0%, and only all is 100%."""
    if 0 < share < 0.0005 or 0.995 <= share < 1:
        return "<0.1%" if share < 0.5 else ">99%"
    return decimals(100 * share, 1 if 0 < share < 0.0995 else 0) + "%"


def day(date: datetime.date) -> str:
    """Spell a date so that no reader can mistake its order."""
    return f"{date.day} {_MONTHS[date.month - 1]} {date.year}"


def span(first: datetime.date, last: datetime.date) -> str:
    """Spell a period, saying its month and year once where it can."""
    shared = 0 if first.year != last.year else 1 if first.month != last.month else 2
    start = " ".join(day(first).split()[: 3 - shared])
    return day(last) if first == last else f"{start} to {day(last)}"


FORMATS: dict[str, Callable] = {
    "decimals": decimals,
    "percent": percent,
    "number": "{:,}".format,
    "plain": "{:g}".format,
    "day": day,
    "span": span,
}
"""The templates' filters."""
