"""Assigning phrases to topics by the similarity of their word vectors, with no training."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy

Vectors = Callable[[str], numpy.ndarray | None]
"""From a lower-case word to its vector, if it has one."""

OVERALL = "overall"
"""The topic for mentions of the reviewed thing itself, such as "place" or "product"."""

_WORD = re.compile(r"[^\W_]+")
_PREPOSITIONS = frozenset({"of", "with", "in", "for", "at", "on", "from"})
_FILLERS = _PREPOSITIONS | {
    "a", "an", "the", "and", "to", "it", "is", "be", "was", "not", "no", "n", "t", "s", "too",
    "very", "so", "really", "way", "bit", "little", "quite", "more", "much", "just", "as", "super",
    "pretty", "absolutely", "highly", "definitely", "would", "will", "could", "did", "does", "do",
    "didn", "don", "doesn", "i", "out", "up", "off", "well", "area",
}  # fmt: skip
_HEAD_WEIGHT = 1.5
_CACHE_SIZE = 20_000


class Topics:
    """Named topics, each with example phrases. A phrase goes to the topic most similar to it."""

    def __init__(
        self,
        examples: Mapping[str, Sequence[str]],
        vectors: Vectors,
        similarity: float,
        built_in: "Topics | None" = None,
    ) -> None:
        """Create the topics. A phrase whose cosine with each is below `similarity` gets none.

        A user's topics can be given the language's `built_in` ones. If a phrase matches one of
        those, its vector is averaged with that topic's, and it needs twice the similarity. That
        keeps "mattress", which is known to be about beds, out of a user's "ambience".
        """
        self.built_in = built_in
        self.examples: dict[str, list[str]] = {}
        self.vectors = vectors
        self.similarity = similarity
        self._topic_of_example: dict[str, str] = {}
        self._centroids: dict[str, numpy.ndarray] = {}
        self._matrix = numpy.zeros((0, 0), "float32")  # The examples' and centroids' vectors.
        self._topic_of_row: list[str] = []
        self._cache: dict[str, str | None] = {}
        for name, phrases in examples.items():
            self.add(name, phrases)
        for name in examples:  # A topic's name is an example too, unless another topic claims it.
            self._topic_of_example.setdefault(phrase_key(name), name)

    def add(self, name: str, phrases: Sequence[str]) -> None:
        """Add a topic, which matches phrases that are near one of its examples or their mean."""
        self.examples[name] = list(phrases)
        for phrase in phrases:
            self._topic_of_example.setdefault(phrase_key(phrase), name)
        vectors = (_embed(self.vectors, phrase_key(phrase)) for phrase in phrases or [name])
        rows = [vector for vector in vectors if vector is not None]
        if len(rows) > 1:
            rows.append(_unit(numpy.sum(rows, axis=0)))
        if rows:
            self._centroids[name] = rows[-1]
            self._matrix = numpy.vstack([self._matrix, *rows] if self._topic_of_row else rows)
        self._topic_of_row += [name] * len(rows)
        self._cache = {}

    def match(self, phrase: str) -> str | None:
        """Return a phrase's topic, if it has one."""
        cache = self._cache  # Another thread may replace it.
        if phrase not in cache:
            if len(cache) > _CACHE_SIZE:
                cache = self._cache = {}
            key = phrase_key(phrase)
            cache[phrase] = self._topic_of_example.get(key) or self._find_nearest(key)
        return cache[phrase]

    def _find_nearest(self, key: str) -> str | None:
        vector = _embed(self.vectors, key)
        if vector is None or not self._topic_of_row:
            last_word = key.rpartition(" ")[2]
            return self._topic_of_example.get(last_word)
        threshold = self.similarity
        if self.built_in is not None:
            known_topic = self.built_in.match(key)
            if known_topic is not None and known_topic != OVERALL:
                vector = _unit(vector + self.built_in._centroids[known_topic])
                threshold = min(2 * threshold, 0.9)
        cosines = self._matrix @ vector
        best = cosines.argmax()
        return self._topic_of_row[best] if cosines[best] >= threshold else None


@lru_cache(maxsize=_CACHE_SIZE)
def _embed(vectors: Vectors, key: str) -> numpy.ndarray | None:
    """Return the unit vector of a phrase's content words, with extra weight on its head.

    The head is the word before the first preposition ("glass of wine"), or else the last word.
    """
    words = key.split()
    if len(words) == 1:
        vector = vectors(key)
        return None if vector is None else _unit(vector)
    before_prepositions = (i - 1 for i, word in enumerate(words) if i and word in _PREPOSITIONS)
    head = next(before_prepositions, len(words) - 1)
    content = [i for i, word in enumerate(words) if word not in _FILLERS] or range(len(words))
    rows = []
    for i in content:
        if (vector := _embed(vectors, words[i])) is not None:
            rows.append(vector * _HEAD_WEIGHT if i == head else vector)
    return _unit(sum(rows[1:], rows[0])) if rows else None


@lru_cache(maxsize=_CACHE_SIZE)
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
        if isinstance(words, str):
            words = re.split(r"[,;]", words)
        elif words is None:
            words = []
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
