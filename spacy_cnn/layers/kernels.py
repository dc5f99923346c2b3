"""The tensor operations that the layers share.

A batch is one flat (tokens, width) tensor and the lengths of its sequences, with no padding.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import Any

import numpy
import torch
import torch.nn.functional as F
from thinc.api import Model
from torch import Tensor

from .bridge import Array, as_index, is_one_short_sequence
from .indexing import sequence_ids, sequence_positions
from .primitives import constant_row, join, linear
from .winograd import TILE, WIDEST, TiledBlock

BLOCK_SIZE = 2048
"""Tokens convolved at once: few enough to stay in a core's cache."""

_GPU_BLOCK_SIZE = 65_536
_ROW_STEP = 64  # The native convolution compiles code for each shape, so keep the shapes few.

# Tiles have been timed only with AVX2. Wider registers favour the native convolution.
_TILES_PAY = torch.backends.cpu.get_cpu_capability() == "AVX2"

Convolve = Callable[..., Array]
"""A function with the arguments of `convolve`."""
Stack = Callable[[Array, Convolve], Array]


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
        extended = numpy.concatenate([X, constant_row(0, nI, X.dtype)])
        windows = extended.take(_window_rows(rows, width, dilation), 0).reshape(rows, width * nI)
    elif rows > _ROW_STEP and X.is_cpu and not W.requires_grad:
        image, filters = X[None, None].permute(0, 3, 1, 2), W[:, None].permute(0, 3, 1, 2)
        return F.conv2d(image, filters, b, 1, (0, padding), (1, dilation))[0, :, 0].T[:rows]
    else:
        padded = torch.constant_pad_nd(X, (0, 0, padding, padding))
        windows = torch.cat([padded.narrow(0, tap * dilation, rows) for tap in range(width)], 1)
    return linear(windows, W.reshape(nO, width * nI), b)


@lru_cache(maxsize=1024)
def _window_rows(rows: int, width: int, dilation: int) -> numpy.ndarray:
    """Return the (rows, width) rows of each window, with -1 for those past either end."""
    taps = numpy.arange(rows)[:, None] + dilation * (numpy.arange(width) - width // 2)
    return numpy.where((taps >= 0) & (taps < rows), taps, -1)


def in_blocks(
    stack: Stack, X: Array, lengths: numpy.ndarray, width: int, dilations: Sequence[int] = (1,)
) -> Array:
    """Apply convolutions to a batch as if to each sequence alone, a block at a time.

    `stack` gets a block and the function to convolve it with. It may apply filters of up to `width`
    rows once for each of the `dilations`, and blocks overlap by as much as those reach.
    """
    if is_one_short_sequence(lengths) or not len(X):
        return stack(X, convolve)
    step = BLOCK_SIZE if X.is_cpu else _GPU_BLOCK_SIZE
    if width == 1 or not dilations:
        blocks: Iterator[Tensor] = (stack(block, convolve) for block in X.split(step))
    elif _TILES_PAY and width <= WIDEST and X.is_cpu and torch.is_inference_mode_enabled():
        reach = (width // 2 + TILE - 1) * sum(dilations)
        count = max(len(X) // (2 * step), 1)  # Few and even, as each costs more to set up.
        blocks = _run_tiled(stack, X, lengths, -(-len(X) // count), reach)
    else:
        gap, reach = width // 2 * max(dilations), width // 2 * sum(dilations)
        blocks = _run_padded(stack, X, lengths[lengths > 0], step, gap, reach)
    return _join_blocks(blocks, len(X))


def _run_tiled(
    stack: Stack, X: Tensor, lengths: numpy.ndarray, step: int, reach: int
) -> Iterator[Tensor]:
    """Yield the results of each `step` rows, from Winograd's convolution."""
    positions, lengths = sequence_positions(lengths), lengths.repeat(lengths)
    for start in range(0, len(X), step):
        rows = slice(max(start - reach, 0), start + step + reach)
        Y = stack(X[rows], TiledBlock(positions[rows], lengths[rows]).convolve)
        yield Y[start - rows.start :][:step]


def _run_padded(
    stack: Stack, X: Tensor, lengths: numpy.ndarray, step: int, gap: int, reach: int
) -> Iterator[Tensor]:
    """Yield the results of each `step` rows, with `gap` rows of zeros between sequences."""
    padded_rows = numpy.arange(len(X)) + gap * sequence_ids(lengths)
    for start in range(0, len(X), step):
        low, high = max(start - reach, 0), start + step + reach
        token_rows = padded_rows[low:high] - padded_rows[low]
        is_padding = numpy.ones((token_rows[-1] // _ROW_STEP + 1) * _ROW_STEP, dtype=bool)
        is_padding[token_rows] = False
        index = as_index(token_rows, X)
        block = X.new_zeros(len(is_padding), X.shape[1]).index_copy_(0, index, X[low:high])
        Y = stack(block, partial(_convolve_padded, block, as_index(is_padding.nonzero()[0], X)))
        yield Y.index_select(0, index[start - low :][:step])


def _convolve_padded(block: Tensor, padding: Tensor, X: Tensor, *filters: Any) -> Tensor:
    """Convolve a block, or what was made of it, whose padding rows are first zeroed in place."""
    return convolve(X if X is block else X.index_fill_(0, padding, 0.0), *filters)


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
    if W.shape[1] == 1:
        return convolve(X, W, b)
    return in_blocks(lambda block, convolve: convolve(block, W, b), X, lengths, W.shape[1])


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
