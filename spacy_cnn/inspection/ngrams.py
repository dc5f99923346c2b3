"""The n-grams that a classifier's filters respond to, and those that decided one text's class."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy
from spacy.attrs import LOWER
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..layers.bridge import as_tensor
from ..layers.primitives import pool
from ..models.classification.base import Pass, credit, lead_of, run
from ..models.classification.ngram_bag import find_ngrams
from ..pipeline.base import slices


class Filter(NamedTuple):
    """What one filter has learnt."""

    number: int
    width: int
    label: str | None
    """The class that it speaks for, where a linear layer reads it directly."""
    weight: float
    ngrams: list[tuple[str, float]]


class Explanation(NamedTuple):
    """Why a text has its class."""

    doc: Doc
    label: str
    ngrams: list[tuple[Span, float]]
    """With each one's share in the class's lead, in logits, from most for to most against.

    A span of another Doc holds words that `ShortTextCNN` added.
    """

    def sides(self, count: int) -> dict[str, list[tuple[str, float]]]:
        """Return the texts and shares of the n-grams most "for" and "against" the class."""
        sides = {
            "for": [own for own in self.ngrams if own[1] > 0][:count],
            "against": [own for own in reversed(self.ngrams) if own[1] < 0][:count],
        }
        return {
            side: [
                (span.text + " (added)" * (span.doc is not self.doc), share) for span, share in own
            ]
            for side, own in sides.items()
        }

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
        models = {name: getattr(own, "model", None) for name, own in nlp.pipeline}
        names = [name for name, own in models.items() if getattr(own, "name", "") == "classifier"]
        if not names or component not in (None, *names):
            raise ValueError(
                "Inspect a component with a spacy-cnn classifier. The pipeline has "
                f"{nlp.pipe_names}, of which {names or 'none'} would do."
            )
        self.nlp, self.name = nlp, component or names[0]
        self.model, self.labels = nlp.get_pipe(self.name).model, nlp.get_pipe(self.name).labels  # type: ignore[attr-defined]

    def filters(self, texts: Iterable[str], count: int = 5) -> list[Filter]:
        """Return each first-layer filter with its top n-grams in the texts, weightiest first."""
        windows = self.model.get_ref("filters").attrs["windows"]
        best: list[dict[str, float]] = [{} for _ in windows]
        for docs in slices(filter(len, self.nlp.pipe(texts, disable=[self.name]))):
            done = run(self.model, docs, False)
            keys = numpy.concatenate([text.to_array(LOWER) for text in done.texts])
            X = as_tensor(done.activations.dataXd).cpu()
            for columns, spans in self._windows(done):
                rows = spans[:, :1] + numpy.arange((spans[:, 1] - spans[:, 0]).max())
                ngrams = numpy.where(rows < spans[:, 1:], keys[rows.clip(max=len(keys) - 1)], 0)
                ngrams, ids, sizes = numpy.unique(
                    ngrams, axis=0, return_inverse=True, return_counts=True
                )
                peaks = pool(X[:, columns], ids.ravel().argsort(), sizes, "max")
                values, tops = (own.T.tolist() for own in peaks.topk(min(count, len(ngrams)), 0))
                for column, own_values, own_tops in zip(columns, values, tops, strict=True):
                    self._merge(best[column], ngrams[own_tops], own_values, count)
        found = [
            Filter(i, last - first + 1, label, weight, list(own.items()))
            for i, ((first, last), own, (label, weight)) in enumerate(
                zip(windows, best, self._favourites(len(windows)), strict=True)
            )
        ]
        return sorted(found, key=lambda own: -own.weight * sum(value for _, value in own.ngrams))

    def explain(self, text: str, label: str | None = None) -> Explanation:
        """Share out a class's lead over its rivals among the text's n-grams.

        The class is the predicted one unless given. Under `TextCNN` the shares add up to the lead,
        less the biases. Under deeper networks they are first-order estimates.
        """
        doc, ops = self.nlp(text), self.model.ops
        scores = numpy.array([[doc.cats[own] for own in self.labels]])
        if label is not None and label not in self.labels:
            raise ValueError(f"There is no class {label!r}. Choose one of {self.labels}.")
        label = label or self.labels[scores.argmax()]
        lead = lead_of(
            self.model, ops.xp.asarray(scores), ops.xp.asarray([self.labels.index(label)])
        )
        shares: dict[tuple[int, int], float] = defaultdict(float)
        done = run(self.model, [doc], False)
        parts = []
        if len(doc):
            credits = ops.to_numpy(credit(done, lead))
            parts = [(spans, credits[:, columns].sum(1)) for columns, spans in self._windows(done)]
        if has_bag := bool(self.model.has_ref("bag")):
            bag = self.model.get_ref("bag")
            bags, spans = find_ngrams(bag, [doc])
            rows = ops.to_numpy(bag.layers[0].get_param("E")[bags.rows] @ lead[0])
            parts.append((spans, rows * bags.weights))
        for spans, values in parts:
            for (start, end), value in zip(spans.tolist(), values.tolist(), strict=True):
                shares[start, end] += value / (1 + has_bag)
        edges = numpy.cumsum([0, *map(len, done.texts)])
        ngrams = []
        for (start, end), share in sorted(shares.items(), key=lambda item: -item[1]):
            i = edges.searchsorted(start, "right") - 1
            ngrams += [(done.texts[i][start - edges[i] : end - edges[i]], share)] * (share != 0)
        return Explanation(doc, label, ngrams)

    def _windows(self, done: Pass) -> Iterable[tuple[list[int], numpy.ndarray]]:
        """Yield the filters of each width, and the (rows, 2) tokens that their rows see."""
        tokens, rows = (
            self.model.ops.to_numpy(own.lengths) for own in (done.vectors, done.activations)
        )
        firsts = (tokens.cumsum() - tokens).repeat(rows)[:, None]
        places = numpy.arange(rows.sum()) - (rows.cumsum() - rows).repeat(rows)
        groups: dict[tuple, list[int]] = defaultdict(list)
        for column, window in enumerate(self.model.get_ref("filters").attrs["windows"]):
            groups[tuple(window)].append(column)
        for (first, last), columns in groups.items():
            seen = (places[:, None] + (first, last + 1)).clip(0, tokens.repeat(rows)[:, None])
            yield columns, firsts + seen

    def _merge(
        self, best: dict[str, float], ngrams: numpy.ndarray, values: list[float], count: int
    ) -> None:
        floor = min(best.values()) if len(best) == count else 0.0
        for keys, value in zip(ngrams.tolist(), values, strict=True):
            if value > floor:
                text = " ".join(self.nlp.vocab.strings[key] for key in keys if key)
                best[text] = max(value, best.get(text, value))
        ranked = sorted(best.items(), key=lambda item: -item[1])[:count]
        best.clear()
        best.update(ranked)

    def _favourites(self, filters: int) -> list[tuple[str | None, float]]:
        if self.model.get_ref("reduce").name != "pooling":
            return [(None, 1.0)] * filters
        W = self.model.ops.to_numpy(self.model.get_ref("output_layer").get_param("W"))
        W = W.reshape(len(W), -1, filters).sum(1)
        W = W if self.model.attrs["multi_label"] else W - W.mean(0)
        return [(self.labels[column.argmax()], float(column.max())) for column in W.T]
