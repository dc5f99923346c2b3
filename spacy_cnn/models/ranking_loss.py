"""The losses of a ranking."""

import numpy


def ranking_loss(
    scores: numpy.ndarray, is_right: numpy.ndarray, queries: numpy.ndarray, kind: str
) -> tuple[float, numpy.ndarray]:
    """Return the loss of (pairs,) scores, which lie in order of query, and its gradient.

    Each right candidate meets all of its query's wrong ones, under a "softmax" (Shen et al., 2014)
    or by the "hinge" `max(0, 1 + wrong - right)` (Tu, Hu et al., 2015). Every query counts once.
    """
    loss, gradient = 0.0, numpy.zeros(len(scores), "float32")
    for rows in numpy.split(numpy.arange(len(scores)), numpy.diff(queries).nonzero()[0] + 1):
        right, wrong = rows[is_right[rows]], rows[~is_right[rows]]
        if len(right) and len(wrong):
            gaps = scores[wrong] - scores[right, None]
            if kind == "hinge":
                losses, pushes = (1 + gaps).clip(min=0).mean(1), (gaps > -1) / len(wrong)
            else:
                losses = numpy.logaddexp(0, numpy.logaddexp.reduce(gaps, 1))
                pushes = numpy.exp(gaps - losses[:, None])
            loss += float(losses.mean())
            gradient[wrong], gradient[right] = pushes.mean(0), -pushes.sum(1) / len(right)
    return loss, gradient
