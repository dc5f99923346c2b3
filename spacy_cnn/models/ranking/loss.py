"""The losses of a ranking."""

import numpy


def ranking_loss(
    scores: numpy.ndarray, labels: numpy.ndarray, queries: numpy.ndarray, kind: str
) -> tuple[float, numpy.ndarray]:
    """Return the loss of (pairs,) scores, which are sorted by query, and its gradient.

    Each candidate is compared with all those of its query that have a lower label, under a
    "softmax" (Shen et al., 2014) or by the "hinge" `max(0, 1 + worse - better)` (Tu, Hu et al.,
    2015). Every query has the same weight.
    """
    loss, gradient = 0.0, numpy.zeros(len(scores), "float32")
    query_starts = numpy.diff(queries).nonzero()[0] + 1
    for rows in numpy.split(numpy.arange(len(scores)), query_starts):
        better = rows[labels[rows] > labels[rows].min()]
        if not len(better):
            continue
        is_worse = labels[rows] < labels[better, None]
        gaps = numpy.where(is_worse, scores[rows] - scores[better, None], -numpy.inf)
        if kind == "hinge":
            counts = is_worse.sum(1)
            losses = (1 + gaps).clip(min=0).sum(1) / counts
            d_gaps = (gaps > -1) / counts[:, None]
        else:
            losses = numpy.logaddexp(0, numpy.logaddexp.reduce(gaps, 1))
            d_gaps = numpy.exp(gaps - losses[:, None])
        loss += float(losses.mean())
        gradient[rows] = d_gaps.mean(0)
        gradient[better] -= d_gaps.sum(1) / len(better)
    return loss, gradient
