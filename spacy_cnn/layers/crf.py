"""The linear-chain conditional random field: sentence likelihood and Viterbi decoding."""

from collections.abc import Callable
from itertools import pairwise

import numpy
import torch
from thinc.api import Model, registry
from thinc.types import Floats1d, Ragged
from torch import Tensor

from .bridge import Array, as_index, as_tensor, run_kernel
from .parameters import check_integers, infer_widths, set_params

InT = tuple[Ragged, Array]
OutT = Floats1d

_NEVER = -1e4  # Finite, because infinite scores have NaN gradients.


@registry.layers("spacy_cnn.CRF.v1")
def CRF(nO: int | None = None) -> Model[InT, OutT]:
    """Give each sequence's negative log-likelihood under a CRF over `nO` tags.

    The input is (tokens, nO) tag scores `f`, and a (tokens, nO) boolean array of the tags that
    the annotation permits: one where the tag is known, all where it is not. A path scores
    `Σ_t A[y_{t-1}, y_t] + f_t[y_t]` (Collobert et al., 2011), and the loss is the log-sum-exp over
    all paths less that over the permitted ones.

    `A` is (nO + 1, nO + 1): its last row and column score starting and ending on each tag. Set
    `attrs["legal"]` to a boolean array of that shape to rule out moves, here and in `viterbi`.
    """
    check_integers("CRF", 1, nO=nO)
    return Model(
        "crf", forward, init=init, dims={"nO": nO}, params={"A": None}, attrs={"legal": None}
    )


def forward(model: Model[InT, OutT], inputs: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Run the forward algorithm over all paths and over the permitted ones, side by side."""
    Xr, permitted = inputs
    lengths = model.ops.to_numpy(Xr.lengths)
    order, rows, bounds = _by_time_step(lengths)

    def kernel(X: Tensor, A: Tensor) -> list[Tensor]:
        A = A + torch.as_tensor(_penalties(model)).to(A)
        both = torch.stack([X, X.masked_fill(~as_tensor(permitted), _NEVER)], dim=1)
        steps = both[as_index(rows, X)].split(numpy.diff(bounds).tolist() or [0])
        alpha, ended = steps[0] + A[-1, :-1], []
        for emissions in steps[1:]:
            ended.append(alpha[len(emissions) :])
            alpha = emissions + (alpha[: len(emissions), :, :, None] + A[:-1, :-1]).logsumexp(2)
        totals = (torch.cat([alpha, *reversed(ended)]) + A[:-1, -1]).logsumexp(2)
        return [
            X.new_zeros(len(lengths)).index_copy(0, as_index(order, X), totals[:, 0] - totals[:, 1])
        ]

    (losses,), backprop = run_kernel(model, kernel, [Xr.dataXd], is_train)
    return losses, lambda d_losses: (Ragged(backprop(d_losses)[0], Xr.lengths), None)


def viterbi(model: Model, scores: numpy.ndarray, lengths: numpy.ndarray) -> numpy.ndarray:
    """Return the best legal tag path of every sequence: (tokens, nO) scores to (tokens,) tags."""
    A = model.ops.to_numpy(model.get_param("A")) + _penalties(model)
    moves = A[:-1, :-1, None]
    _, rows, bounds = _by_time_step(lengths)
    steps = list(pairwise(bounds))
    # Tags run down and tokens across, so that NumPy's inner loops are the long ones.
    best = numpy.ascontiguousarray(scores[rows].T)
    previous = None
    for start, end in steps:
        if previous is None:
            best[:, start:end] += A[-1, :-1, None]
        else:
            best[:, start:end] += (best[:, None, previous : previous + end - start] + moves).max(0)
        previous = start
    following = numpy.full(len(lengths), len(A) - 1)
    tags = numpy.empty(len(rows), dtype="int64")
    for start, end in reversed(steps):
        chosen = (best[:, start:end] + A[:-1, following[: end - start]]).argmax(0)
        tags[rows[start:end]] = following[: end - start] = chosen
    return tags


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Start with no preference among legal moves."""
    infer_widths(model, None, X and X[0])
    set_params(model, A=model.ops.alloc2f(model.get_dim("nO") + 1, model.get_dim("nO") + 1))


def _penalties(model: Model) -> numpy.ndarray:
    legal = model.attrs["legal"]
    return numpy.where(True if legal is None else legal, numpy.float32(0), numpy.float32(_NEVER))


def _by_time_step(lengths: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray, list[int]]:
    """Order a batch so that one step can advance all its sequences at once.

    Returns the non-empty sequences, longest first; the rows of all their first tokens, then all
    their second, and so on; and the bounds of each such step among those rows.
    """
    order = (-lengths).argsort(kind="stable")[: numpy.count_nonzero(lengths)]
    running = numpy.bincount(lengths)[:0:-1].cumsum()[::-1]
    ends = running.cumsum()
    times = numpy.arange(len(running)).repeat(running)
    ranks = numpy.arange(len(times)) - (ends - running)[times]
    return order, (lengths.cumsum() - lengths)[order][ranks] + times, [0, *ends.tolist()]
