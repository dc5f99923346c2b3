"""Spans as BILOU tags, and back.

Tag 0 is O. Each label then has four tags: Begin, Inside, Last and Unit.
"""

from functools import cache

import numpy
from thinc.api import Model

from ...layers.indexing import span_rows
from .sequences import best_tags

_BEGIN, _INSIDE, _LAST, _UNIT = range(4)
_TO_EDGES = numpy.array([[0], [1]])  # Turns spans' starts and ends into their first and last rows.
_EDGE_TAGS = 1 + numpy.array([[_BEGIN], [_LAST]])
_IS_FIRST, _IS_LAST = (numpy.isin(range(4), [role, _UNIT]) for role in (_BEGIN, _LAST))
_FORBIDDEN = 1e4


def count_tags(labels: int) -> int:
    """Return the number of tags that a number of labels need."""
    return 1 + 4 * labels


def legal_moves(labels: int) -> numpy.ndarray:
    """Return which tag may follow which, in the form that the CRF takes."""
    label, role = divmod(numpy.arange(4 * labels), 4)
    # A move is legal if it continues the label that is open. 0 stands for none, as at O and at the
    # sequence's edges, which are the two padded entries.
    leaves_open = numpy.pad(numpy.where(role <= _INSIDE, label + 1, 0), 1)
    continues = numpy.pad(numpy.where((role == _INSIDE) | (role == _LAST), label + 1, 0), 1)
    return leaves_open[:, None] == continues


def read_spans(tags: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Return the (spans, 2) start and end rows, and the labels, of a legal sequence of tags."""
    rows = tags.nonzero()[0]
    kinds = tags[rows] - 1
    first, last = _IS_FIRST.take(kinds, mode="wrap"), _IS_LAST.take(kinds, mode="wrap")
    return numpy.array([rows[first], rows[last] + 1]).T, kinds[first] // 4


def write_spans(tags: numpy.ndarray, spans: numpy.ndarray, labels: numpy.ndarray) -> None:
    """Write (spans, 2) start and end rows, none overlapping, into `tags`."""
    sizes, first_tags = spans[:, 1] - spans[:, 0], 1 + 4 * labels
    tags[span_rows(spans)] = first_tags.repeat(sizes) + _INSIDE
    tags[spans[:, 0]] = first_tags + _BEGIN
    tags[spans[:, 1] - 1] = first_tags + numpy.where(sizes == 1, _UNIT, _LAST)


def forbid_spans(
    scores: numpy.ndarray, rows: numpy.ndarray, *, may_be_inside: bool = False
) -> None:
    """Lower (tokens, tags) scores so that no span covers these rows.

    If they `may_be_inside` a span, it only cannot start or end on them.
    """
    _forbid(scores, rows, (_BEGIN, _LAST, _UNIT, *(() if may_be_inside else (_INSIDE,))))


def forbid_crossing(scores: numpy.ndarray, rows: numpy.ndarray) -> None:
    """Lower (tokens, tags) scores so that no span runs on into these rows."""
    _forbid(scores, rows, (_INSIDE, _LAST))


def _forbid(scores: numpy.ndarray, rows: numpy.ndarray, roles: tuple[int, ...]) -> None:
    scores[rows] -= _penalties(scores.shape[1], roles)


@cache
def _penalties(tags: int, roles: tuple[int, ...]) -> numpy.ndarray:
    is_forbidden = [tag > 0 and (tag - 1) % 4 in roles for tag in range(tags)]
    return _FORBIDDEN * numpy.array(is_forbidden, "float32")


def softmax(scores: numpy.ndarray) -> numpy.ndarray:
    """Normalise (rows, classes) scores. NumPy is several times faster along the long axis."""
    columns = scores.T.copy()
    columns -= numpy.maximum.reduce(columns)
    numpy.exp(columns, out=columns)
    columns /= numpy.add.reduce(columns)
    return columns.T


def decode(crf: Model, scores: numpy.ndarray, lengths: numpy.ndarray) -> tuple[numpy.ndarray, ...]:
    """Return the rows and the labels of the best legal spans, from (tokens, tags) scores."""
    return read_spans(best_tags(crf, scores, lengths))


def rate_labels(scores: numpy.ndarray) -> numpy.ndarray:
    """Return (tokens, labels): the probability that a token lies in a span of each label."""
    return numpy.add.reduce(softmax(scores).T[1:].reshape(-1, 4, len(scores)), 1).T


def rate_spans(scores: numpy.ndarray, spans: numpy.ndarray) -> numpy.ndarray:
    """Return the probability of the less certain edge of each span of the first label."""
    edges = spans.T - _TO_EDGES
    tags = numpy.where(edges[0] == edges[1], 1 + _UNIT, _EDGE_TAGS).ravel()
    chosen = softmax(scores[edges.ravel()])[numpy.arange(len(tags)), tags]
    return numpy.minimum(chosen[: len(spans)], chosen[len(spans) :])
