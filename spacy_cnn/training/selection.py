"""Choosing raw text: what to hold out, and what is worth the teacher's time."""

import re
import zlib
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy

from ..text.tokenizer import UNSPACED

Query = tuple[str, ...]
"""A query, and then its candidates."""

Item = TypeVar("Item", str, Query)
"""What a teacher labels in one piece."""

WORD = re.compile(rf"(?:[{UNSPACED}]|[^\s{UNSPACED}]+)\s*")
"""A word with the spaces after it. Where a script has none, each character is a word."""

_HELD_OUT_SHARE = 0.1
_MOST_HELD_OUT = 500


def count_words(item: str | Query) -> int:
    """Return the number of words that a teacher reads: for a query, once with each candidate."""
    if isinstance(item, str):
        return len(item.split() if item.isascii() else WORD.findall(item))
    query, *candidates = map(count_words, item)
    return query * len(candidates) + sum(candidates)


def identify(item: str | Query) -> str:
    """Return a key that texts or queries share if they differ only in case or spacing."""
    return "".join((item if isinstance(item, str) else item[0]).casefold().split())


def hold_out(items: Sequence[Item]) -> tuple[list[Item], list[Item]]:
    """Split off a tenth of the distinct texts or queries, or 500, whatever their order."""
    by_key: dict[str, Item] = {}
    for item in items:
        by_key.setdefault(identify(item), item)
    if len(by_key) < 2:
        raise ValueError("There is too little raw text both to learn from and to measure on.")
    count = min(max(round(_HELD_OUT_SHARE * len(by_key)), 1), _MOST_HELD_OUT)
    keys = sorted(by_key, key=lambda key: zlib.crc32(key.encode()))[:count]
    held_out = [by_key.pop(key) for key in keys]
    return list(by_key.values()), held_out


def entropy(probabilities: numpy.ndarray) -> numpy.ndarray:
    """Return the entropy of each row."""
    return -(probabilities * numpy.log(probabilities + 1e-12)).sum(-1)


def choose_passages(
    passages: Sequence[Item], uncertainties: numpy.ndarray, words: int
) -> list[Item]:
    """Draw up to so many words, with chances that grow as the square of the uncertainty.

    Taking the very most uncertain would give little but gibberish. A larger draw begins with the
    same passages, so it reuses their labels.
    """
    waits = numpy.random.default_rng(0).exponential(size=len(passages)) / (uncertainties**2 + 1e-12)
    return next(in_shards([passages[i] for i in waits.argsort(kind="stable")], words), [])


def in_shards(items: Sequence[Item], words: int) -> Iterator[list[Item]]:
    """Group items in their order, each group having at most so many words or else one item."""
    shard: list[Item] = []
    total = 0
    for item in items:
        size = count_words(item)
        if shard and total + size > words:
            yield shard
            shard, total = [], 0
        shard.append(item)
        total += size
    if shard:
        yield shard
