"""The n-grams that a classifier's filters respond to, and those that decided one text's class."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy
from spacy.attrs import LOWER
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..layers.bridge import Array, as_tensor
from ..layers.indexing import sequence_positions, sequence_starts
from ..layers.primitives import max_pool
from ..models.classification.base import ForwardPass, attribute, margin_weights, run
from ..models.classification.ngram_bag import find_ngrams
from ..pipeline.base import slices


class Filter(NamedTuple):
    """What one filter has learnt."""

    number: int
    width: int
    label: str | None
    """The class that it supports, where a linear layer reads it directly."""
    weight: float
    ngrams: list[tuple[str, float]]


class Explanation(NamedTuple):
    """Why a text has its class."""

    doc: Doc
    label: str
    ngrams: list[tuple[Span, float]]
    """With each one's contribution to the class's margin, in logits, from highest to lowest.

    A span of another Doc holds words that `ShortTextCNN` added.
    """

    def sides(self, count: int) -> dict[str, list[tuple[str, float]]]:
        """Return the texts and shares of the n-grams most "for" and "against" the class."""
        positive = [(span, share) for span, share in self.ngrams if share > 0]
        negative = [(span, share) for span, share in reversed(self.ngrams) if share < 0]
        return {
            "for": [(self._describe(span), share) for span, share in positive[:count]],
            "against": [(self._describe(span), share) for span, share in negative[:count]],
        }

    def _describe(self, span: Span) -> str:
        return span.text if span.doc is self.doc else f"{span.text} (added)"

    def word_weights(self) -> numpy.ndarray:
        """Spread each n-gram's share evenly over its tokens."""
        weights = numpy.zeros(len(self.doc))
        for span, share in self.ngrams:
            if span.doc is self.doc:
                weights[span.start : span.end] += share / len(span)
        return weights


class Inspector:
    """Looks into a component that has one of our classifiers as its model."""

    def __init__(self, nlp: Language, component: str | None = None) -> None:
        """Use the named component, or else the first such one."""
        models = {name: getattr(pipe, "model", None) for name, pipe in nlp.pipeline}
        names = [name for name in models if getattr(models[name], "name", "") == "classifier"]
        if not names or component not in (None, *names):
            raise ValueError(
                "Inspect a component with a spacy-cnn classifier. The pipeline has "
                f"{nlp.pipe_names}, of which {names or 'none'} would do."
            )
        self.nlp, self.name = nlp, component or names[0]
        pipe: Any = nlp.get_pipe(self.name)
        self.model, self.labels = pipe.model, pipe.labels

    def filters(self, texts: Iterable[str], count: int = 5) -> list[Filter]:
        """Return each first-layer filter with its top n-grams in the texts, weightiest first."""
        windows = self.model.get_ref("filters").attrs["windows"]
        top_ngrams: list[dict[str, float]] = [{} for _ in windows]
        for docs in slices(filter(len, self.nlp.pipe(texts, disable=[self.name]))):
            self._update_top_ngrams(top_ngrams, docs, count)
        classes = self._supported_classes(len(windows))
        filters = []
        for i, (first, last) in enumerate(windows):
            label, weight = classes[i]
            filters.append(Filter(i, last - first + 1, label, weight, list(top_ngrams[i].items())))
        return sorted(filters, key=_importance, reverse=True)

    def explain(self, text: str, label: str | None = None) -> Explanation:
        """Attribute a class's margin over the other classes to the text's n-grams.

        The class is the predicted one unless given. Under `TextCNN` the shares add up to the
        margin, minus the biases. Under deeper networks they are first-order estimates.
        """
        doc, xp = self.nlp(text), self.model.ops.xp
        scores = numpy.array([[doc.cats[name] for name in self.labels]])
        if label is not None and label not in self.labels:
            raise ValueError(f"There is no class {label!r}. Choose one of {self.labels}.")
        label = label or self.labels[scores.argmax()]
        classes = xp.asarray([self.labels.index(label)])
        weights = margin_weights(self.model, xp.asarray(scores), classes)
        result = run(self.model, [doc], False)
        shares = self._attribute_to_spans(doc, result, weights)

        text_starts = numpy.cumsum([0, *map(len, result.texts)])
        ngrams = []
        for (start, end), share in sorted(shares.items(), key=lambda item: -item[1]):
            if share != 0:
                i = text_starts.searchsorted(start, "right") - 1
                span = result.texts[i][start - text_starts[i] : end - text_starts[i]]
                ngrams.append((span, share))
        return Explanation(doc, label, ngrams)

    def _attribute_to_spans(
        self, doc: Doc, result: ForwardPass, weights: Array
    ) -> dict[tuple[int, int], float]:
        """Return each n-gram's share of the weighted logits, by its start and end row."""
        to_numpy, parts = self.model.ops.to_numpy, []
        if len(doc):
            by_filter = to_numpy(attribute(result, weights))
            for columns, spans in self._windows(result):
                parts.append((spans, by_filter[:, columns].sum(1)))
        if has_bag := self.model.has_ref("bag"):
            bag = self.model.get_ref("bag")
            bags, spans = find_ngrams(bag, [doc])
            by_ngram = to_numpy(bag.layers[0].get_param("E")[bags.rows] @ weights[0])
            parts.append((spans, by_ngram * bags.weights))
        models = 2 if has_bag else 1  # Their logits are averaged.
        shares: dict[tuple[int, int], float] = defaultdict(float)
        for spans, values in parts:
            for (start, end), value in zip(spans.tolist(), values.tolist(), strict=True):
                shares[start, end] += value / models
        return shares

    def _windows(self, result: ForwardPass) -> Iterable[tuple[list[int], numpy.ndarray]]:
        """Yield the filters of each width, and the span of tokens that each output row sees."""
        token_counts = self.model.ops.to_numpy(result.vectors.lengths)
        row_counts = self.model.ops.to_numpy(result.activations.lengths)
        starts = sequence_starts(token_counts).repeat(row_counts)[:, None]
        lengths = token_counts.repeat(row_counts)[:, None]
        positions = sequence_positions(row_counts)[:, None]
        columns_by_window: dict[tuple, list[int]] = defaultdict(list)
        for column, window in enumerate(self.model.get_ref("filters").attrs["windows"]):
            columns_by_window[tuple(window)].append(column)
        for (first, last), columns in columns_by_window.items():
            yield columns, starts + (positions + numpy.array([first, last + 1])).clip(0, lengths)

    def _update_top_ngrams(
        self, top_ngrams: list[dict[str, float]], docs: list[Doc], count: int
    ) -> None:
        """Merge a batch's n-grams into each filter's `count` best."""
        result = run(self.model, docs, False)
        words = numpy.concatenate([text.to_array(LOWER) for text in result.texts])
        activations = as_tensor(result.activations.dataXd).cpu()
        for columns, spans in self._windows(result):
            # Each window's words, padded with 0 where a sequence's edge cuts it short.
            rows = spans[:, :1] + numpy.arange((spans[:, 1] - spans[:, 0]).max())
            windows = numpy.where(rows < spans[:, 1:], words[rows.clip(max=len(words) - 1)], 0)
            ngrams, ngram_ids, frequencies = numpy.unique(
                windows, axis=0, return_inverse=True, return_counts=True
            )
            peaks = max_pool(activations[:, columns][ngram_ids.ravel().argsort()], frequencies)
            top = peaks.topk(min(count, len(ngrams)), 0)
            for column, values, ids in zip(
                columns, top.values.T.tolist(), top.indices.T.tolist(), strict=True
            ):
                top_ngrams[column] = self._merge(top_ngrams[column], ngrams[ids], values, count)

    def _merge(
        self, best: dict[str, float], ngrams: numpy.ndarray, values: list[float], count: int
    ) -> dict[str, float]:
        """Return the `count` best of the n-grams so far and some more, given as words' hashes."""
        merged, floor = dict(best), min(best.values()) if len(best) == count else 0.0
        for keys, value in zip(ngrams.tolist(), values, strict=True):
            if value > floor:
                text = " ".join(self.nlp.vocab.strings[key] for key in keys if key)
                merged[text] = max(value, merged.get(text, value))
        return dict(sorted(merged.items(), key=lambda item: -item[1])[:count])

    def _supported_classes(self, filters: int) -> list[tuple[str | None, float]]:
        """Return the class with each filter's largest output weight, and that weight."""
        if self.model.get_ref("reduce").name != "pooling":
            return [(None, 1.0)] * filters
        W = self.model.ops.to_numpy(self.model.get_ref("output_layer").get_param("W"))
        W = W.reshape(len(W), -1, filters).sum(1)
        W = W if self.model.attrs["multi_label"] else W - W.mean(0)
        return [(self.labels[column.argmax()], float(column.max())) for column in W.T]


def _importance(learnt: Filter) -> float:
    return learnt.weight * sum(activation for _, activation in learnt.ngrams)
