"""Carrying gold annotations from a reference's tokens to the tokens that a model sees."""

import numpy
from spacy.attrs import ORTH
from spacy.training import Example

from ..layers.indexing import span_rows
from ..models.tagging.bilou import write_spans
from ..models.tagging.sequences import UNKNOWN
from ..text.offsets import align_spans


class Aligner:
    """Maps one example's reference tokens to its predicted ones. What does not fit is unknown."""

    def __init__(self, example: Example) -> None:
        """Align the two, unless they have the same words."""
        predicted, gold = example.predicted.to_array(ORTH), example.reference.to_array(ORTH)
        self.size = len(predicted)
        self._is_same = len(predicted) == len(gold) and bool((predicted == gold).all())
        if not self._is_same:
            self._offsets, self._gold_offsets = _shared_offsets(example)

    def tokens(self, values: numpy.ndarray) -> numpy.ndarray:
        """Give each token the value of its reference tokens, if they agree."""
        if self._is_same:
            return values
        starts, ends = align_spans(self._gold_offsets, self._offsets)[0].T
        # The reference tokens agree if the first and the last are in one run of equal values.
        runs = numpy.diff(values, prepend=values[:1]).astype(bool).cumsum()
        is_known = ends > starts
        is_known[is_known] = runs[starts[is_known]] == runs[ends[is_known] - 1]
        aligned = numpy.full(self.size, UNKNOWN)
        aligned[is_known] = values[starts[is_known]]
        return aligned

    def spans(self, spans: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
        """Return the tokens that (spans, 2) reference spans touch, and which fit them exactly."""
        if self._is_same:
            return spans, numpy.ones(len(spans), bool)
        starts, ends = self._gold_offsets[spans[:, 0], 0], self._gold_offsets[spans[:, 1] - 1, 1]
        return align_spans(self._offsets, numpy.stack([starts, ends], 1))

    def span_tags(
        self, spans: numpy.ndarray, labels: numpy.ndarray, outside: numpy.ndarray
    ) -> numpy.ndarray:
        """Return BILOU tags. `outside` is 0 or `UNKNOWN` for each reference token."""
        tags = self.tokens(outside).copy()
        aligned_spans, is_exact = self.spans(spans)
        if not is_exact.all():
            tags[span_rows(aligned_spans[~is_exact])] = UNKNOWN
        write_spans(tags, aligned_spans[is_exact], labels[is_exact])
        return tags


def _shared_offsets(example: Example) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Return the predicted and the reference tokens' offsets, in characters that both docs have.

    White space is not counted, as a reference that was built from words may be spaced otherwise.
    """
    offsets, texts = [], []
    for doc in (example.predicted, example.reference):
        words = ["".join(token.text.split()) for token in doc]
        sizes = numpy.fromiter(map(len, words), "int64", len(words))
        offsets.append(numpy.stack([sizes.cumsum() - sizes, sizes.cumsum()], 1))
        texts.append("".join(words).lower())
    if texts[0] != texts[1]:
        raise ValueError(
            f"An example's text, {example.predicted[:10].text!r}, differs from its reference's in "
            "more than white space and letter case."
        )
    return offsets[0], offsets[1]
