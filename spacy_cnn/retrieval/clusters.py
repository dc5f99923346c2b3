"""An inverted-file index: a query is compared only with the vectors of the nearest clusters."""

from typing import NamedTuple

import numpy
import torch
import torch.nn.functional as F

EXACT_UP_TO = 10_000
"""A collection with no more texts than this is one cluster, so that its search is exact."""

_CLUSTER_SIZE = 250
_MIN_COMPARED = 3000  # Vectors, for each query.
_SAMPLE_PER_CLUSTER = 50
_ITERATIONS = 8


class Clusters(NamedTuple):
    """Unit vectors, sorted by cluster. A saved index stores each field under its name."""

    vectors: numpy.ndarray
    numbers: numpy.ndarray
    """For each row of `vectors`, the number of its text."""
    rows: numpy.ndarray
    """For each text, its row of `vectors`."""
    centres: numpy.ndarray
    bounds: numpy.ndarray
    """Cluster `i` has the rows from `bounds[i]` to `bounds[i + 1]`."""

    @classmethod
    def build(cls, vectors: numpy.ndarray) -> "Clusters":
        """Find the clusters by spherical k-means on a sample."""
        X = torch.from_numpy(vectors)
        count = 1
        if len(X) > EXACT_UP_TO:
            count = min(len(X) // _CLUSTER_SIZE, 2 * int(len(X) ** 0.5))
        shuffled = torch.randperm(len(X), generator=torch.Generator().manual_seed(0))
        sample = X[shuffled[: _SAMPLE_PER_CLUSTER * count]]
        centres = sample[:count]
        for _ in range(_ITERATIONS):
            sums = 0.01 * centres  # So that an empty cluster keeps its centre.
            centres = F.normalize(sums.index_add_(0, _assign(sample, centres), sample))
        assignments = _assign(X, centres).numpy()
        numbers = assignments.argsort(kind="stable")
        bounds = numpy.append(0, numpy.bincount(assignments, minlength=count).cumsum())
        return cls(vectors[numbers], numbers, numbers.argsort(), centres.numpy(), bounds)

    def nearest(self, query: numpy.ndarray, count: int) -> numpy.ndarray:
        """Return the numbers of the `count` nearest texts in the nearest clusters."""
        nearest_first = (self.centres @ -query).argsort()
        total_sizes = numpy.diff(self.bounds)[nearest_first].cumsum()
        probed = nearest_first[: total_sizes.searchsorted(max(_MIN_COMPARED, count)) + 1]
        parts = [slice(*self.bounds[cluster : cluster + 2]) for cluster in probed.tolist()]
        cosines = numpy.concatenate([self.vectors[part] @ query for part in parts])
        numbers = numpy.concatenate([self.numbers[part] for part in parts])
        return numbers[top_indices(cosines, count)]

    def take(self, numbers: numpy.ndarray) -> numpy.ndarray:
        """Return the vectors of the numbered texts."""
        return self.vectors[self.rows[numbers]]


def top_indices(values: numpy.ndarray, count: int) -> numpy.ndarray:
    """Return the indices of the `count` largest values, in no order."""
    return torch.from_numpy(values).topk(min(count, len(values)), sorted=False).indices.numpy()


def _assign(X: torch.Tensor, centres: torch.Tensor) -> torch.Tensor:
    """Return the index of each row's nearest centre."""
    return torch.cat([(batch @ centres.T).argmax(1) for batch in X.split(4096)])
