"""Turn a word's spelling into rows of a lookup table.

Only the text counts, never the lexeme attributes that a pipeline's own tables can change, so a
model reads a word alike in every pipeline. Saved tables depend on every detail here.
"""

import html
import re
import struct
import unicodedata
from collections.abc import Callable
from functools import lru_cache

import numpy
from murmurhash import hash_bytes

ENTRY = numpy.dtype([("row", "<i4"), ("weight", "<f4")])
"""A bag is packed entries, so that a batch of bags is joined with one copy."""

_ROW, _WEIGHT = struct.Struct("<i"), struct.Struct("<f")
_LONGEST = 40  # Characters read from a word: half from each end of a longer one.
_REMEMBERED = 50_000  # Words whose bags are kept, at about 250 bytes each.
_PIECES = re.compile(r"\w+?(?=n't)|n't|\w+|\S")
_STRETCHED = re.compile(r"(\D)\1{2,}")
_UNMARKED = re.compile(
    "[\u0300-\u036f\ufe0f\U0001f3fb-\U0001f3ff]"
)  # Accents, emoji styles, skin tones.
_LONG_NUMBER = re.compile(r"\d{3,}")  # Short ones keep their digits: "1 star", "9/10".
_PLAIN = str.maketrans("‘’`´“”–—", "''''\"\"--")


def normalize(word: str) -> str:
    """Fold case, accents, curly quotes, HTML entities, stretched letters and long numbers."""
    if word.isascii() and word.isalpha():
        return _STRETCHED.sub(_twice, word.lower())
    if word.isspace():
        return "\n" if "\n" in word or "\r" in word else " "
    word = _LONG_NUMBER.sub("000", html.unescape(word).lower().translate(_PLAIN))
    if not word.isascii():
        word = _UNMARKED.sub("", unicodedata.normalize("NFKD", word))
    return _STRETCHED.sub(_twice, word)


def _twice(match: re.Match) -> str:
    return match[1] * 2


def shorten(word: str) -> str:
    """Cut the middle out of a word that is too long to be one."""
    return word if len(word) <= _LONGEST else word[: _LONGEST // 2] + word[-_LONGEST // 2 :]


def _shape(word: str) -> str:
    if word.isupper():
        return "upper" if len(word) > 1 else "initial"
    return (
        "lower"
        if word.islower()
        else "title"
        if word.istitle()
        else "mixed"
        if word.isalpha()
        else "other"
    )


def hashed_bag(parts: list[str], rows: int) -> bytes:
    """Hash strings into the table's first `rows` rows."""
    return _pack([hash_bytes(part.encode()) % rows for part in parts])


def digit_bag(word: str, rows: int) -> bytes:
    """Return a bag for the exact form of a word whose long number `normalize` would hide."""
    if not _LONG_NUMBER.search(word):
        return b""
    return hashed_bag([f"{i}={shorten(word).lower()}" for i in range(3)], rows)


def case_bag(word: str, rows: int) -> bytes:
    """Return the bag of just a word's capitalisation."""
    return _shape_bag(_shape(word), rows)


@lru_cache(maxsize=64)
def _shape_bag(shape: str, rows: int) -> bytes:
    return hashed_bag([f"shape={shape}"], rows)


def _pack(rows: list[int]) -> bytes:
    """Weight rows so that their sum has the variance of one."""
    return _weigh(list(map(_ROW.pack, rows)))


def _weigh(rows: list[bytes]) -> bytes:
    return _WEIGHT.pack(max(len(rows), 1) ** -0.5).join([*rows, b""])


@lru_cache(maxsize=4)
def get_word_hasher(rows: int) -> Callable[[str], bytes]:
    """Return a function from a word to a bag of just its whole form and its capitalisation.

    The form has two rows, so that few words share both.
    """

    @lru_cache(maxsize=_REMEMBERED)
    def hash_word(word: str) -> bytes:
        norm = normalize(word)
        return hashed_bag([f"<{norm}>", f"[{norm}]"], rows) + case_bag(word, rows)

    return lambda word: hash_word(shorten(word))


@lru_cache(maxsize=4)
def get_speller(rows: int, vocabulary: str) -> Callable[[str], bytes]:
    """Return a function from a word to its bag, for a table of `rows` hashed rows and then words.

    A bag holds the word's letter trigrams, ending and whole form, its capitalisation, and its own
    row if it is in `vocabulary` (normalised words, NUL-separated). So a misspelt or new word
    still shares most of its rows with words that were seen. Words that a tokenizer left glued
    together ("good.staff") each add their own row.
    """
    own_rows = {word: row for row, word in enumerate(vocabulary.split("\0"), rows) if word}

    def find_row(part: str) -> bytes:
        return _ROW.pack(hash_bytes(part.encode()) % rows)

    find_common_row = lru_cache(maxsize=_REMEMBERED)(find_row)

    @lru_cache(maxsize=_REMEMBERED)
    def spell(word: str) -> bytes:
        norm = normalize(word)
        marked = f"<{norm}>"
        parts = [marked[-5:], *[marked[i : i + 3] for i in range(len(norm))]]
        if not norm.isascii():
            parts += norm  # One Chinese character or emoji says as much as three letters.
        bag = _weigh([find_row(marked), *map(find_common_row, parts)]) + case_bag(word, rows)
        if not own_rows:
            return bag
        pieces = [norm] if norm in own_rows else _PIECES.findall(norm)
        return bag + _pack([own_rows[piece] for piece in pieces if piece in own_rows])

    return lambda word: spell(word if len(word) <= _LONGEST else shorten(word))
