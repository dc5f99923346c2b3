"""The batch function that the command line's workers and Spark's share: texts in, findings out."""

import copy
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import spacy
from spacy.language import Language
from spacy.tokenizer import Tokenizer

from ..annotations.aspects import Annotation, read_annotation, sum_up
from ..annotations.categories import Mention, read_mentions
from ..concurrency import ProcessLock
from ..corpora.values import LONGEST_TEXT, TOO_LONG
from ..files.table import is_missing
from ..models.aspects.architecture import get_batch_type
from ..pipeline.aspects.finder import AspectFinder
from ..pipeline.aspects.patterns import AspectPatterns
from ..pipeline.base import WORDS_AT_ONCE, slices
from ..pipeline.classification.categories import CategoryFinder
from ..text.cleaning import Cleaned, clean
from ..text.language import is_foreign
from ..text.token_batches import TextWords
from ..text.tokenizer import CacheFiller, make_doc
from .boilerplate import without_known
from .placeholders import NO_ANSWER, is_placeholder
from .questions import find_leaning
from .results import add_findings, merge_annotations
from .surveys import IMPLIED_CONFIDENCE, read_answer

NOT_ENGLISH = "not English"

_MOST_STRINGS = 70_000  # New words that a vocabulary may gather for good.
_CHARACTERS_AT_ONCE = 5 * WORDS_AT_ONCE


class _Text(NamedTuple):
    """One column of a review, and the result that its findings go into."""

    result: dict[str, Any]
    column: str
    original: str
    cleaned: Cleaned


class Analyzer:
    """Finds aspects and opinions in reviews, as plain values with offsets into the given text."""

    def __init__(self, nlp: Language | None = None, threshold: float | None = None) -> None:
        """Use a pipeline, or else the bundled model, which skips text that is not English.

        The pipeline itself keeps its threshold.
        """
        self.skips_foreign = nlp is None
        if nlp is None:
            nlp = spacy.blank("en")
            nlp.add_pipe("cnn_aspect")
        for _, pipe in nlp.pipeline:
            if isinstance(pipe, AspectFinder):
                pipe.require_weights()
        self.nlp = nlp if threshold is None else _with_threshold(nlp, threshold)
        pipes = [pipe for _, pipe in self.nlp.pipeline]
        finders = [pipe for pipe in pipes if isinstance(pipe, AspectFinder)]
        self.has_categories = any(isinstance(pipe, CategoryFinder) for pipe in pipes)
        if not finders and not self.has_categories:
            raise ValueError(
                "The pipeline has no cnn_aspect, cnn_sentiment or cnn_aspect_category component, "
                f"only {nlp.pipe_names}."
            )
        self.keys = list(dict.fromkeys(finder.spans_key for finder in finders))
        is_alone = len(pipes) == 1 and type(pipes[0]) is AspectFinder
        reads_text = is_alone and get_batch_type(finders[0].model) is TextWords
        self._text_finder = finders[0] if reads_text else None
        limits = [finder.threshold for finder in finders if type(finder) is AspectFinder]
        self._reads_answers = nlp.lang == "en" and min(limits, default=1) <= IMPLIED_CONFIDENCE
        self._strings = len(nlp.vocab.strings)
        self._fill_cache = CacheFiller()
        self._lock = ProcessLock()

    @classmethod
    def load(
        cls, model: Language | str | os.PathLike[str] | None, threshold: float | None = None
    ) -> "Analyzer":
        """Use a pipeline, a saved or installed one, or with None the bundled model."""
        if isinstance(model, str | os.PathLike):
            model = spacy.load(model if isinstance(model, str) else Path(model))
        return cls(model, threshold)

    def __call__(
        self,
        reviews: Iterable[str | Mapping[str, str | None] | None],
        *,
        questions: Sequence[str | None] | None = None,
    ) -> list[dict[str, Any]]:
        """Analyse reviews, each a text or a mapping from a column's name to its text.

        A column's name may be a survey's question, or `questions` may give one for each review.
        Each result has `aspects`, `opinions` and a `verdict`, `categories` if the pipeline finds
        them, and `skipped` with a reason if it was. Threads can share an analyzer.
        """
        checked = _check_reviews(reviews)
        if questions is None:
            questions = [None] * len(checked)
        if isinstance(questions, str) or len(questions) != len(checked):
            raise ValueError("Pass a list with one question, or None, for each review.")
        results, texts, leanings = [], [], []
        for review, question in zip(checked, questions, strict=True):
            result: dict[str, Any] = {"aspects": [], "opinions": []}
            results.append(result)
            if self.has_categories:
                result["categories"] = []
            for text in self._prepare(review, result):
                texts.append(text)
                leanings.append(find_leaning(text.column) or find_leaning(question))
        found = self._find([text.cleaned.text for text in texts])
        for text, leaning, (annotation, mentions) in zip(texts, leanings, found, strict=True):
            if leaning and self._reads_answers:
                annotation = read_answer(text.cleaned.text, annotation, leaning)
            add_findings(*text, annotation, mentions)
        for result in results:
            marks = (*result["aspects"], *result["opinions"], *result.get("categories", ()))
            opinions = (opinion for aspect in result["aspects"] for opinion in aspect["opinions"])
            verdict = sum_up(mark["polarity"] for mark in (*marks, *opinions))
            result["verdict"] = None if "skipped" in result else verdict
        return results

    def _prepare(self, review: dict[str, str], result: dict[str, Any]) -> list[_Text]:
        """Return a review's texts, or note in its result why it is skipped."""
        if any(len(text) > LONGEST_TEXT for text in review.values()):
            result["skipped"] = TOO_LONG
            return []
        texts = []
        for name, text in review.items():
            cleaned = clean(text)
            written = without_known(cleaned.text)
            if not is_placeholder(written) and (written.strip() or written == cleaned.text):
                texts.append(_Text(result, name, text, cleaned._replace(text=written)))
        if review and not texts:
            result["skipped"] = NO_ANSWER
        longest = max((text.cleaned.text for text in texts), key=len, default="")
        if self.skips_foreign and longest and is_foreign(longest):
            result["skipped"] = NOT_ENGLISH
            return []
        return texts

    def _find(self, texts: list[str]) -> list[tuple[Annotation, Sequence[Mention]]]:
        if finder := self._text_finder:
            parts = slices(texts, size=_CHARACTERS_AT_ONCE)
            batches = (finder.find(TextWords.from_texts(None, part)) for part in parts)
            return [(found, ()) for batch in batches for found in finder.apply_threshold(batch)]
        with self._lock:  # A memory zone belongs to the whole vocabulary.
            # A zone forgets new words, but also keeps them out of the tokenizer's cache. So the
            # common words are let in first.
            is_full = len(self.nlp.vocab.strings) - self._strings >= _MOST_STRINGS
            with self.nlp.memory_zone() if is_full else nullcontext():
                return list(self._find_in_docs(texts))

    def _find_in_docs(self, texts: list[str]) -> Iterator[tuple[Annotation, Sequence[Mention]]]:
        if type(self.nlp.tokenizer) is Tokenizer:
            self._fill_cache(self.nlp.tokenizer, " ".join(texts))
        docs = (make_doc(self.nlp, text) for text in texts)
        for doc in self.nlp.pipe(docs, batch_size=max(len(texts), 1)):
            annotation = merge_annotations([read_annotation(doc, key) for key in self.keys])
            yield annotation, read_mentions(doc) if self.has_categories else ()


def _check_reviews(reviews: Any) -> list[dict[str, str]]:
    """Return each review's texts by column, without those that are missing or empty."""
    if hasattr(reviews, "columns"):
        raise ValueError("An Analyzer takes a list of reviews. For a table, use `analyze`.")
    if isinstance(reviews, str | bytes | Mapping) or not isinstance(reviews, Iterable):
        raise ValueError(
            f"Pass a list of reviews, even of one, not a {type(reviews).__name__}: [review]."
        )
    checked = []
    for index, review in enumerate(reviews):
        texts = review if isinstance(review, Mapping) else {"text": review}
        for name, text in texts.items():
            if not isinstance(text, str) and not is_missing(text):
                raise ValueError(
                    f"Review {index} has a value of type {type(text).__name__} as its {name!r}. "
                    "An Analyzer takes only texts. For rows with other fields, use `analyze`."
                )
        checked.append(
            {name: text for name, text in texts.items() if isinstance(text, str) and text}
        )
    return checked


def _with_threshold(nlp: Language, threshold: float) -> Language:
    """Return a copy of a pipeline with another threshold. It shares everything that is large."""
    shared = [nlp.vocab, nlp.tokenizer]
    for _, pipe in nlp.components:
        if isinstance(pipe, AspectFinder | CategoryFinder):
            shared.append(pipe.model)
        elif not isinstance(pipe, AspectPatterns):  # It must find the copy's components.
            shared.append(pipe)
    nlp = copy.deepcopy(nlp, {id(part): part for part in shared})
    for _, pipe in nlp.components:
        if isinstance(pipe, AspectFinder | CategoryFinder):
            pipe.threshold = threshold
    return nlp
