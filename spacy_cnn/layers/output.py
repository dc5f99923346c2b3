"""The linear output layer of the classifiers."""

from collections.abc import Callable

from thinc.api import Model, registry
from thinc.types import Floats2d

from .bridge import Array, as_tensor, run_kernel
from .kernels import dropout, dropout_rate
from .parameters import check_integers, infer_widths, set_params
from .primitives import linear

InT = Floats2d
OutT = Floats2d


@registry.layers("spacy_cnn.Output.v1")
def Output(
    nO: int | None = None, nI: int | None = None, max_norm: float | None = None
) -> Model[InT, OutT]:
    """Apply dropout and a linear layer: (rows, nI) to (rows, nO).

    In training, a class's weights are scaled back to a length of `max_norm` whenever they exceed
    it (Kim, 2014).
    """
    check_integers("Output", 1, nO=nO, nI=nI)
    if max_norm is not None and not (isinstance(max_norm, int | float) and max_norm > 0):
        raise ValueError(f"Output: set `max_norm` to null or a number over 0, not {max_norm!r}.")
    return Model(
        "output",
        forward,
        init=init,
        dims={"nO": nO, "nI": nI},
        params={"W": None, "b": None},
        attrs={"max_norm": max_norm, "dropout_rate": 0.0},
    )


def forward(model: Model[InT, OutT], X: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Enforce `max_norm` on the weights, and apply the linear layer."""
    if is_train and model.attrs["max_norm"]:
        as_tensor(model.get_param("W")).renorm_(2, 0, model.attrs["max_norm"])

    def kernel(X: Array, W: Array, b: Array) -> list[Array]:
        return [linear(dropout(X, dropout_rate(model, is_train)), W, b)]

    (Y,), backprop = run_kernel(model, kernel, [X], is_train, in_primitives=True)
    return Y, lambda dY: backprop(dY)[0]


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Infer missing widths, and start with no preference among classes."""
    infer_widths(model, X, Y)
    nO, nI = model.get_dim("nO"), model.get_dim("nI")
    set_params(model, W=model.ops.alloc2f(nO, nI), b=model.ops.alloc1f(nO))
