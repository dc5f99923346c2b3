"""Operations that take tensors or NumPy arrays alike.

On one sentence, a torch call costs more to dispatch than to compute, and wakes a second thread for
nothing. A kernel that keeps to these operations, and to those that both libraries spell alike, can
predict on the arrays themselves: see `run_kernel`.
"""

from functools import cache

import numpy
import torch
import torch.nn.functional as F
from numpy import ndarray

from .bridge import Array, as_index
from .indexing import sequence_ids, sequence_starts

# From this many multiplications, OpenBLAS starts threads. They ignore torch's setting, and make a
# sentence five times slower when the cores are busy.
_ONE_THREAD = 2**19
# NumPy sums groups of rows with a (groups, rows) matrix. Torch is faster once that is larger.
_LARGEST_POOLING_MATRIX = 2000


def linear(X: Array, W: Array, b: Array | None = None) -> Array:
    """Return `X·Wᵀ + b`."""
    if not isinstance(X, ndarray):
        return F.linear(X, W, b)
    if len(X) * W.size < _ONE_THREAD:
        Y = W.dot(X.T).T  # For a few rows, OpenBLAS takes up to twice as long over `X.dot(W.T)`.
    elif len(X) * W.size < 2 * _ONE_THREAD and len(W) % 2 == 0:  # Two halves beat torch too.
        Y = (W.reshape(2, -1, W.shape[1]) @ X.T).reshape(len(W), -1).T
    else:
        Y = F.linear(torch.from_numpy(X), torch.from_numpy(W)).numpy()
    return Y if b is None else numpy.add(Y, b, order="C")


def relu(X: Array) -> Array:
    """Raise negative values to zero, in place."""
    if not isinstance(X, ndarray):
        return X.relu_()
    return numpy.maximum(X, constant_row(0, X.shape[-1], X.dtype), out=X)


def hardtanh(X: Array) -> Array:
    """Clip to the range from -1 to 1, in place."""
    if not isinstance(X, ndarray):
        return X.clamp_(-1, 1)
    numpy.maximum(X, constant_row(-1, X.shape[-1], X.dtype), out=X)
    return numpy.minimum(X, constant_row(1, X.shape[-1], X.dtype), out=X)


def tanh(X: Array) -> Array:
    """Return the hyperbolic tangent."""
    return numpy.tanh(X) if isinstance(X, ndarray) else X.tanh()


def normalize(X: Array) -> Array:
    """Give each row a mean of 0 and a variance of 1."""
    if not isinstance(X, ndarray):
        # The kernel is half as fast again when it is given a scale and a shift.
        return torch.layer_norm(X, X.shape[1:], X.new_ones(X.shape[1]), X.new_zeros(X.shape[1]))
    means = constant_row(1 / X.shape[1], X.shape[1], X.dtype).T
    X = X - X.dot(means)
    return X / numpy.sqrt((X * X).dot(means) + 1e-5)


@cache
def constant_row(value: float, width: int, dtype: numpy.dtype) -> ndarray:
    """Return a shared (1, width) array. NumPy compares with one faster than with a number."""
    return numpy.full((1, width), value, dtype)


def join(parts: list[Array], axis: int = 0) -> Array:
    """Concatenate, without copying a lone part."""
    if len(parts) == 1:
        return parts[0]
    if isinstance(parts[0], ndarray):
        return numpy.concatenate(parts, axis)
    if not parts[0].is_cpu or any(part.requires_grad for part in parts):
        return torch.cat(parts, axis)
    # NumPy asks for huge pages, so a long doc meets far fewer page faults than under torch.
    return torch.from_numpy(numpy.concatenate([part.numpy() for part in parts], axis))


def take(X: Array, rows: ndarray) -> Array:
    """Return `X[rows]`, for row indices of any shape."""
    return X.take(rows, 0) if isinstance(X, ndarray) else torch.embedding(X, as_index(rows, X))


def amax(X: Array, axis: int) -> Array:
    """Return the maxima along an axis."""
    return numpy.maximum.reduce(X, axis) if isinstance(X, ndarray) else X.amax(axis)


def pool(
    X: Array, rows: ndarray, lengths: ndarray, mode: str, weights: ndarray | None = None
) -> Array:
    """Split `X[rows]` into consecutive groups of the given lengths, and add up each one's rows.

    `mode` is "mean", or "sum" for a sum with `weights`. Empty groups give zeros.
    """
    if not isinstance(X, ndarray):
        starts = as_index(lengths.cumsum(dtype="int64") - lengths, X)
        scales = None if weights is None else as_index(weights, X).to(X.dtype)
        return F.embedding_bag(as_index(rows, X), X, starts, mode=mode, per_sample_weights=scales)
    if len(lengths) == 1 and len(rows):
        X = X.take(rows, 0)
        return (numpy.add.reduce(X) / len(X) if weights is None else weights.dot(X))[None]
    if mode == "sum" and len(lengths) * len(rows) > _LARGEST_POOLING_MATRIX:
        return pool(torch.from_numpy(X), rows, lengths, mode, weights).numpy()
    groups = sequence_ids(lengths)
    matrix = numpy.zeros((len(lengths), len(rows)), X.dtype)
    matrix[groups, numpy.arange(len(rows))] = 1 / lengths[groups] if mode == "mean" else weights
    return linear(matrix, X.take(rows, 0).T)


def max_pool(X: Array, lengths: ndarray) -> Array:
    """Return the maxima of consecutive groups of rows with these lengths: zeros if one is empty."""
    if isinstance(X, ndarray):
        if len(lengths) == 1 and len(X):
            return numpy.maximum.reduce(X, keepdims=True)
        return max_pool(torch.from_numpy(X), lengths).numpy()
    if X.requires_grad:  # This gives all of a tie's gradient to its first row.
        rows, starts = numpy.arange(len(X)), sequence_starts(lengths.astype("int64"))
        return F.embedding_bag(as_index(rows, X), X, as_index(starts, X), mode="max")
    groups = as_index(sequence_ids(lengths), X)[:, None].expand(X.shape)
    Y = X.new_zeros(len(lengths), X.shape[1])
    return Y.scatter_reduce_(0, groups, X, "amax", include_self=False)
