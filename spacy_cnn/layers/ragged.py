"""What the layers from sequences to sequences have in common."""

from collections.abc import Callable

from thinc.api import Model
from thinc.types import Ragged

from .bridge import Array, run_kernel
from .kernels import is_sentence


def run_on_sequences(
    model: Model,
    kernel: Callable[..., Array],
    Xr: Ragged,
    is_train: bool,
    *,
    takes_arrays: bool = False,
) -> tuple[Ragged, Callable[[Ragged], Ragged]]:
    """Call `kernel(X, lengths, **parameters)`, which gives one row for each row of X.

    A kernel that is written in `primitives` also `takes_arrays`.
    """
    X, lengths = Xr.dataXd, model.ops.to_numpy(Xr.lengths)
    (Y,), backprop = run_kernel(
        model,
        lambda X, **params: [kernel(X, lengths, **params)],
        [X],
        is_train,
        on_arrays=takes_arrays and is_sentence(X, lengths),
    )
    return Ragged(Y, Xr.lengths), lambda dYr: Ragged(backprop(dYr.dataXd)[0], Xr.lengths)
