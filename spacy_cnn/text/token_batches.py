"""A batch of texts, cut into the tokens that an aspect model reads.

A model reads either a Doc's own tokens or the words of its text. Both kinds of batch tell where
each token lies, so that training and decoding need only count characters.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import Self

import numpy
from spacy.attrs import ORTH
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from .offsets import token_offsets
from .sentences import sentence_lengths
from .token_arrays import gather, hash_words, is_among, read_texts
from .tokenizer import make_doc
from .words import split_words

_STOPS = hash_words([".", "!", "\n", "\n\n", "\r\n", "\r\n\r\n", "。"])
_SENTENCE_ENDS = frozenset(".!?。！？\r\n \t")  # A word that begins with a space is a line break.
_LONGEST_SENTENCE = 64


class _Sentences:
    @cached_property
    def sentence_lengths(self) -> numpy.ndarray:
        raise NotImplementedError

    @cached_property
    def sentence_ids(self) -> numpy.ndarray:
        """(tokens,): the number of each one's sentence."""
        return numpy.arange(len(self.sentence_lengths)).repeat(self.sentence_lengths)


class DocTokens(_Sentences):
    """The tokens of Docs."""

    breaks = numpy.zeros(0, "int64")  # None is singled out.

    def __init__(self, docs: Sequence[Doc]) -> None:
        """Take the docs as they are."""
        self.docs = list(docs)
        self.lengths = numpy.array([len(doc) for doc in self.docs], "int64")

    @classmethod
    def from_docs(cls, docs: Sequence[Doc]) -> Self:
        """Read docs."""
        return cls(docs)

    @classmethod
    def from_texts(cls, nlp: Language, texts: Sequence[str]) -> Self:
        """Tokenise texts."""
        return cls([make_doc(nlp, text) for text in texts])

    @classmethod
    def from_words(cls, vocab: Vocab, texts: Sequence[list[str]]) -> Self:
        """Take texts that are already cut up."""
        return cls([Doc(vocab, words) for words in texts])

    @cached_property
    def texts(self) -> list[str]:
        """Each doc's text."""
        return read_texts(self.docs)

    @cached_property
    def words(self) -> list[str]:
        """Every token's text."""
        return [token.text for doc in self.docs for token in doc]

    @cached_property
    def offsets(self) -> numpy.ndarray:
        """(tokens, 2): each one's start and end in the characters of its text."""
        return token_offsets(self.docs)

    @cached_property
    def sentence_lengths(self) -> numpy.ndarray:
        """(sentences,): the number of tokens in each."""
        return sentence_lengths(self.docs, informal=True)

    def find_stops(self) -> list[int]:
        """Return the rows that end a statement: not "?" or "...", as in "The service? Awful"."""
        return is_among(gather(self.docs, ORTH), _STOPS).nonzero()[0].tolist()


class TextWords(_Sentences):
    """The words of raw texts, whatever a pipeline's tokenizer made of them."""

    def __init__(
        self, texts: Sequence[str], words: list[str], lengths: numpy.ndarray, offsets: numpy.ndarray
    ) -> None:
        """Take texts and what `split_words` found in them."""
        self.texts = list(texts)
        self.words = words
        self.lengths = lengths
        self.offsets = offsets

    @classmethod
    def from_docs(cls, docs: Sequence[Doc]) -> Self:
        """Read docs."""
        return cls.from_texts(None, read_texts(docs))

    @classmethod
    def from_texts(cls, nlp: Language | None, texts: Sequence[str]) -> Self:
        """Cut up texts. No pipeline is needed."""
        return cls(texts, *split_words(texts))

    @classmethod
    def from_words(cls, vocab: Vocab, texts: Sequence[list[str]]) -> Self:
        """Take texts that are already cut up, to train on. They have no offsets."""
        lengths = numpy.array([len(words) for words in texts], "int64")
        return cls([], list(chain.from_iterable(texts)), lengths, numpy.zeros((0, 2), "int64"))

    @cached_property
    def sentence_lengths(self) -> numpy.ndarray:
        """(sentences,): the number of words in each.

        One ends with its text, or after its last ".", "!", "?" or line break. Text without
        punctuation is cut into sentences of a bounded length.
        """
        size, is_end = len(self.words), self._is_sentence_end
        is_start = numpy.ones(size + 1, bool)
        is_start[1:-1] = is_end[:-1] > is_end[1:]
        is_start[self.lengths.cumsum()] = True
        edges = is_start.nonzero()[0]
        lengths = edges[1:] - edges[:-1]
        if size <= _LONGEST_SENTENCE or lengths.max() <= _LONGEST_SENTENCE:
            return lengths
        for i in (lengths > _LONGEST_SENTENCE).nonzero()[0]:
            parts = -(-lengths[i] // _LONGEST_SENTENCE)
            is_start[edges[i] + numpy.arange(parts) * lengths[i] // parts] = True
        return numpy.diff(is_start.nonzero()[0])

    @cached_property
    def breaks(self) -> numpy.ndarray:
        """The rows of the full stops and line breaks, at which no span may start or end."""
        ends, words = self._is_sentence_end.nonzero()[0].tolist(), self.words
        return numpy.array([row for row in ends if words[row].strip() in ("", ".")], "int64")

    def find_stops(self) -> list[int]:
        """Return the rows that end a statement: not "?" or "...", as in "The service? Awful"."""
        ends = self._is_sentence_end.nonzero()[0].tolist()
        return [row for row in ends if not self.words[row].startswith(("?", "？", ".."))]

    @cached_property
    def _is_sentence_end(self) -> numpy.ndarray:
        initials = map(itemgetter(0), self.words)
        return numpy.fromiter(map(_SENTENCE_ENDS.__contains__, initials), bool, len(self.words))


TokenBatch = DocTokens | TextWords
