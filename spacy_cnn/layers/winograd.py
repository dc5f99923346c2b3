"""Winograd's minimal filtering, which convolves with about half the multiplications.

Four neighbouring outputs, a tile, come from `width + 3` matrix products where the direct way takes
`4 * width` (Lavin and Gray, 2016). Tiles count from the start of their sequence, so that rounding
does not depend on the batch.
"""

from functools import cache
from typing import NamedTuple

import numpy
import torch
import torch.nn.functional as F
from torch import Tensor

TILE = 4
WIDEST = 5
"""A wider filter would need more points, and lose too much to rounding."""

_POINTS = (1, 0, -1, 2, -2, 0.5, -0.5)  # The first must be 1: its product takes the bias.


class _Sums(NamedTuple):
    """Weighted sums of rows. Both fields are (sums, terms)."""

    rows: numpy.ndarray
    weights: numpy.ndarray

    def of(self, X: Tensor) -> Tensor:
        """Add up the rows of a matrix, which is faster than gathering and then multiplying."""
        rows, weights = torch.from_numpy(self.rows), torch.from_numpy(self.weights).to(X.dtype)
        return F.embedding_bag(rows, X, mode="sum", per_sample_weights=weights)


class _Transforms(NamedTuple):
    """The three matrices of the method."""

    inputs: _Sums
    """From a tile's inputs to its points, without the zeros."""
    filters: Tensor
    """(points, width)"""
    outputs: numpy.ndarray
    """(TILE, points)"""


class TiledBlock:
    """Convolves a block of rows, with zeros beyond each one's sequence."""

    def __init__(self, positions: numpy.ndarray, lengths: numpy.ndarray) -> None:
        """Take each row's position in its sequence, and that sequence's length.

        Where the block cuts a sequence, the results are wrong as far as a tile can reach.
        """
        self._positions, self._lengths = positions, lengths
        self._sums: dict[tuple[int, int], tuple[_Sums, _Sums]] = {}

    def convolve(self, X: Tensor, W: Tensor, b: Tensor, dilation: int = 1) -> Tensor:
        """Convolve (rows, nI) with (nO, width, nI) filters."""
        nO, width, nI = W.shape
        if width == 1:
            return F.linear(X, W[:, 0], b)
        if (width, dilation) not in self._sums:
            self._sums[width, dilation] = self._find_sums(width, dilation)
        to_points, to_outputs = self._sums[width, dilation]
        filters = _make_transforms(width).filters.to(W) @ W.transpose(0, 1).flatten(1)
        products = to_points.of(X).view(len(filters), -1, nI) @ filters.view(-1, nO, nI).mT
        products[0].add_(b)
        return to_outputs.of(products.view(-1, nO))

    def _find_sums(self, width: int, dilation: int) -> tuple[_Sums, _Sums]:
        """Return the sums from rows to (points * tiles), and those from there back to rows."""
        (taps, tap_weights), _, output_weights = _make_transforms(width)
        size, points = len(self._positions), len(taps)
        places = self._positions // dilation & (TILE - 1)  # Several times faster than `% TILE`.
        is_first = places == 0
        is_first[0] = True  # So that there is a tile, even in the last rows of a sequence.
        firsts = is_first.nonzero()[0]
        steps = dilation * (numpy.arange(points) - width // 2)[:, None]
        positions = self._positions[firsts] + steps
        is_inside = (positions >= 0) & (positions < self._lengths[firsts])
        rows = (firsts + steps * is_inside).clip(0, size - 1).astype("int32")
        terms = rows[taps], is_inside[taps] * tap_weights[:, :, None]
        to_points = _Sums(*(array.swapaxes(1, 2).reshape(-1, taps.shape[1]) for array in terms))

        tiles = (is_first.cumsum() - 1).take(numpy.arange(size) - places * dilation, mode="clip")
        products = numpy.arange(points * len(firsts), dtype="int32").reshape(points, -1).T
        return to_points, _Sums(products.take(tiles, 0), output_weights.take(places, 0))


@cache
def _make_transforms(width: int) -> _Transforms:
    """Derive the matrices by Toom and Cook's interpolation."""
    size = TILE + width - 1

    def evaluate(coefficients: int) -> numpy.ndarray:
        """Return the matrix that evaluates a polynomial at the points, and last at infinity."""
        powers = numpy.vander(_POINTS[: size - 1], coefficients, increasing=True)
        return numpy.vstack([powers, numpy.eye(coefficients)[-1]])

    inputs = numpy.linalg.inv(evaluate(size)).T.round(14)
    taps = (inputs == 0).argsort(1, kind="stable")[:, : numpy.count_nonzero(inputs, axis=1).max()]
    weights, outputs = numpy.take_along_axis(inputs, taps, 1), evaluate(TILE).T
    return _Transforms(
        _Sums(taps, weights.astype("float32")),
        torch.tensor(evaluate(width)),
        outputs.astype("float32", order="C"),
    )
