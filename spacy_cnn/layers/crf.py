"""The linear-chain conditional random field: sentence likelihood and Viterbi decoding."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy
import torch
from thinc.api import Model, registry
from thinc.types import Floats1d, Ragged

from .bridge import Array, as_array, as_index, as_tensor
from .indexing import sequence_ids, sequence_starts
from .parameters import check_integers, infer_widths, set_params

InT = tuple[Ragged, Array]
OutT = Floats1d

_NEVER = -1e4
_UNLIKELY = -100.0  # In training: gold that breaks the rules then has a large loss, and not NaN.
_MOST_TAGS = 24  # With more tags, Viterbi tries only `_BEAM` of them for each token.
_BEAM = 8


class _TimeMajor(NamedTuple):
    """A batch reordered so that one step can advance all its sequences at once."""

    sequences: numpy.ndarray
    """The indices of the non-empty sequences, longest first."""
    rows: numpy.ndarray
    """The rows of all their first tokens, then of all their second tokens, and so on."""
    bounds: list[int]
    """Where each time step starts in `rows`, and where the last one ends."""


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
    batch = _time_major(lengths)
    sequences, rows = as_index(batch.sequences, X), as_index(batch.rows, X)
    steps, step_sizes = list(pairwise(batch.bounds)), numpy.diff(batch.bounds)
    count = len(sequences)
    step_starts = numpy.repeat(batch.bounds[:-1], step_sizes).astype(int)
    sequence_of_row = as_index(numpy.arange(len(rows)) - step_starts, X)
    last_step_starts = numpy.array(batch.bounds)[lengths[batch.sequences] - 1]
    last_rows = as_index(last_step_starts + numpy.arange(count), X)

    A = as_tensor(model.get_param("A")).double()
    exp_A = (A + torch.as_tensor(_penalties(model)).to(A).clamp(min=_UNLIKELY)).exp()
    transitions, to_end = exp_A[:-1, :-1].contiguous(), exp_A[:-1, -1]
    # (tokens, 2, tags): the scores of all tags, and of the permitted ones.
    scores = torch.stack([X, X.masked_fill(~as_tensor(permitted), -torch.inf)], 1)[rows].double()
    maxima = scores.amax(2, keepdim=True)
    emissions = scores.sub_(maxima).exp_()

    alpha, norms = torch.empty_like(scores), torch.empty_like(maxima)
    incoming = exp_A[-1:, :-1]
    for start, end in steps:
        current = torch.mul(incoming[: end - start], emissions[start:end], out=alpha[start:end])
        norm = torch.sum(current, 2, keepdim=True, out=norms[start:end])
        incoming = current.div_(norm) @ transitions
    finals = (alpha[last_rows] @ to_end)[:, :, None]
    log_Z = finals.log().index_add_(0, sequence_of_row, norms.log() + maxima)[:, :, 0]
    losses = X.new_zeros(len(lengths)).index_copy_(0, sequences, (log_Z[:, 0] - log_Z[:, 1]).to(X))

    def backprop(d_losses: OutT) -> tuple[Ragged, None]:
        beta, messages = torch.empty_like(alpha), emissions / norms
        d_log_Z = as_tensor(d_losses)[sequences, None, None] * A.new_tensor([[1], [-1]])
        beta[last_rows] = d_log_Z * to_end / finals
        for (previous, _), (start, end) in reversed(list(pairwise(steps))):
            message = messages[start:end].mul_(beta[start:end])
            beta[previous : previous + end - start] = message @ transitions.T
        marginals = (alpha * beta).sum(1)

        previous_rows = numpy.arange(count, len(rows)) - step_sizes[:-1].repeat(step_sizes[1:])
        before, after = alpha[as_index(previous_rows, X)], messages[count:]
        dA = torch.zeros_like(A)
        dA[:-1, :-1] = transitions * (before.flatten(0, 1).T @ after.flatten(0, 1))
        dA[-1, :-1] = marginals[:count].sum(0)
        dA[:-1, -1] = marginals[last_rows].sum(0)
        model.inc_grad("A", as_array(dA.to(X), model))
        dX = torch.empty_like(X).index_copy_(0, rows, marginals.to(X))
        return Ragged(as_array(dX, model), Xr.lengths), None

    return as_array(losses, model), backprop


def viterbi(model: Model, scores: numpy.ndarray, lengths: numpy.ndarray) -> numpy.ndarray:
    """Return the best legal tag path of every sequence: (tokens, nO) scores to (tokens,) tags.

    With over 24 tags, only tag 0 and each token's seven best others are tried.
    """
    A = model.ops.to_numpy(model.get_param("A")) + _penalties(model)
    batch = _time_major(lengths)
    scores = scores[batch.rows]
    steps = [slice(start, end) for start, end in pairwise(batch.bounds)]
    is_pruned = scores.shape[1] > _MOST_TAGS
    if is_pruned:
        tried = numpy.zeros((_BEAM, len(scores)), "int64")
        top_tags = torch.from_numpy(scores[:, 1:]).topk(_BEAM - 1, sorted=False).indices
        tried[1:] = top_tags.numpy().T + 1
        scores = numpy.take_along_axis(scores, tried.T, 1)

    # The score of the best path to each (tag, token). Tokens are the last axis, so that NumPy's
    # inner loops are the long ones.
    best = numpy.ascontiguousarray(scores.T)
    for step in steps[:1]:
        best[:, step] += A[-1, tried[:, step]] if is_pruned else A[-1, :-1, None]
    for previous, step in pairwise(steps):
        previous = slice(previous.start, previous.start + step.stop - step.start)
        moves = A[tried[:, None, previous], tried[:, step]] if is_pruned else A[:-1, :-1, None]
        best[:, step] += numpy.maximum.reduce(best[:, None, previous] + moves)

    # Trace the paths back, from the tag that stands for a sequence's end.
    next_tags = numpy.full(len(lengths), len(A) - 1)
    tags = numpy.empty(len(scores), dtype="int64")
    for step in reversed(steps):
        following = next_tags[: step.stop - step.start]
        moves = A[tried[:, step], following] if is_pruned else A[:-1].take(following, 1)
        chosen = (best[:, step] + moves).argmax(0)
        if is_pruned:
            chosen = tried[:, step][chosen, numpy.arange(len(chosen))]
        tags[batch.rows[step]] = following[:] = chosen
    return tags


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Start with no preference among legal moves."""
    infer_widths(model, None, X and X[0])
    set_params(model, A=model.ops.alloc2f(model.get_dim("nO") + 1, model.get_dim("nO") + 1))


def _penalties(model: Model) -> numpy.ndarray:
    legal = model.attrs["legal"]
    return numpy.where(True if legal is None else legal, numpy.float32(0), numpy.float32(_NEVER))


def _time_major(lengths: numpy.ndarray) -> _TimeMajor:
    if len(lengths) == 1 and (size := int(lengths[0])):
        return _TimeMajor(numpy.zeros(1, "int64"), numpy.arange(size), list(range(size + 1)))
    sequences = (-lengths).argsort(kind="stable")[: numpy.count_nonzero(lengths)]
    step_sizes = numpy.bincount(lengths)[:0:-1].cumsum()[::-1]  # Sequences that have not ended.
    step_ends = step_sizes.cumsum()
    times = sequence_ids(step_sizes)
    ranks = numpy.arange(len(times)) - (step_ends - step_sizes)[times]
    rows = sequence_starts(lengths)[sequences][ranks] + times
    return _TimeMajor(sequences, rows, [0, *step_ends.tolist()])
