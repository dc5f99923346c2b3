"""The words by which a judgement is sorted: its term, its opinions and the clause around them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ..annotations.aspects import Annotation, AspectMark, list_marks
from ..text.cleaning import clean

_REACH = 60  # Characters of a clause on each side of its judgement.
_LONGEST = 300  # Characters of any of a remark's texts.
# Punctuation, but not inside a figure or a word. Starting with one class makes the search quick.
_BREAK = re.compile(
    r"[,.:;!?()\n\r…，。；！？（）¡¿<–—-]"
    r"(?:(?<=[,.:])(?!\d)|(?<=<)(?:br\s*/?|/p)>|(?<=\s[-–—])[-–—]*\s|(?<![,.:<–—-]))"
)
_PASSAGE = re.compile(r"(?s).{1,240}(?:[.!?\n。！？]|\Z)|.{1,240}\s|.{1,240}")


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
    passage: str = ""
    """The few sentences that it stands among."""


def list_judgements(annotation: Annotation) -> list[Judgement]:
    """Return a judgement for each aspect, and then for each opinion that has no term."""
    opinions = annotation.opinions or ()
    return [
        Judgement(mark.polarity, mark.is_request, mark[:2], [opinions[i][:2] for i in mark.links])
        if isinstance(mark, AspectMark)
        else Judgement(mark.polarity, mark.is_request, None, [mark[:2]])
        for mark in list_marks(annotation)
    ]


def make_remarks(text: str, judgements: Sequence[Judgement]) -> list[Remark]:
    """Return the remark of each of a text's judgements.

    A clause ends at punctuation, or where the words of another judgement begin.
    """
    judged: list[tuple[int, int]] = []
    for _, _, term, opinions in judgements:
        judged += [term, *opinions] if term and opinions else opinions
    starts, ends = (
        [*sorted([start for start, _ in judged]), len(text)],
        [0, *sorted([end for _, end in judged])],
    )
    breaks = [(0, 0), *map(re.Match.span, _BREAK.finditer(text)), (len(text), len(text))]
    break_starts, break_ends = zip(*breaks, strict=True)
    passages = _PASSAGE.findall(text)
    passage_ends = list(accumulate(map(len, passages)))
    tidy = _tidy if "<" in text or "&" in text or not text.isascii() else _tidy_plain
    remarks = []
    for polarity, is_request, term, opinions in judgements:
        first, last = term or opinions[0]
        for start, end in opinions:
            first, last = start if start < first else first, end if end > last else last
        low = max(
            ends[bisect_right(ends, first) - 1], break_ends[bisect_right(break_ends, first) - 1]
        )
        high = min(starts[bisect_left(starts, last)], break_starts[bisect_left(break_starts, last)])
        if low < first - _REACH:
            low = text.find(" ", first - _REACH, first) + 1 or first
        if high > last + _REACH:
            high = max(text.rfind(" ", last, last + _REACH), last)
        words = tidy("; ".join([text[start:end] for start, end in opinions]))
        term_text = tidy(text[term[0] : term[1]]) if term else ""
        clause, passage = tidy(text[low:high]), passages[bisect_right(passage_ends, first)]
        remarks.append(Remark(polarity, is_request, term_text, words, clause, passage))
    return remarks


def _tidy_plain(text: str) -> str:
    if len(text) <= _LONGEST and "  " not in text and text.isprintable():
        return text.strip()
    return " ".join(text[:_LONGEST].split())


def _tidy(text: str) -> str:
    return _tidy_plain(clean(text[:_LONGEST]).text)
