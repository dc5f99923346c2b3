"""The loss and the decoding of tag sequences.

A CRF steps through a sequence one token at a time. So both cut sequences into short ones, where no
span is open, and take a step in all of those at once.
"""

import numpy
from thinc.api import Model
from thinc.types import Ragged

from ...layers import viterbi
from ...layers.bridge import Array, as_array, as_index, as_tensor

UNKNOWN = -1
"""The gold tag of a token that is not annotated."""

_LESSON = 24  # Tokens between cuts in training.
_SURE = 3.0  # The lead in score with which a tag is taken as settled.


def tag_loss(
    crf: Model, scores: Ragged, gold: numpy.ndarray, *, sentence_level: bool
) -> tuple[float, Ragged]:
    """Return the summed loss of (tokens,) gold tags, and the scores' gradient.

    The word-level loss is each token's cross-entropy. The sentence-level loss is the CRF's, summed
    over every path that agrees with the known tags, and its transitions get their gradient at once.
    """
    ops, X = crf.ops, as_tensor(scores.dataXd)
    known = (gold != UNKNOWN).nonzero()[0]
    if not sentence_level:
        at, tags = as_index(known, X), as_index(gold[known], X)
        guesses, dX = X.log_softmax(1), X.new_zeros(X.shape)
        dX[at] = guesses[at].exp()
        dX[at, tags] -= 1
        return -float(guesses[at, tags].sum()), Ragged(as_array(dX, crf), scores.lengths)
    lengths = ops.to_numpy(scores.lengths)
    # Take the first chance in each stretch of a sequence.
    places = numpy.arange(len(gold)) - (lengths.cumsum() - lengths).repeat(lengths)
    stretches = (places % _LESSON == 0).cumsum()
    chances = (_can_cut(crf, gold.clip(0)) | (places == 0)).nonzero()[0]
    starts = chances[numpy.diff(stretches[chances], prepend=0) > 0]
    rows, sizes = _select(starts, len(gold), known)
    permitted = (gold[rows, None] == numpy.arange(X.shape[1])) | (gold[rows, None] == UNKNOWN)
    losses, backprop = crf.begin_update(
        (
            Ragged(as_array(X[as_index(rows, X)], crf), ops.asarray1i(sizes.tolist())),
            ops.xp.asarray(permitted),
        )
    )
    d_scores: Array = ops.xp.zeros_like(scores.dataXd)
    d_scores[rows] = backprop(ops.xp.ones_like(losses))[0].dataXd
    return float(losses.sum()), Ragged(d_scores, scores.lengths)


def best_tags(crf: Model, scores: numpy.ndarray, lengths: numpy.ndarray) -> numpy.ndarray:
    """Return a legal tag for each token, from (tokens, tags) scores.

    Cuts fall between two tokens whose best tags both have a clear lead, and Viterbi runs only on
    the pieces that hold any doubt. Both depend on the text alone, never on its batch.
    """
    tags, legal = scores.argmax(1), crf.attrs["legal"]
    has_moves = numpy.count_nonzero(crf.ops.to_numpy(crf.get_param("A")))
    if not len(tags) or (legal is None and not has_moves):
        return tags
    is_sure: Array = numpy.True_
    if legal is not None:  # Lay the sequences out between edges, whose tag is the last.
        places = numpy.arange(len(lengths)).repeat(lengths) + numpy.arange(1, len(tags) + 1)
        path = numpy.full(len(tags) + len(lengths) + 1, -1)
        path[places] = tags
        is_legal = legal[path[:-1], path[1:]]
        if not has_moves and is_legal.all():
            return tags
        is_sure = is_legal[places - 1] & is_legal[places]
    columns = scores.T.copy()  # NumPy is several times faster along the long axis.
    leads = (columns >= columns.max(0) - _SURE).sum(0, "int16") == 1
    doubts = (~(is_sure & leads) if has_moves else ~is_sure).nonzero()[0]
    if len(doubts):
        can_start = _can_cut(crf, tags)
        can_start[1:] &= leads[1:] & leads[:-1]
        can_start[(lengths.cumsum() - lengths)[lengths > 0]] = True
        rows, sizes = _select(can_start.nonzero()[0], len(tags), doubts)
        tags[rows] = viterbi(crf, scores[rows], sizes)
    return tags


def _can_cut(crf: Model, tags: numpy.ndarray) -> numpy.ndarray:
    """Tell for each token whether a sequence could end before it, and another start with it."""
    legal, can_start = crf.attrs["legal"], numpy.ones(len(tags), bool)
    if legal is not None:
        can_start[1:] = legal[tags[:-1], -1] & legal[-1, tags[1:]]
    return can_start


def _select(
    starts: numpy.ndarray, size: int, wanted: numpy.ndarray
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Cut `size` rows at `starts`, and return the rows and sizes of pieces with a wanted row."""
    sizes, is_kept = (
        numpy.concatenate([starts[1:], [size]]) - starts,
        numpy.zeros(len(starts), bool),
    )
    is_kept[starts.searchsorted(wanted, side="right") - 1] = True
    return is_kept.repeat(sizes).nonzero()[0], sizes[is_kept]
