"""The batch function that the command line's workers and Spark's share: texts in, findings out."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import spacy
from spacy.language import Language

from ..annotations.aspects import weigh_up
from ..bundles import BUNDLES
from ..concurrency import ProcessLock
from ..corpora.values import LONGEST_TEXT, TOO_LONG
from ..files.table import is_missing
from ..text.cleaning import Cleaned, clean
from ..text.language import ENGLISH, LanguageGuesser, estimate_shares, load_word_lists
from ..text.language_names import read_language
from .boilerplate import without_known
from .placeholders import NO_ANSWER, is_placeholder
from .questions import find_leaning
from .readers import Reader
from .results import add_findings
from .surveys import IMPLIED_CONFIDENCE, read_answer, read_foreign_answer

OTHER_LANGUAGE = "in another language"
"""The reason for skipping a review that no model at hand reads."""

# What is expected of a review when nothing is known of the others from its source.
_USUAL_SHARE = 0.04
_RARE_SHARE = 0.002


class _Text(NamedTuple):
    """One column of a review, and the result that its findings go into."""

    result: dict[str, Any]
    column: str
    original: str
    cleaned: Cleaned


class Analyzer:
    """Finds aspects and opinions in reviews, as plain values with offsets into the given text."""

    def __init__(
        self,
        nlp: Language | None = None,
        threshold: float | None = None,
        *,
        language: str | None = None,
    ) -> None:
        """Use a pipeline, or else the bundled model of each review's language.

        A review in a language that the weights do not read is skipped. With `language`, all reviews
        are taken to be in that one. The pipeline itself keeps its threshold.
        """
        if threshold is not None and not (
            isinstance(threshold, int | float) and 0 <= threshold <= 1
        ):
            raise ValueError(f"Set `threshold` to a number from 0 to 1, not {threshold!r}.")
        reader = None if nlp is None else Reader(nlp, threshold)
        self.nlp = reader.nlp if reader else None
        self.has_categories = bool(reader and reader.has_categories)
        self._threshold, self._lock = threshold, ProcessLock()
        readable = reader.languages if reader else list(BUNDLES)
        self._only = None if language is None else _check_language(language, readable)
        if reader is None:
            self._readers: dict[str, Reader | None] = dict.fromkeys([ENGLISH, *BUNDLES])
        else:
            if not self._only and not reader.languages:
                self._only = str(reader.nlp.lang)
            self._readers = dict.fromkeys([self._only] if self._only else reader.languages, reader)
        first = next(iter(self._readers))
        self._usual_shares = {**dict.fromkeys(self._readers, _USUAL_SHARE), first: 1.0}
        self._guess = LanguageGuesser(self._usual_shares, _RARE_SHARE)

    @classmethod
    def load(
        cls,
        model: Language | str | os.PathLike[str] | None,
        threshold: float | None = None,
        *,
        language: str | None = None,
    ) -> "Analyzer":
        """Use a pipeline, a saved or installed one, or with None the bundled models."""
        if isinstance(model, str | os.PathLike):
            model = spacy.load(model if isinstance(model, str) else Path(model))
        return cls(model, threshold, language=language)

    def expect(self, texts: Collection[str]) -> None:
        """Take a sample of the reviews to come as evidence of the language of the short ones."""
        if not self._only:
            cleaned = [without_known(clean(text).text) for text in texts]
            self._guess = LanguageGuesser(estimate_shares(cleaned, self._usual_shares))

    def preload(self) -> None:
        """Load what the expected reviews need, so that forked workers share one copy."""
        shares = self._guess.shares
        common = [code for code in self._readers if shares.get(code, 0) > _USUAL_SHARE]
        for language in [self._only] if self._only else common:
            self._get_reader(language)
        if not self._only:
            load_word_lists()

    def __call__(
        self,
        reviews: Iterable[str | Mapping[str, str | None] | None],
        *,
        questions: Sequence[str | None] | None = None,
        languages: Sequence[str | None] | None = None,
    ) -> list[dict[str, Any]]:
        """Analyse reviews, each a text or a mapping from a column's name to its text.

        A column's name may be a survey's question, or `questions` may give one for each review.
        `languages` may give the one that its source states, which counts as evidence.
        Each result has `aspects`, `opinions`, a `verdict` and a `language`, `categories` if the
        pipeline finds them, and `skipped` with a reason if it was. Threads can share an analyzer.
        """
        checked = _check_reviews(reviews)
        asked = _one_each(questions, len(checked), "question")
        stated = _one_each(languages, len(checked), "language")
        results = []
        waiting: dict[str, list[tuple[_Text, str | None]]] = defaultdict(list)
        for review, question, hint in zip(checked, asked, stated, strict=True):
            result: dict[str, Any] = {"aspects": [], "opinions": []}
            results.append(result)
            if self.has_categories:
                result["categories"] = []
            result["verdict"] = result["language"] = None
            if texts := _prepare(review, result):
                whole = "\n".join([text.cleaned.text.strip() for text in texts])
                language = self._only or self._guess(whole, read_language(hint))
                if language in self._readers:
                    result["language"] = language
                    waiting[language] += [(text, question) for text in texts]
                else:
                    result["skipped"] = OTHER_LANGUAGE
        for language, pairs in waiting.items():
            self._read(language, pairs)
        for result in results:
            marks = (*result["aspects"], *result["opinions"], *result.get("categories", ()))
            if "skipped" not in result:
                result["verdict"] = weigh_up(
                    (mark["polarity"], mark["confidence"]) for mark in marks
                )
        return results

    def _read(self, language: str, pairs: list[tuple[_Text, str | None]]) -> None:
        """Add the findings in one language's texts, each with its question, to their results."""
        reader = self._get_reader(language)
        reads_answers = language in BUNDLES and reader.threshold <= IMPLIED_CONFIDENCE
        read = read_answer if language == ENGLISH else read_foreign_answer
        found = reader([text.cleaned.text for text, _ in pairs])
        for (text, question), (annotation, mentions) in zip(pairs, found, strict=True):
            if reads_answers and (leaning := find_leaning(text.column) or find_leaning(question)):
                annotation = read(text.cleaned.text, annotation, leaning)
            add_findings(*text, annotation, mentions)

    def _get_reader(self, language: str) -> Reader:
        with self._lock:
            reader = self._readers[language] or Reader.load_bundled(language, self._threshold)
            self._readers[language] = reader
        return reader


def _prepare(review: dict[str, str], result: dict[str, Any]) -> list[_Text]:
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
    return texts


def _check_language(language: str, readable: Sequence[str]) -> str:
    code = read_language(language)
    if not code or (readable and code not in readable):
        raise ValueError(
            f"Set the language to one of {', '.join(readable or BUNDLES)}, not {language!r}."
        )
    return code


def _one_each(values: Sequence[str | None] | None, count: int, name: str) -> Sequence[str | None]:
    if values is None:
        return [None] * count
    if isinstance(values, str) or len(values) != count:
        raise ValueError(f"Pass a list with one {name}, or None, for each review.")
    return values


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
