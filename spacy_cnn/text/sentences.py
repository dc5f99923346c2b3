"""Where a Doc's sentences are, whether or not a component has marked them."""

from collections.abc import Sequence

import numpy
from spacy.attrs import IS_LOWER, IS_PUNCT, IS_SPACE, ORTH, SENT_START, SPACY
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

from .token_arrays import find_strings, gather, hash_words, is_among

_ENDS = hash_words(Sentencizer.default_punct_chars)
_ELLIPSES = hash_words(["..", "...", "....", "…"])


def sentence_lengths(docs: Sequence[Doc], *, informal: bool = False) -> numpy.ndarray:
    """Return the number of tokens in each of the docs' sentences: a doc's own, or by punctuation.

    The rule is that of spaCy's `sentencizer`, on arrays: a sentence starts at the first word after
    a full stop or its like. In `informal` text, so does a word that is not in lower case after a
    line break or "...", and a sentence takes any quote or bracket that opens it.
    """
    table = gather(docs, [ORTH, SENT_START, IS_PUNCT, IS_SPACE, IS_LOWER, SPACY])
    sizes = numpy.array([len(doc) for doc in docs if len(doc)], "int64")
    if not len(sizes):
        return sizes
    words, marks, firsts = table[:, 0].copy(), table[:, 1], sizes.cumsum() - sizes
    is_punctuation, is_blank, is_lower, is_spaced = table[:, 2:].T.astype(bool, order="C")
    is_end = is_among(words, _ENDS)
    if informal:
        is_lower[firsts] = True  # No pause lies between two docs.
        pauses = ((is_blank | is_among(words, _ELLIPSES))[:-1] & ~is_lower[1:]).nonzero()[0]
        strings = find_strings(docs, words[pauses].tolist())
        is_end[pauses] = ["\n" in string or not string.isspace() for string in strings]
    rows, ends = (~(is_end | is_punctuation)).nonzero()[0], is_end.cumsum()
    # A word starts a sentence if an end has come since both the last word and its doc's start.
    passed = (ends - is_end)[firsts].repeat(sizes)[rows]
    numpy.maximum(passed[1:], ends[rows[:-1]], out=passed[1:])
    starts = rows[ends[rows] > passed]
    if informal:
        is_opener = (is_punctuation & ~is_spaced & ~is_end)[starts - 1]
        starts -= is_opener & (is_spaced | is_blank)[starts - 2]
    is_start = numpy.zeros(len(words) + 1, bool)
    is_start[starts], marks[firsts] = True, 0
    if marks.any():
        is_marked = numpy.logical_or.reduceat(marks != 0, firsts).repeat(sizes)
        is_start[:-1] = numpy.where(is_marked, marks == 1, is_start[:-1])
    is_start[firsts] = is_start[-1] = True
    edges = is_start.nonzero()[0]
    return edges[1:] - edges[:-1]


def trim_sentences(docs: Sequence[Doc], lengths: numpy.ndarray) -> numpy.ndarray:
    """Return the (sentences, 2) start and end rows of the docs' sentences, less outer white space.

    A sentence of only white space and punctuation gets no rows.
    """
    flags = gather(docs, [IS_SPACE, IS_PUNCT]) > 0
    ends = lengths.cumsum()
    bounds = numpy.array([ends - lengths, ends])
    rows, words = (~flags[:, 0]).nonzero()[0], (~(flags[:, 0] | flags[:, 1])).nonzero()[0]
    has_words = numpy.less(*words.searchsorted(bounds))
    firsts, lasts = rows.searchsorted(bounds[:, has_words])
    bounds[1] = bounds[0]
    bounds[:, has_words] = rows[firsts], rows[lasts - 1] + 1
    return bounds.T
