"""k-max pooling."""

from collections.abc import Callable
from itertools import pairwise

import numpy
from thinc.api import Model, registry
from thinc.types import Ragged
from torch import Tensor

from .bridge import as_index, run_kernel
from .indexing import sequence_ids, sequence_positions, sequence_starts

InT = tuple[Ragged, numpy.ndarray]
OutT = Ragged

_ROWS_AT_ONCE = 256  # Short sorts are quicker, and stay in cache.


@registry.layers("spacy_cnn.KMax.v1")
def KMax() -> Model[InT, OutT]:
    """Keep the k largest values of each column of a sequence, in their order.

    The input is (tokens, nI) values and a k for each sequence (Kalchbrenner et al., 2014). The
    output has exactly k rows for each, which end in zeros if the sequence is shorter.
    """
    return Model("k_max", forward)


def forward(model: Model[InT, OutT], inputs: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Rank several sequences in each sort, so that a long one costs the others nothing."""
    Xr, ks = inputs
    lengths = model.ops.to_numpy(Xr.lengths)
    sequences, ranks = sequence_ids(lengths), sequence_positions(lengths)
    is_kept = ranks < ks[sequences]
    output_rows = (sequence_starts(ks)[sequences] + ranks)[is_kept]
    X, starts = model.ops.to_numpy(Xr.dataXd), sequence_starts(lengths)
    cuts = starts[numpy.diff(starts // _ROWS_AT_ONCE, prepend=0) > 0].tolist()
    parts = [slice(start, end) for start, end in pairwise([0, *cuts, len(X)])]
    rows = numpy.hstack(
        [part.start + _find_rows(X[part], ranks[part], is_kept[part]) for part in parts]
    )

    def kernel(X: Tensor) -> list[Tensor]:
        Y = X.new_zeros(int(ks.sum()), X.shape[1])
        return [Y.index_copy(0, as_index(output_rows, X), X.gather(0, as_index(rows, X).T.long()))]

    (Y,), backprop = run_kernel(model, kernel, [Xr.dataXd], is_train)
    output = Ragged(Y, model.ops.asarray1i(ks.tolist()))
    return output, lambda dYr: (Ragged(backprop(dYr.dataXd)[0], Xr.lengths), None)


def _find_rows(X: numpy.ndarray, ranks: numpy.ndarray, is_kept: numpy.ndarray) -> numpy.ndarray:
    """Sort each column by sequence, then by falling value. Return the kept ranks' rows, in order.

    Sorting plain integers is faster than `argsort`. So each key packs a sequence's index, a value
    and its row into 63 bits, dropping the value's lowest bits if they do not fit.
    """
    sequences = (ranks == 0).cumsum()
    bits = numpy.ascontiguousarray(X.T, "float32").view("int32")
    # Flipping the bits of positive floats gives unsigned integers that fall as the floats rise.
    keys = (bits ^ (~bits >> 31 & 0x7FFFFFFF)).view("uint32").astype("int64")
    row_bits = max(len(X) - 1, 0).bit_length()
    if dropped_bits := max(32 + row_bits + int(sequences.max(initial=0)).bit_length() - 63, 0):
        keys >>= dropped_bits
    keys <<= row_bits
    keys += (sequences << (32 - dropped_bits + row_bits)) + numpy.arange(len(X))
    keys.sort(1)
    rows = (keys.compress(is_kept, 1) & ((1 << row_bits) - 1)).astype("int32")
    rows.sort(1)
    return rows
