"""Row indices into a batch, whose sequences lie end to end in one array."""

import numpy


def sequence_starts(lengths: numpy.ndarray) -> numpy.ndarray:
    """Return the first row of each sequence."""
    return lengths.cumsum() - lengths


def sequence_ids(lengths: numpy.ndarray) -> numpy.ndarray:
    """Return the index of the sequence that each row belongs to."""
    return numpy.arange(len(lengths)).repeat(lengths)


def sequence_positions(lengths: numpy.ndarray) -> numpy.ndarray:
    """Return each row's position in its sequence, counted from 0."""
    starts = sequence_starts(lengths).repeat(lengths)
    return numpy.arange(len(starts)) - starts


def span_rows(spans: numpy.ndarray) -> numpy.ndarray:
    """Return the rows inside each of the (spans, 2) starts and ends, one span after another."""
    sizes = spans[:, 1] - spans[:, 0]
    shifts = (spans[:, 1] - sizes.cumsum()).repeat(sizes)
    return numpy.arange(len(shifts)) + shifts
