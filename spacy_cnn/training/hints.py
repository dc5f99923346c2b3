"""Hints (Romero et al., 2015): the student also learns to predict the teacher's token vectors.

Most tokens' labels say only "nothing here". Their vectors say what the teacher understood.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy
from thinc.api import Model

from ..layers.bridge import Array
from ..models.aspects.architecture import encode_batch, get_batch_type
from ..models.encoder import Encoded
from ..text.token_batches import TokenBatch

HINT_WIDTH = 64


@contextmanager
def tapped(model: Model, listen: Callable[[Array], Array | None]) -> Iterator[None]:
    """Show `listen` the encoder's (tokens, width) output, and add its result to the gradient."""
    encoder = model.layers[0]

    def forward(_: Model, batch: TokenBatch, is_train: bool) -> Encoded:
        vectors, backprop = encode_batch(encoder, batch, is_train)
        extra = listen(vectors.dataXd)
        return vectors, lambda dY: backprop(dY + extra)

    model.layers[0] = Model(
        "tap", forward, layers=[encoder], attrs={"batch_type": get_batch_type(model)}
    )
    try:
        yield
    finally:
        model.layers[0] = encoder


def fit_projection(vectors: numpy.ndarray, width: int) -> numpy.ndarray:
    """Return an affine map to the first `width` principal components, half whitened."""
    mean, deviation = vectors.mean(0), vectors.std(0) + 1e-6
    X = (vectors - mean) / deviation
    variances, axes = numpy.linalg.eigh(X.T @ X)
    axes = (axes / (abs(variances) + 1e-6) ** 0.25)[:, ::-1][:, :width]
    axes = numpy.pad(axes, ((0, 0), (0, width - axes.shape[1])))
    axes /= (X @ axes).std() * deviation[:, None]
    return numpy.vstack([axes, -mean @ axes])


def project(vectors: numpy.ndarray, projection: numpy.ndarray) -> numpy.ndarray:
    """Apply `fit_projection`'s map."""
    return vectors @ projection[:-1] + projection[-1]
