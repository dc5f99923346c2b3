"""The wide, row-wise convolution of Kalchbrenner et al.'s DCNN."""

from collections.abc import Callable

import numpy
import torch.nn.functional as F
from thinc.api import Model, registry
from thinc.types import Ragged
from torch import Tensor

from .bridge import as_index, run_kernel
from .indexing import sequence_starts
from .kernels import Convolve, in_blocks
from .parameters import check_integers, random_weights, set_params

InT = Ragged
OutT = Ragged


@registry.layers("spacy_cnn.RowConv.v1")
def RowConv(rows: int, maps_in: int, maps_out: int, width: int) -> Model[InT, OutT]:
    """Convolve each of `rows` dimensions apart: (tokens, rows * maps_in) to rows * maps_out.

    `F_j[r] = Σ_k m_{j,k}[r] * F_k[r]` (Kalchbrenner et al., 2014): maps mix, rows never do. The
    convolution is wide, so a sequence that is not empty grows by `width - 1`.
    """
    check_integers("RowConv", 1, rows=rows, maps_in=maps_in, maps_out=maps_out, width=width)
    return Model(
        "row_conv",
        forward,
        init=init,
        dims={"nI": rows * maps_in, "nO": rows * maps_out},
        params={"W": None},
        attrs={"rows": rows, "width": width, "windows": [[1 - width, 0]] * (rows * maps_out)},
    )


def forward(model: Model[InT, OutT], Xr: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Separate the sequences with zero padding, and run one grouped convolution."""
    lengths, gap = model.ops.to_numpy(Xr.lengths), model.attrs["width"] - 1
    gaps = gap * (lengths > 0)
    rows = numpy.arange(lengths.sum()) + sequence_starts(gaps).repeat(lengths)
    size, nI, nO = int((lengths + gaps).sum()), model.get_dim("nI"), model.get_dim("nO")

    def kernel(X: Tensor, W: Tensor) -> list[Tensor]:
        def stack(block: Tensor, _: Convolve) -> Tensor:
            padded, filters = F.pad(block, (0, 0, gap, 0)).T, W.view(nO, -1, gap + 1)
            return F.conv1d(padded, filters, groups=model.attrs["rows"]).T

        # One row more than needed, as a convolution needs at least one.
        spread = X.new_zeros(size + 1, nI).index_copy_(0, as_index(rows, X), X)
        Y = in_blocks(stack, spread, numpy.array([size + 1]), 2 * gap + 1)
        return [Y[:size].contiguous()]

    (Y,), backprop = run_kernel(model, kernel, [Xr.dataXd], is_train)
    output = Ragged(Y, model.ops.asarray1i((lengths + gaps).tolist()))
    return output, lambda dYr: Ragged(backprop(dYr.dataXd)[0], Xr.lengths)


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Draw the weights."""
    inputs = model.get_dim("nI") // model.attrs["rows"] * model.attrs["width"]
    set_params(model, W=random_weights(model, model.get_dim("nO"), inputs))
