"""Turning the aspect model's scores for a batch into each text's annotation."""

from bisect import bisect_left
from itertools import accumulate, pairwise
from typing import Any

import numpy
from thinc.api import Model

from ...annotations import NEUTRAL, Annotation, AspectMark, OpinionMark
from ...annotations.aspects import NEGATIVE
from ...layers.aspect_cnn import slot_rows
from ...models.aspects.architecture import Scores, sees_sentences
from ...models.aspects.opinions import Opinions, find_opinions
from ...models.calibration import UNCALIBRATED, calibrate
from ...models.tagging.bilou import rate_spans, softmax
from ...text.token_batches import TokenBatch

_TO_LAST_END = numpy.array([0, 1])


def decode_annotations(
    model: Model,
    state: dict[str, Any],
    batch: TokenBatch,
    scores: Scores,
    terms: numpy.ndarray,
    *,
    terms_are_certain: bool,
) -> list[Annotation]:
    """Choose the terms' polarities, find the opinions, and link the two.

    `terms` are the (spans, 2) rows that were classified, in the order of their texts. `state` holds
    the labels and the calibration. Unless the terms are certain, a confidence also counts the
    chance that its term is none.
    """
    scores = Scores(*map(model.ops.to_numpy, scores))
    opinions = find_opinions(model, scores, batch, state["opinion_labels"])
    opinion_marks = _mark_opinions(opinions, batch, state)
    text_edges = list(accumulate(batch.lengths.tolist(), initial=0))
    polarities, confidences = [], []
    if len(terms):
        probabilities = numpy.maximum.reduce(softmax(scores.polarity), 1)
        if not terms_are_certain:
            probabilities = probabilities * rate_spans(scores.terms, terms)
        polarities = [state["labels"][i] for i in scores.polarity.argmax(1).tolist()]
        confidences = calibrate(probabilities, state["calibration"]).tolist()
    links: list[list[int]] = [[] for _ in polarities]
    if len(terms) and opinion_marks:
        # A network that cannot see where sentences end is mostly wrong when it links across them.
        limits = text_edges if sees_sentences(model) else sorted(text_edges + batch.find_stops())
        for term, opinion in _find_links(scores.links, terms, opinions.spans, numpy.array(limits)):
            links[term].append(opinion)
    term_offsets = _to_offsets(terms, batch)

    annotations = []
    term_ranges = pairwise(_count_before(terms, text_edges))
    opinion_ranges = pairwise(_count_before(opinions.spans, text_edges))
    for term_range, (first, last) in zip(term_ranges, opinion_ranges, strict=True):
        aspects = []
        for i in range(*term_range):
            linked = [] if polarities[i] == NEUTRAL else links[i]
            is_request = polarities[i] == NEGATIVE and any(
                opinion_marks[j].is_request for j in linked
            )
            indices = [j - first for j in linked]
            start, end = term_offsets[i]
            aspects.append(
                AspectMark(start, end, polarities[i], confidences[i], indices, is_request)
            )
        found = opinion_marks[first:last] if state["opinion_labels"] else None
        annotations.append(Annotation(aspects, found))
    return annotations


def apply_threshold(annotation: Annotation, threshold: float, *, to_opinions: bool) -> Annotation:
    """Drop the aspects under a confidence, and if asked the opinions under it that have no term."""
    aspects = [aspect for aspect in annotation.aspects if aspect.confidence >= threshold]
    if not to_opinions or not annotation.opinions:
        return Annotation(aspects, annotation.opinions)
    linked = {i for aspect in aspects for i in aspect.links}
    kept = [
        i
        for i, opinion in enumerate(annotation.opinions)
        if i in linked or opinion.confidence >= threshold
    ]
    renumbered = {old: new for new, old in enumerate(kept)}
    return Annotation(
        [aspect._replace(links=[renumbered[i] for i in aspect.links]) for aspect in aspects],
        [annotation.opinions[i] for i in kept],
    )


def _mark_opinions(
    opinions: Opinions, batch: TokenBatch, state: dict[str, Any]
) -> list[OpinionMark]:
    if not len(opinions.spans):
        return []
    calibration = state.get("opinion_calibration", UNCALIBRATED)
    columns = (opinions.labels, calibrate(opinions.probabilities, calibration), opinions.is_request)
    return [
        OpinionMark(start, end, state["opinion_labels"][label], confidence, is_request)
        for (start, end), label, confidence, is_request in zip(
            _to_offsets(opinions.spans, batch),
            *(column.tolist() for column in columns),
            strict=True,
        )
    ]


def _find_links(
    link_scores: numpy.ndarray, terms: numpy.ndarray, opinions: numpy.ndarray, limits: numpy.ndarray
) -> list[tuple[int, int]]:
    """Return the indices of each term and of each opinion that any of its slots points at.

    No link crosses the `limits`: rows in order, from the batch's first to its end.
    """
    rows = slot_rows(terms, limits[1:] - limits[:-1], link_scores.shape[1] // 2 - 1)
    term_ids, slots = (link_scores > 0).nonzero()
    # A row lies in an opinion if an odd number of their starts and ends lie up to it.
    edges = opinions.ravel().searchsorted(rows[term_ids, slots], "right")
    pairs = dict.fromkeys(zip(term_ids.tolist(), edges.tolist(), strict=True))
    return [(term, edge // 2) for term, edge in pairs if edge % 2]


def _to_offsets(spans: numpy.ndarray, batch: TokenBatch) -> list[list[int]]:
    """Turn (spans, 2) rows into characters: the start of the first, and the end of the last."""
    return batch.offsets.take(2 * spans - _TO_LAST_END).tolist() if len(spans) else []


def _count_before(spans: numpy.ndarray, rows: list[int]) -> list[int]:
    """Count the spans that start before each row."""
    starts = spans[:, 0].tolist()
    return [bisect_left(starts, row) for row in rows]
