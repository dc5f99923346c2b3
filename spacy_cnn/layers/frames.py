"""A copy of its sentence for each predicate."""

from collections.abc import Callable

import numpy
import torch
import torch.nn.functional as F
from thinc.api import Model, registry
from thinc.types import Ragged
from torch import Tensor

from .bridge import as_floats, run_kernel
from .indexing import sequence_ids, span_rows
from .kernels import dropout, dropout_rate
from .parameters import check_integers, infer_widths, random_weights, set_params
from .primitives import take

InT = tuple[Ragged, numpy.ndarray]
OutT = Ragged


@registry.layers("spacy_cnn.Frames.v1")
def Frames(nO: int, nI: int | None = None, reach: int = 24) -> Model[InT, OutT]:
    """Give each predicate a sequence of the tokens around it, marked with their distance from it.

    The input is (tokens, nI) vectors and (frames, 4) rows: where a frame's tokens start, where its
    predicate starts and ends, and where its tokens end. For token i and predicate v, the output is

        (W·x_i) * (1 + G·x_v) + U·x_v + D[i - v]

    with distances clipped to `reach`. Collobert et al. (2011) have only the distance.
    """
    check_integers("Frames", 1, nO=nO, nI=nI, reach=reach)
    return Model(
        "frames",
        forward,
        init=init,
        dims={"nO": nO, "nI": nI},
        params=dict.fromkeys(["W", "G", "U", "D"]),
        attrs={"reach": reach, "dropout_rate": 0.0},
    )


def forward(model: Model[InT, OutT], inputs: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Project each token and predicate once, then combine them."""
    Xr, frames = inputs
    starts, predicate_starts, predicate_ends, ends = frames.T
    reach, sizes = model.attrs["reach"], ends - starts
    rows, frame_ids = span_rows(frames[:, [0, 3]]), sequence_ids(sizes)
    distances = rows - rows.clip(predicate_starts[frame_ids], predicate_ends[frame_ids] - 1)
    distinct_rows, row_ids = numpy.unique(rows, return_inverse=True)

    def kernel(X: Tensor, W: Tensor, G: Tensor, U: Tensor, D: Tensor) -> list[Tensor]:
        predicates = take(X, predicate_starts)
        shifts = take(F.linear(predicates, U[:, 0]), frame_ids)
        shifts = shifts + take(D, distances.clip(-reach, reach) + reach)
        tokens = take(F.linear(take(X, distinct_rows), W[:, 0]), row_ids)
        gates = take(F.linear(predicates, G[:, 0]) + 1, frame_ids)
        return [dropout(torch.addcmul(shifts, tokens, gates), dropout_rate(model, is_train) / 2)]

    (Y,), backprop = run_kernel(model, kernel, [Xr.dataXd], is_train)
    output = Ragged(Y, model.ops.asarray1i(sizes.tolist()))
    return output, lambda dYr: (Ragged(backprop(dYr.dataXd)[0], Xr.lengths), None)


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Start the distance embeddings as sinusoids of the log distance, which sets 0 apart."""
    infer_widths(model, X and X[0], None)
    nO, nI, reach = model.get_dim("nO"), model.get_dim("nI"), model.attrs["reach"]
    distances = numpy.arange(-reach, reach + 1)
    scale = numpy.sign(distances) * numpy.log1p(2 * abs(distances))
    phases = numpy.random.uniform(0, 2 * numpy.pi, nO)
    D = numpy.sin(numpy.outer(scale, numpy.geomspace(0.2, 4, nO)) + phases)
    set_params(
        model,
        W=random_weights(model, nO, 1, nI, gain=0.7),
        G=random_weights(model, nO, 1, nI, gain=0.2),
        U=random_weights(model, nO, 1, nI, gain=0.3),
        D=as_floats(D, model),
    )
