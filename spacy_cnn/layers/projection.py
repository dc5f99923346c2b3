"""A learned projection of frozen word vectors."""

from collections.abc import Callable

import numpy
from thinc.api import Model, registry
from thinc.types import Floats2d

from .bridge import Array, run_kernel
from .kernels import dropout, dropout_rate
from .parameters import check_integers, random_weights, set_params
from .primitives import linear, take

InT = tuple[Floats2d, numpy.ndarray]
OutT = Floats2d


@registry.layers("spacy_cnn.Projection.v1")
def Projection(nO: int, nI: int | None = None) -> Model[InT, OutT]:
    """Project (words, nI) vectors of length 1, and give each token its word's: (tokens, nO).

    The input is the vectors, and each token's row among them. They get no gradient.
    """
    check_integers("Projection", 1, nO=nO, nI=nI)
    return Model(
        "projection",
        forward,
        init=init,
        dims={"nO": nO, "nI": nI},
        params={"W": None},
        attrs={"dropout_rate": 0.0},
    )


def forward(model: Model[InT, OutT], inputs: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Project each distinct word once."""
    vectors, word_ids = inputs

    def kernel(V: Array, W: Array) -> list[Array]:
        Y = take(linear(V, W[:, 0]), word_ids)
        return [dropout(Y, dropout_rate(model, is_train))]

    (Y,), backprop = run_kernel(
        model, kernel, [], is_train, constants=[vectors], in_primitives=True
    )
    return Y, backprop


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Draw a filter of width 1 that keeps about the vectors' length."""
    nO, nI = model.get_dim("nO"), model.get_dim("nI")
    set_params(model, W=random_weights(model, nO, 1, nI, gain=(nI / nO) ** 0.5))
