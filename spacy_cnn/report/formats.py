"""How figures are spelt for readers."""

import datetime
from collections.abc import Callable


def percent(share: float) -> str:
    """Spell a share, with a decimal if it is small."""
    if share >= 0.0995 or share == 0:
        return f"{share:.0%}"
    return f"{share:.1%}" if share >= 0.0005 else "<0.1%"


def day(date: datetime.date) -> str:
    """Spell a date so that no reader can mistake its order."""
    return f"{date.day} {date:%b %Y}"


FORMATS: dict[str, Callable] = {"percent": percent, "number": "{:,}".format, "day": day}
"""The templates' filters."""
