"""The folding of Kalchbrenner et al.'s DCNN."""

from collections.abc import Callable

import numpy
from thinc.api import Model, registry
from thinc.types import Ragged
from torch import Tensor

from .kernels import Convolve, in_blocks
from .parameters import check_integers, set_params
from .ragged import run_on_sequences

InT = Ragged
OutT = Ragged


@registry.layers("spacy_cnn.Fold.v1")
def Fold(rows: int, maps: int) -> Model[InT, OutT]:
    """Add rows 2r and 2r + 1 of each map, then a bias, and apply tanh: the width halves.

    The paper pools between the sum and the bias. The bias and tanh keep values in their order, so
    pooling afterwards gives the same.
    """
    check_integers("Fold", 1, rows=rows, maps=maps)
    if rows % 2:
        raise ValueError(f"Fold: {rows} `rows` cannot be halved. Choose another embedding width.")
    dims: dict = {"nI": rows * maps, "nO": rows // 2 * maps}
    return Model("fold", forward, init=init, dims=dims, params={"b": None}, attrs={"maps": maps})


def forward(model: Model[InT, OutT], Xr: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Sum the pairs."""

    def kernel(X: Tensor, lengths: numpy.ndarray, b: Tensor) -> Tensor:
        def stack(block: Tensor, _: Convolve) -> Tensor:
            first, second = block.unflatten(1, (-1, 2, model.attrs["maps"])).unbind(2)
            return ((first + second).flatten(1) + b).tanh()

        return in_blocks(stack, X, lengths, width=1)

    return run_on_sequences(model, kernel, Xr, is_train)


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Start with no bias."""
    set_params(model, b=model.ops.alloc1f(model.get_dim("nO")))
