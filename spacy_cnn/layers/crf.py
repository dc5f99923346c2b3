"""The linear-chain conditional random field: sentence likelihood and Viterbi decoding."""

from collections.abc import Callable
from itertools import pairwise

import numpy
import torch
from thinc.api import Model, registry
from thinc.types import Floats1d, Ragged

from .bridge import Array, as_array, as_index, as_tensor
from .parameters import check_integers, infer_widths, set_params

InT = tuple[Ragged, Array]
OutT = Floats1d

_NEVER = -1e4
_UNLIKELY = -100.0  # In training: gold that breaks the rules then has a large loss, and not NaN.
_MOST_TAGS, _BEAM = 24, 8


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
    """Run the forward algorithm over all paths and over the permitted ones, side by side.

    It works on probabilities, rescaled at each step, so that a step is one matrix product. The
    gradient comes from the backward algorithm, at a fraction of autograd's cost.
    """
    Xr, permitted = inputs
    lengths, X = model.ops.to_numpy(Xr.lengths), as_tensor(Xr.dataXd)
    ranked, placed, bounds = _by_time_step(lengths)
    order, rows = as_index(ranked, X), as_index(placed, X)
    steps, sizes = list(pairwise(bounds)), numpy.diff(bounds)
    ranks = as_index(numpy.arange(len(rows)) - numpy.repeat(bounds[:-1], sizes).astype(int), X)
    lasts = as_index(numpy.array(bounds)[lengths[ranked] - 1] + numpy.arange(len(order)), X)

    A = as_tensor(model.get_param("A")).double()
    moves = (A + torch.as_tensor(_penalties(model)).to(A).clamp(min=_UNLIKELY)).exp()
    inner, ends = moves[:-1, :-1].contiguous(), moves[:-1, -1]
    both = torch.stack([X, X.masked_fill(~as_tensor(permitted), -torch.inf)], 1)[rows].double()
    tops = both.amax(2, keepdim=True)
    emissions = both.sub_(tops).exp_()
    alpha, norms, incoming = torch.empty_like(both), torch.empty_like(tops), moves[-1:, :-1]
    for start, end in steps:
        own = torch.mul(incoming[: end - start], emissions[start:end], out=alpha[start:end])
        incoming = own.div_(torch.sum(own, 2, keepdim=True, out=norms[start:end])) @ inner
    finals = (alpha[lasts] @ ends)[:, :, None]
    totals = finals.log().index_add_(0, ranks, norms.log() + tops)[:, :, 0]
    losses = X.new_zeros(len(lengths)).index_copy_(0, order, (totals[:, 0] - totals[:, 1]).to(X))

    def backprop(d_losses: OutT) -> tuple[Ragged, None]:
        beta, passed = torch.empty_like(alpha), emissions / norms
        signs = as_tensor(d_losses)[order, None, None] * A.new_tensor([[1], [-1]])
        beta[lasts] = signs * ends / finals
        for (before, _), (start, end) in reversed(list(pairwise(steps))):
            beta[before : before + end - start] = passed[start:end].mul_(beta[start:end]) @ inner.T
        marginals, dA = (alpha * beta).sum(1), torch.zeros_like(A)
        previous = numpy.arange(len(order), len(rows)) - sizes[:-1].repeat(sizes[1:])
        sent, received = alpha[as_index(previous, X)], passed[len(order) :]
        dA[:-1, :-1] = inner * (sent.flatten(0, 1).T @ received.flatten(0, 1))
        dA[-1, :-1], dA[:-1, -1] = marginals[: len(order)].sum(0), marginals[lasts].sum(0)
        model.inc_grad("A", as_array(dA.to(X), model))
        dX = torch.empty_like(X).index_copy_(0, rows, marginals.to(X))
        return Ragged(as_array(dX, model), Xr.lengths), None

    return as_array(losses, model), backprop


def viterbi(model: Model, scores: numpy.ndarray, lengths: numpy.ndarray) -> numpy.ndarray:
    """Return the best legal tag path of every sequence: (tokens, nO) scores to (tokens,) tags.

    With over 24 tags, only tag 0 and each token's seven best others are tried.
    """
    A = model.ops.to_numpy(model.get_param("A")) + _penalties(model)
    _, rows, bounds = _by_time_step(lengths)
    scores, steps = scores[rows], [slice(*step) for step in pairwise(bounds)]
    # Tags run down and tokens across, so that NumPy's inner loops are the long ones.
    is_pruned = scores.shape[1] > _MOST_TAGS
    if is_pruned:
        tried = numpy.zeros((_BEAM, len(rows)), "int64")
        tried[1:] = torch.from_numpy(scores[:, 1:]).topk(_BEAM - 1, sorted=False)[1].numpy().T + 1
        scores = numpy.take_along_axis(scores, tried.T, 1)
    best = numpy.ascontiguousarray(scores.T)
    for before, step in pairwise([None, *steps]):
        assert step is not None
        if before is None:
            best[:, step] += A[-1, tried[:, step]] if is_pruned else A[-1, :-1, None]
            continue
        before = slice(before.start, before.start + step.stop - step.start)
        moves = A[tried[:, None, before], tried[:, step]] if is_pruned else A[:-1, :-1, None]
        best[:, step] += (best[:, None, before] + moves).max(0)
    following = numpy.full(len(lengths), len(A) - 1)
    tags = numpy.empty(len(rows), dtype="int64")
    for step in reversed(steps):
        after = following[: step.stop - step.start]
        chosen = (best[:, step] + A[tried[:, step] if is_pruned else slice(-1), after]).argmax(0)
        if is_pruned:
            chosen = tried[:, step][chosen, numpy.arange(len(chosen))]
        tags[rows[step]] = after[:] = chosen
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
