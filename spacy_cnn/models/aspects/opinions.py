"""Reading opinions from the aspect model's scores.

The tagger is often unsure where an opinion starts and ends, above all in a complaint that only
states a fact. Its probability is then spread over several spans, and none wins. So where the model
also judges whole sentences, that decides whether a sentence has an opinion, and the tags say where.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy
from thinc.api import Model

from ...annotations.aspects import NEGATIVE, POSITIVE
from ...layers.indexing import span_rows
from ...text.token_batches import TokenBatch
from ..tagging.bilou import rate_labels
from .architecture import COMPLAINT, PRAISE, REQUEST, Scores, count_signals, decode_spans

_SIGNAL_COLUMNS = {NEGATIVE: COMPLAINT, POSITIVE: PRAISE}
_EDGE_SHARE = 0.5  # An added opinion covers the words with this share of its best word's score.


class Opinions(NamedTuple):
    """A batch's opinions, in order."""

    spans: numpy.ndarray
    """(opinions, 2) start and end rows."""
    labels: numpy.ndarray
    probabilities: numpy.ndarray
    is_request: numpy.ndarray


def find_opinions(
    model: Model, scores: Scores, batch: TokenBatch, labels: Sequence[str]
) -> Opinions:
    """Decode the opinion tags, and bring them into line with any judgement of their sentences."""
    spans, label_ids = decode_spans(model.get_ref("opinions_crf"), scores.opinions, batch)
    has_signals = bool(count_signals(model)) and set(labels) <= _SIGNAL_COLUMNS.keys()
    if not (len(spans) or (has_signals and labels and len(scores.opinions))):
        return Opinions(spans, label_ids, numpy.zeros(0), numpy.zeros(0, bool))
    inside = rate_labels(scores.opinions)
    if has_signals:
        sizes, columns = batch.sentence_lengths, [_SIGNAL_COLUMNS[label] for label in labels]
        sums = numpy.add.reduceat(scores.signals[:, columns], sizes.cumsum() - sizes)
        spans, label_ids = _follow_sentences(spans, label_ids, inside, sums > 0, batch)
    if not len(spans):
        return Opinions(spans, label_ids, numpy.zeros(0), numpy.zeros(0, bool))

    rows, sizes = span_rows(spans), spans[:, 1] - spans[:, 0]
    firsts = sizes.cumsum() - sizes
    probabilities = numpy.maximum.reduceat(inside[rows, label_ids.repeat(sizes)], firsts)
    is_request = numpy.zeros(len(spans), bool)
    if has_signals and NEGATIVE in labels:
        is_request = numpy.add.reduceat(scores.signals[rows, REQUEST], firsts) > 0
        is_request &= label_ids == labels.index(NEGATIVE)
    return Opinions(spans, label_ids, probabilities, is_request)


def _follow_sentences(
    spans: numpy.ndarray,
    label_ids: numpy.ndarray,
    inside: numpy.ndarray,
    is_judged: numpy.ndarray,
    batch: TokenBatch,
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Drop the opinions that their sentence denies, and add one for each that it lacks.

    `is_judged` is (sentences, labels): whether a sentence has an opinion of that label.
    """
    sentences = batch.sentence_ids[spans[:, 0]]
    is_kept = is_judged[sentences, label_ids]
    is_missing = is_judged.copy()
    is_missing[sentences, label_ids] = False
    spans, label_ids = spans[is_kept], label_ids[is_kept]
    if not numpy.count_nonzero(is_missing):
        return spans, label_ids

    is_free = numpy.ones(len(inside), bool)
    is_free[span_rows(spans)] = is_free[batch.breaks] = False
    ends, added = batch.sentence_lengths.cumsum(), []
    for sentence, label in zip(*is_missing.nonzero(), strict=True):
        rows = slice(ends[sentence] - batch.sentence_lengths[sentence], ends[sentence])
        if is_free[rows].any():
            start, end = _find_peak(numpy.where(is_free[rows], inside[rows, label], -1).tolist())
            added.append((rows.start + start, rows.start + end, label))
            is_free[rows][start:end] = False
    table = numpy.array(added, "int64").reshape(-1, 3)
    spans, label_ids = numpy.vstack([spans, table[:, :2]]), numpy.append(label_ids, table[:, 2])
    order = spans[:, 0].argsort()
    return spans[order], label_ids[order]


def _find_peak(values: list[float]) -> tuple[int, int]:
    """Return the start and end of the run of high values around the highest."""
    start = values.index(max(values))
    end, least = start + 1, _EDGE_SHARE * values[start]
    while start and values[start - 1] >= least:
        start -= 1
    while end < len(values) and values[end] >= least:
        end += 1
    return start, end
