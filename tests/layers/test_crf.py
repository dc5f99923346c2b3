"""The CRF against the enumeration of every path."""

from itertools import pairwise, product

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from thinc.api import Ragged

from spacy_cnn.layers import CRF, viterbi

TAGS = 3
cases = given(st.lists(st.integers(1, 5), min_size=1, max_size=4), st.integers(0, 1000))


def make_case(lengths, seed):
    rng, model = numpy.random.default_rng(seed), CRF(TAGS)
    model.set_param("A", rng.normal(size=(TAGS + 1, TAGS + 1)).astype("f"))
    model.attrs["legal"] = legal = rng.random((TAGS + 1, TAGS + 1)) < 0.7
    legal[0, 0] = legal[-1, 0] = legal[0, -1] = True  # So that some path is legal.
    permitted = rng.random((sum(lengths), TAGS)) < 0.5
    permitted[:, 0] = True
    return model, rng.normal(size=permitted.shape).astype("f"), permitted


def legal_paths(model, scores):
    A, paths = model.get_param("A"), {}
    for path in product(range(TAGS), repeat=len(scores)):
        moves = list(pairwise([TAGS, *path, TAGS]))
        if all(model.attrs["legal"][move] for move in moves):
            paths[path] = sum(A[move] for move in moves) + scores[range(len(path)), path].sum()
    return paths


@cases
def test_likelihood(lengths, seed):
    model, scores, permitted = make_case(lengths, seed)
    losses = model.predict((Ragged(scores, numpy.array(lengths, "i")), permitted))
    for loss, (start, end) in zip(losses, pairwise([0, *numpy.cumsum(lengths)]), strict=True):
        paths = legal_paths(model, scores[start:end])
        allowed = [
            score for path, score in paths.items() if permitted[range(start, end), path].all()
        ]
        assert loss == pytest.approx(logsumexp(list(paths.values())) - logsumexp(allowed), abs=1e-4)


@cases
def test_viterbi(lengths, seed):
    model, scores, _ = make_case(lengths, seed)
    tags = viterbi(model, scores, numpy.array(lengths))
    for start, end in pairwise([0, *numpy.cumsum(lengths)]):
        paths = legal_paths(model, scores[start:end])
        assert paths[tuple(tags[start:end])] == pytest.approx(max(paths.values()), abs=1e-4)
