"""The papers' layers against their formulas, written out the slow way."""

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from thinc.api import Ragged, fix_random_seed

from spacy_cnn.layers import (
    CRF,
    Filters,
    Fold,
    Frames,
    KMax,
    Output,
    RowConv,
    SentenceNetwork,
    WindowRanking,
    viterbi,
)
from spacy_cnn.models.classification.expansion import find_cliques
from spacy_cnn.models.ranking.loss import ranking_loss
from spacy_cnn.models.tagging.bilou import legal_moves
from spacy_cnn.models.tagging.sequences import UNKNOWN, best_tags, tag_loss

RNG = numpy.random.default_rng(0)


def draw(*shape):
    return RNG.normal(size=shape).astype("f")


def one(X):
    return Ragged(X, numpy.array([len(X)], "i"))


def params(model):
    fix_random_seed(0)
    return {name: model.get_param(name) for name in model.initialize().param_names}


def windows(X, before, after):
    padded = numpy.pad(X, ((before, after), (0, 0)))
    return numpy.stack([padded[i : i + before + after + 1].ravel() for i in range(len(X))])


@pytest.mark.parametrize("size", [1, 9, 200])
def test_filters_of_even_and_odd_widths(size):
    model, X = Filters([4, 3], 2, "tanh", 5), draw(size, 5)
    p = params(model)
    maps = [
        windows(X, 2, 1) @ p["W0"].reshape(2, -1).T,
        windows(X, 1, 1) @ p["W1"].reshape(2, -1).T,
    ]
    assert_allclose(model.predict(one(X)).data, numpy.tanh(numpy.hstack(maps)), atol=1e-5)


def test_the_sentence_network_is_the_quadratic_one():
    model, X = SentenceNetwork(3, 5, nF=7, nH=4, reach=2), draw(12, 5)
    p = params(model)
    H = windows(X, 1, 1) @ p["W"].reshape(7, -1).T
    pooled = [(H + p["P"][(numpy.arange(12) - t).clip(-2, 2) + 2]).max(0) for t in range(12)]
    expected = (pooled @ p["U"][:, 0].T).clip(-1, 1) @ p["V"].T
    assert_allclose(model.predict(one(X)).data, expected, atol=1e-5)


def test_frames_measure_distance_from_the_predicates_edges():
    model, X = Frames(4, 5, reach=2), draw(9, 5)
    p = params(model)
    W, G, U = (p[name][:, 0] for name in "WGU")
    expected = X[1:8] @ W.T * (1 + G @ X[4]) + U @ X[4] + p["D"][[0, 0, 1, 2, 2, 3, 4]]
    assert_allclose(model.predict((one(X), numpy.array([[1, 4, 6, 8]]))).data, expected, atol=1e-5)


def test_ranking_replaces_only_the_middle_word():
    model, X = WindowRanking(3, 4, 2), draw(7, 3)
    p, rivals = params(model), RNG.integers(7, size=(7, 1))
    real = windows(X, 2, 2)
    fake = real.copy()
    fake[:, 6:9] = X[rivals[:, 0]]
    real, fake = (
        (windows @ p["W"].reshape(4, -1).T).clip(-1, 1) @ p["v"] for windows in (real, fake)
    )
    assert_allclose(model.predict((one(X), rivals))[:, 0], real - fake, atol=1e-5)


def test_the_wide_convolution_keeps_rows_apart():
    model, X = RowConv(rows=2, maps_in=3, maps_out=4, width=5), draw(3, 6)
    W = params(model)["W"].reshape(2, 4, 3, 5)
    expected = [
        sum(numpy.correlate(numpy.pad(X[:, 3 * r + k], 4), W[r, j, k]) for k in range(3))
        for r in range(2)
        for j in range(4)
    ]
    assert_allclose(model.predict(one(X)).data.T, expected, atol=1e-5)


def test_folding_adds_neighbouring_rows():
    Y = Fold(4, 2).initialize().predict(one(numpy.arange(8, dtype="f")[None] / 20))
    assert_allclose(Y.data[0], numpy.tanh(numpy.array([2, 4, 10, 12]) / 20), atol=1e-6)


@given(
    st.lists(st.floats(-9, 9, width=32, allow_subnormal=False), max_size=9, unique=True),
    st.integers(1, 5),
)
def test_k_max_keeps_the_order_of_the_text(values, k):
    Y = KMax().predict((one(numpy.array(values, "f").reshape(-1, 1)), numpy.array([k])))
    kept = [value for value in values if value in sorted(values)[-k:]]
    assert Y.data[:, 0].tolist() == kept + [0] * (k - len(kept))


def test_the_norm_cap_rescales_only_long_rows():
    model = Output(2, 2, max_norm=3.0).initialize()
    model.set_param("W", numpy.array([[6, 8], [1, 2]], "f"))
    model.begin_update(draw(1, 2))
    assert_allclose(model.get_param("W"), [[1.8, 2.4], [1, 2]], rtol=1e-5)


def test_density_peaks_find_separate_clusters():
    truth = RNG.integers(3, size=1200)
    V = numpy.eye(20, dtype="f")[truth] + 0.12 * draw(1200, 20)
    centres, cliques = find_cliques(V / numpy.linalg.norm(V, axis=1, keepdims=True), 3)
    assert (truth[centres][cliques] == truth).all()


@pytest.mark.parametrize("kind", ["softmax", "hinge"])
def test_ranking_losses(kind):
    scores, is_right = numpy.array([0.5, 0.2, -2.0, 0.9, 3.0]), numpy.array([1, 0, 0, 1, 1], bool)
    queries = numpy.array([0, 0, 0, 0, 1])
    loss, gradient = ranking_loss(scores, is_right, queries, kind)
    probabilities = [numpy.exp(score) / numpy.exp([score, 0.2, -2]).sum() for score in (0.5, 0.9)]
    assert loss == pytest.approx(-numpy.log(probabilities).mean() if kind == "softmax" else 1 / 4)
    nudged = [
        ranking_loss(scores + 1e-6 * step, is_right, queries, kind)[0] for step in numpy.eye(5)
    ]
    assert_allclose(gradient, (numpy.array(nudged) - loss) / 1e-6, atol=1e-4)


def test_a_better_label_is_pushed_above_a_worse_one_that_is_also_right():
    _, gradient = ranking_loss(numpy.zeros(3), numpy.array([1, 2, 3]), numpy.zeros(3), "softmax")
    assert gradient[0] > gradient[1] > gradient[2] and gradient.sum() == pytest.approx(0, abs=1e-6)


def span_crf(labels):
    crf = CRF(1 + 4 * labels).initialize()
    crf.attrs["legal"] = legal_moves(labels)
    return crf


@given(
    st.lists(st.integers(0, 30), min_size=1, max_size=4),
    st.sampled_from([1, 3, 9]),
    st.sampled_from([0.5, 5, 50]),
    st.integers(0, 99),
)
def test_any_scores_decode_to_legal_tags_whatever_the_batch(lengths, labels, scale, seed):
    crf, rng = span_crf(labels), numpy.random.default_rng(seed)
    scores = scale * rng.normal(size=(sum(lengths), 1 + 4 * labels)).astype("f")
    tags = best_tags(crf, scores, numpy.array(lengths))
    for rows in numpy.split(numpy.arange(len(tags)), numpy.cumsum(lengths)[:-1]):
        path = [-1, *tags[rows], -1]
        assert crf.attrs["legal"][path[:-1], path[1:]].all()
        assert (best_tags(crf, scores[rows], numpy.array([len(rows)])) == tags[rows]).all()


def test_pruning_and_cutting_find_a_path_that_stands_out():
    crf, path = span_crf(9), numpy.array([0, 33, 34, 34, 35, 8, 0, 0, 13, 15] * 5)
    scores = draw(50, 37) / 2
    scores[range(50), path] += 8
    scores[2::10, 6] = 12  # A tag that cannot stand there.
    assert (viterbi(crf, scores, numpy.array([50])) == path).all()
    assert (best_tags(crf, scores, numpy.array([50])) == path).all()


@pytest.mark.parametrize("sentence_level", [False, True])
def test_the_tag_loss_has_its_gradient_and_skips_unknown_docs(sentence_level):
    crf, scores = span_crf(1), draw(70, 5).astype("d")
    gold = numpy.array([1, 2, 3, 0, 4, UNKNOWN] * 10 + [UNKNOWN] * 10)

    def measure(X):
        return tag_loss(
            crf, Ragged(X, numpy.array([60, 10], "i")), gold, sentence_level=sentence_level
        )

    (loss, gradient), step = measure(scores), 1e-6 * RNG.normal(size=scores.shape)
    assert measure(scores + step)[0] - loss == pytest.approx((gradient.data * step).sum(), rel=1e-3)
    assert not gradient.data[60:].any()
