"""Bundled general English word vectors, from which the trainable models start."""

from pathlib import Path
from typing import Any

import srsly

PATH = Path(__file__).parent / "vectors.msgpack"


def read_vectors() -> dict[str, Any]:
    """Return the NUL-separated `words`, (words, parts) `codes` and (parts, 256, 5) `centres`."""
    return srsly.read_msgpack(PATH)  # type: ignore[return-value]
