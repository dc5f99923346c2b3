"""Turn the aspect model's scores for a batch into each doc's annotation."""

from bisect import bisect_left, bisect_right
from typing import Any

import numpy
from spacy.attrs import ORTH
from spacy.tokens import Doc
from thinc.api import Model

from ..annotations import NEUTRAL, Annotation
from ..models.aspect import Scores
from ..models.calibration import calibrate
from ..models.span_tags import decode, rate_spans, softmax
from ..models.tokens import find_bounds, gather, hash_words, is_among

# No link crosses these. One may cross "?" or "...", as in "The service? Awful."
_STOPS = hash_words([".", "!", "\n", "\n\n", "\r\n", "\r\n\r\n", "。"])


def read_scores(
    model: Model,
    scores: Scores,
    terms: numpy.ndarray,
    docs: list[Doc],
    state: dict[str, Any],
    threshold: float,
    *,
    doubt: bool,
) -> list[Annotation]:
    """Choose polarities, drop aspects under the threshold, and find and link the opinions.

    `terms` are (spans, 2) rows in order, and `state` holds the labels and the calibration. With
    `doubt`, a confidence also counts the chance that its term is none.
    """
    term_scores, opinion_scores, polarity, links = map(model.ops.to_numpy, scores)
    labels, opinion_labels = state["labels"], state["opinion_labels"]
    lengths = numpy.array([len(doc) for doc in docs])
    spans, kinds = decode(model.get_ref("opinions_crf"), opinion_scores, lengths)
    (starts, ends), names = spans.T.tolist(), kinds.tolist()
    judged, stops = [], []
    if len(terms):
        chances = softmax(polarity).max(1) * (rate_spans(term_scores, terms) if doubt else 1)
        columns = (terms, polarity.argmax(1), calibrate(chances, state["calibration"]), links > 0)
        judged = list(zip(*[column.tolist() for column in columns], strict=True))[::-1]
        stops = is_among(gather(docs, ORTH), _STOPS).nonzero()[0].tolist()
    annotations = []
    for at, past in find_bounds(docs):
        first, last, aspects, linked = bisect_left(starts, at), bisect_left(starts, past), [], []
        while judged and judged[-1][0][0] < past:
            (start, end), label, confidence, slots = judged.pop()
            if confidence >= threshold:
                aspects.append((start - at, end - at, labels[label], confidence))
                own = (
                    ()
                    if labels[label] == NEUTRAL
                    else _link(start, end, slots, stops, starts, ends)
                )
                linked.append([i - first for i in own if first <= i < last])
        opinions = [
            (starts[i] - at, ends[i] - at, opinion_labels[names[i]]) for i in range(first, last)
        ]
        annotations.append(Annotation(aspects, opinions if opinion_labels else None, linked))
    return annotations


def _link(
    start: int, end: int, slots: list[bool], stops: list[int], starts: list[int], ends: list[int]
) -> list[int]:
    """Return the opinions that a term's slots point at, between the stops on either side of it."""
    size, stop = len(slots) // 2, bisect_right(stops, start)
    left, right = start + 1 - size, end - 1  # The row of each side's first slot.
    low = max(left, stops[stop - 1]) if stop else left
    high = min(right + size, stops[stop]) if stop < len(stops) else right + size
    linked = []
    for i in range(bisect_right(ends, low), bisect_left(starts, high)):
        first, last = max(starts[i], low), min(ends[i], high)
        before = slots[first - left : min(last - left, size)]
        after = slots[size + max(first - right, 0) : size + max(last - right, 0)]
        if True in before or True in after:
            linked.append(i)
    return linked
