"""Poria et al.'s convolutional tagger."""

from collections.abc import Callable

import numpy
import torch.nn.functional as F
from thinc.api import Model, registry
from thinc.types import Ragged
from torch import Tensor

from .bridge import as_index
from .indexing import sequence_positions
from .kernels import dropout, dropout_rate
from .parameters import check_integers, infer_widths, random_weights, set_params
from .ragged import run_on_sequences

InT = Ragged
OutT = Ragged

_WINDOW = numpy.arange(-2, 3)


@registry.layers("spacy_cnn.PoriaWindow.v1")
def PoriaWindow(
    nO: int | None = None, nI: int | None = None, nH: int = 100, nF: int = 50
) -> Model[InT, OutT]:
    """Score each token with a small CNN over its five-token window: (tokens, nI) to (tokens, nO).

    After Poria et al. (2016): `nH` filters of width 2, max-pooling over 2, `nF` filters of width
    3, max-pooling over 2, and a linear layer. Strides are 1 and activations are tanh. The second
    convolution is padded, or nothing would be left to pool.
    """
    check_integers("PoriaWindow", 1, nO=nO, nI=nI, nH=nH, nF=nF)
    return Model(
        "poria_window",
        forward,
        init=init,
        dims={"nO": nO, "nI": nI, "nH": nH, "nF": nF},
        params=dict.fromkeys(["W1", "b1", "W2", "b2", "V", "c"]),
        attrs={"dropout_rate": 0.0},
    )


def forward(model: Model[InT, OutT], Xr: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Cut out every token's window, and run the network on each."""

    def kernel(X: Tensor, lengths: numpy.ndarray, **p: Tensor) -> Tensor:
        rows = numpy.arange(len(X))[:, None] + _WINDOW
        positions = sequence_positions(lengths)[:, None] + _WINDOW
        is_outside = (positions < 0) | (positions >= lengths.repeat(lengths)[:, None])
        rows[is_outside] = len(X)  # The row of zeros that is padded on.
        H = F.pad(X, (0, 0, 0, 1))[as_index(rows, X)].transpose(1, 2)
        H = F.max_pool1d(F.conv1d(H, p["W1"], p["b1"]).tanh(), 2, 1)
        H = F.max_pool1d(F.conv1d(H, p["W2"], p["b2"], padding=1).tanh(), 2, 1)
        return F.linear(dropout(H.flatten(1), dropout_rate(model, is_train)), p["V"], p["c"])

    return run_on_sequences(model, kernel, Xr, is_train)


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Infer missing widths and draw the weights."""
    infer_widths(model, X, Y)
    nO, nI, nH, nF = map(model.get_dim, ("nO", "nI", "nH", "nF"))
    set_params(
        model,
        W1=random_weights(model, nH, nI, 2),
        b1=model.ops.alloc1f(nH),
        W2=random_weights(model, nF, nH, 3),
        b2=model.ops.alloc1f(nF),
        V=random_weights(model, nO, 2 * nF),
        c=model.ops.alloc1f(nO),
    )
