"""The batch function of `spacy-cnn apply`: texts in, classes and spans out as plain values."""

from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

from spacy.language import Language
from spacy.pipeline import TextCategorizer
from spacy.tokens import Doc

from ..pipeline.tagging.tagger import Tagger
from ..text.cleaning import Cleaned, clean
from ..text.tokenizer import make_doc
from .workers import Review, Reviews

Result = dict[str, Any]

_MOST_STRINGS = 70_000  # New words that a vocabulary may gather for good.
_DIGITS = 4
_SPACY_LAYERS = {"doc.ents": "ents", "token.tag": "tag"}


class Predictor:
    """Classifies each row's texts together, and tags each of them alone."""

    def __init__(self, nlp: Language) -> None:
        """Use a pipeline's classifiers and taggers: ours, or spaCy's."""
        self.nlp = nlp
        self._classifiers: list[Any] = [
            pipe for _, pipe in nlp.pipeline if isinstance(pipe, TextCategorizer)
        ]
        self.classes = list(dict.fromkeys(x for pipe in self._classifiers for x in pipe.labels))
        self.is_exclusive = [pipe.support_missing_values for pipe in self._classifiers] == [False]
        """Whether each text has exactly one class."""
        self.layers = dict(_find_layers(nlp))
        """The name of each kind of tag or span, and the tagger's `target` that writes it."""
        if not self.classes and not self.layers:
            raise ValueError(
                f"The pipeline has no trained classifier or tagger, only {nlp.pipe_names}. For "
                "aspects, use `spacy-cnn analyze --model`."
            )
        self._strings = len(nlp.vocab.strings)

    @property
    def keys(self) -> list[str]:
        """The names in each result."""
        return list(self([Review({})])[0])

    def __call__(self, reviews: Reviews) -> list[Result]:
        """Return a result for each row. Its offsets count in the texts as they were given."""
        rows = [_clean_texts(review) for review in reviews]
        wholes = ["\n".join(cleaned.text for cleaned in row.values()) for row in rows]
        wanted = [*filter(None, wholes)] if self.classes else []
        wanted += [cleaned.text for row in rows for cleaned in row.values()] if self.layers else []
        texts, results = list(dict.fromkeys(wanted)), []
        # A memory zone forgets new words, but also keeps them out of the tokenizer's cache.
        is_full = len(self.nlp.vocab.strings) - self._strings >= _MOST_STRINGS
        with self.nlp.memory_zone() if is_full else nullcontext():
            annotated = self.nlp.pipe(make_doc(self.nlp, text) for text in texts)
            docs = dict(zip(texts, annotated, strict=True))
            for review, row, whole in zip(reviews, rows, wholes, strict=True):
                results.append(self._classify(docs.get(whole)) if self.classes else {})
                if self.layers:
                    results[-1]["spans"] = [
                        span
                        for name, cleaned in row.items()
                        for span in self._describe(docs[cleaned.text], cleaned, review, name)
                    ]
        return results

    def _classify(self, doc: Doc | None) -> Result:
        """Choose the best of exclusive classes, and of others all that reach the threshold."""
        cats, chosen = {} if doc is None else doc.cats, list[str]()
        for pipe in self._classifiers if cats else ():
            if pipe.support_missing_values:
                threshold = getattr(pipe, "threshold", pipe.cfg.get("threshold"))
                chosen += [name for name in pipe.labels if cats[name] >= threshold]
            else:
                chosen.append(max(pipe.labels, key=cats.__getitem__))
        scores = {name: round(float(score), _DIGITS) for name, score in cats.items()}
        if not self.is_exclusive:
            return {"classes": chosen, "scores": scores}
        best = chosen[0] if chosen else None
        return {"class": best, "confidence": scores[best] if best else None, "scores": scores}

    def _describe(self, doc: Doc, cleaned: Cleaned, review: Review, column: str) -> Iterator[dict]:
        """Yield the spans of each layer. Under tags, each token but white space is a span."""
        for layer, target in self.layers.items():
            if target in ("ents", "spans"):
                spans = doc.ents if target == "ents" else doc.spans[layer]
                found = [(span.start_char, span.end_char, span.label_) for span in spans]
            else:
                words = (token for token in doc if not token.is_space)
                found = [(t.idx, t.idx + len(t), getattr(t, f"{target}_")) for t in words]
            for *bounds, label in found:
                start, end = cleaned.original(*bounds)
                place = {"column": column, "start": start, "end": end}
                text = review.texts[column][start:end]
                yield {"text": text, "label": label, "layer": layer, **place}


def _clean_texts(review: Review) -> dict[str, Cleaned]:
    cleaned = {name: clean(text) for name, text in review.texts.items()}
    return {name: text for name, text in cleaned.items() if text.text.strip()}


def _find_layers(nlp: Language) -> Iterator[tuple[str, str]]:
    for name, pipe in nlp.pipeline:
        if isinstance(pipe, Tagger):
            yield pipe.spans_key if pipe.target == "spans" else pipe.target, pipe.target
        else:
            assigned = filter(None, map(_SPACY_LAYERS.get, nlp.get_pipe_meta(name).assigns))
            yield from ((layer, layer) for layer in assigned)
