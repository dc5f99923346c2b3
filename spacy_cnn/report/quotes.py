"""One telling quote for each subject: a short sentence in the words that its reviews share."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy

from .passages import Passages
from .queries import Query
from .subjects import Subject
from .summary import Summary

_LEAST_CANDIDATES, _MOST_CANDIDATES = 12, 50
_REACH = 110  # Characters on each side of a judgement.
_BEST_LENGTH = 85
_ASIDE, _CONTRARY_ASIDE = (
    0.5,
    0.2,
)  # The merit left to a sentence for each other thing that it says.
_SENTENCE_END = r"[.!?…]+\s|[\n。！？]"
_LAST_END = re.compile(rf"(?s:.*)(?:{_SENTENCE_END})")
_NEXT_END = re.compile(_SENTENCE_END)


class Quote(NamedTuple):
    """A review's position, and its words as alternating plain and highlighted parts."""

    row: int
    parts: list[str]


class _Candidate(NamedTuple):
    quote: Quote
    words: set[str]
    marked: set[str]
    merit: float


def choose_quotes(
    summary: Summary, passages: Passages, subjects: Iterable[Subject]
) -> dict[Subject, Quote]:
    """Return a quote for each subject that has any readable review. No sentence is used twice."""
    generator, drawn = numpy.random.default_rng(0), {}
    polarities = numpy.array([label.polarity for label in summary.labels])
    for subject in subjects:
        is_accepted = numpy.array([subject.query.accepts(label) for label in summary.labels])
        asides = numpy.where(polarities == subject.query.polarity, _ASIDE, _CONTRARY_ASIDE)
        marks = numpy.flatnonzero(is_accepted[passages.marks.labels])
        size = min(len(marks), max(_LEAST_CANDIDATES, min(len(marks) // 5, _MOST_CANDIDATES)))
        marks = generator.choice(marks, size, replace=False)
        drawn[subject] = [_cut(passages, mark, is_accepted, asides) for mark in marks.tolist()]
    spread = Counter(word for found in drawn.values() for one in found for word in one.words)
    quotes, used = {}, set()
    for subject, found in drawn.items():
        counts = Counter(word for one in found for word in one.words)
        weights = {word: n * n / spread[word] / len(found) for word, n in counts.items() if n > 1}
        named, best = _list_words(subject.query.topic or subject.name), 0.0
        for one in found:
            typical = (
                math.fsum(weights.get(word, 0) for word in one.words) / len(one.words | {""}) ** 0.3
            )
            fit = (len(named & one.words) + len(named & one.marked)) / max(len(named), 1)
            score = one.merit * (0.2 + typical) * (0.5 + fit)
            score *= 0.3 if one.words <= named else 1  # It would only repeat the heading.
            score *= 0.01 if "".join(one.quote.parts) in used else 1
            if score >= best:
                quotes[subject], best = one.quote, score
        if subject in quotes:
            used.add("".join(quotes[subject].parts))
    return quotes


def list_sentences(summary: Summary, passages: Passages, query: Query, most: int) -> list[Quote]:
    """Return the first few different sentences that say what a query asks for."""
    is_accepted = numpy.array([query.accepts(label) for label in summary.labels], bool)
    quotes: dict[str, Quote] = {}
    for mark in numpy.flatnonzero(is_accepted[passages.marks.labels]):
        if len(quotes) == most:
            break
        quote = _cut(passages, int(mark), is_accepted, numpy.ones(len(is_accepted))).quote
        quotes.setdefault("".join(quote.parts), quote)
    return list(quotes.values())


def _cut(
    passages: Passages, mark: int, is_accepted: numpy.ndarray, asides: numpy.ndarray
) -> _Candidate:
    """Cut out the sentence around a mark. The less that it says of other things, the better."""
    marks = passages.marks
    passage, start, end = (int(array[mark]) for array in marks[:3])
    text, here = passages.texts[passage], marks.find(passage)
    (low, before), (high, after) = _find_start(text, start), _find_end(text, start, end)
    edges, others = [low], set()
    for first, last, label in zip(*(array[here].tolist() for array in marks[1:4]), strict=True):
        if low <= first < high and not is_accepted[label]:
            others.add(label)
        elif len(edges) > 1 and first < high and not text[edges[-1] : first].strip():
            edges[-1] = max(edges[-1], min(last, high))
        elif edges[-1] <= first < high:
            edges += [first, min(last, high)]
    parts = [text[first:last] for first, last in pairwise([*edges, high])]
    parts[0] = before + parts[0].lstrip()
    parts[-1] = parts[-1].rstrip() + after
    merit = marks.confidences[mark] ** 2 * 0.7 ** (bool(before) + bool(after))
    merit *= math.prod(asides[label] for label in others)
    merit *= math.exp(-(math.log(max(high - low, 1) / _BEST_LENGTH) ** 2))
    words = _list_words(text[low:high]), _list_words(" ".join(parts[1::2]))
    return _Candidate(Quote(int(passages.rows[passage]), parts), *words, merit)


def _find_start(text: str, start: int) -> tuple[int, str]:
    """Return where a quote begins, and an ellipsis if that is within a sentence."""
    low = max(start - _REACH, 0)
    if earlier := _LAST_END.match(text, low, start):
        return earlier.end(), ""
    return (text.find(" ", low, start) + 1 or low, "… ") if low else (0, "")


def _find_end(text: str, start: int, end: int) -> tuple[int, str]:
    high = min(end, start + 2 * _REACH) + _REACH
    if stop := _NEXT_END.search(text, end - 1, high):
        return stop.end(), ""
    return (
        (len(text), "") if high >= len(text) else (max(text.rfind(" ", end, high), 0) or high, " …")
    )


def _list_words(text: str) -> set[str]:
    """Return the starts of a text's words, which most of their forms share."""
    return {word[:5] for word in re.findall(r"\w{2,}", text.casefold())}
