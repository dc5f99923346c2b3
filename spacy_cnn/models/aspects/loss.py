"""What the aspect model is trained towards, be it gold spans or a teacher's probabilities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy
from thinc.api import Model
from thinc.types import Ragged

from ...layers.aspect_cnn import slot_rows
from ..calibration import sigmoid
from ..tagging.bilou import softmax
from .architecture import REQUEST, Scores

_SENTENCE_WEIGHT = 0.3  # For each token, since all those of a sentence have the same target.


class Targets(NamedTuple):
    """The spans to classify, and a probability for each of the model's scores.

    A row of zeros, or a negative link or signal, means "not annotated" and teaches nothing.
    """

    spans: numpy.ndarray
    truths: Scores


def join_targets(parts: Sequence[Targets]) -> Targets:
    """Lay the targets of several docs end to end."""
    sizes = numpy.array([len(part.truths.terms) for part in parts])
    shifts = (sizes.cumsum() - sizes).repeat([len(part.spans) for part in parts])
    columns = zip(*(part.truths for part in parts), strict=True)
    return Targets(
        numpy.concatenate([part.spans for part in parts]) + shifts[:, None],
        Scores(*(numpy.concatenate(column, dtype="float32") for column in columns)),
    )


def split_targets(targets: Targets, lengths: numpy.ndarray) -> list[Targets]:
    """Undo `join_targets`."""
    terms, opinions, polarity, links, signals = targets.truths
    bounds = [0, *lengths.cumsum().tolist()]
    firsts = targets.spans[:, 0].searchsorted(bounds).tolist()
    return [
        Targets(
            targets.spans[i:j] - start,
            Scores(
                terms[start:end], opinions[start:end], polarity[i:j], links[i:j], signals[start:end]
            ),
        )
        for start, end, i, j in zip(bounds, bounds[1:], firsts, firsts[1:], strict=False)
    ]


def to_probabilities(model: Model, scores: Scores) -> Scores:
    """Turn the model's scores into probabilities on the host."""
    terms, opinions, polarity, links, signals = map(model.ops.to_numpy, scores)
    return Scores(
        softmax(terms), softmax(opinions), softmax(polarity), sigmoid(links), sigmoid(signals)
    )


def aspect_loss(
    model: Model, scores: Scores, targets: Targets, lengths: numpy.ndarray, *, sentence_level: bool
) -> tuple[float, Scores]:
    """Return the summed cross-entropy of all heads, and its gradient.

    With `sentence_level`, both taggers add their CRF's loss, and the transitions get their
    gradient at once. Their word-level loss stays, to keep tag scores usable as probabilities.
    """
    guesses, truths = to_probabilities(model, scores), targets.truths
    loss, gradients = 0.0, []
    for guess, truth in zip(guesses[:3], truths[:3], strict=True):
        loss -= (truth * numpy.log(guess + 1e-12)).sum()
        gradients.append(model.ops.asarray2f(guess * truth.sum(1, keepdims=True) - truth))

    # Links and requests are only ever read at the tokens of an opinion, so they are trained there.
    in_opinion = truths.opinions[:, 1:].sum(1)
    slots = slot_rows(targets.spans, lengths, model.get_ref("polarity").attrs["reach"])
    signal_weights = numpy.full(truths.signals.shape, _SENTENCE_WEIGHT, "float32")
    signal_weights[:, REQUEST:] = in_opinion[:, None]
    for guess, truth, weights in (
        (guesses.links, truths.links, numpy.append(in_opinion, 0)[slots]),
        (guesses.signals, truths.signals, signal_weights),
    ):
        weights = weights * (truth >= 0)
        hit, miss = numpy.log(guess + 1e-12), numpy.log(1 - guess + 1e-12)
        loss -= (weights * (truth * hit + (1 - truth) * miss)).sum()
        gradients.append(model.ops.asarray2f(weights * (guess - truth)))

    for i, name in enumerate(("terms_crf", "opinions_crf")):
        is_known = truths[i].max(1, keepdims=True) == 1
        if sentence_level and is_known.any():
            permitted = model.ops.xp.asarray((truths[i] == 1) | ~is_known)
            losses, backprop = model.get_ref(name).begin_update(
                (Ragged(scores[i], model.ops.asarray1i(lengths.tolist())), permitted)
            )
            loss += float(losses.sum())
            gradients[i] += backprop(model.ops.xp.ones_like(losses))[0].data
    return float(loss), Scores(*gradients)
