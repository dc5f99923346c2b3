"""A bank of filters of several widths."""

from collections.abc import Callable, Sequence

import numpy
from thinc.api import Model, registry
from thinc.types import Ragged

from .bridge import Array
from .kernels import Convolve, in_blocks
from .parameters import (
    check_choice,
    check_integers,
    check_list,
    infer_widths,
    random_weights,
    set_params,
)
from .primitives import join, relu, tanh
from .ragged import run_on_sequences
from .repeats import find_repeats

InT = Ragged
OutT = Ragged

ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "relu": relu,
    "tanh": tanh,
    "none": lambda X: X,
}


@registry.layers("spacy_cnn.Filters.v1")
def Filters(
    widths: Sequence[int] = (3, 4, 5),
    nF: int = 100,
    activation: str = "relu",
    nI: int | None = None,
) -> Model[InT, OutT]:
    """Apply `nF` filters of each width: (tokens, nI) to (tokens, nF * len(widths)).

    Computes `f(W·[x_i; …; x_{i+h-1}] + b)`, as in Kim (2014). Each token is the middle of one
    window, with zeros beyond its sequence's ends. So a text may be shorter than a filter, and no
    window holds only padding. `attrs["windows"]` has each output's first and last token, counted
    from that middle.
    """
    check_list("Filters", widths=widths)
    check_integers("Filters", 1, nF=nF, nI=nI)
    check_choice("Filters", ACTIVATIONS, activation=activation)
    return Model(
        "filters",
        forward,
        init=init,
        dims={"nO": nF * len(widths), "nI": nI},
        params={f"{name}{i}": None for i in range(len(widths)) for name in "Wb"},
        attrs={
            "widths": list(widths),
            "activation": activation,
            "windows": [[-(width // 2), (width - 1) // 2] for width in widths for _ in range(nF)],
        },
    )


def forward(model: Model[InT, OutT], Xr: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Run every width on one block before the next."""
    widths, activate = model.attrs["widths"], ACTIVATIONS[model.attrs["activation"]]

    def kernel(X: Array, lengths: numpy.ndarray, **params: Array) -> Array:
        def stack(block: Array, convolve: Convolve) -> Array:
            maps = [convolve(block, params[f"W{i}"], params[f"b{i}"]) for i in range(len(widths))]
            return activate(join(maps, 1))

        if repeats := find_repeats(Xr, X, lengths):
            return stack(X, repeats.convolve)
        return in_blocks(stack, X, lengths, max(widths))

    return run_on_sequences(model, kernel, Xr, is_train, in_primitives=True)


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Infer a missing width, and draw the weights."""
    infer_widths(model, X, None)
    widths, nI = model.attrs["widths"], model.get_dim("nI")
    nF = model.get_dim("nO") // len(widths)
    for i, width in enumerate(widths):
        W = random_weights(model, nF, width, nI, gain=0.5)
        set_params(model, **{f"W{i}": W, f"b{i}": model.ops.alloc1f(nF)})
