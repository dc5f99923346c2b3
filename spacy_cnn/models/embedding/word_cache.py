"""Keeping each word's embedding from one prediction to the next."""

import sys
from collections.abc import Callable, Hashable, Sequence
from itertools import count, islice
from operator import is_
from typing import Any

import numpy
from thinc.api import Model

from ...layers.bridge import Array
from ...layers.repeats import EmbeddedWords

CAPACITY = 50_000
"""Words kept. A full cache is replaced by an empty one, to which common words soon return."""


class WordCache:
    """The vectors that some weights gave words. Threads can share it without a lock."""

    def __init__(self, weights: list[Array], vectors: Array) -> None:
        """Start empty, with room for a word in each row of `vectors`."""
        self.weights, self._vectors = weights, vectors
        self._rows: dict[Hashable, int] = {}
        self._free_rows = count()
        self.is_full = not len(vectors)

    def __reduce__(self) -> tuple:
        """Pickle and copy as a cache that is due to be replaced."""
        return WordCache, ([], ())

    def get(
        self, words: Sequence[Hashable], lengths: Array, embed: Callable[[list[Any]], Array]
    ) -> EmbeddedWords:
        """Return the vector of each word or word's hash, calling `embed` for those that are new."""
        if new := list(set(words).difference(self._rows)):
            free = list(islice(self._free_rows, len(new)))
            if free[-1] >= len(self._vectors):
                self.is_full = True
                unique, indices = number_items(words)
                return EmbeddedWords(embed(unique)[indices], lengths, indices)
            self._vectors[free[0] : free[-1] + 1] = embed(new)
            self._rows.update(zip(new, free, strict=True))
        rows = numpy.fromiter(map(self._rows.__getitem__, words), "int64", len(words))
        return EmbeddedWords(self._vectors[rows], lengths, rows)


def number_items(items: Sequence[Hashable]) -> tuple[list[Any], numpy.ndarray]:
    """Return the items, each once, and the index of every item among those."""
    numbers = dict(zip(dict.fromkeys(items), count(), strict=False))
    return list(numbers), numpy.fromiter(map(numbers.__getitem__, items), "int64", len(items))


def read_word_list(store: dict[str, Any], key: str) -> str:
    """Return a model's NUL-separated word list, in a form that is quick to use as a cache key.

    Two loaded models hold equal copies of a list, and a cache would compare them in full at every
    call. Interned, they are the same object.
    """
    words = store[key] = sys.intern(store[key])
    return words


def get_cache(model: Model) -> WordCache | None:
    """Return the cache of an embedding's present weights, or None once they are being trained.

    Optimisers change weights in place, which cannot be seen. All else in Thinc replaces them.
    """
    weights = []
    for layer in model.layers:
        for name in layer.param_names:
            if layer.has_grad(name):
                return None
            weights.append(layer.maybe_get_param(name))
    cache = model.attrs.get("cache")
    if cache is None or cache.is_full or not all(map(is_, cache.weights, weights)):
        vectors = model.ops.xp.empty((CAPACITY, model.get_dim("nO")), "float32")
        cache = model.attrs["cache"] = WordCache(weights, vectors)
    return cache
