"""Spending the teacher's time on the passages that a first CNN is least sure about."""

from collections.abc import Sequence

import numpy
from spacy.language import Language
from spacy.util import minibatch
from thinc.api import Model
from tqdm import tqdm

from ..models.aspects.architecture import get_batch_type
from ..models.aspects.loss import to_probabilities

_WEIGHTS = (1.0, 0.3, 2.0)  # Terms, opinions (whose edges are always debatable) and polarity.
_OVERHEAD = 6  # Tokens charged to every passage, so that fragments do not win.


def measure_uncertainty(nlp: Language, model: Model, passages: Sequence[str]) -> numpy.ndarray:
    """Return the entropy of a model's answers about each passage, for each token that it costs."""
    uncertainties = []
    progress = tqdm(passages, "Choosing what to label", unit=" passages", mininterval=2)
    for texts in minibatch(progress, 400):
        batch = get_batch_type(model).from_texts(nlp, texts)
        scores, spans = model.predict((batch, None))
        passage_of_row = numpy.arange(len(texts)).repeat(batch.lengths)
        heads = zip(
            to_probabilities(model, scores)[:3],
            (passage_of_row, passage_of_row, passage_of_row[spans[:, 0]]),
            _WEIGHTS,
            strict=True,
        )
        entropy = sum(
            weight * numpy.bincount(rows, -(p * numpy.log(p + 1e-12)).sum(1), len(texts))
            for p, rows, weight in heads
        )
        uncertainties.append(entropy / (batch.lengths + _OVERHEAD))
    return numpy.concatenate(uncertainties)


def choose_passages(passages: Sequence[str], uncertainties: numpy.ndarray, words: int) -> list[str]:
    """Draw up to so many words, with chances that grow as the square of the uncertainty.

    Taking the very most uncertain would give little but gibberish. A larger draw begins with the
    same passages, so it reuses their labels.
    """
    waits = numpy.random.default_rng(0).exponential(size=len(passages)) / (uncertainties**2 + 1e-12)
    order = waits.argsort(kind="stable")
    sizes = numpy.array([len(passage.split()) for passage in passages])[order]
    return [passages[i] for i in order[sizes.cumsum() <= words]]
