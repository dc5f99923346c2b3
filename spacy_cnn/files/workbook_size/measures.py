"""What is measured of a workbook, in any format."""

from collections.abc import Collection, Iterator, Mapping
from itertools import islice, pairwise
from typing import NamedTuple

import numpy

_CELLS_A_VALUE = 20


class Span(NamedTuple):
    """The rectangle around a sheet's values. Rows and columns are counted from 1."""

    cells: int
    values: int
    last_row: int
    last_column: int

    @property
    def spare_cells(self) -> int:
        """The cells beyond what its values would fill in any real table."""
        return max(self.cells - _CELLS_A_VALUE * self.values, 0)


class Measures(NamedTuple):
    """Each sheet's span, and the bytes in the copies of values that are stored only once."""

    spans: list[Span]
    copied_bytes: int


def span_around(rows: Collection[int], columns: Collection[int], values: int) -> Span:
    """Return the span of some values that lie in these rows and columns."""
    if not values:
        return Span(0, 0, 0, 0)
    height, width = max(rows) - min(rows) + 1, max(columns) - min(columns) + 1
    return Span(height * width, values, max(rows), max(columns))


def cut(cells: numpy.ndarray, edges: numpy.ndarray) -> list[slice]:
    """Cut the cells' sorted places at the sheets' edges, leaving out the sheets that have none."""
    indices = dict.fromkeys([0, *cells.searchsorted(edges).tolist(), len(cells)])
    return [slice(start, end) for start, end in pairwise(indices)]


def count_copied_bytes(uses: Mapping[int, int], lengths: Iterator[int]) -> int:
    """Multiply shared strings' lengths by their uses, by index, reading no more than is needed."""
    needed = islice(lengths, max(uses, default=-1) + 1)
    return sum(length * uses.get(index, 0) for index, length in enumerate(needed))
