"""Scores for aspects. Spans match on exact character offsets, whatever the tokens."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy
from spacy.scorer import PRFScore
from spacy.tokens import Span
from spacy.training import Example
from spacy.util import registry

from .aspects import NEUTRAL, get_aspect, get_opinion, is_partial, opinions_key

_CALIBRATION_BINS = 10


@registry.scorers("spacy_cnn.aspect_scorer.v1")
def make_aspect_scorer() -> Callable[..., dict[str, Any]]:
    """Return the default scorer of `cnn_aspect` and `cnn_sentiment`."""
    return score_aspects


def score_aspects(
    examples: Iterable[Example], *, spans_key: str = "aspects", **_: Any
) -> dict[str, Any]:
    """Score the docs whose reference has the span group; a score with no such doc is None.

    - `spans_<key>_p/r/f/per_type`: term and polarity together;
    - `<key>_term_p/r/f`: the term alone;
    - `<key>_polar_p/r/f`: term and polarity, with neutral aspects dropped from both sides;
    - `<key>_ece`, `<opinions key>_ece`: the expected calibration error of the confidences;
    - `spans_<opinions key>_p/r/f/per_type`: opinion words and their polarity.

    A gold span with no label counts for the term alone. In a partly annotated doc, predictions
    that touch no gold span do not count.
    """
    examples = list(examples)
    pairs = _pairs(examples, spans_key)
    return {
        **_prf(
            f"{spans_key}_term", [[{span[:2] for span in side} for side in pair] for pair in pairs]
        ),
        **_prf(
            f"{spans_key}_polar",
            [[{s for s in side if s[2] not in ("", NEUTRAL)} for side in pair] for pair in pairs],
        ),
        **_labelled_prf(spans_key, pairs),
        **score_groups(examples, opinions_key(spans_key)),
        f"{spans_key}_ece": calibration_error(*aspect_outcomes(examples, spans_key)),
        f"{opinions_key(spans_key)}_ece": calibration_error(*opinion_outcomes(examples, spans_key)),
    }


def score_groups(examples: Iterable[Example], key: str) -> dict[str, Any]:
    """Return `spans_<key>_p/r/f/per_type`, over the docs whose reference has the group."""
    return _labelled_prf(key, _pairs(list(examples), key))


def flatten_scores(scores: Mapping[str, PRFScore]) -> dict[str, float | None]:
    """Return `<name>_p/r/f` for each score, or None where nothing was scored."""
    return {
        f"{name}_{measure}": value if len(score) else None
        for name, score in scores.items()
        for measure, value in score.to_dict().items()
    }


def aspect_outcomes(
    examples: Iterable[Example], spans_key: str
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Return each predicted aspect's confidence, and whether its span and polarity are right."""
    confidences, hits = [], []
    for example in examples:
        if spans_key in example.reference.spans:
            gold = _labelled(example.reference.spans[spans_key])
            for span in _judgeable(example, spans_key):
                if aspect := get_aspect(span):
                    confidences.append(aspect.confidence)
                    hits.append((span.start_char, span.end_char, span.label_) in gold)
    return numpy.array(confidences, "float64"), numpy.array(hits, "float64")


def opinion_outcomes(
    examples: Iterable[Example], spans_key: str
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Return each predicted opinion's confidence, and whether it touches a gold one like it."""
    key, confidences, hits = opinions_key(spans_key), [], []
    for example in examples:
        if key in example.reference.spans and not is_partial(example.reference, spans_key):
            golds = list(example.reference.spans[key])
            for span in example.predicted.spans.get(key, ()):
                if opinion := get_opinion(span):
                    confidences.append(opinion.confidence)
                    hits.append(
                        any(gold.label == span.label and _overlap(span, gold) for gold in golds)
                    )
    return numpy.array(confidences, "float64"), numpy.array(hits, "float64")


def calibration_error(confidences: numpy.ndarray, hits: numpy.ndarray) -> float | None:
    """Return the mean gap between confidence and accuracy, over ten bins of equal width."""
    if not len(hits):
        return None
    bins = numpy.minimum(confidences * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    return float(abs(numpy.bincount(bins, confidences - hits)).sum() / len(hits))


def _judgeable(example: Example, key: str) -> list[Span]:
    spans, golds = example.predicted.spans.get(key, ()), example.reference.spans[key]
    if not is_partial(example.reference, key):
        return list(spans)
    return [span for span in spans if any(_overlap(span, gold) for gold in golds)]


def _overlap(first: Span, second: Span) -> bool:
    return first.start_char < second.end_char and second.start_char < first.end_char


def _labelled(spans: Iterable[Span]) -> set[tuple[int, int, str]]:
    return {(span.start_char, span.end_char, span.label_) for span in spans}


def _pairs(examples: list[Example], key: str) -> list[list[set]]:
    return [
        [_labelled(_judgeable(eg, key)), _labelled(eg.reference.spans[key])]
        for eg in examples
        if key in eg.reference.spans
    ]


def _prf(prefix: str, pairs: list[list[set]]) -> dict[str, float | None]:
    score = PRFScore()
    for predicted, gold in pairs:
        score.score_set(predicted, gold)
    return {f"{prefix}_{name}": value if pairs else None for name, value in score.to_dict().items()}


def _labelled_prf(key: str, pairs: list[list[set]]) -> dict[str, Any]:
    pairs = [[{span for span in side if span[2]} for side in pair] for pair in pairs]
    by_label: dict[str, PRFScore] = defaultdict(PRFScore)
    for pair in pairs:
        for label in {span[2] for side in pair for span in side}:
            by_label[label].score_set(
                *({span for span in side if span[2] == label} for side in pair)
            )
    per_type = {label: by_label[label].to_dict() for label in sorted(by_label)}
    return {**_prf(f"spans_{key}", pairs), f"spans_{key}_per_type": per_type if pairs else None}
