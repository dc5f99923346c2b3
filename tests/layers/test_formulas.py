"""Each layer against its formula, written out with loops."""

from unittest.mock import patch

import numpy
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from thinc.api import Ragged

from spacy_cnn.layers import TDNN, AspectCNN, Filters, KMax, Pool, SentenceContext, Window, kernels
from spacy_cnn.layers.kernels import BLOCK_SIZE, dropout
from spacy_cnn.layers.repeats import EmbeddedWords


def sequence(rows, width=4):
    X = numpy.random.default_rng(0).normal(size=(rows, width)).astype("f")
    return Ragged(X, numpy.array([rows], "i"))


def convolve(X, W, b, dilation=1):
    Y = numpy.tile(b, (len(X), 1))
    for t in range(len(X)):
        for tap in range(W.shape[1]):
            if 0 <= (source := t + (tap - W.shape[1] // 2) * dilation) < len(X):
                Y[t] += W[:, tap] @ X[source]
    return Y


def norm(X):
    return (X - X.mean(1, keepdims=True)) / numpy.sqrt(X.var(1, keepdims=True) + 1e-5)


@pytest.mark.parametrize("rows", [1, 9, BLOCK_SIZE + 70])
def test_tdnn(rows):
    model, Xr = TDNN(4, [1, 4, 2], window_size=2).initialize(), sequence(rows)
    X = Xr.data
    for W, b, dilation in zip(model.get_param("W"), model.get_param("b"), [1, 4, 2], strict=True):
        X = X + convolve(X, W, b, dilation).clip(min=0)
    assert_allclose(model.predict(Xr).data, norm(X), atol=1e-3)


@pytest.mark.parametrize("tiles", [False, True])
@given(
    lengths=st.lists(st.integers(0, 40), min_size=2, max_size=5).filter(sum),
    width=st.integers(2, 6),
    dilations=st.lists(st.integers(1, 4), min_size=1, max_size=3),
    block_size=st.integers(1, 50),
)
def test_blocks_give_each_sequence_its_own_result(tiles, lengths, width, dilations, block_size):
    X = sequence(sum(lengths)).data.astype("d")
    W, b = sequence(4, 4 * width).data.reshape(4, width, 4).astype("d"), numpy.arange(4.0)
    expected = numpy.split(X, numpy.cumsum(lengths)[:-1])
    for dilation in dilations:
        expected = [convolve(rows, W, b, dilation) for rows in expected]

    def stack(block, convolve):
        for dilation in dilations:
            block = convolve(block, torch.tensor(W), torch.tensor(b), dilation)
        return block

    with patch.multiple(kernels, BLOCK_SIZE=block_size, _TILES_PAY=tiles), torch.inference_mode():
        found = kernels.in_blocks(stack, torch.tensor(X), numpy.array(lengths), width, dilations)
    assert_allclose(found, numpy.vstack(expected), atol=1e-5 * float(abs(found).max()))


@given(
    lengths=st.lists(st.integers(0, 9), min_size=2, max_size=5).filter(sum),
    model=st.sampled_from([TDNN(4, [2]), TDNN(4, [3, 1], 2), Filters([1, 2, 5], 3, nI=4)]),
)
def test_repeated_words_give_the_same_results_and_each_its_own_gradient(lengths, model):
    keys = numpy.random.default_rng(0).integers(4, size=sum(lengths))
    X, lengths = sequence(4).data[keys], numpy.array(lengths, "i")
    expected, backprop_plain = model.initialize()(Ragged(X, lengths), False)
    found, backprop = model(EmbeddedWords(X, lengths, 7 * keys), False)
    assert_allclose(found.data, expected.data, atol=1e-4)
    assert_allclose(backprop(expected).data, backprop_plain(expected).data)


def test_k_max_of_many_sequences():
    lengths = numpy.array([0, 300, 2, 0, 250, 5, 600, 0], "i")
    X, ks = sequence(lengths.sum()).data, numpy.arange(1, 9)
    found = numpy.split(KMax().predict((Ragged(X, lengths), ks)).data, ks.cumsum()[:-1])
    for rows, k, kept in zip(numpy.split(X, lengths.cumsum()[:-1]), ks, found, strict=True):
        expected = numpy.take_along_axis(rows, numpy.sort((-rows).argsort(0)[:k], 0), 0)
        assert_allclose(kept, numpy.pad(expected, [(0, k - len(expected)), (0, 0)]))


@pytest.mark.parametrize("lengths", [[3, 1, 5], [70, 2]])
def test_sentence_context(lengths):
    model, X = SentenceContext(4, nH=5).initialize(), sequence(sum(lengths)).data
    W, b, V = map(model.get_param, "WbV")
    expected = []
    for rows in numpy.split(X, numpy.cumsum(lengths)[:-1]):
        hidden = W[:, 0] @ numpy.concatenate([rows.max(0), rows.mean(0)]) + b
        expected.append(rows + V[:, 0] @ hidden.clip(min=0))
    found = model.predict(Ragged(X, numpy.array(lengths, "i"))).data
    assert_allclose(found, numpy.vstack(expected), atol=1e-5)


def test_window():
    model, Xr = Window(3, 4, nH=5).initialize(), sequence(7)
    W, b, V, c = map(model.get_param, "WbVc")
    assert_allclose(
        model.predict(Xr).data, convolve(Xr.data, W, b).clip(-1, 1) @ V.T + c, atol=1e-5
    )


@pytest.mark.parametrize(("start", "end"), [(0, 1), (3, 6), (8, 9)])
@pytest.mark.parametrize("sentences", [False, True])
def test_aspect_cnn(start, end, sentences):
    model, Xr = AspectCNN(3, 4, nH=5, reach=2, sentences=sentences).initialize(), sequence(9)
    ids = numpy.array([0, 0, 1, 1, 1, 1, 1, 2, 3])
    shifts = (ids != ids[start])[:, None] * (model.get_param("S") if sentences else 0)
    W, b, U, D, V, c = map(model.get_param, "WbUDVc")
    tokens, aspect = convolve(Xr.data, W, b), Xr.data[start:end].mean(0)
    slots = [start - 2, start - 1, start, end - 1, end, end + 1]
    gated = [
        (tokens[t, :5] + U @ aspect + D[slot] + shifts[t]).clip(min=0) * tokens[t, 5:].clip(min=0)
        for slot, t in enumerate(slots)
        if 0 <= t < 9
    ]
    scores, _ = model.predict((Xr, numpy.array([[start, end]]), *[ids] * sentences))
    assert_allclose(scores[0], V @ numpy.concatenate([numpy.max(gated, 0), aspect]) + c, atol=1e-5)


@pytest.mark.parametrize(("mode", "expected"), [("max", [-1, 0, -8]), ("mean", [-2, 0, -8])])
def test_pooling_is_not_won_by_padding(mode, expected):
    Xr = Ragged(numpy.array([[-3], [-1], [-8]], "f"), numpy.array([2, 0, 1], "i"))
    assert Pool(mode).predict(Xr).ravel().tolist() == expected


def test_dropout_drops_its_rate_and_keeps_the_mean():
    torch.manual_seed(0)
    Y = dropout(torch.ones(999, 101), 0.25)
    assert (Y == 0).float().mean() == pytest.approx(0.25, abs=0.01)
    assert Y.mean() == pytest.approx(1, abs=0.01)
