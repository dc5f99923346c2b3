"""Which reviews are copies of each other, and which values name the same group."""

import hashlib
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy

from ..files.table import is_blank
from ..files.text import replace_surrogates

UNIQUE = 0
"""The identity of a review that cannot be a copy."""

MOST_GROUPS = 100_000

_LONG_ENOUGH_TO_BE_A_COPY = 100


def identify(texts: Iterable[str], review_id: Any, groups: Iterable[str]) -> int:
    """Hash what makes a review a copy: a long text, or a short one with the same id.

    Ids alone would not do, as two files may both count from 1. A review counts in each group.
    """
    text = " ".join(" ".join(texts).casefold().split())
    is_long = len(text) >= _LONG_ENOUGH_TO_BE_A_COPY
    if not is_long and is_blank(review_id):
        return UNIQUE
    identity = repr((text, *map(group_key, groups), None if is_long else str(review_id).strip()))
    digest = hashlib.blake2b(identity.encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def find_copies(identities: numpy.ndarray, spellings: numpy.ndarray) -> numpy.ndarray:
    """Mark all the reviews of each identity but one: the first of the lowest spelling."""
    order = numpy.lexsort((spellings, identities))
    is_copy = numpy.zeros(len(order), bool)
    is_copy[order[1:]] = identities[order[1:]] == identities[order[:-1]]
    return is_copy & (identities != UNIQUE)


def group_name(value: Any) -> str:
    """Spell a value as the name of a group."""
    return "" if is_blank(value) else replace_surrogates(" ".join(str(value)[:200].split()))


def group_key(name: str) -> str:
    """Fold the differences of spelling that do not make another group."""
    return unicodedata.normalize("NFKC", name).casefold()


def check_group_count(count: int, column: str) -> None:
    """Refuse a column with too many values to compare."""
    if count > MOST_GROUPS:
        raise ValueError(
            f"The column {column!r} has over {MOST_GROUPS:,} different values, too many to compare."
        )
