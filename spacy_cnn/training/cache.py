"""Cached work, named so that a run resumes only what its own inputs would have produced."""

import hashlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy
from spacy.training import Example

from ..annotations import get_aspect
from ..annotations.aspects import offsets
from ..files.output import whole


def fingerprint(*inputs: object) -> str:
    """Hash values that JSON can hold."""
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:16]


def cached_array(cache: Path, name: str, compute: Callable[[], numpy.ndarray]) -> numpy.ndarray:
    """Read an array from the cache, computing it first if it is not there."""
    path = cache / f"{name}.npy"
    if not path.exists():
        array = compute()
        with whole(path) as draft, draft.open("wb") as file:
            numpy.save(file, array)
    return numpy.load(path)


def describe(examples: Iterable[Example]) -> list:
    """Return all that training reads from annotated examples, as plain values."""
    return [
        (
            example.reference.text,
            {
                key: [
                    (
                        span.start_char,
                        span.end_char,
                        span.label_,
                        offsets(aspect.opinions) if (aspect := get_aspect(span)) else None,
                    )
                    for span in group
                ]
                for key, group in example.reference.spans.items()
            },
        )
        for example in examples
    ]
