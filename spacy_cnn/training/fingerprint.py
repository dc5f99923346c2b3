"""Names for cached work, so that a run resumes only what its own inputs would have produced."""

import hashlib
import json
from collections.abc import Iterable

from spacy.training import Example

from ..annotations import get_aspect
from ..annotations.aspects import offsets


def fingerprint(*inputs: object) -> str:
    """Hash values that JSON can hold."""
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:16]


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
