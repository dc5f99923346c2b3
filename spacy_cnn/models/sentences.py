"""Where a Doc's sentences are, whether or not a component has marked them."""

from collections.abc import Sequence

import numpy
from spacy.attrs import IS_LOWER, IS_PUNCT, IS_SPACE, ORTH, SENT_START, SPACY
from spacy.pipeline import Sentencizer
from spacy.strings import get_string_id
from spacy.tokens import Doc

_ENDS = numpy.array(sorted(map(get_string_id, Sentencizer.default_punct_chars)), "uint64")
_ELLIPSES = numpy.array(list(map(get_string_id, ["..", "...", "....", "…"])), "uint64")


def sentence_lengths(doc: Doc, *, informal: bool = False) -> numpy.ndarray:
    """Return the number of tokens in each sentence: the doc's own, or else by punctuation.

    The rule is that of spaCy's `sentencizer`, on arrays: a sentence starts at the first word after
    a full stop or its like. In `informal` text, so does a word that is not in lower case after a
    line break or "...", and a sentence takes any quote or bracket that opens it.
    """
    columns = [ORTH, IS_PUNCT, SENT_START, IS_SPACE, IS_LOWER, SPACY]
    words, is_punctuation, marks, is_blank, is_lower, is_spaced = doc.to_array(columns).T
    if marks[1:].any():
        return numpy.diff([0, *((marks[1:] == 1).nonzero()[0] + 1).tolist(), len(doc)])
    is_end = _ENDS[_ENDS.searchsorted(words) % len(_ENDS)] == words
    if informal:
        pauses = (is_blank[:-1] | (words[:-1, None] == _ELLIPSES).any(1)) & (is_lower[1:] == 0)
        for i in pauses.nonzero()[0].tolist():
            is_end[i] = not is_blank[i] or "\n" in doc[i].text
    rows = (~is_end & (is_punctuation == 0)).nonzero()[0]
    ends_before = is_end.cumsum()[rows]
    starts = rows[ends_before > numpy.append(0, ends_before[:-1])]
    if informal:
        is_opener = (
            (is_punctuation > 0)
            & (is_spaced == 0)
            & numpy.roll(is_spaced | is_blank, 1).astype(bool)
        )
        starts -= is_opener[starts - 1] & ~is_end[starts - 1]
    return numpy.diff([0, *starts.tolist(), len(doc)])[: len(doc)]


def trim_sentences(docs: Sequence[Doc], lengths: numpy.ndarray) -> numpy.ndarray:
    """Return the (sentences, 2) start and end rows of the docs' sentences, less outer white space.

    A sentence of only white space and punctuation gets no rows.
    """
    flags = numpy.concatenate([doc.to_array([IS_SPACE, IS_PUNCT]) for doc in docs]) > 0
    bounds = numpy.stack([lengths.cumsum() - lengths, lengths.cumsum()], 1)
    rows, words = (~flags[:, 0]).nonzero()[0], numpy.flatnonzero(~flags.any(1))
    has_words = numpy.diff(words.searchsorted(bounds))[:, 0] > 0
    firsts, lasts = rows.searchsorted(bounds[has_words]).T
    bounds[:, 1] = bounds[:, 0]
    bounds[has_words] = numpy.stack([rows[firsts], rows[lasts - 1] + 1], 1)
    return bounds
