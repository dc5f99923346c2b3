"""Turn a word's spelling into a bag of rows of a lookup table.

Only the text counts, never the lexeme attributes that a pipeline's lookup tables can change, so a
model reads a word alike in every pipeline. Saved tables depend on every detail here.

A bag is stored as bytes, so that a batch's bags are joined with one copy. Each entry is two 32-bit
integers: a key, and the size of the group of entries that it is averaged with. The key is a
string's hash, which suits a table of any size. If the size is negated, the key is instead the row
of a word in the model's vocabulary.
"""

import html
import re
import unicodedata
from array import array
from collections.abc import Iterable
from functools import lru_cache

import numpy
from murmurhash import hash_bytes

from ...layers import Bags

_LONGEST = 40  # Characters read from a word: half from each end of a longer one.
_CACHE_SIZE = 50_000  # Words whose bags are kept, at about 250 bytes each.
_PIECES = re.compile(r"\w+?(?=n't)|n't|\w+|\S")
_STRETCHED = re.compile(r"(\D)\1\1+")
# Accents, emoji styles and skin tones.
_MODIFIERS = re.compile("[\u0300-\u036f\ufe0f\U0001f3fb-\U0001f3ff]")
_LONG_NUMBER = re.compile(r"\d{3,}")  # Short ones keep their digits: "1 star", "9/10".
_PLAIN = str.maketrans("‘’`´“”–—", "''''\"\"--")


def normalize(word: str) -> str:
    """Fold case, accents, curly quotes, HTML entities, stretched letters and long numbers."""
    if word.isascii() and word.isalpha():
        word = word.lower()
        return _STRETCHED.sub(_twice, word) if _STRETCHED.search(word) else word
    if word.isspace():
        return "\n" if "\n" in word or "\r" in word else " "
    word = _LONG_NUMBER.sub("000", html.unescape(word).lower().translate(_PLAIN))
    if not word.isascii():
        word = _MODIFIERS.sub("", unicodedata.normalize("NFKD", word))
    return _STRETCHED.sub(_twice, word)


def _twice(match: re.Match) -> str:
    return match[1] * 2


def shorten(word: str) -> str:
    """Cut the middle out of a word that is too long to be one."""
    return word if len(word) <= _LONGEST else word[: _LONGEST // 2] + word[-_LONGEST // 2 :]


def _shape(word: str) -> str:
    if word.isupper():
        return "upper" if len(word) > 1 else "initial"
    if word.islower():
        return "lower"
    if word.istitle():
        return "title"
    return "mixed" if word.isalpha() else "other"


def hashed_bag(parts: Iterable[str]) -> bytes:
    """Return the bag of a group of strings."""
    return _group(array("i", map(hash_bytes, map(str.encode, parts))), 1)


def _group(keys: array, sign: int) -> bytes:
    """Return the bag of a group of hashes (`sign` is 1), or of vocabulary rows (-1)."""
    entries = array("i", [sign * len(keys)]) * (2 * len(keys))
    entries[::2] = keys
    return entries.tobytes()


_CASES = {
    shape: hashed_bag([f"shape={shape}"])
    for shape in ("upper", "initial", "lower", "title", "mixed", "other")
}


def case_bag(word: str) -> bytes:
    """Return the bag of just a word's capitalisation."""
    return _CASES[_shape(word)]


def digit_bag(word: str) -> bytes:
    """Return a bag for the exact form of a word whose long number `normalize` would hide."""
    if not _LONG_NUMBER.search(word):
        return b""
    return hashed_bag(f"{i}={shorten(word).lower()}" for i in range(3))


def whole_word_bags(words: list[str]) -> list[bytes]:
    """Return bags of each word's capitalisation and whole form, which has two rows."""
    return list(map(_hash_word, map(shorten, words)))


def spelling_bags(words: list[str], vocabulary: str) -> list[bytes]:
    """Return bags of each word's letter trigrams, ending, whole form and capitalisation.

    So a misspelt or new word still shares most of its rows with words that were seen. A word in
    `vocabulary` (normalised words, NUL-separated) adds its row, and so does each such word that
    a tokenizer left glued together ("good.staff").
    """
    spellings = map(_spell, map(shorten, words))
    if not vocabulary:
        return [bag for _, bag in spellings]
    word_bags = _vocabulary_bags(vocabulary)
    return [bag + (word_bags.get(norm) or _glued_bag(norm, word_bags)) for norm, bag in spellings]


def pack_bags(bags: list[bytes], tokens: numpy.ndarray, rows: int) -> Bags:
    """Join bags into the input of a `Lookup` that has `rows` hashed rows, then the vocabulary's.

    Each group's rows are weighted so that their sum has the variance of one.
    """
    keys, groups = numpy.frombuffer(b"".join(bags), "int32").reshape(-1, 2).T.astype("int64")
    sizes = numpy.fromiter(map(len, bags), "int64", len(bags)) // 8
    weights = (1 / numpy.sqrt(abs(groups))).astype("float32")
    chosen = numpy.where(groups < 0, keys + rows, keys % rows)
    return Bags(chosen, weights, sizes, tokens)


@lru_cache(maxsize=_CACHE_SIZE)
def _hash_word(word: str) -> bytes:
    norm = normalize(word)
    return hashed_bag([f"<{norm}>", f"[{norm}]"]) + case_bag(word)


@lru_cache(maxsize=_CACHE_SIZE)
def _spell(word: str) -> tuple[str, bytes]:
    norm = normalize(word)
    bracketed = f"<{norm}>"
    keys = array("i", [hash_bytes(bracketed.encode()), hash_bytes(bracketed[-5:].encode())])
    keys.extend(map(_hash_letters, bracketed, norm, bracketed[2:]))
    if not norm.isascii():  # One Chinese character or emoji says as much as three letters.
        keys.extend(map(_hash_letters, norm))
    return norm, _group(keys, 1) + case_bag(word)


@lru_cache(maxsize=_CACHE_SIZE // 2)
def _hash_letters(*letters: str) -> int:
    return hash_bytes("".join(letters).encode())


@lru_cache(maxsize=4)
def _vocabulary_bags(vocabulary: str) -> dict[str, bytes]:
    words = vocabulary.split("\0")
    return {word: array("i", [row, -1]).tobytes() for row, word in enumerate(words) if word}


def _glued_bag(norm: str, word_bags: dict[str, bytes]) -> bytes:
    """Return the bag of the vocabulary's words inside a token such as "good.staff"."""
    if norm.isalpha():
        return b""
    rows = b"".join(word_bags[piece] for piece in _PIECES.findall(norm) if piece in word_bags)
    return _group(array("i", rows)[::2], -1)
