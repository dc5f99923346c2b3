"""Training the CNN on the transfer set."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path

import numpy
from spacy.tokens import Doc
from spacy.util import minibatch
from tqdm import tqdm

from ..files.output import whole
from ..models.aspect_loss import Targets, join_targets
from ..models.encoder import set_vocabulary
from ..models.spelling import normalize, shorten
from ..pipeline import AspectFinder
from .fingerprint import fingerprint
from .loop import fit
from .noise import add_noise
from .teacher import Teacher
from .transfer import Passage

_VOCABULARY = 48_000
_LEAST_COUNT = 3
_BATCH_WORDS = 4000
_LEAST_STEPS_AN_EPOCH = 100  # A small corpus gets smaller batches, not fewer steps.
_PASSAGES_A_DOC = (1, 1, 1, 2, 3, 6)


def start_table(
    student: AspectFinder, teacher: Teacher, passages: Sequence[Passage], cache: Path
) -> None:
    """Give the corpus's words, and the teacher's, their own rows: its vectors, reduced by PCA."""
    counts: Counter[str] = Counter()
    for word, count in Counter(chain.from_iterable(passage.words for passage in passages)).items():
        counts[normalize(shorten(word))] += count
    common = [word for word, count in counts.most_common() if count >= _LEAST_COUNT]
    candidates = dict.fromkeys(
        [*common, *(normalize(shorten(word)) for word in teacher.transformer.whole_words())]
    )
    words = sorted(
        islice((word for word in candidates if word and "\0" not in word), _VOCABULARY), key=len
    )
    lookup = student.model.get_ref("tok2vec").get_ref("embed")
    width = lookup.get_dim("nO")
    path = cache / f"table-{fingerprint(teacher.fingerprint, words, width)}.npy"
    if not path.exists():
        batches = tqdm(list(minibatch(words, 256)), "Reading the vocabulary")
        vectors = numpy.concatenate([teacher.transformer.embed_words(batch) for batch in batches])
        with whole(path) as draft, draft.open("wb") as file:
            numpy.save(file, _principal_components(vectors, width))
    set_vocabulary(lookup, words, numpy.load(path))


def train_student(
    student: AspectFinder, passages: Sequence[Passage], epochs: int, checkpoint: Path
) -> None:
    """Train on the passages, alone and strung into longer docs, since users pass both."""
    sizes = numpy.array([len(passage.words) for passage in passages])
    steps = min(max(sizes.sum() // _BATCH_WORDS, _LEAST_STEPS_AN_EPOCH), len(passages))
    generator = numpy.random.default_rng(0)
    plan = [
        batch
        for _ in range(epochs)
        for batch in numpy.array_split(generator.permutation(len(passages)), steps)
    ]

    def make_batch(indices: numpy.ndarray) -> tuple[list[Doc], Targets]:
        rng, batch = random.Random(indices.tobytes()), [passages[i] for i in indices]
        docs = []
        for group in minibatch(batch, iter(lambda: rng.choice(_PASSAGES_A_DOC), None)):
            noisy = [
                add_noise(passage.words, passage.targets.spans.tolist(), rng) for passage in group
            ]
            docs.append(Doc(student.vocab, list(chain.from_iterable(noisy))))
        return docs, join_targets([passage.targets for passage in batch])

    fit(
        student,
        plan,
        make_batch,
        checkpoint,
        title="Training the CNN",
        learn_rate=3e-3,
        dropout=0.05,
    )


def _principal_components(vectors: numpy.ndarray, width: int) -> numpy.ndarray:
    """Return `width` half-whitened components, in rows of length about 2."""
    X = (vectors - vectors.mean(0)) / (vectors.std(0) + 1e-6)
    variances, axes = numpy.linalg.eigh(X.T @ X)
    reduced = X @ (axes[:, -width:] / (abs(variances[-width:]) + 1e-6) ** 0.25)
    return numpy.pad(
        2 * reduced / numpy.linalg.norm(reduced, axis=1).mean(),
        ((0, 0), (0, width - reduced.shape[1])),
    )
