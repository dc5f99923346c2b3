"""Which reviews a figure is of. The page's scripts read the same queries from its links."""

import datetime
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import urlencode

from ..themes import OVERALL
from .masking import mask

_PREFIXES = {"group": "by.", "outside": "not."}


class Label(NamedTuple):
    """What a judgement says."""

    topic: str | None
    theme: str | None
    category: str | None
    request: bool
    polarity: str

    @staticmethod
    @lru_cache(maxsize=10_000)
    def of(values: tuple) -> "Label":
        """Take a judgement's values. Names are made of people's words, so they too are masked."""
        return Label(*(mask(value) if isinstance(value, str) else value for value in values))  # type: ignore[arg-type]

    @property
    def is_specific(self) -> bool:
        """Whether it is more than a bare verdict, such as "terrible". It need have no topic."""
        return bool(self.theme or self.category or self.topic != OVERALL)


class Query(NamedTuple):
    """Conditions that must all hold. The first six must hold of one and the same judgement."""

    topic: str | None = None
    theme: str | None = None
    """An empty name stands for the judgements that have no theme."""
    category: str | None = None
    request: bool = False
    polarity: str | None = None
    specific: bool = False
    since: datetime.date | None = None
    until: datetime.date | None = None
    lowest: float | None = None
    highest: float | None = None
    group: tuple[str, str] | None = None
    """A column, and a value in it."""
    outside: tuple[str, str] | None = None
    """A group that the review is not in."""
    undated: bool = False
    unrated: bool = False
    unexplained: bool = False
    """The review has no specific complaint."""
    left_out: str | None = None
    """Takes the rows that were left out for this reason, in place of those that count."""

    @property
    def about(self) -> "Query":
        """Its conditions on a judgement."""
        return Query(
            self.topic, self.theme, self.category, self.request, self.polarity, self.specific
        )

    def accepts(self, label: Label) -> bool:
        """Tell whether a judgement meets its conditions."""
        has_theme = label.category is None and self.theme == (label.theme or "")
        return (
            self.topic in (None, label.topic)
            and (self.theme is None or has_theme)
            and self.category in (None, label.category)
            and self.polarity in (None, label.polarity)
            and label.request >= self.request
            and label.is_specific >= self.specific
        )

    def where(self, **conditions: Any) -> "Query":
        """Return it with further conditions."""
        return self._replace(**conditions)

    def meeting(self, other: "Query") -> "Query":
        """Return it with another's conditions, which are of other kinds."""
        return self._replace(**other._conditions())

    @property
    def address(self) -> str:
        """Its conditions, as they are spelt in the page's address."""
        pairs = [
            (_PREFIXES[name] + value[0], value[1]) if name in _PREFIXES else (name, _spell(value))
            for name, value in self._conditions().items()
        ]
        return urlencode(pairs)

    def _conditions(self) -> dict[str, Any]:
        pairs = self._asdict().items()
        return {name: value for name, value in pairs if value is not None and value is not False}


ALL = Query()


def _spell(value: Any) -> str:
    return "yes" if value is True else f"{value:g}" if isinstance(value, float) else str(value)
