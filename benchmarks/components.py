"""Time the trained components and their peers in one process, on one thread.

Usage: python benchmarks/components.py DATA OUTPUT

OUTPUT holds the models of the other benchmarks, in its folders tagging, classes, categories and
matching. Each reads raw text that it has not seen, taking turns with its peer. spaCy's peers are
its default models without vectors, with as many labels and random weights.
"""

import runs  # isort: skip  # noqa: F401  (it sets one thread before anything else loads)

import random
import string
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import process_time

import spacy
from class_data import read_splits
from common import read_reviews
from spacy.language import Language
from spacy.util import minibatch
from speed import load_peer

MODELS = {
    "pos.cfg": ("tagging/ewt-cnn", "tagger", 17),
    "tagger on our encoder": ("tagging/ewt-dropin", "tagger", 17),
    "chunk.cfg": ("tagging/conll2000-cnn", "ner", 11),
    "ner.cfg": ("tagging/conll2003-cnn", "ner", 4),
    "multitask.cfg": ("tagging/mixed-cnn", "tagger", 17),
    "textcat.cfg": ("classes/mr-cnn", "textcat", 2),
    "summarizer.cfg": ("classes/imdb", "textcat", 2),
    "aspect_category.cfg": ("categories/en-restaurants", "textcat_multilabel", 12),
    "srl.cfg": ("tagging/propbank-cnn", None, 0),
}
ROUNDS = 3


def make_inputs(data: Path) -> dict[str, tuple[list[list[str]], bool]]:
    """Return each kind of input in rounds, and whether it goes through `nlp.pipe`."""
    reviews, rng = read_reviews(data, "hotels"), random.Random(0)
    sentences = [text for text, _ in read_splits(data, "subj")["train"]]
    novel = [
        " ".join("".join(rng.choices(string.ascii_lowercase, k=7)) for _ in range(20))
        for _ in range(600)
    ]
    kinds = {
        "reviews": (reviews[1000:], 50, True),
        "sentences": (sentences, 300, True),
        "new words": (novel, 150, True),
        "one sentence": (sentences[::-1], 40, False),
    }
    return {
        name: (list(minibatch(texts[: size * (ROUNDS + 1)], size)), is_piped)
        for name, (texts, size, is_piped) in kinds.items()
    }


def time_texts(run: Callable, texts: list[str]) -> float:
    """Return the tokens a second."""
    start = process_time()
    return sum(map(len, run(texts))) / (process_time() - start)


def compare(pipelines: list[Language], rounds: list[list[str]], is_piped: bool) -> str:
    """Give our median speed, and median ratio to any peer. The first round warms up."""
    runners = [nlp.pipe if is_piped else lambda own, nlp=nlp: map(nlp, own) for nlp in pipelines]
    speeds = [[time_texts(run, texts) for run in runners] for texts in rounds][1:]
    ratio = f" {median(ours / theirs for ours, theirs in speeds):.1f}x" if pipelines[1:] else ""
    return f"{median(own[0] for own in speeds) / 1000:.0f}k{ratio}"


def main(data: Path, output: Path, names: list[str]) -> None:
    """Print a row for each model, and how its time grows with a doc ten times as long."""
    inputs, reviews = make_inputs(data), read_reviews(data, "clothing")
    for name in names or MODELS:
        folder, factory, labels = MODELS[name]
        pipelines = [spacy.load(output / folder / "model-best")]
        pipelines += [load_peer(factory, map(str, range(labels)))] if factory else []
        for nlp in pipelines:  # Fill the caches of common words, as a process soon has.
            list(nlp.tokenizer.pipe(reviews[:300]))
        list(pipelines[0].pipe(reviews[:100]))
        cells = [f"{kind} {compare(pipelines, *own)}" for kind, own in inputs.items()]
        docs = [pipelines[0].make_doc(" ".join(reviews[:size])) for size in (40, 400)]
        speeds = [time_texts(pipelines[0].pipe, [doc]) for doc in docs]
        print(
            f"{name}: {'; '.join(cells)}; 10x as long {10 * speeds[0] / speeds[1]:.1f}x", flush=True
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
