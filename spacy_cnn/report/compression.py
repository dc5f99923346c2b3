"""Arrays of whole numbers as compact text. `scripts/unpack.js` undoes each step."""

import json
import zlib
from collections.abc import Mapping
from typing import Any

import numpy

_MOST_FOLLOWERS = 127  # So that a place among them fits one byte.
_LEAST_PAIRS = 4
_DIGITS = numpy.array([code for code in range(40, 126) if chr(code) != "<"], "uint8")
"""Base 85, in characters that cannot end a script element."""


def to_gaps(rising: numpy.ndarray) -> numpy.ndarray:
    """Return how far each number is above the one before."""
    return numpy.diff(rising, prepend=numpy.zeros(1, rising.dtype))


def predict(tokens: numpy.ndarray, words: int) -> dict[str, numpy.ndarray]:
    """Give each token as its place, from 1, among those that usually follow the one before.

    The others have the place 0, and are listed as `surprises`.
    """
    keys = numpy.append(0, tokens)[:-1].astype("int64") * words + tokens
    pairs, numbers, counts = numpy.unique(keys, return_inverse=True, return_counts=True)
    firsts, seconds = numpy.divmod(pairs, max(words, 1))
    order = numpy.lexsort((-counts, firsts))
    places = numpy.zeros(len(pairs), "int32")
    places[order] = numpy.arange(1, len(pairs) + 1) - firsts.searchsorted(firsts)
    places[(places > _MOST_FOLLOWERS) | (counts < _LEAST_PAIRS)] = 0
    usual, coded = order[places[order] > 0], places[numbers]
    return {
        "places": coded,
        "surprises": tokens[coded == 0],
        "followers": seconds[usual],
        "followerCounts": numpy.bincount(firsts[usual], minlength=words),
    }


def compress(header: dict[str, Any], arrays: Mapping[str, Any]) -> str:
    """Return base 85 of a zlib stream: the header as a line of JSON, and then the arrays."""
    planes = {name: _to_planes(numpy.asarray(array, "uint32")) for name, array in arrays.items()}
    sizes = {name: list(map(len, parts)) for name, parts in planes.items()}
    line = json.dumps({**header, "arrays": sizes}, separators=(",", ":")).encode() + b"\n"
    stream = zlib.compressobj(6, memLevel=9, strategy=zlib.Z_FILTERED)
    parts = [line, *(part for parts in planes.values() for part in parts)]
    # A block of its own gives each part its own Huffman code.
    packed = b"".join(stream.compress(part) + stream.flush(zlib.Z_BLOCK) for part in parts)
    return _to_base85(packed + stream.flush())


def _to_planes(numbers: numpy.ndarray) -> list[bytes]:
    """Encode numbers as in LEB128, but with all the first bytes together, then all the second."""
    planes: list[bytes] = []
    while numbers.size or not planes:
        has_more = numbers > 127
        planes.append((numbers.astype("uint8") & 127 | has_more.view("uint8") << 7).tobytes())
        numbers = numbers[has_more] >> 7
    return planes


def _to_base85(data: bytes) -> str:
    """Spell each four bytes in five digits, after one that says how much padding the last has."""
    padding = -len(data) % 4
    numbers = numpy.frombuffer(data + bytes(padding), ">u4").astype("uint32")
    digits = [_DIGITS[numbers // 85**power % 85] for power in range(4, -1, -1)]
    return str(padding) + numpy.stack(digits, 1).tobytes().decode()
