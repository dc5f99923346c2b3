"""The losses of a ranking."""

import numpy


def ranking_loss(
    scores: numpy.ndarray, labels: numpy.ndarray, queries: numpy.ndarray, kind: str
) -> tuple[float, numpy.ndarray]:
    """Return the loss of (pairs,) scores, which lie in order of query, and its gradient.

    Each candidate meets all those of its query with a lower label, under a "softmax" (Shen et al.,
    2014) or by the "hinge" `max(0, 1 + worse - better)` (Tu, Hu et al., 2015). Every query counts
    once.
    """
    loss, gradient = 0.0, numpy.zeros(len(scores), "float32")
    for rows in numpy.split(numpy.arange(len(scores)), numpy.diff(queries).nonzero()[0] + 1):
        if len(better := rows[labels[rows] > labels[rows].min()]):
            is_worse = labels[rows] < labels[better, None]
            gaps = numpy.where(is_worse, scores[rows] - scores[better, None], -numpy.inf)
            if kind == "hinge":
                counts = is_worse.sum(1)
                losses, pushes = (
                    (1 + gaps).clip(min=0).sum(1) / counts,
                    (gaps > -1) / counts[:, None],
                )
            else:
                losses = numpy.logaddexp(0, numpy.logaddexp.reduce(gaps, 1))
                pushes = numpy.exp(gaps - losses[:, None])
            loss += float(losses.mean())
            gradient[rows] = pushes.mean(0)
            gradient[better] -= pushes.sum(1) / len(better)
    return loss, gradient
