"""k-max pooling."""

from collections.abc import Callable

import numpy
from thinc.api import Model, registry
from thinc.types import Ragged
from torch import Tensor

from .bridge import as_index, run_kernel
from .indexing import sequence_ids, sequence_positions, sequence_starts

InT = tuple[Ragged, numpy.ndarray]
OutT = Ragged


@registry.layers("spacy_cnn.KMax.v1")
def KMax() -> Model[InT, OutT]:
    """Keep the k largest values of each column of a sequence, in their order.

    The input is (tokens, nI) values and a k for each sequence (Kalchbrenner et al., 2014). The
    output has exactly k rows for each, which end in zeros if the sequence is shorter.
    """
    return Model("k_max", forward)


def forward(model: Model[InT, OutT], inputs: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Rank all sequences in one sort, so that a long one costs the others nothing."""
    Xr, ks = inputs
    lengths = model.ops.to_numpy(Xr.lengths)
    sequences, ranks = sequence_ids(lengths), sequence_positions(lengths)
    kept = (ranks < ks[sequences]).nonzero()[0]
    output_rows = sequence_starts(ks)[sequences[kept]] + ranks[kept]
    rows = _rank_rows(model.ops.to_numpy(Xr.dataXd), sequences, len(lengths), kept)
    rows.sort(1)  # Back into the order of the text.

    def kernel(X: Tensor) -> list[Tensor]:
        Y = X.new_zeros(int(ks.sum()), X.shape[1])
        return [Y.index_copy(0, as_index(output_rows, X), X.gather(0, as_index(rows.T, X)))]

    (Y,), backprop = run_kernel(model, kernel, [Xr.dataXd], is_train)
    output = Ragged(Y, model.ops.asarray1i(ks.tolist()))
    return output, lambda dYr: (Ragged(backprop(dYr.dataXd)[0], Xr.lengths), None)


def _rank_rows(
    X: numpy.ndarray, sequences: numpy.ndarray, count: int, kept: numpy.ndarray
) -> numpy.ndarray:
    """Sort each column by sequence, then by falling value. Return the rows in the `kept` ranks.

    Sorting plain integers is faster than `argsort`. So each key packs a sequence's index, a value
    and its row into 63 bits, dropping the value's lowest bits if they do not fit.
    """
    bits = numpy.ascontiguousarray(X.T, "float32").view("int32")
    # Flipping the bits of positive floats gives unsigned integers that fall as the floats rise.
    keys = (bits ^ (~bits >> 31 & 0x7FFFFFFF)).view("uint32").astype("int64")
    row_bits = max(len(X) - 1, 0).bit_length()
    if dropped_bits := max(32 + row_bits + count.bit_length() - 63, 0):
        keys >>= dropped_bits
    keys <<= row_bits
    keys += (sequences << (32 - dropped_bits + row_bits)) + numpy.arange(len(X))
    keys.sort(1)
    return keys[:, kept] & ((1 << row_bits) - 1)
