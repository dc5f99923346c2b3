"""Checking each row against the columns that were chosen from a table's first rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from typing import Any

from ..files.nested import flatten
from ..files.table import HEAD_ROWS, Table, normalize_name
from . import column_names
from .column_values import Sample, sample_columns
from .columns import Columns, Wanted
from .placeholders import is_placeholder

_SENTENCE_SPACES = 3


class ColumnTracker:
    """Follows one table's rows, whose keys may change in JSON, and counts the text left unread."""

    def __init__(self, table: Table, columns: Columns, wanted: Wanted) -> None:
        """Note which columns surely hold text, and which surely do not."""
        self.columns = columns
        self.unread: Counter[str] = Counter()
        """For each column that is not analysed, its cells that hold text."""
        self._wanted = wanted
        rows = (row.fields for row in islice(table.rows(), HEAD_ROWS) if not row.error)
        samples = sample_columns(rows)
        self._known = set(samples)
        self._passed_over = {name for name in samples if _is_not_text(name, samples[name])}
        self._text_columns = {name for name in samples if _is_text(name, samples[name])}
        self._keys: tuple[str, ...] = ()
        self._row_columns, self._used = columns, set(columns.used)

    def follow(self, fields: Mapping[str, Any]) -> Columns:
        """Return a row's columns, and count the text in its others."""
        if (keys := tuple(fields)) != self._keys:
            self._keys, self._row_columns = keys, self._adapt(keys)
            self._used = set(self._row_columns.used)
        flat = flatten(fields) if dict in map(type, fields.values()) else fields
        for name, value in flat.items():
            if name in self._used or not isinstance(value, str | list):
                continue
            if name in self._text_columns and isinstance(value, str):
                is_unread = bool(value.strip()) and not is_placeholder(value)
            else:
                is_unread = name not in self._passed_over and _holds_sentence(value)
            if is_unread:
                self.unread[name] += 1
        return self._row_columns

    def _adapt(self, keys: Sequence[str]) -> Columns:
        """Match keys that are spelt another way, and take in texts under new but usual names."""
        used = set(self.columns.used)
        others = {normalize_name(key): key for key in keys if key not in used}
        missing = (name for name in used if name not in keys)
        columns = self.columns.renamed(
            {name: others.get(normalize_name(name), name) for name in missing}
        )
        new_keys = [key for key in keys if key not in self._known and key not in columns.used]
        new_texts = [] if self._wanted.texts else filter(column_names.is_usual_text, new_keys)
        return columns._replace(more_texts=(*columns.more_texts, *new_texts))


def _is_text(name: str, sample: Sample) -> bool:
    """Tell a column in which even one word is text."""
    if column_names.is_usual_text(name) or normalize_name(name) in column_names.TITLE:
        return sample.mean_words > 0
    return sample.is_free_text and not column_names.is_metadata(name)


def _is_not_text(name: str, sample: Sample) -> bool:
    """Tell addresses, dates, codes and categories, which may all have several words."""
    is_category = len(sample.values) >= 20 and not sample.is_free_text
    has_no_words = bool(sample.values) and not sample.mean_words
    return column_names.is_metadata(name) or is_category or has_no_words or sample.is_dated


def _holds_sentence(value: Any) -> bool:
    if isinstance(value, list):
        inner = (flatten(item).values() if isinstance(item, dict) else [item] for item in value)
        return any(map(_holds_sentence, chain.from_iterable(inner)))
    return isinstance(value, str) and value.strip().count(" ") >= _SENTENCE_SPACES
