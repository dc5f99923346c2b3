"""Mixing features of a pair of texts into its tokens' vectors."""

from collections.abc import Callable

import numpy
from thinc.api import Model, registry
from thinc.types import Floats2d
from torch import Tensor

from .bridge import as_index, run_kernel
from .parameters import check_integers, random_weights, set_params

InT = tuple[Floats2d, numpy.ndarray, Floats2d]
OutT = Floats2d


@registry.layers("spacy_cnn.Marks.v1")
def Marks(nO: int | None = None, nI: int | None = None) -> Model[InT, OutT]:
    """Mix token features `m`, such as "occurs in both texts", into copies of token vectors.

    The input is (tokens, nO) vectors, the rows to copy, and (rows, nI) features. Computes
    `x * (1 + G·m) + W·m`, so that a feature can also change how much its word counts.
    """
    check_integers("Marks", 1, nO=nO, nI=nI)
    return Model(
        "marks", forward, init=init, dims={"nO": nO, "nI": nI}, params={"W": None, "G": None}
    )


def forward(model: Model[InT, OutT], inputs: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Gather, scale and shift."""
    X, rows, features = inputs

    def kernel(X: Tensor, M: Tensor, W: Tensor, G: Tensor) -> list[Tensor]:
        M = M.to(X)
        return [(M @ W.T).addcmul(X.index_select(0, as_index(rows, X)), M @ G.T + 1)]

    (Y,), backprop = run_kernel(model, kernel, [X, features], is_train)
    return Y, lambda dY: (backprop(dY)[0], None, None)


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Start with features about as large as word vectors."""
    nO, nI = model.get_dim("nO"), model.get_dim("nI")
    set_params(model, W=random_weights(model, nO, nI, gain=0.5), G=model.ops.alloc2f(nO, nI))
