"""Spending the teacher's time on the passages that a first CNN is least sure about."""

from collections.abc import Sequence

import numpy
from spacy.language import Language
from spacy.util import minibatch
from thinc.api import Model
from tqdm import tqdm

from ..models.aspect_loss import to_probabilities

_WEIGHTS = (1.0, 0.3, 2.0)  # Terms, opinions (whose edges are always debatable) and polarity.
_OVERHEAD = 6  # Tokens charged to every passage, so that fragments do not win.


def measure_doubt(nlp: Language, model: Model, passages: Sequence[str]) -> numpy.ndarray:
    """Return the entropy of a model's answers about each passage, for each token that it costs."""
    doubts = []
    progress = tqdm(passages, "Choosing what to label", unit=" passages", mininterval=2)
    for docs in minibatch(map(nlp.make_doc, progress), 400):
        lengths = numpy.array([len(doc) for doc in docs])
        scores, spans = model.predict((docs, None))
        owners = numpy.arange(len(docs)).repeat(lengths)
        heads = zip(
            to_probabilities(model, scores)[:3],
            (owners, owners, owners[spans[:, 0]]),
            _WEIGHTS,
            strict=True,
        )
        entropy = sum(
            weight * numpy.bincount(rows, -(p * numpy.log(p + 1e-12)).sum(1), len(docs))
            for p, rows, weight in heads
        )
        doubts.append(entropy / (lengths + _OVERHEAD))
    return numpy.concatenate(doubts)


def choose(passages: Sequence[str], doubts: numpy.ndarray, words: int) -> list[str]:
    """Draw up to so many words, with chances that grow as the square of the doubt.

    Taking the very most doubtful would give little but gibberish. A larger draw begins with the
    same passages, so it reuses their labels.
    """
    waits = numpy.random.default_rng(0).exponential(size=len(passages)) / (doubts**2 + 1e-12)
    order = waits.argsort(kind="stable")
    sizes = numpy.array([len(passage.split()) for passage in passages])[order]
    return [passages[i] for i in order[sizes.cumsum() <= words]]
