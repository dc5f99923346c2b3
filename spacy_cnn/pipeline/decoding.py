"""Turn the aspect model's scores for a batch into each doc's annotation."""

from typing import Any

import numpy
from spacy.attrs import ORTH
from spacy.strings import get_string_id
from spacy.tokens import Doc
from thinc.api import Model

from ..annotations import NEUTRAL, Annotation
from ..layers.aspect_cnn import slot_rows, span_rows
from ..models.aspect import Scores
from ..models.calibration import calibrate
from ..models.span_tags import Found, decode, softmax

_SENTENCE_ENDS = numpy.array(
    [[get_string_id(end)] for end in (".", "!", "\n", "\n\n", "。")], "uint64"
)


def read_scores(
    model: Model,
    scores: Scores,
    terms: Found,
    docs: list[Doc],
    state: dict[str, Any],
    threshold: float,
) -> list[Annotation]:
    """Choose polarities, drop aspects under the threshold, and find and link the opinions.

    `terms` are in order of their docs, and `state` holds the labels and the calibration.
    """
    to_numpy, labels, opinion_labels = model.ops.to_numpy, state["labels"], state["opinion_labels"]
    lengths = numpy.array([len(doc) for doc in docs])
    polarity = softmax(to_numpy(scores.polarity))
    confidences = calibrate(terms.probabilities * polarity.max(1), state["calibration"])
    opinions = decode(model.get_ref("opinions_crf"), to_numpy(scores.opinions), lengths)
    linked = _link(model, scores, terms, opinions, docs)
    bounds = [0, *lengths.cumsum().tolist()]
    term_bounds, opinion_bounds = (
        _first_of_each_doc(found, lengths) for found in (terms, opinions)
    )
    term_rows = list(
        zip(terms.spans.tolist(), polarity.argmax(1).tolist(), confidences.tolist(), strict=True)
    )
    opinion_rows = list(zip(opinions.spans.tolist(), opinions.labels.tolist(), strict=True))
    annotations = []
    for i, shift in enumerate(bounds[:-1]):
        first, aspects, links = opinion_bounds[i], [], []
        for term in range(term_bounds[i], term_bounds[i + 1]):
            (start, end), label, confidence = term_rows[term]
            if confidence >= threshold:
                aspects.append((start - shift, end - shift, labels[label], confidence))
                links.append([j - first for j in linked.get(term, ()) if labels[label] != NEUTRAL])
        own = [
            (start - shift, end - shift, opinion_labels[label])
            for (start, end), label in opinion_rows[first : opinion_bounds[i + 1]]
        ]
        annotations.append(Annotation(aspects, own if opinion_labels else None, links))
    return annotations


def _link(
    model: Model, scores: Scores, terms: Found, opinions: Found, docs: list[Doc]
) -> dict[int, dict[int, None]]:
    """Return the opinions, as an ordered set, that each term points at in its own sentence."""
    if not (len(terms.spans) and len(opinions.spans)):
        return {}
    owners = numpy.full(len(scores.opinions) + 1, -1)  # The extra one is for slots outside the doc.
    owners[span_rows(opinions.spans)] = numpy.arange(len(opinions.spans)).repeat(
        opinions.spans[:, 1] - opinions.spans[:, 0]
    )
    lengths = numpy.array([len(doc) for doc in docs])
    slots = slot_rows(terms.spans, lengths, model.get_ref("polarity").attrs["reach"])
    words = numpy.concatenate([doc.to_array(ORTH) for doc in docs])
    sentences = (words == _SENTENCE_ENDS).any(0).cumsum()
    nearby = numpy.where(sentences[slots] == sentences[terms.spans[:, :1]], owners[slots], -1)
    is_linked = (nearby >= 0) & (model.ops.to_numpy(scores.links) > 0)
    linked: dict[int, dict[int, None]] = {}
    for term, opinion in zip(
        is_linked.nonzero()[0].tolist(), nearby[is_linked].tolist(), strict=True
    ):
        linked.setdefault(term, {})[opinion] = None
    return linked


def _first_of_each_doc(found: Found, lengths: numpy.ndarray) -> list[int]:
    return [0, *found.spans[:, 0].searchsorted(lengths.cumsum()).tolist()]
