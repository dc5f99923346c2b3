"""The `cnn_summarizer` component."""

from collections.abc import Callable, Iterable
from heapq import nlargest
from typing import Any, NamedTuple

import numpy
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab
from thinc.api import Model

from ...annotations.span_groups import set_span_group
from ...layers.parameters import check_integers
from ...models.classification.base import credit, lead_of, probabilities, run
from ...text.sentences import trim_sentences
from ...text.token_arrays import find_bounds
from ..base import slices
from .textcat import Classifier


class Saliency(NamedTuple):
    """How far each part of a doc speaks for its predicted class. Below zero, it speaks against."""

    scores: numpy.ndarray
    """The classes' probabilities."""
    bounds: numpy.ndarray
    """(sentences, 2) starts and ends."""
    sentences: numpy.ndarray
    words: numpy.ndarray | None


class Summarizer(Classifier):
    """Classifies a doc, and extracts the sentences that speak most for its class."""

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
        """Create the component, for summaries of so many `sentences`."""
        check_integers("cnn_summarizer", 1, sentences=sentences)
        if not model.attrs.get("by_sentence"):
            raise ValueError("cnn_summarizer needs a model that reads sentences: DocumentCNN.")
        super().__init__(vocab, model, name, scorer=scorer)
        self.sentences, self.spans_key = sentences, spans_key

    def predict(self, docs: Iterable[Doc]) -> list[Saliency]:
        """Return each doc's classes and its sentences' saliency, without changing the docs."""
        return [own for batch in slices(docs) for own in self._weigh(batch, words=False)]

    def saliency(self, doc: Doc) -> Saliency:
        """Return the saliency of a doc's sentences and also, at twice the cost, of its words."""
        return self._weigh([doc], words=True)[0]

    def set_annotations(self, docs: Iterable[Doc], found: Any) -> None:
        """Write the classes, and the summary in the order of the text, with `attrs["scores"]`."""
        labels = self.labels
        self._keep_strings([self.spans_key, *labels])
        for doc, own in zip(docs, found, strict=True):
            bounds, weights = own.bounds.tolist(), own.sentences.tolist()
            doc.cats.update(zip(labels, own.scores.tolist(), strict=True))
            has_words = [i for i, (start, end) in enumerate(bounds) if end > start]
            chosen = sorted(nlargest(self.sentences, has_words, key=weights.__getitem__))
            label = labels[own.scores.argmax()]
            summary = [Span(doc, bounds[i][0], bounds[i][1], label) for i in chosen]
            set_span_group(doc, self.spans_key, summary)
            doc.spans[self.spans_key].attrs["scores"] = [weights[i] for i in chosen]

    def _weigh(self, docs: list[Doc], *, words: bool) -> list[Saliency]:
        """Multiply each vector by the gradient of the predicted class's lead."""
        self.require_weights()
        done, to_numpy = run(self.model, docs, False), self.model.ops.to_numpy
        scores = probabilities(self.model, done.logits)
        lead = lead_of(self.model, scores, scores.argmax(1))
        lengths = to_numpy(done.vectors.lengths)
        owners = numpy.arange(len(lengths)).repeat(lengths)
        sentences = numpy.bincount(owners, to_numpy(credit(done, lead).sum(1)), len(lengths))
        each_word: Any = to_numpy(credit(done, lead, words=True).sum(1)) if words else None
        bounds, rows = trim_sentences(docs, lengths), find_bounds(docs)
        ranges = bounds[:, 0].searchsorted(rows).tolist()
        return [
            Saliency(own, bounds[i:j] - at, sentences[i:j], each_word[at:past] if words else None)
            for own, (at, past), (i, j) in zip(to_numpy(scores), rows, ranges, strict=True)
        ]
