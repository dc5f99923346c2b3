"""Winograd's minimal filtering, which convolves with about half the multiplications.

Four neighbouring outputs, a tile, come from `width + 3` matrix products where the direct way takes
`4 * width` (Lavin and Gray, 2016). Tiles count from the start of their sequence, so that rounding
does not depend on the batch.
"""

from functools import cache
from typing import NamedTuple

import numpy
import torch
from torch import Tensor

TILE = 4
WIDEST = 5
"""A wider filter would need more points, and lose too much to rounding."""

_POINTS = (1, 0, -1, 0.5, -2, 2, -0.5)  # The first must be 1: its product takes the bias.


class _Rows(NamedTuple):
    """Where a convolution's tiles lie."""

    inputs: Tensor
    """(points * tiles,): the rows of the tiles' first inputs, then of their second, and so on."""
    outside: Tensor
    """The indices of the inputs that lie outside their sequence."""
    outputs: Tensor
    """(rows,): the index of each row's result, among (TILE * tiles) that are in the same order."""


class TiledBlock:
    """Convolves a block of rows, with zeros beyond each one's sequence."""

    def __init__(self, positions: numpy.ndarray, lengths: numpy.ndarray) -> None:
        """Take each row's position in its sequence, and that sequence's length.

        Where the block cuts a sequence, the results are wrong as far as a tile can reach.
        """
        self._positions, self._lengths = positions, lengths
        self._rows: dict[tuple[int, int], _Rows] = {}

    def convolve(self, X: Tensor, W: Tensor, b: Tensor, dilation: int = 1) -> Tensor:
        """Convolve (rows, nI) with (nO, width, nI) filters."""
        nO, width, nI = W.shape
        to_inputs, to_filters, to_outputs = _make_transforms(width, W.dtype)
        if (width, dilation) not in self._rows:
            self._rows[width, dilation] = self._find_rows(width, dilation)
        rows, points = self._rows[width, dilation], len(to_inputs)
        filters = (to_filters @ W.transpose(0, 1).reshape(width, -1)).view(points, nO, nI)
        # One name for all the steps frees each one's memory for the next, while it is in cache.
        X = X.index_select(0, rows.inputs).index_fill_(0, rows.outside, 0)
        X = to_inputs @ X.view(points, -1)
        X = torch.bmm(X.view(points, -1, nI), filters.mT)
        X[0].add_(b)
        X = to_outputs @ X.view(points, -1)
        return X.view(-1, nO).index_select(0, rows.outputs)

    def _find_rows(self, width: int, dilation: int) -> _Rows:
        size, before = len(self._positions), width // 2
        places = self._positions // dilation & (TILE - 1)  # Several times faster than `% TILE`.
        is_first = places == 0
        is_first[0] = True  # So that there is a tile, even in the last rows of a sequence.
        firsts = is_first.nonzero()[0]
        steps = dilation * numpy.arange(-before, width + TILE - 1 - before)[:, None]
        inputs, positions = firsts + steps, self._positions[firsts] + steps
        outside = (positions < 0) | (positions >= self._lengths[firsts])
        tiles = (is_first.cumsum() - 1).take(numpy.arange(size) - places * dilation, mode="clip")
        arrays = inputs.clip(0, size - 1).ravel(), outside.ravel().nonzero()[0]
        return _Rows(*map(torch.from_numpy, (*arrays, places * len(firsts) + tiles)))


@cache
def _make_transforms(width: int, dtype: torch.dtype) -> tuple[Tensor, ...]:
    """Return the matrices for a tile's inputs, the filters and the products, by Toom and Cook."""
    size = TILE + width - 1

    def evaluate(coefficients: int) -> numpy.ndarray:
        """Return the matrix that evaluates a polynomial at the points, and last at infinity."""
        powers = numpy.vander(_POINTS[: size - 1], coefficients, increasing=True)
        return numpy.vstack([powers, numpy.eye(coefficients)[-1]])

    matrices = numpy.linalg.inv(evaluate(size)).T, evaluate(width), evaluate(TILE).T
    return tuple(torch.tensor(matrix, dtype=dtype) for matrix in matrices)
