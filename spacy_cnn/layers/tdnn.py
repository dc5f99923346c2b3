"""The stacked, dilated time-delay network."""

from collections.abc import Callable, Sequence

import numpy
from thinc.api import Model, registry
from thinc.types import Ragged

from .bridge import Array
from .kernels import Convolve, dropout, dropout_rate, in_blocks
from .parameters import check_integers, check_list, check_share, random_weights, set_params
from .primitives import normalize, relu
from .ragged import run_on_sequences
from .repeats import find_repeats

InT = Ragged
OutT = Ragged


@registry.layers("spacy_cnn.TDNN.v1")
def TDNN(
    nO: int, dilations: Sequence[int] = (1,), window_size: int = 1, joining: float = 0.0
) -> Model[InT, OutT]:
    """Stack one residual convolution per dilation: (tokens, nO) in and out.

    Each computes `x + relu(conv(x))`, over `window_size` taps on each side, `dilation`
    tokens apart, and the result is layer-normalised. A token therefore sees
    `window_size * sum(dilations)` tokens each way, and never another sequence.

    In training only, a share `joining` of the sequences run on into the next. A tagger that learns
    from single sentences then knows what to do in a paragraph.
    """
    check_list("TDNN", dilations=dilations)
    check_integers("TDNN", 1, nO=nO, window_size=window_size)
    check_share("TDNN", joining=joining)
    return Model(
        "tdnn",
        forward,
        init=init,
        dims={"nO": nO, "nI": nO},
        params={"W": None, "b": None},
        attrs={
            "dilations": list(dilations),
            "window_size": window_size,
            "joining": joining,
            "dropout_rate": 0.0,
        },
    )


def forward(model: Model[InT, OutT], Xr: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Run every convolution on one block before the next, while the block is in cache."""
    dilations, rate = model.attrs["dilations"], dropout_rate(model, is_train)

    def kernel(X: Array, lengths: numpy.ndarray, W: Array, b: Array) -> Array:
        layers = list(zip(W, b, dilations, strict=True))
        if is_train and model.attrs["joining"] and len(lengths):
            keeps_boundary = numpy.random.random(len(lengths)) >= model.attrs["joining"]
            lengths = numpy.diff([0, *lengths.cumsum()[keeps_boundary], len(X)])

        def add_layer(X: Array, convolve: Convolve, W: Array, b: Array, dilation: int) -> Array:
            return X + dropout(relu(convolve(X, W, b, dilation)), rate)

        if repeats := find_repeats(Xr, X, lengths):
            X = add_layer(X, repeats.convolve, *layers.pop(0))

        def stack(block: Array, convolve: Convolve) -> Array:
            for layer in layers:
                block = add_layer(block, convolve, *layer)
            return normalize(block)

        return in_blocks(stack, X, lengths, W.shape[2], dilations[len(W) - len(layers) :])

    return run_on_sequences(model, kernel, Xr, is_train, in_primitives=True)


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Start each convolution small, so that the stack begins close to the identity."""
    nO, depth = model.get_dim("nO"), len(model.attrs["dilations"])
    taps = 2 * model.attrs["window_size"] + 1
    W = random_weights(model, depth * nO, taps, nO, gain=0.5 / depth**0.5)
    set_params(model, W=W.reshape(depth, nO, taps, nO), b=model.ops.alloc2f(depth, nO))
