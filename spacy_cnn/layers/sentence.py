"""Collobert's sentence network."""

from collections.abc import Callable

import numpy
import torch
import torch.nn.functional as F
from thinc.api import Model, registry
from thinc.types import Ragged
from torch import Tensor

from .bridge import as_floats, as_index
from .indexing import sequence_ids, sequence_positions
from .kernels import convolve_sequences, dropout, dropout_rate
from .parameters import check_integers, infer_widths, random_weights, set_params
from .ragged import run_on_sequences

InT = Ragged
OutT = Ragged

_ABSENT = -1e4


@registry.layers("spacy_cnn.SentenceNetwork.v1")
def SentenceNetwork(
    nO: int | None = None,
    nI: int | None = None,
    nF: int = 300,
    nH: int = 500,
    window_size: int = 1,
    reach: int = 2,
    skip: bool = False,
) -> Model[InT, OutT]:
    """Score each token from its entire sequence: (tokens, nI) to (tokens, nO).

    After Collobert et al. (2011): `nF` filters see each window with its distance from the token t
    to tag, and their maxima over the sequence feed `nH` hidden units.

        m_t = max_i(conv(x)_i + P[i - t])
        scores_t = V·hardtanh(U·m_t + d) + c

    Distances are clipped to `reach`, so all beyond it are covered by two running maxima, and the
    time is linear in the length. With `skip`, the hidden units also see x_t.
    """
    check_integers("SentenceNetwork", 1, nO=nO, nI=nI, nF=nF, nH=nH, reach=reach)
    check_integers("SentenceNetwork", 0, window_size=window_size)
    return Model(
        "sentence_network",
        forward,
        init=init,
        dims={"nO": nO, "nI": nI, "nF": nF, "nH": nH},
        params=dict.fromkeys(["W", "b", "P", "U", "d", "V", "c"]),
        attrs={"window_size": window_size, "reach": reach, "skip": skip, "dropout_rate": 0.0},
    )


def forward(model: Model[InT, OutT], Xr: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Convolve once, and take each token's maximum over its near tokens and its two far sides."""
    reach = model.attrs["reach"]

    def kernel(X: Tensor, lengths: numpy.ndarray, **w: Tensor) -> Tensor:
        H = convolve_sequences(X, lengths, w["W"], w["b"])
        tokens_before = sequence_positions(lengths)
        tokens_after = lengths.repeat(lengths) - tokens_before - 1

        def shift(Y: Tensor, distance: int) -> Tensor:
            """Return the row at a distance from each, or a very low one outside its sequence."""
            is_outside = (tokens_after if distance > 0 else tokens_before) < abs(distance)
            outside_rows = as_index(is_outside.nonzero()[0], X)
            return Y.roll(-distance, 0).index_fill_(0, outside_rows, _ABSENT)

        # For each token and filter, find the row of the maximum up to it, and from it on.
        with torch.no_grad():
            # Raising each sequence above those before it restarts a running maximum.
            levels = as_index(sequence_ids(lengths), X).double() * -_ABSENT
            left_rows = (H.T + levels).contiguous().cummax(1).indices.T
            from_end = (H.T - levels).contiguous().flip(1).cummax(1).indices
            right_rows = (len(X) - 1) - from_end.flip(1).T
        by_distance = [H.gather(0, left_rows), *[H] * (2 * reach - 1), H.gather(0, right_rows)]
        candidates = [shift(Y, i - reach) + w["P"][i] for i, Y in enumerate(by_distance)]
        pooled = torch.stack(candidates).amax(0)
        if model.attrs["skip"]:
            pooled = torch.cat([pooled, X], 1)
        hidden = F.linear(pooled, w["U"][:, 0], w["d"]).clamp(-1, 1)
        return F.linear(dropout(hidden, dropout_rate(model, is_train)), w["V"], w["c"])

    return run_on_sequences(model, kernel, Xr, is_train)


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Infer missing widths, and start each filter with one distance that it prefers."""
    infer_widths(model, X, Y)
    nO, nI, nF, nH = map(model.get_dim, ("nO", "nI", "nF", "nH"))
    distances = 2 * model.attrs["reach"] + 1
    is_preferred = numpy.arange(distances)[:, None] == numpy.arange(nF) % distances
    set_params(
        model,
        W=random_weights(model, nF, 2 * model.attrs["window_size"] + 1, nI, gain=0.5),
        b=model.ops.alloc1f(nF),
        P=as_floats(numpy.where(is_preferred, 0.0, -2.0), model),
        U=random_weights(model, nH, 1, nF + nI * model.attrs["skip"], gain=0.5),
        d=model.ops.alloc1f(nH),
        V=random_weights(model, nO, nH),
        c=model.ops.alloc1f(nO),
    )
