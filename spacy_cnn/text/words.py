"""Cutting raw text into words by one rule, so that the way it was typed changes nothing.

spaCy's tokens depend on letter case, the kind of apostrophe and the spaces around punctuation:
"wasn't" is two tokens, but "WASN'T" and "dirty!Breakfast" are one each. These words do not.
Saved models depend on every detail here.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy

from .cleaning import clean

APOSTROPHES = "'’‘`´ʼ′"

_IGNORED = r"\s\0\u200b-\u200f\u2060\ufe0f\ufeff"
# All but punctuation, symbols, emoji and the scripts without spaces. Unlike \w, it has the
# combining marks.
_LETTER = (
    r"[^\0-/:-@\[-`{-\xbf×÷ʼ\u0e00-\u0e7f\u1680\u2000-\u9fff\uf900-\ufaff\ufe00-\uffff"
    r"\U0001f000-\U0010ffff]"
)
_WORD = re.compile(
    rf"""(
        \d++(?:[.,:]\d++)*+                                   # 12, 4.5, 10:30
      | {_LETTER}++(?:(?<=[nN])[{APOSTROPHES}][tT]\b)?        # room, wasn't
      | [{APOSTROPHES}](?<={_LETTER}.)(?i:s|re|ve|ll|d|m)\b   # 's, 've
      | \.++ | !++ | \?++ | -++ | \*++ | _++
      | [^{_IGNORED}][\ufe0f\U0001f3fb-\U0001f3ff]*+          # any other mark, or an emoji
      | (?<=[^\s.!?])[^\S\r\n]*+[\r\n]\s*+(?=\S)              # a line break that ends a sentence
    )""",
    re.VERBOSE,
)
_FOLD_APOSTROPHES = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))


class Words(NamedTuple):
    """The words of several texts, end to end."""

    words: list[str]
    lengths: numpy.ndarray
    """(texts,): the number of words in each."""
    offsets: numpy.ndarray
    """(words, 2): each one's start and end in the characters of its text, as that was given."""


def split_words(texts: Sequence[str]) -> Words:
    """Find the words of texts. HTML and mojibake are read as what they stand for."""
    cleaned = list(map(clean, texts))
    parts: list[str] = []  # A gap, a word, a gap and so on.
    counts = []
    for text in cleaned:
        pieces = _WORD.split(text.text)
        parts += pieces[:-1]
        counts.append(len(pieces) // 2)
    lengths = numpy.array(counts, "int64")
    edges = numpy.fromiter(map(len, ["", *parts]), "int64", len(parts) + 1).cumsum()
    firsts = lengths.cumsum() - lengths
    offsets = edges[1:].reshape(-1, 2) - edges[2 * firsts].repeat(lengths)[:, None]
    for text, first, count in zip(cleaned, firsts.tolist(), counts, strict=True):
        if count and not isinstance(text.starts, range):
            rows = offsets[first : first + count]
            rows[:] = [text.original(start, end) for start, end in rows.tolist()]
    return Words(parts[1::2], lengths, offsets)


def fold_word(word: str) -> str:
    """Give all the ways of typing a word one form: "WASN'T" and "wasnt" are both "wasnt"."""
    return word.upper().lower().translate(_FOLD_APOSTROPHES).replace("n't", "nt")
