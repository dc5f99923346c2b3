"""The convolutional sequence-to-sequence network."""

from collections.abc import Callable
from typing import NamedTuple

import numpy
import torch.nn.functional as F
from thinc.api import Model, registry
from thinc.types import Ragged
from torch import Tensor

from .bridge import Array, as_floats, as_index, run_kernel
from .indexing import sequence_positions
from .kernels import Convolve, dropout, dropout_rate, in_blocks
from .parameters import check_integers, random_weights, set_params
from .primitives import normalize

InT = tuple[list[list[int]], list[list[int]]]
OutT = Ragged
Weights = dict[str, Tensor]

_POSITIONS = 256


class Memory(NamedTuple):
    """The encoded sources, each padded to (heads, longest, width / heads)."""

    keys: Tensor
    values: Tensor
    mask: Tensor


class Layout(NamedTuple):
    """Where the rows of a flat batch go in a batch that is padded to (sources, length)."""

    padded_rows: Tensor
    length: int


@registry.layers("spacy_cnn.ConvS2S.v1")
def ConvS2S(
    nO: int | None = None,
    nV: int | None = None,
    width: int = 256,
    encoder_depth: int = 4,
    decoder_depth: int = 3,
    window: int = 3,
    heads: int = 4,
) -> Model[InT, OutT]:
    """Score the next of `nO` symbols after each of a target's, given a source of `nV` symbols.

    After Gehring et al. (2017). The input is the sources and the targets, as lists of symbols. A
    block convolves to [A; B] and adds `A·sigmoid(B)` to its input, looking only back in the
    decoder. Every decoder block then attends: its state plus the target's embedding is matched
    with the encoder's outputs z, and gathers `z + e` for source embeddings e.

    Layer normalisation stands in for the paper's scaling rules, attention has several `heads`,
    and the output reuses the target's embeddings.
    """
    sizes = {"encoder_depth": encoder_depth, "decoder_depth": decoder_depth, "heads": heads}
    check_integers("ConvS2S", 1, nO=nO, nV=nV, width=width, **sizes)
    check_integers("ConvS2S", 2, window=window)
    if width % heads:
        raise ValueError(f"ConvS2S: {heads} `heads` do not divide a `width` of {width}.")
    return Model(
        "conv_s2s",
        forward,
        init=init,
        dims={"nO": nO, "nV": nV, "width": width},
        params=dict.fromkeys(["S", "T", "P", "W", "b", "U", "d", "Q", "O", "c"]),
        attrs={**sizes, "window": window, "dropout_rate": 0.0},
    )


def forward(model: Model[InT, OutT], inputs: InT, is_train: bool) -> tuple[OutT, Callable]:
    """Encode the sources, and decode every position of the targets at once."""
    sources, targets = inputs
    symbols, positions, lengths = _flatten(targets)
    longest, rate = int(lengths.max()), dropout_rate(model, is_train)
    padded_rows = positions + (numpy.arange(len(targets)) * longest).repeat(lengths)
    # Each row's window is that row and those before it. Rows count from 1 here, because row 0
    # holds the zeros that come before a target's start.
    offsets = numpy.arange(1 - model.attrs["window"], 1)
    windows = numpy.arange(1, len(symbols) + 1)[:, None] + offsets
    windows[positions[:, None] + offsets < 0] = 0

    def look_back(_: int, H: Tensor) -> Tensor:
        return F.pad(H, (0, 0, 1, 0)).index_select(0, as_index(windows.ravel(), H)).view(len(H), -1)

    def kernel(**w: Tensor) -> list[Tensor]:
        memory, T = encode(model, w, sources, rate), w["T"]
        layout = Layout(as_index(padded_rows, T), longest)
        H = decode(w, memory, as_index(symbols, T), as_index(positions, T), look_back, layout, rate)
        return [predict_symbols(w, H)]

    (Y,), backprop = run_kernel(model, kernel, [], is_train)
    return Ragged(Y, model.ops.asarray1i(lengths.tolist())), lambda dYr: backprop(dYr.dataXd)


def encode(model: Model, w: Weights, sources: list[list[int]], rate: float = 0.0) -> Memory:
    """Run the encoder on sources that are not empty."""
    symbols, positions, lengths = _flatten(sources)
    E = _embed(w["S"], w["P"], as_index(symbols, w["S"]), as_index(positions, w["S"]))
    E = dropout(E, rate)
    layers = list(zip(w["W"].flatten(1, 2).unbind(), w["b"].unbind(), strict=True))

    def stack(H: Tensor, convolve: Convolve) -> Tensor:
        for filters, bias in layers:
            H = H + dropout(F.glu(convolve(normalize(H), filters, bias)), rate)
        return normalize(H)

    Z = in_blocks(stack, E, lengths, model.attrs["window"], [1] * len(layers))
    is_symbol = numpy.arange(lengths.max()) < lengths[:, None]
    layout = Layout(as_index(numpy.flatnonzero(is_symbol), Z), int(lengths.max()))
    keys, values = (_pad(X, layout, len(lengths), model.attrs["heads"]) for X in (Z, Z + E))
    return Memory(keys, values, as_index(is_symbol, Z)[:, None, None])


def decode(
    w: Weights,
    memory: Memory,
    symbols: Tensor,
    positions: Tensor,
    look_back: Callable[[int, Tensor], Tensor],
    layout: Layout,
    rate: float = 0.0,
) -> Tensor:
    """Return the decoder's state after each row's symbol.

    In training, the rows are all the targets' positions. In a search, they are each beam's last.
    `look_back(layer, H)` concatenates each row with those that precede it in its target.
    """
    sources, heads = memory.keys.shape[:2]
    H = G = dropout(_embed(w["T"], w["P"], symbols, positions), rate)
    layers = zip(
        w["U"].flatten(1, 2).flatten(2), w["d"], w["Q"][:, :, 0], w["O"][:, :, 0], strict=True
    )
    for i, (filters, bias, to_query, to_state) in enumerate(layers):
        H = H + dropout(F.glu(F.linear(look_back(i, normalize(H)), filters, bias)), rate)
        queries = _pad(F.linear(normalize(H), to_query) + G, layout, sources, heads)
        context = F.scaled_dot_product_attention(queries, *memory)
        context = context.transpose(1, 2).reshape(sources * layout.length, -1)
        context = context.index_select(0, layout.padded_rows)
        H = H + dropout(F.linear(context, to_state), rate)
    return H


def predict_symbols(w: Weights, H: Tensor) -> Tensor:
    """Return the (rows, nO) logits of what follows each of the decoder's states."""
    return F.linear(normalize(H), w["T"], w["c"])


def init(model: Model[InT, OutT], X: InT | None = None, Y: OutT | None = None) -> None:
    """Draw the weights, and start the position embeddings as sinusoids."""
    width, window = model.get_dim("width"), model.attrs["window"]
    encoders, decoders = model.attrs["encoder_depth"], model.attrs["decoder_depth"]

    def filters(*shape: int, taps: int, gain: float) -> Array:
        count = int(numpy.prod(shape)) * width
        W = random_weights(model, count, taps, width, gain=gain)
        return W.reshape(*shape, width, taps, width)

    angles = numpy.outer(numpy.arange(_POSITIONS), numpy.geomspace(1.5, 0.01, width))
    sinusoids = numpy.sin(angles + numpy.arange(width) % 2 * numpy.pi / 2) * 0.7 / width**0.5
    set_params(
        model,
        S=random_weights(model, model.get_dim("nV"), width, gain=0.7),
        T=random_weights(model, model.get_dim("nO"), width, gain=0.7),
        P=as_floats(sinusoids, model),
        W=filters(encoders, 2, taps=window, gain=0.7),
        b=model.ops.alloc2f(encoders, 2 * width),
        U=filters(decoders, 2, taps=window, gain=0.7),
        d=model.ops.alloc2f(decoders, 2 * width),
        Q=filters(decoders, taps=1, gain=0.5),
        O=filters(decoders, taps=1, gain=0.5),
        c=model.ops.alloc1f(model.get_dim("nO")),
    )


def _flatten(sequences: list[list[int]]) -> tuple[numpy.ndarray, numpy.ndarray, numpy.ndarray]:
    """Return the symbols end to end, the position of each, and the sequences' lengths."""
    lengths = numpy.array([len(sequence) for sequence in sequences])
    symbols = numpy.array([symbol for sequence in sequences for symbol in sequence], "int64")
    return symbols, sequence_positions(lengths), lengths


def _embed(table: Tensor, P: Tensor, symbols: Tensor, positions: Tensor) -> Tensor:
    position_vectors = P.index_select(0, positions.clamp(max=len(P) - 1))
    return (table.index_select(0, symbols) + position_vectors) * table.shape[1] ** 0.5


def _pad(X: Tensor, layout: Layout, sources: int, heads: int) -> Tensor:
    """Turn (rows, width) into (sources, heads, length, width / heads), as attention takes it."""
    padded = X.new_zeros(sources * layout.length, X.shape[1]).index_copy(0, layout.padded_rows, X)
    return padded.view(sources, layout.length, heads, -1).transpose(1, 2)
