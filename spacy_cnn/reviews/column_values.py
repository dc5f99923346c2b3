"""What a sample of a column's values says of its role."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import islice
from typing import Any

from ..files.dates import read_date
from ..files.nested import flatten
from .placeholders import is_placeholder
from .ratings import read_level, read_rating

SAMPLED_ROWS = 5000
"""Rows searched for each column's first values, since open questions are often left blank."""

_VALUES = 200
_START = 500  # Characters kept of each value.
_FEW = 20
_TOO_FEW_TO_RECUR = 8
_OTHER_ANSWERS = 3
_MOST = 0.8
# A few characters of a script without spaces count as one word.
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|(?<!\S)[^\W\d]\S*")


class Sample:
    """A column's first values, by row, without blanks and placeholders."""

    def __init__(self) -> None:
        """Start with no values."""
        self.values: dict[int, Any] = {}
        self.has_records = False
        """Whether it holds lists of objects."""

    def add(self, row_number: int, value: Any) -> None:
        """Keep a value, or its start."""
        if isinstance(value, str):
            if value.strip() and not is_placeholder(value):
                self.values[row_number] = value[:_START]
        elif isinstance(value, list | bytes):
            self.has_records |= any(isinstance(item, dict) for item in value[:1])
        elif value is not None and value == value:
            self.values[row_number] = value

    @cached_property
    def word_counts(self) -> list[int]:
        """The words in each value. A list or an object that was saved as text has none."""
        return [
            len(_WORD.findall(value)) if _is_written(value) else 0 for value in self.values.values()
        ]

    @property
    def mean_words(self) -> float:
        """The words in a value, on average."""
        return sum(self.word_counts) / max(len(self.values), 1)

    @cached_property
    def is_varied(self) -> bool:
        """Whether many values occur only once, where a category's few recur."""
        counts = Counter(self.values.values())
        single = list(counts.values()).count(1)
        return len(self.values) < _TOO_FEW_TO_RECUR or single >= 0.3 * len(self.values)

    @cached_property
    def is_free_text(self) -> bool:
        """Whether people wrote it in their own words, as against picking from a list."""
        if self.mean_words < 1.5 or self.is_dated:
            return False
        texts = [str(value).rstrip() for value in self.values.values()]
        if sum(text.endswith((".", "!", "。")) for text in texts) >= 0.5 * len(texts):
            return self.mean_words >= 2
        has_long = max(self.word_counts) >= 5
        return self.is_varied and (self.mean_words >= 3 or has_long)

    @cached_property
    def is_dated(self) -> bool:
        """Whether most values are dates in a form that could be nothing else."""
        texts = [str(value) for value in islice(self.values.values(), 50)]
        # A bare number could be anything, and 2.1.10 a version.
        plain = (text for text in texts if not re.fullmatch(r"[\d.]{1,7}|\d+(\.\d+)?", text))
        count = sum(_could_be_date(text) for text in plain)
        return count > _MOST * len(texts)

    @property
    def could_be_dated(self) -> bool:
        """Whether most values are dates, counting Unix times and Excel's day numbers."""
        texts = [str(value) for value in islice(self.values.values(), 50)]
        return sum(map(_could_be_date, texts)) > 0.5 * len(texts)

    @property
    def could_be_ratings(self) -> bool:
        """Whether most values are short, and read as ratings."""
        texts = [str(value) for value in self.values.values()]
        count = sum(len(text) <= 40 and read_rating(text) is not None for text in texts)
        return count > 0.5 * len(texts) or self.is_a_scale_of_words

    @cached_property
    def is_a_scale_of_words(self) -> bool:
        """Whether it holds answers such as "Very satisfied", and only a few such as "Not sure"."""
        texts = [str(value) for value in self.values.values()]
        others = [text for text in texts if read_level(text) is None]
        is_listed = len(set(others)) <= _OTHER_ANSWERS and all(len(text) <= 25 for text in others)
        return is_listed and 2 * len(others) < len(texts)

    @property
    def shows_a_scale(self) -> bool:
        """Whether most values could only be ratings, as "4/5" and "★★★" could."""
        texts = [str(value).strip() for value in self.values.values()]
        pattern = r"(?i)(rated )?[\d.,]+ ?((/|out of) ?(5|10)( stars)?|stars?)|[★⭐☆\ufe0f]+|👍|👎"
        return sum(bool(re.fullmatch(pattern, text)) for text in texts) > _MOST * len(texts)

    @property
    def is_like_a_scale(self) -> bool:
        """Whether it has many points of a scale, in words or from 0 to 10, several different."""
        texts = [str(value).strip().removesuffix(".0") for value in self.values.values()]
        points = [text for text in texts if re.fullmatch(r"\d|10", text)]
        points = texts if self.is_a_scale_of_words else points
        return len(points) >= max(_FEW, _MOST * len(texts)) and len(set(points)) >= 3

    @property
    def could_be_groups(self) -> bool:
        """Whether it has short labels, which are neither addresses nor ratings."""
        texts = [str(value) for value in self.values.values()]
        if self.is_like_a_scale or any(re.search(r"\w@\w|://", text) for text in texts):
            return False
        return 0 < sum(map(len, texts)) <= 80 * len(texts)

    def repeats(self, other: "Sample") -> bool:
        """Tell whether it is nearly a copy of another column, such as a cleaned one."""
        rows = [number for number in self.values if number in other.values][:50]
        alike = 0
        for number in rows:
            words, others = (_word_set(sample.values[number]) for sample in (self, other))
            alike += len(words & others) >= _MOST * len(words)
        return alike > _MOST * len(rows) and 2 * len(rows) > min(len(self.values), 50)

    def identifies(self, other: "Sample") -> bool:
        """Tell whether its values nearly always go with one value each of another column."""
        pairs = {(key, other.values[i]) for i, key in self.values.items() if i in other.values}
        return len({key for key, _ in pairs}) >= _MOST * len(pairs)


def sample_columns(rows: Iterable[Mapping[str, Any]]) -> dict[str, Sample]:
    """Sample each column of some rows. A nested value's column is named by its path."""
    samples: dict[str, Sample] = {}
    for number, row in enumerate(rows):
        for name, value in (flatten(row) if dict in map(type, row.values()) else row).items():
            sample = samples.get(name) or samples.setdefault(name, Sample())
            if value != "" and len(sample.values) < _VALUES:
                sample.add(number, value)
    return samples


def _is_written(value: Any) -> bool:
    return isinstance(value, str) and not value.startswith(("['", '["', "{'", '{"', "[{"))


def _could_be_date(text: str) -> bool:
    return 5 <= len(text) <= 70 and len(re.findall(r"[^\W\d]+", text)) <= 9 and any(read_date(text))


def _word_set(value: Any) -> set[str]:
    return set(re.findall(r"\w+", str(value).lower()))
