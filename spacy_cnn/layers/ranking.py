"""The scorer of Collobert's ranking language model."""

from collections.abc import Callable

import numpy
from thinc.api import Model, registry
from thinc.types import Floats2d, Ragged
from torch import Tensor

from .bridge import as_index, run_kernel
from .kernels import convolve_sequences
from .parameters import check_integers, infer_widths, random_weights, set_params

InT = tuple[Ragged, numpy.ndarray]
OutT = Floats2d


@registry.layers("spacy_cnn.WindowRanking.v1")
def WindowRanking(nI: int | None = None, nH: int = 100, window_size: int = 5) -> Model[InT, OutT]:
    """Give the margin by which each token's window outscores copies with another middle word.

    The input is (tokens, nI) vectors, and (tokens, rivals) rows of the words to put in. A window
    scores `v·hardtanh(W·[x_{t-k}; …; x_{t+k}] + b)` (Collobert et al., 2011). Only the middle
    term of that product changes, so a rival costs little.
    """
    check_integers("WindowRanking", 1, nI=nI, nH=nH, window_size=window_size)
    return Model(
        "window_ranking",
        forward,
        init=init,
        dims={"nI": nI, "nH": nH},
        params=dict.fromkeys(["W", "b", "v"]),
        attrs={"window_size": window_size},
    )


def forward(model: Model[InT, OutT], inputs: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Convolve once, and swap the middle term for each rival's."""
    Xr, rivals = inputs

    def kernel(X: Tensor, W: Tensor, b: Tensor, v: Tensor) -> list[Tensor]:
        H = convolve_sequences(X, model.ops.to_numpy(Xr.lengths), W, b)
        middles = X @ W[:, model.attrs["window_size"]].T
        others = middles.index_select(0, as_index(rivals.ravel(), X)).view(*rivals.shape, len(v))
        real_scores = H.clamp(-1, 1) @ v[:, None]
        rival_scores = ((H - middles)[:, None] + others).clamp(-1, 1) @ v
        return [real_scores - rival_scores]

    (margins,), backprop = run_kernel(model, kernel, [Xr.dataXd], is_train)
    return margins, lambda d_margins: (Ragged(backprop(d_margins)[0], Xr.lengths), None)


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Infer a missing width, and draw the weights."""
    infer_widths(model, X and X[0], None)
    nI, nH = model.get_dim("nI"), model.get_dim("nH")
    set_params(
        model,
        W=random_weights(model, nH, 2 * model.attrs["window_size"] + 1, nI, gain=4.0),
        b=model.ops.alloc1f(nH),
        v=random_weights(model, 1, nH)[0],
    )
