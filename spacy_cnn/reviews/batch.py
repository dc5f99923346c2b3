"""The batch function that the command line's workers and Spark's share: texts in, findings out."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from ..annotations import opinions_key
from ..annotations.aspects import get_record
from ..annotations.categories import read_mentions
from ..corpora.tokenizer import CACHE_SIZE, CacheFiller
from ..corpora.values import LONGEST_TEXT, TOO_LONG
from ..pipeline import AspectFinder, CategoryFinder
from .cleaning import Cleaned, clean
from .language import is_foreign

NOT_ENGLISH = "not English"

_MOST_STRINGS = 70_000  # New words that a vocabulary may gather for good.


class _Lock:
    """A lock that can be pickled, as a new one."""

    def __init__(self) -> None:
        self.lock = threading.Lock()

    def __reduce__(self) -> tuple:
        return _Lock, ()


class Analyzer:
    """Finds aspects and opinions in reviews, as plain values with offsets into the given text."""

    def __init__(self, nlp: Language | None = None, threshold: float | None = None) -> None:
        """Use a pipeline, or else the bundled model, which skips text that is not English."""
        self.skips_foreign = nlp is None
        if nlp is None:
            nlp = spacy.blank("en")
            nlp.add_pipe("cnn_aspect")
            nlp.tokenizer.max_cache_size = CACHE_SIZE  # type: ignore[union-attr]
        finders = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, AspectFinder)]
        sorters = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, CategoryFinder)]
        self.has_categories = bool(sorters)
        if not finders and not self.has_categories:
            raise ValueError(
                "The pipeline has no cnn_aspect, cnn_sentiment or cnn_aspect_category component, "
                f"only {nlp.pipe_names}."
            )
        for finder in finders:
            finder.require_weights()
        for pipe in finders + sorters:
            pipe.threshold = pipe.threshold if threshold is None else threshold
        self.nlp = nlp
        self.nlp.max_length = max(nlp.max_length, 2 * LONGEST_TEXT)
        self.keys = list(dict.fromkeys(finder.spans_key for finder in finders))
        self._strings = len(nlp.vocab.strings)
        self._fill_cache = CacheFiller()
        self._turn = _Lock()

    @classmethod
    def load(cls, model: str | Path | None, threshold: float | None = None) -> "Analyzer":
        """Use a saved or installed pipeline, or with None the bundled model."""
        return cls(None if model is None else spacy.load(model), threshold)

    def __call__(self, reviews: Sequence[dict[str, str]]) -> list[dict[str, Any]]:
        """Analyse reviews, each a mapping from a column's name to its text.

        Each result has `aspects` and `opinions`, `categories` if the pipeline finds them, and
        `skipped` with a reason if it was. Calls from several threads take turns.
        """
        with self._turn.lock:  # A memory zone belongs to the whole vocabulary.
            # A zone forgets new words, but also keeps them out of the tokenizer's cache. So the
            # common words are let in first.
            is_full = len(self.nlp.vocab.strings) - self._strings >= _MOST_STRINGS
            with self.nlp.memory_zone() if is_full else nullcontext():
                return self._analyse(reviews)

    def _analyse(self, reviews: Sequence[dict[str, str]]) -> list[dict[str, Any]]:
        results, jobs = [], []
        for review in reviews:
            result: dict[str, Any] = {"aspects": [], "opinions": []}
            results.append(result)
            if self.has_categories:
                result["categories"] = []
            if any(len(text) > LONGEST_TEXT for text in review.values()):
                result["skipped"] = TOO_LONG
                continue
            own = [(result, column, text, clean(text)) for column, text in review.items() if text]
            if (
                self.skips_foreign
                and own
                and is_foreign(max((job[3].text for job in own), key=len))
            ):
                result["skipped"] = NOT_ENGLISH
            else:
                jobs += own
        if type(self.nlp.tokenizer) is Tokenizer:
            self._fill_cache(self.nlp.tokenizer, " ".join(job[3].text for job in jobs))
        docs = self.nlp.pipe((job[3].text for job in jobs), batch_size=max(len(jobs), 1))
        for job, doc in zip(jobs, docs, strict=True):
            self._read(doc, *job)
        return results

    def _read(
        self, doc: Doc, result: dict[str, Any], column: str, text: str, cleaned: Cleaned
    ) -> None:
        def mark(start: int, end: int, polarity: str) -> dict[str, Any]:
            start, end = cleaned.original(start, end)
            return {"text": text[start:end], "start": start, "end": end, "polarity": polarity}

        for start, end, name, polarity, confidence in (
            read_mentions(doc) if self.has_categories else ()
        ):
            extra = {"confidence": round(confidence, 3), "column": column}
            result["categories"].append({"category": name, **mark(start, end, polarity), **extra})
        for key in self.keys:
            linked = set()
            for span in doc.spans[key]:
                record, origin = get_record(span, key), span.start_char
                aspect = mark(origin, span.end_char, record["polarity"])
                aspect["confidence"] = round(record["confidence"], 3)
                aspect["column"] = column
                aspect["opinions"] = [
                    mark(origin + start, origin + end, label)
                    for start, end, label in record["opinions"]
                ]
                linked.update([origin + opinion[0] for opinion in record["opinions"]])
                result["aspects"].append(aspect)
            for span in doc.spans.get(opinions_key(key), ()):
                if span.start_char not in linked:
                    result["opinions"].append(
                        {**mark(span.start_char, span.end_char, span.label_), "column": column}
                    )
