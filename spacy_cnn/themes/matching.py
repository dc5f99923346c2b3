"""Sorting phrases under topics by the likeness of their word vectors, with no training."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy

Vectors = Callable[[str], numpy.ndarray | None]
"""From a lower-case word to its vector, if it has one."""

OVERALL = "overall"
"""The topic of words for the thing as a whole."""

_WORD = re.compile(r"[^\W_]+")
_ENDS_HEAD = frozenset({"of", "with", "in", "for", "at", "on", "from"})  # "glass of wine" is both.
_FILLERS = _ENDS_HEAD | {
    "a", "an", "the", "and", "to", "it", "is", "be", "was", "not", "no", "n", "t", "s", "too",
    "very", "so", "really", "way", "bit", "little", "quite", "more", "much", "just", "as", "super",
    "pretty", "absolutely", "highly", "definitely", "would", "will", "could", "did", "does", "do",
    "didn", "don", "doesn", "i", "out", "up", "off", "well", "area",
}  # fmt: skip
_HEAD_WEIGHT = 1.5
_REMEMBERED = 20_000


class Topics:
    """Named topics, each with example words. A phrase goes to the one that it is most like."""

    def __init__(
        self,
        examples: Mapping[str, Sequence[str]],
        vectors: Vectors,
        similarity: float,
        kinds: "Topics | None" = None,
    ) -> None:
        """Below `similarity`, a cosine, a phrase fits no topic.

        A phrase that fits one of `kinds` is a well-known thing. It is read together with the rest
        of its kind, and must be twice as similar: a mattress is not ambience, though not far off.
        """
        self.kinds = kinds
        self._centres: dict[str, numpy.ndarray] = {}
        self.examples: dict[str, list[str]] = {}
        self.vectors = vectors
        self.similarity = similarity
        self._exact: dict[str, str] = {}
        self._matches: dict[str, str | None] = {}
        self._owners: list[str] = []
        self._matrix = numpy.zeros((0, 0), "float32")
        for name, phrases in examples.items():
            self.add(name, phrases)
        for name in examples:  # A topic's name is an example too, unless another topic claims it.
            self._exact.setdefault(phrase_key(name), name)

    def add(self, name: str, phrases: Sequence[str]) -> None:
        """Add a topic. It draws phrases near any one example, or near their mean."""
        self.examples[name] = list(phrases)
        for phrase in phrases:
            self._exact.setdefault(phrase_key(phrase), name)
        rows = [
            row
            for phrase in phrases or [name]
            if (row := _embed(self.vectors, phrase_key(phrase))) is not None
        ]
        rows += [_unit(numpy.sum(rows, axis=0))] if len(rows) > 1 else []
        if rows:
            self._centres[name] = rows[-1]
            self._matrix = numpy.vstack([self._matrix, *rows] if self._owners else rows)
        self._owners += [name] * len(rows)
        self._matches = {}

    def match(self, phrase: str) -> str | None:
        """Return the topic that a phrase fits, if any."""
        matches = self._matches
        if phrase not in matches:
            if len(matches) > _REMEMBERED:
                matches = self._matches = {}
            key = phrase_key(phrase)
            matches[phrase] = self._exact.get(key) or self._nearest(key)
        return matches[phrase]

    def _nearest(self, key: str) -> str | None:
        vector = _embed(self.vectors, key)
        if vector is None or not self._owners:
            return self._exact.get(key.rpartition(" ")[2])
        least = self.similarity
        if self.kinds and (kind := self.kinds.match(key)) not in (None, OVERALL):
            vector, least = _unit(vector + self.kinds._centres[str(kind)]), min(2 * least, 0.9)
        likeness = self._matrix @ vector
        best = likeness.argmax()
        return self._owners[best] if likeness[best] >= least else None


@lru_cache(maxsize=_REMEMBERED)
def _embed(vectors: Vectors, key: str) -> numpy.ndarray | None:
    words = key.split()
    if len(words) == 1:
        return None if (vector := vectors(key)) is None else _unit(vector)
    ends = (i - 1 for i, word in enumerate(words) if i and word in _ENDS_HEAD)
    head = next(ends, len(words) - 1)
    content = [i for i, word in enumerate(words) if word not in _FILLERS] or range(len(words))
    rows = [
        row * _HEAD_WEIGHT if i == head else row
        for i in content
        if (row := _embed(vectors, words[i])) is not None
    ]
    return _unit(sum(rows[1:], rows[0])) if rows else None


@lru_cache(maxsize=_REMEMBERED)
def phrase_key(phrase: str) -> str:
    """Fold a phrase's case and punctuation."""
    return " ".join(_WORD.findall(phrase.lower())) or phrase


def check_topics(topics: object) -> dict[str, list[str]]:
    """Check a mapping from names to example words, given as lists or separated by commas."""
    if not isinstance(topics, Mapping) or not topics:
        raise ValueError(
            "Give topics as names with example words, such as `staff: waiter, manager`, not "
            f"{str(topics)[:80]!r}."
        )
    checked = {}
    for name, words in topics.items():
        words = (
            re.split(r"[,;]", words) if isinstance(words, str) else [] if words is None else words
        )
        if not isinstance(words, list | tuple) or not all(
            isinstance(word, str | int | float) for word in words
        ):
            raise ValueError(f"Give the topic {name!r} a list of example words.")
        checked[str(name)] = [phrase for word in words if (phrase := str(word).strip())]
    return checked


def _unit(vector: numpy.ndarray) -> numpy.ndarray:
    vector = vector.astype("float32")
    vector *= 1 / (math.sqrt(vector.dot(vector)) + 1e-9)
    return vector
