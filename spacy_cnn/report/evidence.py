"""What stands behind each topic on the page: its typical words, and quotes."""

from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy
import pyarrow
from pyarrow import compute

from ..reviews.tables import JUDGEMENTS, Tables, records
from ..text.cleaning import clean
from .summary import Summary

_SAMPLED_REVIEWS = 600  # For each topic and polarity.
_QUOTES = 15
_QUOTE_REACH = 110  # Characters on each side.
_TYPICAL = 8
_LONGEST_PHRASE = 60
_COLUMNS = (
    "review_number", "aspect", "opinion", "clause", "confidence", "column", "start", "end",
    "opinions",
)  # fmt: skip

Key = tuple[str, str]
Judgement = Mapping[str, Any]


class Evidence(NamedTuple):
    """The commonest terms and opinions, and passages as alternating plain and highlighted parts."""

    terms: list[str]
    opinions: list[str]
    quotes: list[tuple[str, ...]]


def find_evidence(summary: Summary, keys: Collection[Key]) -> dict[Key, Evidence]:
    """Describe each topic and polarity from a sample of its reviews, the same on every run."""
    generator = numpy.random.default_rng(0)
    sample = _sample(summary, keys, generator)
    words, quoted = {}, {}
    for name, polarity in keys:
        is_here = (compute.field(summary.level) == name) & (compute.field("polarity") == polarity)
        judgements = records(sample.filter(is_here))
        terms = [judgement["aspect"] for judgement in judgements if judgement["aspect"]]
        opinions = [phrase for judgement in judgements for phrase in _opinions(judgement)]
        words[name, polarity] = _commonest(terms), _commonest(opinions)
        quoted[name, polarity] = _choose_quotes(judgements, generator)
    excerpts = _cut_excerpts(summary.tables, quoted)
    return {key: Evidence(*words[key], list(dict.fromkeys(excerpts[key]))) for key in keys}


def _sample(
    summary: Summary, keys: Collection[Key], generator: numpy.random.Generator
) -> pyarrow.Table:
    """Return the judgements of a few hundred reviews for each key."""
    level = summary.level
    rates = [_SAMPLED_REVIEWS / max(summary.share(*key).reviews, 1) for key in keys]
    labels = pyarrow.array([f"{polarity} {name}" for name, polarity in keys], pyarrow.string())
    draws, parts = generator.random(len(summary.is_counted), "float32"), []
    for batch in summary.tables.counted_judgements([level, *_COLUMNS]):
        label = compute.binary_join_element_wise(batch["polarity"], batch[level], " ")
        rate = pyarrow.array(rates, pyarrow.float64()).take(compute.index_in(label, labels))
        draw = pyarrow.array(draws[batch["review_number"].to_numpy() - 1])
        parts.append(batch.filter(compute.less(draw, rate)))
    return pyarrow.concat_tables(parts).combine_chunks() if parts else JUDGEMENTS.empty_table()


def _opinions(judgement: Judgement) -> list[str]:
    if judgement["aspect"] is None:
        return [judgement["opinion"]] if judgement["opinion"] else []
    return [
        # "No" says nothing without its term.
        f"no {judgement['aspect']}" if opinion["text"].lower() == "no" else opinion["text"]
        for opinion in judgement["opinions"]
        if opinion["polarity"] == judgement["polarity"]
    ]


def _commonest(phrases: list[str]) -> list[str]:
    lowered = compute.utf8_lower(pyarrow.array(phrases, pyarrow.string()))
    counts = compute.value_counts(compute.utf8_slice_codeunits(lowered, 0, _LONGEST_PHRASE))
    order = compute.array_sort_indices(counts.field("counts"), order="descending")
    return counts.field("values").take(order[:_TYPICAL]).to_pylist()


def _choose_quotes(
    judgements: list[dict[str, Any]], generator: numpy.random.Generator
) -> list[Judgement]:
    """Draw judgements of different reviews and wording at random, favouring the confident."""
    confidences = numpy.array([judgement["confidence"] or 0.7 for judgement in judgements])
    ranks = generator.exponential(size=len(judgements)) / confidences**4
    chosen: dict[int, Judgement] = {}
    clauses = set()
    for judgement in map(judgements.__getitem__, ranks.argsort()):
        if judgement["review_number"] not in chosen and judgement["clause"] not in clauses:
            chosen[judgement["review_number"]] = judgement
            clauses.add(judgement["clause"])
            if len(chosen) == _QUOTES:
                break
    return list(chosen.values())


def _cut_excerpts(
    tables: Tables, quoted: Mapping[Key, list[Judgement]]
) -> dict[Key, list[tuple[str, ...]]]:
    places: dict[int, list[tuple[Key, int]]] = {}
    for key, judgements in quoted.items():
        for index, judgement in enumerate(judgements):
            places.setdefault(judgement["review_number"], []).append((key, index))
    numbers = pyarrow.array(list(places), pyarrow.int32())
    excerpts: dict[Key, list[tuple[str, ...]]] = {key: [()] * len(quoted[key]) for key in quoted}
    for batch in tables.reviews.batches(["review_number", "texts"]):
        for review in records(batch.filter(compute.is_in(batch["review_number"], numbers))):
            texts = {text["column"]: text["text"] for text in review["texts"]}
            for key, index in places[review["review_number"]]:
                judgement = quoted[key][index]
                excerpts[key][index] = _excerpt(texts.get(judgement["column"], ""), judgement)
    return excerpts


def _excerpt(text: str, judgement: Judgement) -> tuple[str, ...]:
    """Cut out the words around a judgement, with it and its opinions highlighted."""
    low, high = (
        max(judgement["start"] - _QUOTE_REACH, 0),
        min(judgement["end"], judgement["start"] + 200) + _QUOTE_REACH,
    )
    edges = [text.find(" ", low, judgement["start"]) + 1 or low if low else 0]
    for start, end in sorted(
        (span["start"], min(span["end"], high))
        for span in (judgement, *(judgement["opinions"] or ()))
    ):
        if edges[-1] <= start < high:
            edges += [start, end]
    edges.append(
        len(text) if high >= len(text) else max(text.rfind(" ", edges[-1], high), edges[-1])
    )
    parts = [clean(text[start:end]).text for start, end in pairwise(edges)]
    parts[0] = "… " * (edges[0] > 0) + parts[0]
    parts[-1] += " …" * (edges[-1] < len(text))
    return tuple(parts)
