"""What the layers from sequences to sequences have in common."""

from collections.abc import Callable

from thinc.api import Model
from thinc.types import Ragged

from .bridge import Array, run_kernel


def run_on_sequences(
    model: Model,
    kernel: Callable[..., Array],
    Xr: Ragged,
    is_train: bool,
    *,
    in_primitives: bool = False,
) -> tuple[Ragged, Callable[[Ragged], Ragged]]:
    """Call `kernel(X, lengths, **parameters)`, which gives one row for each row of X.

    See `run_kernel` for `in_primitives`.
    """
    X, lengths = Xr.dataXd, model.ops.to_numpy(Xr.lengths)
    (Y,), backprop = run_kernel(
        model,
        lambda X, **params: [kernel(X, lengths, **params)],
        [X],
        is_train,
        in_primitives=in_primitives,
        lengths=lengths,
    )
    return Ragged(Y, Xr.lengths), lambda dYr: Ragged(backprop(dYr.dataXd)[0], Xr.lengths)
