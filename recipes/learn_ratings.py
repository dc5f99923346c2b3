"""Teaching a model from stars: most judgements in a review should agree with its rating.

That is all the stars say, so the model's own earlier answers keep its spans where they were.
"""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy
import torch
import torch.nn.functional as F
from rated_reviews import Rated
from refine_bundle import label_own

from spacy_cnn.models.aspects.architecture import COMPLAINT, PRAISE, Scores
from spacy_cnn.models.aspects.loss import aspect_loss, join_targets
from spacy_cnn.pipeline.aspects.finder import AspectFinder
from spacy_cnn.text.token_batches import TextWords
from spacy_cnn.training.cache import fingerprint
from spacy_cnn.training.loop import fit, shuffle_batches
from spacy_cnn.training.student import make_noisy_batch
from spacy_cnn.training.transfer import Passage
from spacy_cnn.training.vocabulary import Vocabulary
from spacy_cnn.training.word_map import WordMap

EPOCHS = 3
STEPS_AN_EPOCH = 150
LEARN_RATE = 2.5e-3
MAP_LEARN_RATE = 1.5e-3
DROPOUT = 0.05
OWN_WEIGHT = 0.15
RATING_WEIGHT = 25.0
OPINION_WORDS = 3
MARGIN = 2.0
ODDS = {1: 3.0, 2: 2.0, 4: 2.0, 5: 3.0}
"""For each rating, how many judgements should agree with it for each one that does not."""


def count_judgements(scores: Scores, spans: numpy.ndarray, batch: TextWords) -> torch.Tensor:
    """Return (texts, 2): the expected complaints and praise, as the mean of three heads' counts."""
    texts = torch.arange(len(batch.lengths)).repeat_interleave(torch.tensor(batch.lengths))
    sentences, sizes = torch.tensor(batch.sentence_ids), torch.tensor(batch.sentence_lengths)
    signals = scores.signals[:, [COMPLAINT, PRAISE]] / sizes[sentences, None]
    judged = torch.zeros(len(sizes), 2).index_add(0, sentences, signals).sigmoid()
    inside = scores.opinions.softmax(1)[:, 1:].view(len(texts), 2, -1).sum(2)
    counts = torch.zeros(len(batch.lengths), 2)
    counts = counts.index_add(0, texts[sizes.cumsum(0) - 1], judged)
    counts = counts.index_add(0, texts, inside / OPINION_WORDS)
    return counts.index_add(0, texts[spans[:, 0]], scores.polarity.softmax(1)[:, [0, 2]]) / 3


def rating_loss(counts: torch.Tensor, stars: Sequence[int]) -> torch.Tensor:
    """Return a soft hinge loss, which is near 0 once enough of a text's judgements agree."""
    rating = torch.tensor(stars)
    opposing, agreeing = counts.where(rating[:, None] > 3, counts.flip(1)).T
    odds = torch.tensor([ODDS.get(number, 1.0) for number in stars])
    shortfall = (odds * opposing - agreeing + MARGIN) / odds.sqrt()
    return F.softplus(shortfall, beta=2)[rating != 3].sum()


def learn_ratings(
    student: AspectFinder,
    vocabulary: Vocabulary,
    labelled: Sequence[Passage],
    rated: Sequence[Rated],
    cache: Path,
) -> None:
    """Train on rated texts and labelled passages together."""
    model = student.model
    predicted = list(label_own(student, [record.text for record in rated]))
    assert len(predicted) == len(rated), "Every rated text needs a word."

    def learn_stars(batch: TextWords, indices: numpy.ndarray) -> None:
        targets = join_targets([predicted[i].targets for i in indices])
        (scores, spans), backprop = model.begin_update((batch, targets.spans))
        _, d_own = aspect_loss(model, scores, targets, batch.lengths, sentence_level=False)
        heads = Scores(*(torch.tensor(array, requires_grad=True) for array in scores))
        loss = rating_loss(count_judgements(heads, spans, batch), [rated[i].stars for i in indices])
        d_stars = torch.autograd.grad(RATING_WEIGHT * loss, heads, materialize_grads=True)
        pairs = zip(d_own, d_stars, strict=True)
        backprop(Scores(*(OWN_WEIGHT * first + second.numpy() for first, second in pairs)))

    def learn(step: tuple[numpy.ndarray, numpy.ndarray]) -> float:
        passages = [labelled[i] for i in step[0]]
        batch = make_noisy_batch(student, passages, random.Random(step[0].tobytes()))
        reviews = TextWords.from_texts(None, [rated[i].text for i in step[1]])
        with word_map.applied([*batch.words, *reviews.words]):
            learn_stars(reviews, step[1])
            targets = join_targets([passage.targets for passage in passages])
            return student.learn(batch, targets, sentence_level=False) / len(batch.words)

    once = shuffle_batches(len(labelled), EPOCHS * STEPS_AN_EPOCH, 1)
    plan = list(zip(once, shuffle_batches(len(rated), STEPS_AN_EPOCH, EPOCHS), strict=True))
    name = fingerprint(vocabulary.words, [passage.words for passage in labelled], rated, len(plan))
    word_map = WordMap(model, vocabulary)
    fit(
        model,
        plan,
        learn,
        cache / f"stars-{name}.pt",
        title="Learning from stars",
        learn_rate=LEARN_RATE,
        dropout=DROPOUT,
        muon=True,
        extra=[{"params": list(word_map.parameters()), "lr": MAP_LEARN_RATE}],
    )
    word_map.write_table()
