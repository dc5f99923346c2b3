"""The `cnn_summarizer` component."""

from collections.abc import Callable, Iterable
from heapq import nlargest
from typing import Any, NamedTuple

import numpy
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab
from thinc.api import Model

from ...annotations.span_groups import set_span_group
from ...layers.indexing import sequence_ids
from ...layers.parameters import check_integers
from ...models.classification.base import attribute, margin_weights, probabilities, run
from ...text.sentences import trim_sentences
from ...text.token_arrays import find_bounds
from ..base import slices
from .textcat import Classifier


class Saliency(NamedTuple):
    """How much each part of a doc supports its predicted class. Negative values oppose it."""

    scores: numpy.ndarray
    """The classes' probabilities."""
    bounds: numpy.ndarray
    """(sentences, 2) starts and ends."""
    sentences: numpy.ndarray
    words: numpy.ndarray | None


class Summarizer(Classifier):
    """Classifies a doc, and extracts the sentences that most support its class."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "cnn_summarizer",
        *,
        sentences: int = 3,
        spans_key: str = "summary",
        scorer: Callable | None = None,
    ) -> None:
        """Create the component, for summaries of this many `sentences`."""
        check_integers("cnn_summarizer", 1, sentences=sentences)
        if not model.attrs.get("by_sentence"):
            raise ValueError("cnn_summarizer needs a model that reads sentences: DocumentCNN.")
        super().__init__(vocab, model, name, scorer=scorer)
        self.sentences, self.spans_key = sentences, spans_key

    def predict(self, docs: Iterable[Doc]) -> list[Saliency]:
        """Return each doc's classes and its sentences' saliency, without changing the docs."""
        return [item for batch in slices(docs) for item in self._find_saliency(batch, words=False)]

    def saliency(self, doc: Doc) -> Saliency:
        """Return the saliency of a doc's sentences and also, at twice the cost, of its words."""
        return self._find_saliency([doc], words=True)[0]

    def set_annotations(self, docs: Iterable[Doc], saliencies: Any) -> None:
        """Write the classes, and the summary in the order of the text, with `attrs["scores"]`."""
        docs, labels = list(docs), self.labels
        super().set_annotations(docs, numpy.array([saliency.scores for saliency in saliencies]))
        self._keep_strings([self.spans_key, *labels])
        for doc, saliency in zip(docs, saliencies, strict=True):
            bounds, weights = saliency.bounds.tolist(), saliency.sentences.tolist()
            with_words = [i for i, (start, end) in enumerate(bounds) if end > start]
            chosen = sorted(nlargest(self.sentences, with_words, key=weights.__getitem__))
            label = labels[saliency.scores.argmax()]
            summary = [Span(doc, bounds[i][0], bounds[i][1], label) for i in chosen]
            set_span_group(doc, self.spans_key, summary)
            doc.spans[self.spans_key].attrs["scores"] = [weights[i] for i in chosen]

    def _find_saliency(self, docs: list[Doc], *, words: bool) -> list[Saliency]:
        """Multiply each vector by the gradient of the predicted class's margin."""
        self.require_weights()
        result, to_numpy = run(self.model, docs, False), self.model.ops.to_numpy
        scores = probabilities(self.model, result.logits)
        weights = margin_weights(self.model, scores, scores.argmax(1))
        lengths = to_numpy(result.vectors.lengths)
        by_row = to_numpy(attribute(result, weights).sum(1))
        by_sentence = numpy.bincount(sequence_ids(lengths), by_row, len(lengths))
        by_word: Any = to_numpy(attribute(result, weights, words=True).sum(1)) if words else None

        sentence_bounds, doc_bounds = trim_sentences(docs, lengths), find_bounds(docs)
        sentence_ranges = sentence_bounds[:, 0].searchsorted(doc_bounds).tolist()
        return [
            Saliency(
                scores=doc_scores,
                bounds=sentence_bounds[i:j] - start,
                sentences=by_sentence[i:j],
                words=by_word[start:end] if words else None,
            )
            for doc_scores, (start, end), (i, j) in zip(
                to_numpy(scores), doc_bounds, sentence_ranges, strict=True
            )
        ]
