"""A review's judgements as the remarks that themes are made of, and a fair sample of those."""

import hashlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy

from ..text.cleaning import Cleaned, clean
from ..themes import Judgement, Remark, make_remarks
from .boilerplate import without_known

Finding = Mapping[str, Any]

_GOLDEN = 0.6180339887498949  # Its multiples spread evenly between 0 and 1.
_BLOCK = 500_000


def find_remarks(texts: Mapping[str, str], result: Mapping[str, Any]) -> list[Remark]:
    """Return a remark for each of a result's aspects, and then for each of its opinions."""
    findings = [*result["aspects"], *result["opinions"]]
    remarks: dict[int, Remark] = {}
    for column in dict.fromkeys(finding["column"] for finding in findings):
        cleaned = clean(texts[column])
        judgements = {
            index: _to_judgement(finding, cleaned, has_term=index < len(result["aspects"]))
            for index, finding in enumerate(findings)
            if finding["column"] == column
        }
        made = make_remarks(without_known(cleaned.text), list(judgements.values()))
        remarks.update(zip(judgements, made, strict=True))
    return [remarks[index] for index in range(len(findings))]


def _to_judgement(finding: Finding, cleaned: Cleaned, *, has_term: bool) -> Judgement:
    def place(span: Finding) -> tuple[int, int]:
        return bisect_left(cleaned.starts, span["start"]), bisect_left(cleaned.starts, span["end"])

    term = place(finding) if has_term else None
    opinions = (finding.get("opinions") or ()) if has_term else [finding]
    return Judgement(
        finding["polarity"], bool(finding.get("request")), term, [*map(place, opinions)]
    )


def draw(remark: Remark) -> float:
    """Return a number from 0 to 1 that looks random, but depends only on what a remark says."""
    said = (
        f"{remark.polarity}\0{remark.is_request}\0{remark.term}\0{remark.opinion}\0{remark.clause}"
    )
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
