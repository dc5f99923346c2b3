"""Vectors sorted into cells, so that a query is compared with only the nearest few thousand."""

from typing import NamedTuple

import numpy
import torch
import torch.nn.functional as F

EXACT_UP_TO = 10_000
"""Texts. A collection no larger is one cell."""

_CELL_SIZE = 250
_COMPARED = 3000


class Cells(NamedTuple):
    """Vectors of length 1, in order of cell."""

    vectors: numpy.ndarray
    numbers: numpy.ndarray
    """The text of each row."""
    rows: numpy.ndarray
    """The row of each text."""
    centres: numpy.ndarray
    bounds: numpy.ndarray

    @classmethod
    def build(cls, vectors: numpy.ndarray) -> "Cells":
        """Find the cells by k-means on a sample."""
        X = torch.from_numpy(vectors)
        count = 1 if len(X) <= EXACT_UP_TO else min(len(X) // _CELL_SIZE, 2 * int(len(X) ** 0.5))
        sample = X[torch.randperm(len(X), generator=torch.Generator().manual_seed(0))[: 50 * count]]
        centres = sample[:count]
        for _ in range(8):
            centres = F.normalize((0.01 * centres).index_add_(0, _nearest(sample, centres), sample))
        cells = _nearest(X, centres).numpy()
        numbers = cells.argsort(kind="stable")
        bounds = numpy.append(0, numpy.bincount(cells, minlength=count).cumsum())
        return cls(vectors[numbers], numbers, numbers.argsort(), centres.numpy(), bounds)

    def nearest(self, query: numpy.ndarray, count: int) -> numpy.ndarray:
        """Return the numbers of the `count` nearest texts in the nearest cells."""
        cells = (self.centres @ -query).argsort()
        enough = numpy.diff(self.bounds)[cells].cumsum().searchsorted(max(_COMPARED, count)) + 1
        parts = [slice(*self.bounds[cell : cell + 2]) for cell in cells[:enough].tolist()]
        cosines = numpy.concatenate([self.vectors[part] @ query for part in parts])
        return numpy.concatenate([self.numbers[part] for part in parts])[largest(cosines, count)]


def largest(values: numpy.ndarray, count: int) -> numpy.ndarray:
    """Return the places of the `count` largest values, in no order."""
    return torch.from_numpy(values).topk(min(count, len(values)), sorted=False)[1].numpy()


def _nearest(X: torch.Tensor, centres: torch.Tensor) -> torch.Tensor:
    return torch.cat([(own @ centres.T).argmax(1) for own in X.split(4096)])
