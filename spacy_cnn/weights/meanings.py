"""Bundled English word vectors, which place words of like meaning close together."""

from functools import cache
from pathlib import Path

import numpy
import srsly

PATH = Path(__file__).parent / "meanings.msgpack"


@cache
def load_meanings() -> dict[str, numpy.ndarray]:
    """Return a vector of signed bytes for each lower-case word."""
    table: dict = srsly.read_msgpack(PATH)  # type: ignore[assignment]
    return dict(zip(table["words"], table["vectors"], strict=True))


def find_meaning(word: str) -> numpy.ndarray | None:
    """Return the vector of a lower-case word, or of its singular."""
    meanings = load_meanings()
    return meanings.get(word, meanings.get(word.removesuffix("s")))
