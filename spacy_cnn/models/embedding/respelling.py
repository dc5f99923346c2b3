"""Bringing a language's words to the forms that a vocabulary has.

A vocabulary of a few thousand words lacks most inflections and compounds, and Chinese marks no
words at all. Saved models depend on every detail here.
"""

import re
import unicodedata
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import chain

from ...text.words import fold_word
from .spelling import normalize, shorten

HAN_RUN = re.compile("[\u3400-\u9fff\uf900-\ufaff]+")

_LONGEST_ENDING = 3
_SHORTEST_STEM = 4
_SHORTEST_MODIFIER = 3
_LONGEST_HAN_WORD = 4


class Respeller:
    """Gives a lookup, for each word, itself or else the known words that it is made of."""

    def __init__(self, vocabulary: Container[str], letters: str) -> None:
        """Take the normalised words, and letters to replace as in "ä=ae ö=oe"."""
        self.vocabulary = vocabulary
        self._letters = str.maketrans(dict(pair.split("=") for pair in letters.split()))

    def replace_letters(self, word: str) -> str:
        """Fold a word, and replace its letters."""
        word = fold_word(word)
        return (
            word if word.isascii() else unicodedata.normalize("NFC", word).translate(self._letters)
        )

    def normalize(self, word: str) -> str:
        """Return the form in which the vocabulary would have a word."""
        return normalize(shorten(self.replace_letters(word)))

    def fold(self, word: str) -> str:
        """Return a word's folded form, or if that is unknown a space and the nearest known word."""
        word = self.replace_letters(word)
        if word.isalpha() and (norm := normalize(shorten(word))) not in self.vocabulary:
            return f" {known}" if (known := find_known_part(norm, self.vocabulary)) else word
        return word

    def join_characters(self, words: list[str]) -> list[str]:
        """Add to each Chinese character the word that it lies in: "务" becomes "务 服务"."""
        if not has_han("".join(words)):
            return words
        words = list(words)
        for run in HAN_RUN.finditer("".join([word[0] for word in words]).translate(self._letters)):
            words[run.start() : run.end()] = [
                f"{character} {word}" if len(word) > 1 else character
                for word in split_han(run[0], self.vocabulary)
                for character in word
            ]
        return words


@lru_cache(maxsize=8)
def get_respeller(vocabulary: str, letters: str) -> Respeller:
    """Return the respeller of a NUL-separated vocabulary."""
    return Respeller(frozenset(vocabulary.split("\0")), letters)


def find_known_part(word: str, vocabulary: Container[str]) -> str | None:
    """Return a word without its ending, or else the last part of a compound, if either is known."""
    for start in chain([0], range(_SHORTEST_MODIFIER, len(word))):
        shortest = max(start + _SHORTEST_STEM, len(word) - _LONGEST_ENDING)
        for end in range(len(word), shortest - 1, -1):
            if word[start:end] in vocabulary:
                return word[start:end]
    return None


def has_han(text: str) -> bool:
    """Tell whether a text has any Chinese character."""
    return not text.isascii() and bool(HAN_RUN.search(text))


def count_words(text: str) -> int:
    """Count what spaces separate, and every two Chinese characters as one more."""
    return len(text.split()) + (0 if text.isascii() else len("".join(HAN_RUN.findall(text))) // 2)


def split_han(run: str, vocabulary: Container[str]) -> Iterator[str]:
    """Cut Chinese characters into words, taking the longest that is known each time."""
    start = 0
    while start < len(run):
        size = _LONGEST_HAN_WORD
        while size > 1 and run[start : start + size] not in vocabulary:
            size -= 1
        yield run[start : start + size]
        start += size
