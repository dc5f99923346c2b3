"""Finding spans of characters among tokens."""

import numpy
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc

from .token_arrays import gather


def token_offsets(docs: list[Doc]) -> numpy.ndarray:
    """Return the (tokens, 2) start and end of each token, in the characters of its doc."""
    return gather(docs, [IDX, LENGTH]).reshape(-1, 2).astype("int64").cumsum(1)


def align_spans(tokens: numpy.ndarray, spans: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Return the tokens that spans touch, and whether each span is exactly its tokens.

    Both arguments are (n, 2) starts and ends in the characters of one text. The result is
    (spans, 2) starts and ends in tokens, which are equal for a span that touches none.
    """
    starts = tokens[:, 1].searchsorted(spans[:, 0], "right")
    ends = numpy.maximum(tokens[:, 0].searchsorted(spans[:, 1]), starts)
    ends = numpy.where(spans[:, 1] > spans[:, 0], ends, starts)
    is_exact = ends > starts
    is_exact[is_exact] = (tokens[starts[is_exact], 0] == spans[is_exact, 0]) & (
        tokens[ends[is_exact] - 1, 1] == spans[is_exact, 1]
    )
    return numpy.stack([starts, ends], 1), is_exact
