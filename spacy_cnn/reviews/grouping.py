"""The groups that each review is in, such as its branch and its version."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..files.text import replace_surrogates
from .columns import SOURCE_FILE, Columns
from .identity import MOST_GROUPS, check_group_count, group_key, group_name


class GroupColumns:
    """Names each row's groups, by the first spelling that was met of each."""

    def __init__(self, named: Sequence[str] | None) -> None:
        """Take the columns that the user named, or None for the likely ones."""
        self.named = None if named is None else list(map(replace_surrogates, named))
        self._spellings: dict[str, dict[str, str]] = {column: {} for column in self.named or ()}

    @property
    def columns(self) -> list[str]:
        """Those that were met, without any likely one that had too many values."""
        return [column for column, met in self._spellings.items() if len(met) <= MOST_GROUPS]

    def read(self, fields: Mapping[str, Any], columns: Columns) -> dict[str, str]:
        """Return a row's group in each column. A blank cell's is ""."""
        groups = {}
        for column, key in self._find_keys(fields, columns).items():
            met = self._spellings.setdefault(column, {})
            if len(met) <= MOST_GROUPS:
                name = group_name(fields.get(key))
                groups[column] = met.setdefault(group_key(name), name)
            if self.named:
                check_group_count(len(met), column)
        return groups

    def _find_keys(self, fields: Mapping[str, Any], columns: Columns) -> dict[str, str]:
        """Return each column's name in this row, as files may spell it differently."""
        if self.named is None:
            likely = [*columns.likely_groups, *[SOURCE_FILE] * (SOURCE_FILE in fields)]
            return {replace_surrogates(name): name for name in likely}
        given, found = (
            [name for name in names if name != SOURCE_FILE]
            for names in (self.named, columns.groups)
        )
        return {name: name for name in self.named} | dict(zip(given, found, strict=False))
