"""Telling how many of a group's members say what a name says."""

from collections.abc import Sequence
from itertools import chain

import numpy

from ..models.embedding.sentence_encoder import fold_words, to_unit
from ..models.embedding.word_cache import number_items
from .phrases import OPENERS, word_set
from .vectors import RemarkEncoder

_CLAIMLESS = OPENERS - {"much"} | word_set("could would should do does did too me us get")
# A sum of vectors makes little of these, so they get dimensions of their own.
_ABSENCES = word_set("no none without missing add")
_LACKS = word_set("lack lacks lacked lacking enough insufficient limited few little more need")
_DENIALS = word_set(
    "not never cannot cant dont doesnt didnt wont isnt wasnt havent hasnt couldnt unable"
)
_MARKS = {
    **dict.fromkeys(_ABSENCES, (1, 0, 0)),
    **dict.fromkeys(_LACKS, (0.6, 0.8, 0)),
    **dict.fromkeys(_DENIALS, (0, 0, 1)),
}


class Claims:
    """The words by which texts claim something, which a bare verdict such as "poor" does not."""

    def __init__(self, texts: list[str], encode: RemarkEncoder) -> None:
        """Read the texts, which are then referred to by their rows."""
        split = list(map(encode.encoder.split, texts))
        words, numbers = number_items(list(chain.from_iterable(split)))
        english = ["".join(fold_words(encode.encoder.translate(word))) for word in words]
        marks = numpy.array([_MARKS.get(word, (0, 0, 0)) for word in english]).reshape(-1, 3)
        vectors = to_unit(encode.encoder.embed(words)) * ~marks.any(1, keepdims=True)
        is_claim = numpy.array([word not in _CLAIMLESS for word in english], bool)
        is_claim &= ~encode.is_vague(vectors) & (vectors.any(1) | marks.any(1))
        self._vectors = numpy.hstack([vectors, marks], dtype="float32")
        self._words = numbers[is_claim[numbers]].tolist()
        ends = numpy.cumsum([0, *map(len, split)])
        self._ends = numpy.append(0, is_claim[numbers].cumsum())[ends].tolist()
        self.has_any = numpy.diff(self._ends) > 0
        """Whether each text claims anything."""
        self.is_denial = numpy.diff(numpy.append(0, marks.sum(1)[numbers].cumsum())[ends]) > 0
        """Whether each text says that something is not so, or not there."""

    def find_support(
        self, phrases: numpy.ndarray, members: list[int], levels: Sequence[float]
    ) -> numpy.ndarray:
        """Return the share of members that make each phrase's rarest claim.

        That is a mean over `levels`, the cosines at which another word is taken to make it too.
        """
        claimed, phrase_rows = self._list_words(phrases.tolist())
        said, member_rows = self._list_words(members)
        distinct, numbers = numpy.unique(claimed, return_inverse=True)
        cosines = self._vectors[distinct] @ self._vectors[said].T
        is_said = numpy.zeros((len(levels), len(distinct), len(members)), bool)
        for is_said_so, level in zip(is_said, levels, strict=True):
            words, alike = (cosines >= level).nonzero()
            is_said_so[words, member_rows[alike]] = True
        support = numpy.ones(len(phrases))
        numpy.minimum.at(support, phrase_rows, is_said.mean(2).mean(0)[numbers])
        return support

    def _list_words(self, rows: list[int]) -> tuple[numpy.ndarray, numpy.ndarray]:
        bags = [self._words[self._ends[row] : self._ends[row + 1]] for row in rows]
        words = numpy.fromiter(chain.from_iterable(bags), "int64")
        return words, numpy.arange(len(bags)).repeat(list(map(len, bags)))
