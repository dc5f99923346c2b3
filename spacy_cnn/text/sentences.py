"""Where a Doc's sentences are, whether or not a component has marked them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy
from spacy.attrs import IS_LOWER, IS_PUNCT, IS_SPACE, ORTH, SENT_START, SPACY
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

from .token_arrays import find_strings, gather, hash_words, is_among

_SENTENCE_ENDS = hash_words(Sentencizer.default_punct_chars)
_ELLIPSES = hash_words(["..", "...", "....", "…"])


class _Tokens(NamedTuple):
    """The attributes of a batch's tokens that decide where sentences start."""

    words: numpy.ndarray
    is_punctuation: numpy.ndarray
    is_space: numpy.ndarray
    is_lower: numpy.ndarray
    has_space_after: numpy.ndarray


def sentence_lengths(docs: Sequence[Doc], *, informal: bool = False) -> numpy.ndarray:
    """Return the number of tokens in each of the docs' sentences.

    A doc that has sentence boundaries keeps them. For the others, the rule is that of spaCy's
    `sentencizer`, on arrays: a sentence starts at the first word after a full stop or the like. In
    `informal` text, so does a word that is not in lower case after a line break or "...", and a
    sentence takes any quote or bracket that opens it.
    """
    table = gather(docs, [ORTH, SENT_START, IS_PUNCT, IS_SPACE, IS_LOWER, SPACY])
    doc_lengths = numpy.array([len(doc) for doc in docs if len(doc)], "int64")
    if not len(doc_lengths):
        return doc_lengths
    doc_starts = doc_lengths.cumsum() - doc_lengths
    tokens = _Tokens(table[:, 0].copy(), *table[:, 2:].T.astype(bool, order="C"))

    is_end = is_among(tokens.words, _SENTENCE_ENDS)
    if informal:
        _add_pauses(is_end, docs, tokens, doc_starts)
    starts = _words_after_ends(is_end, tokens, doc_starts, doc_lengths)
    if informal:  # Start a token earlier if that is punctuation with a space before it only.
        is_opener = (tokens.is_punctuation & ~tokens.has_space_after & ~is_end)[starts - 1]
        starts -= is_opener & (tokens.has_space_after | tokens.is_space)[starts - 2]
    is_start = numpy.zeros(len(table) + 1, bool)  # The extra entry is the end of the batch.
    is_start[starts] = True

    given = table[:, 1]
    given[doc_starts] = 0  # spaCy sets this on a first token even with no boundaries known.
    if given.any():
        has_boundaries = numpy.logical_or.reduceat(given != 0, doc_starts).repeat(doc_lengths)
        is_start[:-1] = numpy.where(has_boundaries, given == 1, is_start[:-1])
    is_start[doc_starts] = is_start[-1] = True
    boundaries = is_start.nonzero()[0]
    return boundaries[1:] - boundaries[:-1]


def _add_pauses(
    is_end: numpy.ndarray, docs: Sequence[Doc], tokens: _Tokens, doc_starts: numpy.ndarray
) -> None:
    """Count as sentence ends the line breaks and ellipses whose next token is not in lower case."""
    could_start = ~tokens.is_lower
    could_start[doc_starts] = False  # The token before is another doc's.
    is_pause = tokens.is_space | is_among(tokens.words, _ELLIPSES)
    pauses = (is_pause[:-1] & could_start[1:]).nonzero()[0]
    strings = find_strings(docs, tokens.words[pauses].tolist())
    is_end[pauses] = ["\n" in string or not string.isspace() for string in strings]


def _words_after_ends(
    is_end: numpy.ndarray, tokens: _Tokens, doc_starts: numpy.ndarray, doc_lengths: numpy.ndarray
) -> numpy.ndarray:
    """Return the rows of the words that are the first after a sentence end in their doc."""
    word_rows = (~(is_end | tokens.is_punctuation)).nonzero()[0]
    ends_so_far = is_end.cumsum()
    # The count of ends as it was at the previous word, or at the doc's start if that is later.
    ends_before = (ends_so_far - is_end)[doc_starts].repeat(doc_lengths)[word_rows]
    numpy.maximum(ends_before[1:], ends_so_far[word_rows[:-1]], out=ends_before[1:])
    return word_rows[ends_so_far[word_rows] > ends_before]


def trim_sentences(docs: Sequence[Doc], lengths: numpy.ndarray) -> numpy.ndarray:
    """Return the sentences' (sentences, 2) start and end rows, without white space at their edges.

    A sentence of only white space and punctuation gets no rows.
    """
    is_space, is_punctuation = (gather(docs, [IS_SPACE, IS_PUNCT]) > 0).T
    visible_rows = (~is_space).nonzero()[0]
    word_rows = (~(is_space | is_punctuation)).nonzero()[0]
    ends = lengths.cumsum()
    starts = ends - lengths
    has_words = word_rows.searchsorted(starts) < word_rows.searchsorted(ends)
    bounds = numpy.array([starts, starts])
    bounds[0, has_words] = visible_rows[visible_rows.searchsorted(starts[has_words])]
    bounds[1, has_words] = visible_rows[visible_rows.searchsorted(ends[has_words]) - 1] + 1
    return bounds.T
