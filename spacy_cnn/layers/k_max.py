"""k-max pooling."""

from collections.abc import Callable

import numpy
from thinc.api import Model, registry
from thinc.types import Ragged
from torch import Tensor

from .bridge import as_index, run_kernel

InT = tuple[Ragged, numpy.ndarray]
OutT = Ragged


@registry.layers("spacy_cnn.KMax.v1")
def KMax() -> Model[InT, OutT]:
    """Keep the k largest values of each column of a sequence, in their order.

    The input is (tokens, nI) values and each sequence's own k (Kalchbrenner et al., 2014). The
    output has exactly k rows for each, which end in zeros if the sequence is shorter.
    """
    return Model("k_max", forward)


def forward(model: Model[InT, OutT], inputs: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Rank all sequences in one sort, so that a long one costs the others nothing."""
    Xr, ks = inputs
    lengths = model.ops.to_numpy(Xr.lengths)
    owners = numpy.arange(len(lengths)).repeat(lengths)
    ranks = numpy.arange(len(owners)) - (lengths.cumsum() - lengths)[owners]
    kept = (ranks < ks[owners]).nonzero()[0]
    places = (ks.cumsum() - ks)[owners[kept]] + ranks[kept]
    # One integer holds a value's sequence, then its bits from largest to smallest, then its row.
    bits = numpy.ascontiguousarray(model.ops.to_numpy(Xr.dataXd).T, "float32").view("int32")
    keys = (bits ^ (~bits >> 31 & 0x7FFFFFFF)).view("uint32").astype("int64")
    row_bits = max(len(owners) - 1, 0).bit_length()
    if spare := max(32 + row_bits + len(lengths).bit_length() - 63, 0):
        keys >>= spare
    keys <<= row_bits
    keys += (owners << 32 - spare + row_bits) + numpy.arange(len(owners))
    keys.sort(1)
    rows = keys[:, kept] & ((1 << row_bits) - 1)
    rows.sort(1)

    def kernel(X: Tensor) -> list[Tensor]:
        Y = X.new_zeros(int(ks.sum()), X.shape[1])
        return [Y.index_copy(0, as_index(places, X), X.gather(0, as_index(rows.T, X)))]

    (Y,), backprop = run_kernel(model, kernel, [Xr.dataXd], is_train)
    output = Ragged(Y, model.ops.asarray1i(ks.tolist()))
    return output, lambda dYr: (Ragged(backprop(dYr.dataXd)[0], Xr.lengths), None)
