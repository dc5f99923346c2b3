"""A review's judgements as the remarks that themes are made of, and a fair sample of those."""

import hashlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress
from operator import itemgetter
from typing import Any

import numpy

from ..text.cleaning import Cleaned, clean
from ..themes import Judgement, Remark, make_remarks
from .boilerplate import without_known

_SPAN = itemgetter("start", "end")
_GOLDEN = 0.6180339887498949  # Its multiples spread evenly between 0 and 1.
_BLOCK = 500_000


def find_remarks(texts: Mapping[str, str], result: Mapping[str, Any]) -> list[Remark]:
    """Return a remark for each of a result's aspects, and then for each of its opinions."""
    aspects, opinions = result["aspects"], result["opinions"]
    judgements = [
        Judgement(
            found["polarity"],
            bool(found.get("request")),
            _SPAN(found),
            [*map(_SPAN, found.get("opinions") or ())],
        )
        for found in aspects
    ]
    judgements += [
        Judgement(found["polarity"], bool(found.get("request")), None, [_SPAN(found)])
        for found in opinions
    ]
    columns = [found["column"] for found in (*aspects, *opinions)]
    remarks = {}
    for column in dict.fromkeys(columns):
        cleaned = clean(texts[column])
        here = list(compress(judgements, map(column.__eq__, columns)))
        if not isinstance(cleaned.starts, range):
            here = [_move(judgement, cleaned) for judgement in here]
        remarks[column] = iter(make_remarks(without_known(cleaned.text), here))
    return [next(remarks[column]) for column in columns]


def _move(judgement: Judgement, cleaned: Cleaned) -> Judgement:
    """Change offsets in a text as it was written to those in the cleaned one."""

    def place(span: tuple[int, int]) -> tuple[int, int]:
        return bisect_left(cleaned.starts, span[0]), bisect_left(cleaned.starts, span[1])

    term = judgement.term and place(judgement.term)
    return judgement._replace(term=term, opinions=list(map(place, judgement.opinions)))


def draw(remark: Remark) -> float:
    """Return a number from 0 to 1 that looks random, but depends only on what a remark says."""
    said = "\0".join((f"{remark.polarity} {remark.is_request}", *remark[2:]))
    digest = hashlib.blake2b(said.encode(), digest_size=6).digest()
    return int.from_bytes(digest, "little") / 2**48


def sampling_order(draws: Any, repeats: Any) -> Any:
    """Return where remarks stand in the queue for the sample, as an array or a Spark column.

    `repeats` numbers from 0 the remarks that say the same, so that they are not taken all or none.
    """
    return (draws + repeats * _GOLDEN) % 1


def choose_sample(draws: numpy.ndarray, size: int) -> Counter[float]:
    """Return how many remarks to take of each draw. The draws are sorted in place."""
    draws.sort()
    chosen, places = numpy.zeros(0), numpy.zeros(0)
    for start in range(0, len(draws), _BLOCK):
        block = draws[start : start + _BLOCK]
        repeats = numpy.arange(start, start + len(block)) - draws.searchsorted(block)
        chosen = numpy.concatenate([chosen, block])
        places = numpy.concatenate([places, sampling_order(block, repeats)])
        first = places.argsort(kind="stable")[:size]
        chosen, places = chosen[first], places[first]
    return Counter(chosen.tolist())


def spelling(draws: Sequence[float]) -> float:
    """Tell apart copies whose remarks differ, as in case, so that row order need not choose one."""
    return sum(sorted(draws))
