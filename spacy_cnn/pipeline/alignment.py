"""Carrying gold annotations from a reference's tokens to the tokens that a model sees."""

import numpy
from spacy.attrs import ORTH
from spacy.training import Example

from ..layers.aspect_cnn import span_rows
from ..models.span_tags import write_spans
from ..models.tag_paths import UNKNOWN


class Aligner:
    """Maps one example's reference tokens to its predicted ones. What does not fit is unknown."""

    def __init__(self, example: Example) -> None:
        """Align the two, unless they have the same words."""
        seen, gold = example.predicted.to_array(ORTH), example.reference.to_array(ORTH)
        self.size = len(seen)
        self._is_same = len(seen) == len(gold) and bool((seen == gold).all())
        if not self._is_same:
            alignment = example.alignment
            self._sources, self._targets = _ranges(alignment.x2y), _ranges(alignment.y2x)

    def tokens(self, values: numpy.ndarray) -> numpy.ndarray:
        """Give each token the value of its reference tokens, if they agree."""
        if self._is_same:
            return values
        starts, ends = self._sources.T
        runs = numpy.diff(values, prepend=values[:1]).astype(bool).cumsum()
        is_clear = ends > starts
        is_clear[is_clear] = runs[starts[is_clear]] == runs[ends[is_clear] - 1]
        aligned = numpy.full(self.size, UNKNOWN)
        aligned[is_clear] = values[starts[is_clear]]
        return aligned

    def spans(self, spans: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
        """Return the tokens that (spans, 2) reference spans touch, and which fit them exactly."""
        if self._is_same:
            return spans, numpy.ones(len(spans), bool)
        moved = numpy.zeros_like(spans)
        is_exact = numpy.zeros(len(spans), bool)
        for i, (start, end) in enumerate(spans.tolist()):
            own = self._targets[start:end]
            if len(own := own[own[:, 1] > own[:, 0]]):
                first, last = moved[i] = own[0, 0], own[-1, 1]
                is_exact[i] = self._sources[first, 0] >= start and self._sources[last - 1, 1] <= end
        return moved, is_exact

    def span_tags(
        self, spans: numpy.ndarray, labels: numpy.ndarray, outside: numpy.ndarray
    ) -> numpy.ndarray:
        """Return BILOU tags. `outside` is 0 or `UNKNOWN` for each reference token."""
        tags = self.tokens(outside).copy()
        moved, is_exact = self.spans(spans)
        if not is_exact.all():
            tags[span_rows(moved[~is_exact])] = UNKNOWN
        write_spans(tags, moved[is_exact], labels[is_exact])
        return tags


def _ranges(alignment: object) -> numpy.ndarray:
    """Return the (tokens, 2) start and end of each token's counterparts: empty if it has none."""
    lengths, data = alignment.lengths, alignment.data  # type: ignore[attr-defined]
    ranges, ends = numpy.zeros((len(lengths), 2), "int64"), lengths.cumsum()
    has = lengths > 0
    ranges[has] = numpy.stack([data[(ends - lengths)[has]], data[ends[has] - 1] + 1], 1)
    return ranges
