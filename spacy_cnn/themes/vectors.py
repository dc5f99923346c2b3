"""Remarks as vectors, and the search for the nearest of some others."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy

from ..layers.primitives import linear
from ..models.embedding.sentence_encoder import SentenceEncoder, fold_words, to_unit
from .remarks import Remark

_EMOJI = re.compile("[\u2190-\u2bff\U0001f000-\U0001faff]+")  # They judge, but name nothing.
_LETTER = re.compile(r"[^\W\d_]")
_THAN = re.compile(
    r"(?i)\b(?:(?<!other )(?<!more )(?<!less )than|unlike|compared (?:to|with))\s+(?:\w+ ){0,2}$"
)

# The weights of a remark's passage, clause, term and opinion.
_SAID = (0.4, 1, 0.35, 0.55)
_SUBJECT = (0.9, 1, 0.6, 0.3)
_FAINT = 0.1  # A sum that is no longer says little, and counts half at most.
_VAGUENESS = 0.45
_CACHE_SIZE = 50_000
# Opposites keep the same company, so their vectors are alike. What tells them apart is stretched.
_OPPOSITES = (
    ("small tiny", "large big huge"),
    ("tight snug", "loose baggy"),
    ("short", "long"),
    ("cold freezing", "hot warm"),
    ("hard firm", "soft"),
)
_STRETCH = 0.6


class RemarkParts(NamedTuple):
    """The sums of the word vectors of remarks' passages, clauses, terms and opinions."""

    sums: numpy.ndarray
    """(4, remarks, width)"""
    is_vague: numpy.ndarray
    """Whether each names nothing, or only what the reviewed thing is compared with."""

    @property
    def terms(self) -> numpy.ndarray:
        """The sums of the terms."""
        return self.sums[2]

    def take(self, rows: numpy.ndarray) -> "RemarkParts":
        """Return those of some of the remarks."""
        return RemarkParts(self.sums[:, rows], self.is_vague[rows])

    def subjects(self) -> numpy.ndarray:
        """Return unit vectors of what they are about."""
        return self.mix(_SUBJECT)

    def mix(self, weights: Sequence[float]) -> numpy.ndarray:
        """Give each part its weight whatever its length, or a rare term would drown its fault."""
        lengths = numpy.sqrt(numpy.einsum("prw,prw->pr", self.sums, self.sums))
        scales = numpy.array(weights, "float32")[:, None] / (lengths + _FAINT)
        return to_unit(numpy.einsum("pr,prw->rw", scales, self.sums))


class RemarkEncoder:
    """Encodes without the words for the reviewed thing, which any remark may have."""

    def __init__(self, encoder: SentenceEncoder, product_words: Iterable[str] = ()) -> None:
        """Take a sentence encoder, and the words to leave out."""
        self.encoder = encoder
        self._kept = _KeptWords(product_words).__getitem__
        self._axes = numpy.zeros((0, encoder.width), "float32")
        if english := encoder.english:
            ends = [english(side) for side in zip(*_OPPOSITES, strict=True)]
            self._axes = to_unit(ends[0] - ends[1])

    def __call__(self, texts: Sequence[str]) -> numpy.ndarray:
        """Return the unit vectors of plain texts."""
        return self._stretch(self.encoder(texts, self._kept))

    def said(self, encoded: RemarkParts) -> numpy.ndarray:
        """Return unit vectors of what remarks say."""
        return self._stretch(encoded.mix(_SAID))

    def _stretch(self, vectors: numpy.ndarray) -> numpy.ndarray:
        along = (
            numpy.rint(256 * _STRETCH * linear(vectors, self._axes)) / 256
        )  # Exact in any batch.
        return to_unit(vectors + along @ self._axes)

    def read(self, remarks: Sequence[Remark]) -> RemarkParts:
        """Return the vectors of remarks' parts."""
        *_, terms, opinions, clauses, passages = zip(*remarks, strict=True) if remarks else [()] * 4
        if "" in passages:
            passages = tuple(remark.passage or remark.clause for remark in remarks)
        sums = self.encoder.add_up([passages, clauses, terms, opinions], self._kept)
        is_vague = self.is_vague(to_unit(sums[1:].sum(0) + self.encoder.vague))
        unjudged = (i for i, opinion in enumerate(opinions) if not opinion)
        is_vague[[i for i in unjudged if _is_rival(remarks[i])]] = True
        return RemarkParts(sums, is_vague)

    def is_vague(self, vectors: numpy.ndarray) -> numpy.ndarray:
        """Tell which of some unit vectors name nothing."""
        return vectors @ to_unit(self.encoder.vague) >= _VAGUENESS


def _is_rival(remark: Remark) -> bool:
    """Tell "Acme" in "better than Acme", which loses but is no fault of the reviewed thing."""
    before = (remark.passage or remark.clause).partition(remark.term or " ")[0][-40:]
    return bool(_THAN.search(before))


class _KeptWords(dict[str, str]):
    """Each token without its emoji, or "" for one that has no letter or is left out."""

    def __init__(self, left_out: Iterable[str]) -> None:
        self._left_out = set(map(fold_words, left_out))

    def __missing__(self, token: str) -> str:
        if len(self) > _CACHE_SIZE:
            self.clear()
        word = token if token.isascii() else _EMOJI.sub("", token)
        kept = self[token] = word * bool(
            _LETTER.search(word) and fold_words(word) not in self._left_out
        )
        return kept


class Prototypes(NamedTuple):
    """Unit vectors, each standing for one of some numbered things."""

    vectors: numpy.ndarray
    owners: numpy.ndarray

    def extend(self, others: "Prototypes") -> "Prototypes":
        """Return these and the others."""
        return Prototypes(*map(numpy.concatenate, zip(self, others, strict=True)))

    def match(self, vectors: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
        """Return the owner of each vector's nearest prototype, and their cosine, or else -1."""
        if not len(self.owners):
            return numpy.full(len(vectors), -1), numpy.full(len(vectors), -1.0)
        cosines = linear(vectors, self.vectors)
        best = cosines.argmax(1)
        return self.owners[best], cosines[numpy.arange(len(best)), best]
