"""Pooling over time."""

from collections.abc import Callable

import numpy
from thinc.api import Model, registry
from thinc.types import Floats2d, Ragged

from .bridge import Array, run_kernel
from .parameters import check_choice
from .primitives import join, max_pool, pool

InT = Ragged
OutT = Floats2d


MODES = ("max", "mean", "both")


@registry.layers("spacy_cnn.Pool.v1")
def Pool(mode: str = "max") -> Model[InT, OutT]:
    """Take each sequence's "max" or "mean" over its tokens: (tokens, nI) to (sequences, nI).

    "both" gives the two side by side. No padding can win the maximum, and an empty sequence gives
    zeros, where Thinc's `reduce_max` raises.
    """
    check_choice("Pool", MODES, mode=mode)
    return Model("pool", forward, attrs={"mode": mode})


def forward(model: Model[InT, OutT], Xr: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Reduce each sequence to one row."""
    lengths, mode = model.ops.to_numpy(Xr.lengths), model.attrs["mode"]

    def kernel(X: Array) -> list[Array]:
        maxima = [] if mode == "mean" else [max_pool(X, lengths)]
        means = [] if mode == "max" else [pool(X, numpy.arange(len(X)), lengths, "mean")]
        return [join(maxima + means, 1)]

    (Y,), backprop = run_kernel(
        model, kernel, [Xr.dataXd], is_train, in_primitives=True, lengths=lengths
    )
    return Y, lambda dY: Ragged(backprop(dY)[0], Xr.lengths)
