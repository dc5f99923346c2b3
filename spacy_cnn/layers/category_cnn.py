"""The aspect-concatenated CNN, for categories, which the text need not name."""

from collections.abc import Callable

import numpy
from thinc.api import Model, registry
from thinc.types import Floats2d, Ragged

from .bridge import Array, run_kernel
from .indexing import span_rows
from .kernels import convolve_sequences, dropout, dropout_rate
from .parameters import check_integers, infer_widths, random_weights, set_params
from .primitives import join, linear, max_pool, relu, take

InT = tuple[Ragged, numpy.ndarray, Floats2d]
OutT = Floats2d

_PASSAGES_AT_ONCE = 128


@registry.layers("spacy_cnn.CategoryCNN.v1")
def CategoryCNN(
    nO: int | None = None,
    nI: int | None = None,
    nV: int | None = None,
    nH: int = 128,
    window_size: int = 1,
) -> Model[InT, OutT]:
    """Classify a passage with regard to a category: (passages, nO) scores.

    The input is (tokens, nI) vectors, the (passages, 2) start and end rows, and (passages, nV)
    weights on the words that categories' names are made of. As in Ruder et al. (2016), their mean
    vector `a` is concatenated to every token. It opens a gate, for the reason given in `AspectCNN`:

        scores = V·[max_j(relu(conv_g(x)_j + a) * relu(conv_s(x)_j)); a] + c
    """
    check_integers("CategoryCNN", 1, nO=nO, nI=nI, nV=nV, nH=nH)
    check_integers("CategoryCNN", 0, window_size=window_size)
    return Model(
        "category_cnn",
        forward,
        init=init,
        dims={"nO": nO, "nI": nI, "nV": nV, "nH": nH},
        params=dict.fromkeys(["W", "b", "A", "V", "c"]),
        attrs={"window_size": window_size, "dropout_rate": 0.0},
    )


def forward(model: Model[InT, OutT], inputs: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Convolve the tokens once, then gate and pool each passage's."""
    Xr, spans, name_weights = inputs
    lengths, nH = model.ops.to_numpy(Xr.lengths), model.get_dim("nH")

    def kernel(X: Array, N: Array, **w: Array) -> list[Array]:
        tokens = convolve_sequences(X, lengths, w["W"], w["b"])
        aspects, pooled = linear(N, w["A"].T), []
        for start in range(0, max(len(spans), 1), _PASSAGES_AT_ONCE):
            passages = spans[start : start + _PASSAGES_AT_ONCE]
            context, sizes = take(tokens, span_rows(passages)), passages[:, 1] - passages[:, 0]
            queries = take(aspects, numpy.arange(start, start + len(passages)).repeat(sizes))
            gated = relu(context[:, :nH] + queries) * context[:, nH:]
            pooled.append(max_pool(gated, sizes))
        features = join([join(pooled).clip(min=0), aspects], 1)
        return [linear(dropout(features, dropout_rate(model, is_train)), w["V"], w["c"])]

    (Y,), backprop = run_kernel(
        model,
        kernel,
        [Xr.dataXd, name_weights.astype(Xr.data.dtype)],
        is_train,
        in_primitives=True,
        lengths=lengths,
    )
    return Y, lambda dY: (Ragged(backprop(dY)[0], Xr.lengths), None, None)


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Infer missing widths, and start with the gates mostly open."""
    infer_widths(model, X and X[0], Y)
    nO, nI, nV, nH = map(model.get_dim, ("nO", "nI", "nV", "nH"))
    set_params(
        model,
        W=random_weights(model, 2 * nH, 2 * model.attrs["window_size"] + 1, nI, gain=0.5),
        b=model.ops.asarray1f([0.5] * nH + [0.0] * nH),
        A=random_weights(model, nV, nH, gain=0.3 * nH**0.5),
        V=random_weights(model, nO, 2 * nH, gain=0.3),
        c=model.ops.alloc1f(nO),
    )
