"""The loss and the decoding of tag sequences.

A CRF steps through a sequence one token at a time. To need fewer steps, training and decoding both
cut sequences into short segments, at points where no span is open, and step through all the
segments at once.
"""

import numpy
from thinc.api import Model
from thinc.types import Ragged

from ...layers import viterbi
from ...layers.bridge import Array, as_array, as_index, as_tensor
from ...layers.indexing import sequence_ids, sequence_positions, sequence_starts

UNKNOWN = -1
"""The gold tag of a token that is not annotated."""

_SEGMENT_LENGTH = 24  # About this many tokens lie between cuts in training.
_BOUNDARY = numpy.array([-1])
_CLEAR_MARGIN = 3.0  # A tag that outscores all others by this much is taken as settled.


def tag_loss(
    crf: Model, scores: Ragged, gold: numpy.ndarray, *, sentence_level: bool
) -> tuple[float, Ragged]:
    """Return the summed loss of (tokens,) gold tags, and the scores' gradient.

    The word-level loss is each token's cross-entropy. The sentence-level loss is the CRF's, summed
    over every path that agrees with the known tags, and its transitions get their gradient at once.
    """
    loss, d_scores = (_crf_loss if sentence_level else _cross_entropy)(crf, scores, gold)
    return loss, Ragged(d_scores, scores.lengths)


def _cross_entropy(crf: Model, scores: Ragged, gold: numpy.ndarray) -> tuple[float, Array]:
    X, known = as_tensor(scores.dataXd), (gold != UNKNOWN).nonzero()[0]
    rows, tags = as_index(known, X), as_index(gold[known], X)
    log_probabilities = X.log_softmax(1)
    dX = X.new_zeros(X.shape)
    dX[rows] = log_probabilities[rows].exp()
    dX[rows, tags] -= 1
    return -float(log_probabilities[rows, tags].sum()), as_array(dX, crf)


def _crf_loss(crf: Model, scores: Ragged, gold: numpy.ndarray) -> tuple[float, Array]:
    ops, X = crf.ops, as_tensor(scores.dataXd)
    # Divide each sequence into windows of equal length, and cut at the first legal point in each.
    positions = sequence_positions(ops.to_numpy(scores.lengths))
    window_ids = (positions % _SEGMENT_LENGTH == 0).cumsum()
    legal_cuts = (_can_cut_before(crf, gold.clip(0)) | (positions == 0)).nonzero()[0]
    starts = legal_cuts[numpy.diff(window_ids[legal_cuts], prepend=0) > 0]
    rows, lengths = _select_segments(starts, len(gold), (gold != UNKNOWN).nonzero()[0])

    segments = Ragged(as_array(X[as_index(rows, X)], crf), ops.asarray1i(lengths.tolist()))
    permitted = (gold[rows, None] == numpy.arange(X.shape[1])) | (gold[rows, None] == UNKNOWN)
    losses, backprop = crf.begin_update((segments, ops.xp.asarray(permitted)))
    d_scores: Array = ops.xp.zeros_like(scores.dataXd)
    d_scores[rows] = backprop(ops.xp.ones_like(losses))[0].dataXd
    return float(losses.sum()), d_scores


def best_tags(crf: Model, scores: numpy.ndarray, lengths: numpy.ndarray) -> numpy.ndarray:
    """Return a legal tag for each token, from (tokens, tags) scores.

    Each token starts with its top-scoring tag. Sequences are cut between tokens whose tags both
    have a clear margin. Viterbi then runs only on the segments that have an illegal transition or,
    if the CRF has learnt transition scores, a close call. The result never depends on the batch.
    """
    tags, legal = scores.argmax(1), crf.attrs["legal"]
    has_transitions = numpy.count_nonzero(crf.ops.to_numpy(crf.get_param("A")))
    if not len(tags) or (legal is None and not has_transitions):
        return tags
    is_settled: Array = numpy.True_
    if legal is not None:
        if len(lengths) == 1 and not has_transitions:  # The same check, in fewer calls.
            path = numpy.concatenate([_BOUNDARY, tags, _BOUNDARY])
            if numpy.count_nonzero(legal[path[:-1], path[1:]]) > len(tags):
                return tags
        # Make one path of all the sequences, with the CRF's boundary tag around each.
        path_rows = sequence_ids(lengths) + numpy.arange(1, len(tags) + 1)
        path = numpy.full(len(tags) + len(lengths) + 1, -1)
        path[path_rows] = tags
        is_legal = legal[path[:-1], path[1:]]
        if not has_transitions and is_legal.all():
            return tags
        is_settled = is_legal[path_rows - 1] & is_legal[path_rows]
    columns = scores.T.copy()  # NumPy is several times faster along the long axis.
    is_clear = (columns >= columns.max(0) - _CLEAR_MARGIN).sum(0, "int16") == 1
    if has_transitions:
        is_settled = is_settled & is_clear
    unsettled = (~is_settled).nonzero()[0]
    if len(unsettled):
        is_start = _can_cut_before(crf, tags)
        is_start[1:] &= is_clear[1:] & is_clear[:-1]
        is_start[sequence_starts(lengths)[lengths > 0]] = True
        rows, segment_lengths = _select_segments(is_start.nonzero()[0], len(tags), unsettled)
        tags[rows] = viterbi(crf, scores[rows], segment_lengths)
    return tags


def _can_cut_before(crf: Model, tags: numpy.ndarray) -> numpy.ndarray:
    """Tell for each token whether a sequence could end before it, and another start with it."""
    legal, can_start = crf.attrs["legal"], numpy.ones(len(tags), bool)
    if legal is not None:
        can_start[1:] = legal[tags[:-1], -1] & legal[-1, tags[1:]]
    return can_start


def _select_segments(
    starts: numpy.ndarray, total: int, wanted: numpy.ndarray
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Cut `total` rows at `starts`. Return the rows and lengths of segments with a `wanted` row."""
    lengths = numpy.concatenate([starts[1:], [total]]) - starts
    is_kept = numpy.zeros(len(starts), bool)
    is_kept[starts.searchsorted(wanted, side="right") - 1] = True
    return is_kept.repeat(lengths).nonzero()[0], lengths[is_kept]
