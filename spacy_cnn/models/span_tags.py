"""Spans as BILOU tags, and back.

Tag 0 is O. Each label then has four tags: Begin, Inside, Last and Unit.
"""

from typing import NamedTuple

import numpy
from thinc.api import Model

from ..layers import viterbi
from ..layers.aspect_cnn import span_rows

_BEGIN, _INSIDE, _LAST, _UNIT = range(4)
_SURELY_OUTSIDE = 0.98
_FORBIDDEN = 1e4


class Found(NamedTuple):
    """Decoded spans, in order."""

    spans: numpy.ndarray
    """(spans, 2) start and end rows."""
    labels: numpy.ndarray
    probabilities: numpy.ndarray
    """Of the less certain of each span's two edges."""


def count_tags(labels: int) -> int:
    """Return the number of tags that so many labels need."""
    return 1 + 4 * labels


def legal_moves(labels: int) -> numpy.ndarray:
    """Return which tag may follow which, in the form that the CRF takes."""
    label, role = divmod(numpy.arange(4 * labels), 4)
    leaves_open = numpy.pad(numpy.where(role <= _INSIDE, label + 1, 0), 1)
    continues = numpy.pad(numpy.where((role == _INSIDE) | (role == _LAST), label + 1, 0), 1)
    return leaves_open[:, None] == continues


def span_tags(size: int, label: int) -> list[int]:
    """Return the tags of a span of `size` tokens."""
    roles = [_UNIT] if size == 1 else [_BEGIN, *[_INSIDE] * (size - 2), _LAST]
    return [1 + 4 * label + role for role in roles]


def read_spans(tags: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Return the (spans, 2) start and end rows, and the labels, of a legal sequence of tags."""
    rows = tags.nonzero()[0]
    labels, roles = divmod(tags[rows] - 1, 4)
    first, last = (roles == _BEGIN) | (roles == _UNIT), roles >= _LAST
    return numpy.array([rows[first], rows[last] + 1]).T, labels[first]


def write_spans(tags: numpy.ndarray, spans: numpy.ndarray, labels: numpy.ndarray) -> None:
    """Write (spans, 2) start and end rows, none overlapping, into `tags`."""
    sizes, firsts = spans[:, 1] - spans[:, 0], 1 + 4 * labels
    tags[span_rows(spans)] = firsts.repeat(sizes) + _INSIDE
    tags[spans[:, 0]] = firsts + _BEGIN
    tags[spans[:, 1] - 1] = firsts + numpy.where(sizes == 1, _UNIT, _LAST)


def forbid_spans(
    scores: numpy.ndarray, rows: numpy.ndarray, *, may_be_inside: bool = False
) -> None:
    """Lower (tokens, tags) scores so that no span covers these rows, or none has an edge there."""
    is_inside = numpy.arange(scores.shape[1] - 1) % 4 == _INSIDE
    scores[rows, 1:] -= numpy.where(is_inside & may_be_inside, 0, _FORBIDDEN).astype("float32")


def forbid_crossing(scores: numpy.ndarray, rows: numpy.ndarray) -> None:
    """Lower (tokens, tags) scores so that no span runs on into these rows."""
    goes_on = numpy.isin(numpy.arange(scores.shape[1] - 1) % 4, (_INSIDE, _LAST))
    scores[rows, 1:] -= numpy.float32(_FORBIDDEN) * goes_on


def softmax(scores: numpy.ndarray) -> numpy.ndarray:
    """Normalise (rows, classes) scores. NumPy is several times faster along the long axis."""
    columns = scores.T.copy()
    columns -= columns.max(0)
    numpy.exp(columns, out=columns)
    columns /= columns.sum(0)
    return columns.T


def decode(crf: Model, scores: numpy.ndarray, lengths: numpy.ndarray) -> Found:
    """Find the best legal spans from (tokens, tags) scores.

    Viterbi is sequential, so it runs only on the stretches between tokens that are surely outside
    any span. Those depend on the text alone, and are a few tokens long however long the text is.
    """
    probabilities = softmax(scores)
    rows = (probabilities[:, 0] < _SURELY_OUTSIDE).nonzero()[0]
    if not len(rows):
        return Found(rows.reshape(0, 2), rows, probabilities[rows, 0])
    # Within one stretch, a row less its rank stays the same, and so does its sequence.
    stretches = rows - numpy.arange(len(rows)) + lengths.cumsum().searchsorted(rows, side="right")
    sizes = numpy.bincount(stretches)
    tags = viterbi(crf, scores[rows], sizes[sizes > 0])
    spans, labels = read_spans(tags)
    edges = spans - (0, 1)
    chosen = probabilities[rows, tags][edges].min(1)
    return Found(rows[edges] + (0, 1), labels, chosen)


def rate_spans(scores: numpy.ndarray, spans: numpy.ndarray) -> Found:
    """Give spans of the first label the probabilities that `decode` would have given them."""
    probabilities, is_unit = softmax(scores), spans[:, 1] - spans[:, 0] == 1
    first = probabilities[spans[:, 0], 1 + numpy.where(is_unit, _UNIT, _BEGIN)]
    last = probabilities[spans[:, 1] - 1, 1 + numpy.where(is_unit, _UNIT, _LAST)]
    return Found(spans, numpy.zeros(len(spans), "int64"), numpy.minimum(first, last))
