"""What the layers from sequences to sequences have in common."""

from collections.abc import Callable

from thinc.api import Model
from thinc.types import Ragged
from torch import Tensor

from .bridge import run_kernel


def run_on_sequences(
    model: Model, kernel: Callable[..., Tensor], Xr: Ragged, is_train: bool
) -> tuple[Ragged, Callable[[Ragged], Ragged]]:
    """Call `kernel(X, lengths, **parameters)`, which gives one row for each row of X."""
    lengths = model.ops.to_numpy(Xr.lengths)
    (Y,), backprop = run_kernel(
        model, lambda X, **params: [kernel(X, lengths, **params)], [Xr.dataXd], is_train
    )
    return Ragged(Y, Xr.lengths), lambda dYr: Ragged(backprop(dYr.dataXd)[0], Xr.lengths)
