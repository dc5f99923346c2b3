"""Collobert's window network."""

from collections.abc import Callable

import numpy
from thinc.api import Model, registry
from thinc.types import Ragged

from .bridge import Array
from .kernels import Convolve, dropout, dropout_rate, in_blocks
from .parameters import check_integers, infer_widths, random_weights, set_params
from .primitives import hardtanh, linear
from .ragged import run_on_sequences

InT = Ragged
OutT = Ragged


@registry.layers("spacy_cnn.Window.v1")
def Window(
    nO: int | None = None, nI: int | None = None, nH: int = 300, window_size: int = 2
) -> Model[InT, OutT]:
    """Score each token from `window_size` tokens on each side: (tokens, nI) to (tokens, nO).

    Computes `V·hardtanh(W·[x_{t-k}; …; x_{t+k}] + b) + c` with `nH` hidden units, after Collobert
    et al. (2011). Positions beyond a sequence's ends are zero.
    """
    check_integers("Window", 1, nO=nO, nI=nI, nH=nH)
    check_integers("Window", 0, window_size=window_size)
    return Model(
        "window",
        forward,
        init=init,
        dims={"nO": nO, "nI": nI, "nH": nH},
        params=dict.fromkeys(["W", "b", "V", "c"]),
        attrs={"window_size": window_size, "dropout_rate": 0.0},
    )


def forward(model: Model[InT, OutT], Xr: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Convolve, clip and project."""
    rate = dropout_rate(model, is_train)

    def kernel(X: Array, lengths: numpy.ndarray, W: Array, b: Array, V: Array, c: Array) -> Array:
        def stack(block: Array, convolve: Convolve) -> Array:
            return linear(dropout(hardtanh(convolve(block, W, b)), rate), V, c)

        return in_blocks(stack, X, lengths, W.shape[1])

    return run_on_sequences(model, kernel, Xr, is_train, in_primitives=True)


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Infer missing widths, and start the hidden units inside their linear range."""
    infer_widths(model, X, Y)
    nO, nI, nH = map(model.get_dim, ("nO", "nI", "nH"))
    set_params(
        model,
        W=random_weights(model, nH, 2 * model.attrs["window_size"] + 1, nI, gain=0.5),
        b=model.ops.alloc1f(nH),
        V=random_weights(model, nO, nH),
        c=model.ops.alloc1f(nO),
    )
