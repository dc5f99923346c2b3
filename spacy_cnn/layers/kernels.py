"""The tensor operations that the layers share.

A batch is one flat (tokens, width) tensor and the lengths of its sequences, with no padding.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain

import numpy
import torch
import torch.nn.functional as F
from thinc.api import Model
from torch import Tensor

from .bridge import FEW_ROWS, Array, as_index, is_one_short_sequence
from .primitives import join, linear

BLOCK_SIZE = 2048
"""Tokens convolved at once: few enough to stay in a core's cache."""

_GPU_BLOCK_SIZE = 65_536
_ROW_STEP = 64  # The native convolution compiles code for each shape, so keep the shapes few.

Stack = Callable[[Array, Tensor | None], Array]


def convolve(X: Array, W: Array, b: Array, dilation: int = 1) -> Array:
    """Convolve (rows, nI) with (nO, width, nI) filters, with zero padding at both ends.

    A window of even width has its extra row before its middle.
    """
    rows, (nO, width, nI) = X.shape[0], W.shape
    padding = dilation * (width // 2)
    # Each way of forming the windows is the fastest in its own case, by up to a half.
    if width == 1:
        windows = X
    elif isinstance(X, numpy.ndarray):
        extended = numpy.concatenate([X, numpy.zeros((1, nI), X.dtype)])
        windows = extended.take(_window_rows(rows, width, dilation), 0).reshape(rows, width * nI)
    elif rows > FEW_ROWS and X.is_cpu and not W.requires_grad:
        image, filters = X[None, None].permute(0, 3, 1, 2), W[:, None].permute(0, 3, 1, 2)
        return F.conv2d(image, filters, b, 1, (0, padding), (1, dilation))[0, :, 0].T[:rows]
    else:
        padded = torch.constant_pad_nd(X, (0, 0, padding, padding))
        windows = torch.cat([padded.narrow(0, tap * dilation, rows) for tap in range(width)], 1)
    return linear(windows, W.reshape(nO, width * nI), b)


@lru_cache(maxsize=512)
def _window_rows(rows: int, width: int, dilation: int) -> numpy.ndarray:
    """Return the (rows, width) rows of each window, with -1 for those past either end."""
    taps = numpy.arange(rows)[:, None] + dilation * (numpy.arange(width) - width // 2)
    return numpy.where((taps >= 0) & (taps < rows), taps, -1)


def in_blocks(stack: Stack, X: Array, lengths: numpy.ndarray, *, gap: int, reach: int) -> Array:
    """Apply convolutions to a batch as if to each sequence alone, a block at a time.

    Sequences are separated by `gap` rows of zero padding: the reach of the widest single filter.
    `stack` gets a block and the indices of its padding rows (or None), which it must zero again
    between convolutions. Blocks overlap by `reach`, the reach of the entire stack.
    """
    if is_one_short_sequence(lengths):
        return stack(X, None)
    size, step = X.shape[0], BLOCK_SIZE if X.is_cpu else _GPU_BLOCK_SIZE
    if not size or (size <= step and not gap):
        return stack(X, None)
    if not gap:
        return _join_blocks((stack(block, None) for block in X.split(step)), size)
    lengths = lengths[lengths > 0]
    padded_rows = numpy.arange(size) + numpy.repeat(numpy.arange(len(lengths)) * gap, lengths)

    def run_block(start: int) -> Tensor:
        low, high = max(start - reach, 0), start + step + reach
        token_rows = padded_rows[low:high] - padded_rows[low]
        is_padding = numpy.ones((token_rows[-1] // _ROW_STEP + 1) * _ROW_STEP, dtype=bool)
        is_padding[token_rows] = False
        index = as_index(token_rows, X)
        block = X.new_zeros(len(is_padding), X.shape[1]).index_copy_(0, index, X[low:high])
        Y = stack(block, as_index(is_padding.nonzero()[0], X))
        return Y.index_select(0, index[start - low :][:step])

    return _join_blocks(map(run_block, range(0, size, step)), size)


def _join_blocks(blocks: Iterator[Tensor], size: int) -> Tensor:
    """Concatenate blocks. In prediction each is copied while in cache, and its memory reused."""
    first = next(blocks)
    if first.requires_grad or len(first) == size or not first.is_cpu:
        return join([first, *blocks])
    Y = torch.from_numpy(numpy.empty((size, first.shape[1]), first.numpy().dtype))  # As in `join`.
    for rows, block in zip(Y.split(len(first)), chain([first], blocks), strict=True):
        rows.copy_(block)
    return Y


def convolve_sequences(X: Array, lengths: numpy.ndarray, W: Array, b: Array) -> Array:
    """Apply one convolution to each sequence of a batch."""
    if not (reach := W.shape[1] // 2):
        return convolve(X, W, b)
    return in_blocks(lambda block, _: convolve(block, W, b), X, lengths, gap=reach, reach=reach)


def dropout_rate(model: Model, is_train: bool) -> float:
    """Return the rate that `thinc.api.set_dropout_rate` gave a layer, or 0 when predicting."""
    return model.attrs.get("dropout_rate", 0.0) if is_train else 0.0


def dropout(X: Array, rate: float) -> Array:
    """Apply inverted dropout, at the nearest rate in 256ths.

    Each random draw serves eight values. Drawing one each takes a quarter of a training step.
    """
    cutoff = rate and min(round(rate * 256), 255)
    if not cutoff:
        return X
    draws = X.new_empty(X.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
    keep = draws.view(torch.uint8)[: X.numel()].view(X.shape) >= cutoff
    return X * keep.view(torch.uint8).to(X.dtype).mul_(256 / (256 - cutoff))
