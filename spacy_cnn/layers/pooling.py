"""Pooling over time."""

from collections.abc import Callable

import numpy
from thinc.api import Model, registry
from thinc.types import Floats2d, Ragged

from .bridge import run_kernel
from .kernels import pool

InT = Ragged
OutT = Floats2d


@registry.layers("spacy_cnn.Pool.v1")
def Pool(mode: str = "max") -> Model[InT, OutT]:
    """Take each sequence's "max" or "mean" over its own tokens: (tokens, nI) to (sequences, nI).

    No padding can win the maximum, and an empty sequence gives zeros, where Thinc's `reduce_max`
    raises.
    """
    if mode not in ("max", "mean"):
        raise ValueError(f"Pool: set `mode` to 'max' or 'mean', not {mode!r}.")
    return Model("pool", forward, attrs={"mode": mode})


def forward(model: Model[InT, OutT], Xr: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Reduce each sequence to one row."""
    lengths = model.ops.to_numpy(Xr.lengths)
    (Y,), backprop = run_kernel(
        model,
        lambda X: [pool(X, numpy.arange(len(X)), lengths, model.attrs["mode"])],
        [Xr.dataXd],
        is_train,
    )
    return Y, lambda dY: Ragged(backprop(dY)[0], Xr.lengths)
