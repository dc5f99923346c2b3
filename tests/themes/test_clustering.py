import numpy
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

from spacy_cnn.themes.clustering import cluster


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
