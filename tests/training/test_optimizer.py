"""The optimiser against torch's."""

import numpy
import pytest
import spacy
import torch
from numpy.testing import assert_allclose

from spacy_cnn.training.optimizer import make_optimizer

RNG = numpy.random.default_rng(0)


def test_vectors_follow_adamw_and_averages_start_from_the_weights():
    optimizer, W = make_optimizer(0.1, L2=0.2), RNG.normal(size=5).astype("f")
    twin = torch.tensor(W, requires_grad=True)
    reference = torch.optim.AdamW([twin], 0.1, (0.9, 0.99), weight_decay=0.2)
    for step in range(5):
        gradient = RNG.normal(size=5).astype("f") / 9
        twin.grad = torch.tensor(gradient)
        reference.step()
        optimizer((0, "b"), W, gradient)
        assert not gradient.any()
        assert step or (optimizer.averages[0, "b"] == W).all()
    assert_allclose(W, twin.detach(), atol=1e-5)


def test_a_table_changes_only_in_the_rows_used_even_if_their_gradient_sums_to_zero():
    optimizer, E = make_optimizer(table_rate=0.1), numpy.zeros((3, 2), "f")
    for _ in range(2):
        optimizer((0, "E"), E, numpy.array([[0, 0], [4, -4], [0, 0]], "f"))
    step = 0.1 * (1 + 0.5**0.5)
    assert_allclose(E, [[0, 0], [-step, step], [0, 0]], atol=1e-3)


@pytest.mark.parametrize("shape", [(4, 3, 5), (20, 1, 4)])
def test_filters_step_along_their_gradients_singular_vectors(shape):
    W, gradient = numpy.zeros(shape, "f"), RNG.normal(size=shape).astype("f")
    U, _, Vt = numpy.linalg.svd(gradient.reshape(len(W), -1), full_matrices=False)
    make_optimizer(0.1)((0, "W"), W, gradient)
    assert numpy.corrcoef(W.ravel(), -(U @ Vt).ravel())[0, 1] > 0.95


def test_long_texts_count_for_less_in_a_batch():
    length = spacy.registry.misc.get("spacy_cnn.damped_length.v1")(up_to=10)
    assert [length("x" * size) for size in (0, 7, 10, 1000)] == [0, 7, 10, 100]
