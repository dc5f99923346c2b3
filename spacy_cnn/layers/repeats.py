"""Convolving word vectors, most of which a batch repeats, by multiplying each word's only once."""

import numpy
import torch
from thinc.types import Ragged
from torch import Tensor

from .bridge import Array
from .indexing import sequence_positions
from .primitives import linear, pool, take


class EmbeddedWords(Ragged):
    """Sequences in which each row depends only on its word."""

    def __init__(self, data: Array, lengths: Array, word_keys: numpy.ndarray) -> None:
        """Take also a number for each row, which is the same only for the same word."""
        super().__init__(data, lengths)
        self.word_keys = word_keys


class RepeatedRows:
    """Convolves an entire batch of embedded words."""

    def __init__(self, word_keys: numpy.ndarray, lengths: numpy.ndarray) -> None:
        """Find the first row of each distinct word."""
        _, self._firsts, self._word_ids = numpy.unique(word_keys, True, True)
        self._before = sequence_positions(lengths)
        self._after = lengths.repeat(lengths) - self._before - 1

    def convolve(self, X: Tensor, W: Tensor, b: Tensor, dilation: int = 1) -> Tensor:
        """Multiply each word by each tap of (nO, width, nI) filters, and add up every window's."""
        nO, width, _ = W.shape
        products = linear(take(X, self._firsts), W.transpose(0, 1).flatten(0, 1)).view(-1, nO)
        # A tap outside its sequence reads a last row of zeros.
        products = torch.cat([products, products.new_zeros(1, nO)])
        windows = numpy.empty((len(X), width), "int64")
        for tap in range(width):
            step = dilation * (tap - width // 2)
            is_inside = (self._after if step > 0 else self._before) >= abs(step)
            rows = numpy.roll(self._word_ids, -step) * width + tap
            windows[:, tap] = numpy.where(is_inside, rows, len(products) - 1)
        return pool(products, windows.ravel(), numpy.full(len(X), width), "sum").add_(b)


def find_repeats(Xr: Ragged, X: Array, lengths: numpy.ndarray) -> RepeatedRows | None:
    """Return the repeats in a kernel's input `X`, if they save time and no gradient is wanted."""
    is_on_cpu = isinstance(X, Tensor) and X.is_cpu
    if isinstance(Xr, EmbeddedWords) and is_on_cpu and torch.is_inference_mode_enabled():
        return RepeatedRows(Xr.word_keys, lengths)
    return None
