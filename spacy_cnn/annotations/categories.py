"""Aspect categories on a Doc: the records behind `doc._.aspect_categories`, and their scores."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import registry

from .extensions import Extension
from .records import drop_records, read_records, record_key, register_record
from .scoring import flatten_scores
from .span_groups import set_span_group

CATEGORIES = "categories"
"""The key of the span group. A doc without that group is not annotated."""

_RECORD = "aspect:categories"


class Mention(NamedTuple):
    """A passage's offsets, in tokens or in characters, and a category that it is about."""

    start: int
    end: int
    name: str
    polarity: str
    confidence: float


@dataclass(frozen=True)
class Category:
    """A category that a passage speaks of: an item of `doc._.aspect_categories`."""

    name: str
    polarity: str
    confidence: float
    """The probability that the passage speaks of the category."""
    passage: Span


def set_categories(doc: Doc, mentions: Iterable[tuple[int, int, str, str, float]]) -> None:
    """Write categories, replacing any earlier ones: `Mention`s in tokens, or tuples like them."""
    register_categories()
    drop_records(doc, _RECORD)
    spans = []
    for start, end, name, polarity, confidence in mentions:
        spans.append(span := Span(doc, start, end, name))
        key = record_key(_RECORD, span.start_char, span.end_char)
        doc.user_data[key] = [*doc.user_data.get(key, ()), (name, polarity, confidence)]
    set_span_group(doc, CATEGORIES, spans)


def read_mentions(doc: Doc) -> list[Mention]:
    """Return the stored mentions in character offsets, in order."""
    return [
        Mention(start, end, name, polarity, confidence)
        for start, end, record in read_records(doc, _RECORD)
        for name, polarity, confidence in record
    ]


def get_categories(doc: Doc) -> tuple[Category, ...]:
    """Return what each passage speaks of. Other categories are absent."""
    return tuple(
        Category(name, polarity, confidence, passage)
        for start, end, name, polarity, confidence in read_mentions(doc)
        if (passage := doc.char_span(start, end, alignment_mode="expand")) is not None
    )


@registry.scorers("spacy_cnn.category_scorer.v1")
def make_category_scorer() -> Callable[..., dict[str, Any]]:
    """Return the default scorer of `cnn_aspect_category`."""
    return score_categories


def score_categories(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    """Score each annotated doc's distinct categories, as SemEval-2016 does.

    Gives `categories_p/r/f/per_type`, and `categories_joint_p/r/f` for category and polarity.
    """
    scores = {"categories": PRFScore(), "categories_joint": PRFScore()}
    by_name: dict[str, PRFScore] = defaultdict(PRFScore)
    for example in examples:
        if CATEGORIES in example.reference.spans:
            guesses, gold = (
                {(mention.name, mention.polarity) for mention in read_mentions(doc)}
                for doc in (example.predicted, example.reference)
            )
            guessed_names, gold_names = {name for name, _ in guesses}, {name for name, _ in gold}
            scores["categories"].score_set(guessed_names, gold_names)
            scores["categories_joint"].score_set(guesses, gold)
            for name in guessed_names | gold_names:
                by_name[name].score_set(guessed_names & {name}, gold_names & {name})
    return {
        **flatten_scores(scores),
        "categories_per_type": {name: by_name[name].to_dict() for name in sorted(by_name)} or None,
    }


def _refuse(doc: Doc, value: object) -> None:
    raise AttributeError("doc._.aspect_categories is read-only: call set_categories.")


def register_categories() -> None:
    """Add `doc._.aspect_categories`."""
    _EXTENSION.register()
    register_record(_RECORD)


_EXTENSION = Extension(Doc, "aspect_categories", get_categories, _refuse)
