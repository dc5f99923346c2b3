"""The words by which a judgement is sorted: its term, its opinions and the clause around them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from ..annotations.aspects import Annotation
from ..text.cleaning import clean

_REACH = 60  # Characters of a clause on each side of its judgement.
_LONGEST = 300  # Characters of any of a remark's texts.
_BREAK = r"(?:[,.:](?!\d)|[;!?()\n\r…，。；！？（）¡¿]|\s[-–—]+\s|<br\s*/?>|</p>)"
_CLAUSE_START = re.compile(rf"(?s:.*){_BREAK}")
_CLAUSE_END = re.compile(_BREAK)


class Judgement(NamedTuple):
    """A term with its opinions, or an opinion with no term, by character offsets."""

    polarity: str
    is_request: bool
    term: tuple[int, int] | None
    opinions: Sequence[tuple[int, int]]


class Remark(NamedTuple):
    """A judgement in words. Those that it lacks are empty."""

    polarity: str
    is_request: bool
    term: str
    opinion: str
    clause: str

    @property
    def text(self) -> str:
        """The clause, with the term and the opinion again so that they count twice."""
        return f"{self.clause} {self.term} {self.opinion}"


def list_judgements(annotation: Annotation) -> list[Judgement]:
    """Return a judgement for each aspect, and then for each opinion that has no term."""
    opinions = annotation.opinions or ()
    linked = {i for aspect in annotation.aspects for i in aspect.links}
    return [
        Judgement(a.polarity, a.is_request, a[:2], [opinions[i][:2] for i in a.links])
        for a in annotation.aspects
    ] + [
        Judgement(opinion.polarity, opinion.is_request, None, [opinion[:2]])
        for i, opinion in enumerate(opinions)
        if i not in linked
    ]


def make_remarks(text: str, judgements: Sequence[Judgement]) -> list[Remark]:
    """Return the remark of each of a text's judgements.

    A clause ends at punctuation, or where the words of another judgement begin.
    """
    spans_of = [
        [judgement.term, *judgement.opinions] if judgement.term else judgement.opinions
        for judgement in judgements
    ]
    judged = [
        span
        for judgement, spans in zip(judgements, spans_of, strict=True)
        if judgement.opinions
        for span in spans
    ]
    starts, ends = sorted(span[0] for span in judged), sorted(span[1] for span in judged)
    starts.append(len(text))
    ends.insert(0, 0)
    tidy = _tidy if "<" in text or "&" in text or not text.isascii() else _tidy_plain
    remarks = []
    for (polarity, is_request, term, opinions), spans in zip(judgements, spans_of, strict=True):
        first, last = min(spans)[0], max(spans)[1]
        low = max(first - _REACH, ends[bisect_right(ends, first) - 1])
        high = min(last + _REACH, starts[bisect_left(starts, last, hi=len(starts) - 1)])
        if before := _CLAUSE_START.match(text, low, first + 1):
            low = min(before.end(), first)
        elif low == first - _REACH:
            low = text.find(" ", low, first) + 1 or first
        if after := _CLAUSE_END.search(text, last, high):
            high = after.start()
        elif high == last + _REACH:
            high = max(text.rfind(" ", last, high), last)
        opinion = "; ".join([text[start:end] for start, end in opinions])
        term_text = tidy(text[term[0] : term[1]]) if term else ""
        remarks.append(Remark(polarity, is_request, term_text, tidy(opinion), tidy(text[low:high])))
    return remarks


def _tidy_plain(text: str) -> str:
    return " ".join(text[:_LONGEST].split())


def _tidy(text: str) -> str:
    return _tidy_plain(clean(text[:_LONGEST]).text)
