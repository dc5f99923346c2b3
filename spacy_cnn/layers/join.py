"""Scoring a pair of texts from their vectors."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from thinc.api import Model, registry
from thinc.types import Floats1d, Floats2d
from torch import Tensor

from .bridge import run_kernel
from .kernels import dropout, dropout_rate
from .parameters import check_integers, random_weights, set_params

InT = tuple[Floats2d, Floats2d, Floats2d]
OutT = Floats1d


@registry.layers("spacy_cnn.Join.v1")
def Join(nI: int | None = None, nF: int | None = None, nH: int = 64) -> Model[InT, OutT]:
    """Score pairs from two (pairs, nI) vectors and (pairs, nF) features.

    After Severyn and Moschitti (2015), with the features also reaching the score directly:

        v·tanh(W·[x_q; x_a] + U·[x_qᵀ·M·x_a; f] + b) + u·[x_qᵀ·M·x_a; f]
    """
    check_integers("Join", 1, nI=nI, nF=nF, nH=nH)
    return Model(
        "join",
        forward,
        init=init,
        dims={"nI": nI, "nF": nF, "nH": nH},
        params=dict.fromkeys(["M", "W", "U", "b", "v", "u"]),
        attrs={"dropout_rate": 0.0},
    )


def forward(model: Model[InT, OutT], inputs: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Compare the vectors, and apply the hidden layer."""
    rate = dropout_rate(model, is_train)

    def kernel(Q: Tensor, A: Tensor, features: Tensor, **w: Tensor) -> list[Tensor]:
        Q, A = dropout(Q, rate), dropout(A, rate)
        similarity = (Q @ w["M"][:, 0] * A).sum(1, keepdim=True) / Q.shape[1] ** 0.5
        features = torch.cat([similarity, features.to(Q)], 1)
        hidden = F.linear(torch.cat([Q, A], 1), w["W"][:, 0], w["b"]) + features @ w["U"].T
        return [hidden.tanh() @ w["v"] + features @ w["u"]]

    (Y,), backprop = run_kernel(model, kernel, inputs, is_train)
    return Y, lambda dY: tuple(backprop(dY))


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Start with a small positive weight on each feature, and little weight on the vectors."""
    nI, nF, nH = map(model.get_dim, ("nI", "nF", "nH"))
    set_params(
        model,
        M=random_weights(model, nI, 1, nI, gain=0.1),
        W=random_weights(model, nH, 1, 2 * nI, gain=0.3),
        U=random_weights(model, nH, nF + 1),
        b=model.ops.alloc1f(nH),
        v=random_weights(model, 1, nH, gain=0.3)[0],
        u=model.ops.asarray1f([1.0] + [0.3] * nF),
    )
