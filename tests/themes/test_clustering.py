import numpy
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

from spacy_cnn.themes.clustering import balance, cluster, cover, remove_common_ground


def as_sets(groups):
    return {frozenset(group.tolist()) for group in groups}


def unit_vectors(seed, count):
    vectors = numpy.random.default_rng(seed).normal(size=(count, 4))
    return vectors / numpy.linalg.norm(vectors, axis=1, keepdims=True)


@given(st.integers(0, 10**6), st.integers(2, 300), st.floats(0.1, 0.9))
def test_the_groups_are_scipys(seed, count, similarity):
    vectors = unit_vectors(seed, count)
    labels = fcluster(linkage(vectors, "average", "cosine"), 1 - similarity, "distance")
    groups = cluster(vectors, similarity)
    assert as_sets(groups) == as_sets((labels == label).nonzero()[0] for label in set(labels))
    assert list(map(len, groups)) == sorted(map(len, groups), reverse=True)


@given(st.integers(0, 10**6), st.lists(st.integers(1, 4), min_size=1, max_size=30))
def test_a_weight_counts_as_copies(seed, weights):
    vectors, originals = (
        unit_vectors(seed, len(weights)),
        numpy.arange(len(weights)).repeat(weights),
    )
    with_copies = (originals[group] for group in cluster(vectors[originals], 0.5))
    assert as_sets(cluster(vectors, 0.5, numpy.array(weights))) == as_sets(with_copies)


def test_nothing_makes_no_groups():
    assert cluster(numpy.zeros((0, 4)), 0.5) == []


@given(st.integers(0, 10**6), st.integers(1, 40))
def test_the_lazy_cover_is_the_greedy_one(seed, count):
    vectors = unit_vectors(seed, count)
    levels = ((vectors @ vectors.T - 0.25) * 30).clip(0, 15).astype(int)
    covered, chosen = numpy.zeros(count, int), []
    while (gains := (levels - covered).clip(0).sum(1)).max() >= 30:
        chosen.append(gains.argmax())
        covered = numpy.maximum(covered, levels[chosen[-1]])
    assert cover(vectors, numpy.arange(count), (0.25, 0.75), 2) == chosen


def test_balancing_joins_light_groups_but_not_heavy_or_unlike_ones():
    vectors = numpy.kron(numpy.eye(2), [[1, 0], [0.6, 0.8]])
    groups = balance(vectors, numpy.array([200, 200, 1, 1]), 2, 0.3)
    assert as_sets(groups) == {frozenset([0]), frozenset([1]), frozenset([2, 3])}


def test_common_ground_is_what_all_share_and_not_one_large_group():
    dominated = numpy.eye(4, dtype="float32")[[0] * 30 + [1, 2, 3]]
    assert (remove_common_ground(dominated) == dominated).all()
    apart = remove_common_ground(numpy.column_stack([0.92 * numpy.eye(30), [0.39] * 30]))
    assert abs(apart[0] @ apart[1]) < 0.03  # It was 0.15.
