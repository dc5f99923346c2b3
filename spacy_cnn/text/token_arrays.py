"""A batch of Docs as flat arrays."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy
from spacy.attrs import ORTH, SPACY
from spacy.strings import get_string_id
from spacy.tokens import Doc

_MANY_TOKENS = 200


def gather(docs: Sequence[Doc], attributes: Any) -> numpy.ndarray:
    """Return `Doc.to_array` of each doc, end to end."""
    arrays = [doc.to_array(attributes) for doc in docs] or [numpy.zeros(0, "uint64")]
    return arrays[0] if len(arrays) == 1 else numpy.concatenate(arrays)


def find_bounds(docs: Sequence[Doc]) -> list[tuple[int, int]]:
    """Return each doc's start and end row."""
    return list(pairwise(accumulate(map(len, docs), initial=0)))


def find_doc_ids(docs: Sequence[Doc]) -> numpy.ndarray:
    """Return the index of each token's doc."""
    return numpy.arange(len(docs)).repeat([len(doc) for doc in docs])


def find_parts(docs: Sequence[Doc], sizes: numpy.ndarray) -> numpy.ndarray:
    """Given the lengths of the docs' parts, such as sentences, return each doc's range of them."""
    return sizes.cumsum().searchsorted(find_bounds(docs), "right")


def hash_words(words: Iterable[str]) -> numpy.ndarray:
    """Return the words' hashes, sorted, for `is_among`."""
    return numpy.array(sorted(map(get_string_id, words)), "uint64")


def is_among(words: numpy.ndarray, ordered: numpy.ndarray) -> numpy.ndarray:
    """Return `numpy.isin(words, ordered)` for sorted hashes, much faster on a sentence."""
    return ordered.take(ordered.searchsorted(words), mode="clip") == words


def distinct(values: numpy.ndarray) -> tuple[list[int], numpy.ndarray]:
    """Return the distinct values, and the index of every value among those."""
    unique, indices = numpy.unique(values, return_inverse=True)
    return unique.tolist(), indices


def distinct_words(docs: Sequence[Doc]) -> tuple[list[str], numpy.ndarray]:
    """Return a batch's distinct words, and the index of every token's word among those."""
    keys, indices = distinct(gather(docs, ORTH))
    return find_strings(docs, keys), indices


def read_texts(docs: Sequence[Doc]) -> list[str]:
    """Return each doc's text. `Doc.text` makes an object of every token, which is slower."""
    if sum(map(len, docs)) < _MANY_TOKENS:
        return [doc.text for doc in docs]
    words, has_space = gather(docs, [ORTH, SPACY]).T
    keys, indices = distinct(words)
    strings = find_strings(docs, keys)
    spaced = numpy.array([*strings, *(f"{string} " for string in strings)], object)
    parts = spaced[indices + len(strings) * (has_space > 0)].tolist()
    return ["".join(parts[start:end]) for start, end in find_bounds(docs)]


def find_strings(docs: Sequence[Doc], keys: list[int]) -> list[str]:
    """Return the strings behind hashes from the docs, which need not share a vocabulary."""
    stores: list[Any] = list({id(doc.vocab): doc.vocab.strings for doc in docs}.values())
    if len(stores) == 1:
        return list(map(stores[0].__getitem__, keys))
    return [next(store[key] for store in stores if key in store) for key in keys]
