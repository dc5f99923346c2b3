"""Row indices into a batch, whose sequences lie end to end in one array."""

import numpy


def span_rows(spans: numpy.ndarray) -> numpy.ndarray:
    """Return the rows inside each of the (spans, 2) starts and ends, one span after another."""
    sizes = spans[:, 1] - spans[:, 0]
    shifts = (spans[:, 1] - sizes.cumsum()).repeat(sizes)
    return numpy.arange(len(shifts)) + shifts
