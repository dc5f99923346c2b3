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
# These stay on their word, as people also type them without the apostrophe.
_ENDING = (
    r"(?<=n.)t|re|ve|m|d"
    r"|(?:(?<=\b(?:it|he).)|(?<=\b(?:she|who|let).)|(?<=\b(?:that|what|here).)|(?<=\bthere.))s"
)
_WORD = re.compile(
    # The first two lines only save time, on the commonest gap and the commonest word.
    rf"""(?!\ \S)(
        [A-Za-z]++(?=[ .,])
      | \d++(?:[.,:]\d++)*+                                   # 12, 4.5, 10:30
      | {_LETTER}++(?:[{APOSTROPHES}](?i:{_ENDING})\b)?       # room, wasn't, it's
      | [{APOSTROPHES}](?<={_LETTER}.)(?i:s|ll)\b             # the room's, we'll
      | \.++ | !++ | \?++ | -++ | \*++ | _++
      | [^{_IGNORED}][\ufe0f\U0001f3fb-\U0001f3ff]*+          # any other mark, or an emoji
      | (?<=[^\s.!?])[^\S\r\n]*+[\r\n]\s*+(?=\S)              # a line break that ends a sentence
    )""",
    re.VERBOSE,
)
_BLANKS = "".join(filter(str.isspace, map(chr, range(0x3001))))
_BLANKS += "\0\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_STOPS = ".!?。！？"
_FOLD_APOSTROPHES = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))


class Words(NamedTuple):
    """The words of several texts, end to end."""

    words: list[str]
    lengths: numpy.ndarray
    """(texts,): the number of words in each."""
    offsets: numpy.ndarray
    """(words, 2): each one's start and end in the characters of its text, as that was given."""


def split_words(texts: Sequence[str]) -> Words:
    """Find the words of texts. HTML and mojibake are read as what they stand for.

    A text that does not end its last sentence gets a full stop, which lies past its words.
    """
    cleaned = list(map(clean, texts))
    parts: list[str] = []  # A gap, a word, a gap and so on.
    counts = []
    for text in cleaned:
        body = text.text.rstrip(_BLANKS)
        pieces = _WORD.split(body if body[-1:] in _STOPS else body + ".")
        parts += pieces[:-1]
        counts.append(len(pieces) // 2)
    lengths = numpy.array(counts, "int64")
    edges = numpy.fromiter(map(len, ["", *parts]), "int64", len(parts) + 1).cumsum()
    firsts = lengths.cumsum() - lengths
    offsets = edges[1:].reshape(-1, 2) - edges[2 * firsts].repeat(lengths)[:, None]
    for original, text, first, count in zip(texts, cleaned, firsts.tolist(), counts, strict=True):
        if count and not isinstance(text.starts, range):
            rows = offsets[first : first + count]
            inside = rows[rows[:, 1] <= len(text.text)].tolist()
            rows[-1] = len(original), len(original) + 1
            rows[: len(inside)] = [text.original(start, end) for start, end in inside]
    return Words(parts[1::2], lengths, offsets)


def fold_word(word: str) -> str:
    """Give all the ways of typing a word one form: "WASN'T" and "wasnt" are both "wasnt"."""
    if word.isascii() and word.isalpha():
        return word.lower()
    word = word.upper().lower().translate(_FOLD_APOSTROPHES)
    return word[:1] + word[1:].replace("'", "")
