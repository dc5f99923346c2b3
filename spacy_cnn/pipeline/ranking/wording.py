"""Telling whether a question asks for a relation, by how training's questions asked for it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import TypedDict

import numpy
from spacy.tokens import Doc

PLACEHOLDER = "X"
"""Stands for the entity in a question's pattern."""

_UNSEEN = 0.003  # The share given to a word that no question about the relation had.
_WORDS_WEIGHT = 1 / 7  # Against a cosine.
_COMMON = 0.02  # The share of all questions that a common word is in.
_WELL_TAUGHT = 20  # Questions, which show all the usual ways to start asking for a relation.
_MISS_RATE = 0.13
_TAUGHT_ADVANTAGE = 0.5  # By which a question that was trained on fits better than a new one.


class Wording(TypedDict):
    """How many questions asked for a relation, and how many of them had each word."""

    questions: int
    words: dict[str, int]


def count_wordings(pairs: Iterable[tuple[Doc, str]]) -> dict[str, Wording]:
    """Return each relation's wording, from pairs of a question and its relation."""
    asked = defaultdict(list)
    for question, relation in pairs:
        asked[relation].append(list(dict.fromkeys(_list_words(question))))
    return {
        relation: {"questions": len(lists), "words": dict(Counter(chain.from_iterable(lists)))}
        for relation, lists in asked.items()
    }


class FitRater:
    """Rates how surely a question asks for a relation that was taught.

    A cosine alone stays high when the telling word is changed, and says nothing of the relations
    that fit better. So it loses its gap to the best taught relation's, and gains the mean log share
    of the relation's questions that had each word. It loses 1 more for a common first word that
    the relation's many questions never had, as that asks for another kind of answer.
    """

    def __init__(self, wordings: Mapping[str, Wording]) -> None:
        """Take the taught relations' wordings, by name."""
        self._wordings, self._rows = wordings, {name: row for row, name in enumerate(wordings)}
        counts = Counter[str]()
        for wording in wordings.values():
            counts.update(wording["words"])
        least = _COMMON * sum(wording["questions"] for wording in wordings.values())
        self._common = {word for word, count in counts.items() if count >= least}

    def __call__(self, question: Doc, relation: str, cosines: numpy.ndarray) -> float:
        """Rate a question, given its `cosines` with the taught relations, in their order."""
        words, wording = _list_words(question) or [""], self._wordings[relation]
        shares = numpy.array([wording["words"].get(w, 0) for w in words]) / wording["questions"]
        is_odd = not shares[0] and words[0] in self._common and wording["questions"] >= _WELL_TAUGHT
        closeness = 2 * cosines[self._rows[relation]] - cosines.max()
        return float(closeness + _WORDS_WEIGHT * numpy.log(shares + _UNSEEN).mean() - is_odd)

    def find_least(
        self, pairs: list[tuple[Doc, str]], cosines: Iterable[numpy.ndarray], *, is_held_out: bool
    ) -> float:
        """Return the least fit of an answer, from pairs of a question and its relation.

        About one new question in eight misses it, and a third as many more as are ranked wrongly.
        """
        fits, errors = [], 0
        for (question, relation), cosine in zip(pairs, cosines, strict=True):
            fits.append(self(question, relation, cosine))
            errors += cosine.argmax() != self._rows[relation]
        least = numpy.quantile(fits, _MISS_RATE + errors / len(pairs) / 3)
        return float(least if is_held_out else least - _TAUGHT_ADVANTAGE)


def _list_words(question: Doc) -> list[str]:
    """Return a question's words in lower case, without its entity."""
    words = (token for token in question if not (token.is_punct or token.is_space))
    return [token.lower_ for token in words if token.text != PLACEHOLDER]
