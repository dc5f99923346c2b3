"""Keeping each word's embedding from one prediction to the next."""

from collections.abc import Callable
from itertools import count, islice
from operator import is_

import numpy
from thinc.api import Model

from ..layers.bridge import Array
from .tokens import distinct

CAPACITY = 50_000
"""Words kept. A full memory is replaced by an empty one, to which common words soon return."""


class WordMemory:
    """The vectors that some weights gave words. Threads can share it without a lock."""

    def __init__(self, weights: list[Array], rows: Array) -> None:
        """Start empty, with room for a word in each row."""
        self.weights, self._rows = weights, rows
        self._places: dict[int, int] = {}
        self._free = count()
        self.is_full = not len(rows)

    def __reduce__(self) -> tuple:
        """Pickle and copy as a memory that is due to be replaced."""
        return WordMemory, ([], ())

    def recall(self, words: numpy.ndarray, embed: Callable[[list[int]], Array]) -> Array:
        """Return the vector of each word's hash, calling `embed` for the words that are new."""
        keys = words.tolist()
        if new := list(set(keys).difference(self._places)):
            free = list(islice(self._free, len(new)))
            if free[-1] >= len(self._rows):
                self.is_full, (kinds, places) = True, distinct(words)
                return embed(kinds)[places]
            self._rows[free[0] : free[-1] + 1] = embed(new)
            self._places.update(zip(new, free, strict=True))
        return self._rows[numpy.fromiter(map(self._places.__getitem__, keys), "int64", len(keys))]


def get_memory(model: Model) -> WordMemory | None:
    """Return the memory of an embedding's present weights, or None once they are being trained.

    Optimisers change weights in place, which cannot be seen. All else in Thinc replaces them.
    """
    weights = []
    for layer in model.layers:
        for name in layer.param_names:
            if layer.has_grad(name):
                return None
            weights.append(layer.maybe_get_param(name))
    memory = model.attrs.get("memory")
    if memory is None or memory.is_full or not all(map(is_, memory.weights, weights)):
        rows = model.ops.xp.empty((CAPACITY, model.get_dim("nO")), "float32")
        memory = model.attrs["memory"] = WordMemory(weights, rows)
    return memory
