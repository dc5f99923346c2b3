"""The one form that every aspect corpus is read into, and its conversion to a Doc."""

import reprlib
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import (
    NEUTRAL,
    Annotation,
    AspectMark,
    OpinionMark,
    annotate,
    opinions_key,
    set_categories,
)
from ..annotations.aspects import register_aspects
from ..text.tokenizer import make_doc
from .values import read_label, read_text

Offsets = tuple[int, int]


class Judgement(NamedTuple):
    """A term, an opinion or both, as character offsets, and a polarity ("" if unknown)."""

    term: Offsets | None
    polarity: str
    opinion: Offsets | None = None


class Category(NamedTuple):
    """A category that a text speaks of, its polarity, and the passage if not the entire text."""

    name: str
    polarity: str
    passage: Offsets | None = None


class Labelled(NamedTuple):
    """A text and its judgements."""

    text: str
    judgements: Sequence[Judgement]
    has_opinions: bool = False
    """Whether opinions are annotated at all."""
    is_partial: bool = False
    """Whether unmarked words are unknown, rather than known not to be aspects."""
    problems: Sequence[str] = ()
    """A message for each annotation that was left out because it does not fit the text."""
    categories: Sequence[Category] | None = None
    """None if categories are not annotated at all."""
    requests: Collection[Offsets] | None = None
    """The opinions that ask for something, or None if requests are not annotated at all."""


def read_compact(text: str, triples: Iterable[Sequence[Any]]) -> Labelled:
    """Read the bundles' form of labels: [term, a polarity or "request", opinion], by offsets."""
    judgements, requests = [], set()
    for term, label, opinion in triples:
        polarity = "negative" if label == "request" else label
        judgements.append(Judgement(term and tuple(term), polarity, opinion and tuple(opinion)))
        if opinion and label == "request":
            requests.add(tuple(opinion))
    return Labelled(text, judgements, has_opinions=True, requests=requests)


def clean_record(record: Labelled) -> Labelled:
    """Check and normalise the text and labels of a record from a file, as `to_doc` needs."""
    judgements = [
        judgement._replace(polarity=read_label(judgement.polarity))
        for judgement in record.judgements
    ]
    categories = record.categories and [
        Category(read_label(name), read_label(polarity), passage)
        for name, polarity, passage in record.categories
    ]
    return record._replace(
        text=read_text(record.text), judgements=judgements, categories=categories
    )


def to_doc(nlp: Language, labelled: Labelled, spans_key: str = "aspects") -> Doc:
    """Build a reference Doc, splitting any token that a span ends inside, so that none is lost.

    A term that is judged in several ways keeps its span and gets no polarity.
    """
    text = labelled.text
    terms: dict[Offsets, tuple[set[str], set[Offsets]]] = {}
    opinions: dict[Offsets, str] = {}
    for term, polarity, opinion in labelled.judgements:
        links: set[Offsets] = set()
        if term is not None:
            polarities, links = terms.setdefault(_trim(text, term), (set(), links))
            polarities.add(polarity)
        if opinion is not None and polarity != NEUTRAL:
            opinions.setdefault(_trim(text, opinion), polarity)
            links.add(_trim(text, opinion))
    doc = _split_at(make_doc(nlp, text), {edge for span in (*terms, *opinions) for edge in span})
    requests = {_trim(text, opinion) for opinion in labelled.requests or ()}
    indices = {opinion: i for i, opinion in enumerate(sorted(opinions))}
    opinion_marks = [
        OpinionMark(*opinion, opinions[opinion], is_request=opinion in requests)
        for opinion in indices
    ]
    aspect_marks = [
        AspectMark(
            *term,
            min(polarities) if len(polarities) == 1 else "",
            links=sorted(indices[opinion] for opinion in links) if labelled.has_opinions else (),
            is_request=not requests.isdisjoint(links),
        )
        for term, (polarities, links) in sorted(terms.items())
    ]
    register_aspects(spans_key)
    annotate(
        doc, spans_key, Annotation(aspect_marks, opinion_marks if labelled.has_opinions else None)
    )
    if labelled.categories is not None and len(doc):
        _add_categories(doc, labelled.categories, len(text))
    if labelled.is_partial:
        doc.spans[spans_key].attrs["partial"] = True
    if labelled.has_opinions and labelled.requests is not None:
        doc.spans[opinions_key(spans_key)].attrs["requests"] = True
    return doc


def _add_categories(doc: Doc, categories: Sequence[Category], text_length: int) -> None:
    token_starts = [token.idx for token in doc]
    mentions = []
    for name, polarity, passage in categories:
        start, end = (bisect_left(token_starts, edge) for edge in passage or (0, text_length))
        if start < end:
            mentions.append((start, end, name, polarity, 1.0))
    set_categories(doc, mentions)


def _trim(text: str, span: Offsets) -> Offsets:
    """Move a span's edges past any whitespace inside them."""
    start, end = span
    inside = text[start:end]
    if not 0 <= start < end <= len(text) or inside.isspace():
        raise ValueError(f"The offsets {start} to {end} mark no words of {reprlib.repr(text)}.")
    return end - len(inside.lstrip()), start + len(inside.rstrip())


def _split_at(doc: Doc, edges: set[int]) -> Doc:
    """Return a Doc in which each of the character offsets is a token boundary."""
    words, spaces = [], []
    for token in doc:
        cuts = [0, *(i for i in range(1, len(token)) if token.idx + i in edges), len(token)]
        words += [token.text[start:end] for start, end in pairwise(cuts)]
        spaces += [False] * (len(cuts) - 2) + [bool(token.whitespace_)]
    return Doc(doc.vocab, words, spaces)
