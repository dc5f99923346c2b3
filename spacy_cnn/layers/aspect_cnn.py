"""The aspect-concatenated sentiment CNN."""

from collections.abc import Callable
from functools import cache

import numpy
from thinc.api import Model, registry
from thinc.types import Floats2d, Ragged

from .bridge import Array, run_kernel
from .indexing import span_rows
from .kernels import convolve_sequences, dropout, dropout_rate
from .parameters import check_integers, infer_widths, random_weights, set_params
from .primitives import amax, join, linear, pool, relu, take

InT = tuple[Ragged, numpy.ndarray] | tuple[Ragged, numpy.ndarray, numpy.ndarray]
OutT = tuple[Floats2d, Floats2d]

_SPANS_AT_ONCE = 128  # Keeps the (spans, slots, nH) tensors in cache, however many spans there are.


@registry.layers("spacy_cnn.AspectCNN.v1")
def AspectCNN(
    nO: int | None = None,
    nI: int | None = None,
    nH: int = 64,
    window_size: int = 1,
    reach: int = 16,
    sentences: bool = False,
) -> Model[InT, OutT]:
    """Classify spans by their surroundings, and point at the tokens that speak about each.

    The input is (tokens, nI) vectors and a (spans, 2) array of start and end rows. A span has
    `2 * reach + 2` slots: its first and last token, and `reach` tokens on each side. The outputs
    are (spans, nO) class scores and (spans, slots) link scores.

    Ruder et al. (2016) concatenate the span's mean vector `a` to every token, convolve and
    max-pool. That alone only shifts each filter's bias and cannot move the maximum, so here `a`
    and the slot's distance open a gate on the filter, as in Xue and Li's GCAE (2018):

        gate_j = relu(conv_g(x)_j + U·a + D_j)
        scores = V·[max_j(gate_j * relu(conv_s(x)_j)); a] + c
        link_j = gate_j·p + q_j

    The convolutions do not involve `a`, so they run once however many spans there are.

    With `sentences`, a third input numbers each token's sentence, and a vector `S` is added inside
    the gates of the slots that lie in another sentence than the span's.
    """
    check_integers("AspectCNN", 1, nO=nO, nI=nI, nH=nH, reach=reach)
    check_integers("AspectCNN", 0, window_size=window_size)
    return Model(
        "aspect_cnn",
        forward,
        init=init,
        dims={"nO": nO, "nI": nI, "nH": nH},
        params=dict.fromkeys(["W", "b", "U", "D", "V", "c", "p", "q", *["S"] * sentences]),
        attrs={"window_size": window_size, "reach": reach, "dropout_rate": 0.0},
    )


def slot_rows(
    spans: numpy.ndarray, lengths: numpy.ndarray, reach: int, outside: int = -1
) -> numpy.ndarray:
    """Return the (spans, slots) rows that spans look at: `outside` past a span's sequence."""
    rows = spans.repeat(reach + 1, 1) + _slot_offsets(reach)
    # Unsigned, the rows before the batch lie past its end. Slot `reach` is the span's first row.
    sequences = lengths.cumsum(dtype="uint64").searchsorted(rows.view("uint64"), "right")
    rows[sequences != sequences[:, reach, None]] = outside
    return rows


@cache
def _slot_offsets(reach: int) -> numpy.ndarray:
    """Return the left slots' offsets from a span's start, then the right slots' from its end."""
    return numpy.r_[-reach:1, -1:reach]


def forward(model: Model[InT, OutT], inputs: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Convolve the tokens, then gate and pool each span's slots."""
    Xr, spans, *sentence_ids = inputs
    lengths, nH = model.ops.to_numpy(Xr.lengths), model.get_dim("nH")

    if not len(spans):
        empty = (
            model.ops.alloc2f(0, model.get_dim("nO")),
            model.ops.alloc2f(0, len(model.get_param("q"))),
        )
        return empty, lambda _: (Ragged(model.ops.xp.zeros_like(Xr.dataXd), Xr.lengths), None)

    def kernel(X: Array, **w: Array) -> list[Array]:
        # The last row stands for slots outside the sequence. Its zeros cannot raise a maximum that
        # is never negative.
        tokens = convolve_sequences(X, lengths, w["W"], w["b"])
        tokens = join([tokens, 0 * tokens[:1]])
        aspects = pool(X, span_rows(spans), spans[:, 1] - spans[:, 0], "mean")
        slots = slot_rows(spans, lengths, model.attrs["reach"], outside=len(X))
        if "S" in w:
            sentence_of_row = numpy.concatenate([*sentence_ids, [-1]])
            is_outside = (sentence_of_row[slots] != sentence_of_row[spans[:, :1]]).astype("int64")
        queries, pooled, links = linear(aspects, w["U"]), [], []
        for start in range(0, len(spans), _SPANS_AT_ONCE):
            chunk = slice(start, start + _SPANS_AT_ONCE)
            context = take(tokens, slots[chunk])
            gates = context[..., :nH] + w["D"]
            gates += queries[chunk, None]
            if "S" in w:
                gates += take(join([0 * w["S"], w["S"]]), is_outside[chunk])
            gates = relu(gates)
            pooled.append(amax(gates * context[..., nH:], 1))
            links.append(gates @ w["p"])
        features = join([join(pooled).clip(min=0), aspects], 1)
        features = dropout(features, dropout_rate(model, is_train))
        return [linear(features, w["V"], w["c"]), join(links) + w["q"]]

    (scores, links), backprop = run_kernel(
        model, kernel, [Xr.dataXd], is_train, in_primitives=True, lengths=lengths
    )
    return (scores, links), lambda d_outputs: (Ragged(backprop(*d_outputs)[0], Xr.lengths), None)


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Infer missing widths, and start with gates that close with distance."""
    infer_widths(model, X and X[0], Y and Y[0])
    nO, nI, nH = map(model.get_dim, ("nO", "nI", "nH"))
    reach = model.attrs["reach"]
    distance = numpy.concatenate([numpy.arange(reach, -1, -1), numpy.arange(reach + 1)]) / reach
    set_params(
        model,
        W=random_weights(model, 2 * nH, 2 * model.attrs["window_size"] + 1, nI, gain=0.5),
        b=model.ops.alloc1f(2 * nH),
        U=random_weights(model, nH, nI, gain=0.5),
        D=model.ops.asarray2f((0.5 - numpy.outer(distance, numpy.linspace(1, 4, nH))).tolist()),
        V=random_weights(model, nO, nH + nI, gain=0.5),
        c=model.ops.alloc1f(nO),
        p=random_weights(model, 1, nH)[0],
        q=model.ops.alloc1f(len(distance)),
    )
    if "S" in model.param_names:
        set_params(model, S=model.ops.alloc2f(1, nH))
