"""Cached work, named so that a run resumes only what its own inputs would have produced."""

import hashlib
import json
import sys
from collections.abc import Callable, Iterable
from io import BufferedIOBase
from pathlib import Path
from typing import Any

import numpy
import torch
from spacy.training import Example
from tqdm import tqdm

from ..annotations.aspects import read_annotation
from ..files.output import atomic_write

_DIGEST_BYTES = 32


def fingerprint(*inputs: object) -> str:
    """Hash values that JSON can hold."""
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:16]


def save(path: Path, value: Any) -> None:
    """Write tensors and plain values, behind a digest of them and of the file's name."""
    with atomic_write(path) as draft, draft.open("w+b") as file:
        file.write(bytes(_DIGEST_BYTES))
        torch.save(value, file)
        digest = _digest(path, file)
        file.seek(0)
        file.write(digest)


def load(path: Path) -> Any:
    """Return what `save` wrote, or None if the file is missing, damaged or another's."""
    if not path.exists():
        return None
    with path.open("rb") as file:
        if file.read(_DIGEST_BYTES) != _digest(path, file):
            tqdm.write(f"{path} is damaged, so its work is done again.", file=sys.stderr)
            return None
        file.seek(_DIGEST_BYTES)
        return torch.load(file, weights_only=True, map_location="cpu")


def cached(path: Path, compute: Callable[[], Iterable[numpy.ndarray]]) -> list[numpy.ndarray]:
    """Load some arrays, or else compute and save them."""
    if (tensors := load(path)) is None:
        save(path, tensors := [torch.tensor(array) for array in compute()])
    return [tensor.numpy() for tensor in tensors]


def describe(examples: Iterable[Example]) -> list:
    """Return all that training reads from annotated examples, as plain values."""
    return [
        (
            example.reference.text,
            [token.idx for token in example.predicted],
            {
                key: (dict(group.attrs), read_annotation(example.reference, key))
                for key, group in example.reference.spans.items()
            },
        )
        for example in examples
    ]


def _digest(path: Path, file: BufferedIOBase) -> bytes:
    file.seek(_DIGEST_BYTES)
    return hashlib.file_digest(file, lambda: hashlib.sha256(path.name.encode())).digest()
