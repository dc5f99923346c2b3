"""A summary of the whole sentence, given to each of its tokens."""

from collections.abc import Callable

import numpy
from thinc.api import Model, registry
from thinc.types import Ragged

from .bridge import Array, run_kernel
from .parameters import check_integers, random_weights, set_params
from .primitives import join, linear, max_pool, pool, relu, take

InT = Ragged
OutT = Ragged


@registry.layers("spacy_cnn.SentenceContext.v1")
def SentenceContext(nO: int, nH: int = 256) -> Model[InT, OutT]:
    """Add a summary of its sequence to each token: (tokens, nO) in and out.

    Computes `x + V·relu(W·[max(x); mean(x)] + b)`, pooling over the sequence. Later convolutions
    then know of a negation or a complaint beyond their reach. The matrices are applied once a
    sequence, so the layer costs far less than a convolution.
    """
    check_integers("SentenceContext", 1, nO=nO, nH=nH)
    return Model(
        "sentence_context",
        forward,
        init=init,
        dims={"nO": nO, "nI": nO, "nH": nH},
        params=dict.fromkeys(["W", "b", "V"]),
    )


def forward(model: Model[InT, OutT], Xr: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Pool each sequence, transform the result, and add it to the sequence's rows."""
    lengths = model.ops.to_numpy(Xr.lengths)
    rows = numpy.arange(len(Xr.dataXd))
    sequence_of_row = numpy.arange(len(lengths)).repeat(lengths)

    def kernel(X: Array, W: Array, b: Array, V: Array) -> list[Array]:
        pooled = join([max_pool(X, lengths), pool(X, rows, lengths, "mean")], 1)
        summaries = linear(relu(linear(pooled, W[:, 0], b)), V[:, 0])
        return [X + take(summaries, sequence_of_row)]

    (Y,), backprop = run_kernel(model, kernel, [Xr.dataXd], is_train, in_primitives=True)
    return Ragged(Y, Xr.lengths), lambda dYr: Ragged(backprop(dYr.dataXd)[0], Xr.lengths)


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Start with small summaries, so that the layer begins close to the identity."""
    nO, nH = model.get_dim("nO"), model.get_dim("nH")
    set_params(
        model,
        W=random_weights(model, nH, 1, 2 * nO, gain=0.5),
        b=model.ops.alloc1f(nH),
        V=random_weights(model, nO, 1, nH, gain=0.2),
    )
