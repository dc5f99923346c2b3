"""Go over the labelled texts once more with a distilled English model, at a low rate.

Usage: python recipes/refine_bundle.py PIPELINE CORPUS OUTPUT

Distillation gives the hard cases, such as sarcasm and comparisons, a small share of its steps. Here
they have a large one, while the model's own answers on raw text keep what else it has learnt.
"""

import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import spacy
import srsly
from spacy.training import Corpus
from spacy.util import minibatch
from thinc.api import fix_random_seed

from spacy_cnn.models.aspects.loss import Targets
from spacy_cnn.pipeline.aspects.finder import AspectFinder
from spacy_cnn.text.token_batches import TextWords
from spacy_cnn.training.cache import fingerprint
from spacy_cnn.training.student import train_student
from spacy_cnn.training.tasks.aspects import REFINING_RATE, read_vocabulary
from spacy_cnn.training.teacher import to_truths
from spacy_cnn.training.transfer import Passage, cut_passages, make_gold_passages, make_passages

EPOCHS = 2
RAW_PASSAGES = 45_000
NO_TERM_BIAS = 0.6  # Log-odds, chosen on the development sets.


def label_own(student: AspectFinder, texts: Sequence[str]) -> Iterator[Passage]:
    """Yield each text that has words, with the model's own probabilities."""
    for part in minibatch(texts, 200):
        batch = TextWords.from_texts(None, part)
        scores, spans = student.model.predict((batch, None))
        targets = Targets(spans, to_truths(student.model, scores, spans, batch.lengths))
        yield from make_passages(batch, targets)


def discourage_terms(student: AspectFinder) -> None:
    """Make every token likelier to be no term: on real text, the model finds too many."""
    student.model.get_ref("terms").get_param("c")[0] += NO_TERM_BIAS


def main(pipeline: Path, corpus: Path, output: Path) -> None:
    """Save the refined pipeline."""
    fix_random_seed(0)
    nlp = spacy.load(pipeline)
    student = nlp.get_pipe("cnn_aspect")
    train, dev = (list(Corpus(corpus / f"{name}.spacy")(nlp)) for name in ("train", "dev"))
    texts = [row["text"] for row in srsly.read_jsonl(corpus / "raw.jsonl")]
    sample = random.Random(0).sample(list(cut_passages(texts)), RAW_PASSAGES)
    passages = [*make_gold_passages(student, train), *label_own(student, sample)]
    name = fingerprint(student.cfg, [passage.words for passage in passages], EPOCHS, REFINING_RATE)
    words = Counter(word for passage in passages for word in passage.words)
    vocabulary, checkpoint = read_vocabulary(student, words), output.with_name(f"{name}.pt")
    train_student(student, vocabulary, passages, EPOCHS, checkpoint, "Refining", REFINING_RATE)
    discourage_terms(student)
    student.calibrate(dev)
    nlp.to_disk(output)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
