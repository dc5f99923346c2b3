"""Train summarizer.cfg on IMDB, and test its summaries as Denil et al. do.

Usage: python benchmarks/summaries.py DATA OUTPUT

Naive Bayes learns from whole training reviews, and is tested on two sentences of each test review.
DATA must hold documents/imdb/aclImdb_subset.tar.gz: members of Maas et al.'s archive, being the
training reviews whose id mod 5 is not 4, and the test reviews whose id mod 5 is 0.
"""

import runs  # isort: skip  (it sets one thread before anything else loads)

import random
import sys
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import Any

from class_data import read_splits
from classification import prepare
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from spacy_cnn.text.sentences import sentence_lengths

STEPS = 1400


def measure(data: Path, output: Path) -> dict[str, Any]:
    """Return the model's accuracy, and that of Naive Bayes on each kind of extract."""
    overrides = {"components.cnn_summarizer.sentences": 2, "training.max_steps": STEPS}
    paths, splits = prepare(data, output, "imdb"), read_splits(data, "imdb")
    nlp, curve = runs.fit(runs.load_config("summarizer", **overrides), paths, output / "imdb")
    bayes = make_pipeline(TfidfVectorizer(), MultinomialNB()).fit(
        *zip(*splits["train"], strict=True)
    )
    texts, labels = zip(*splits["test"], strict=True)
    extracts: dict[str, list[str]] = {"whole": list(texts), "salient": [], "random": []}
    hits, rng = [], random.Random(0)
    for doc, label in zip(nlp.pipe(texts), labels, strict=True):
        hits.append(max(doc.cats, key=doc.cats.get) == label)
        sentences = [
            doc[i:j] for i, j in pairwise([0, *sentence_lengths([doc], informal=True).cumsum()])
        ]
        drawn = rng.sample(sentences, min(2, len(sentences)))
        for name, spans in (("salient", doc.spans["summary"]), ("random", drawn)):
            extracts[name].append(" ".join(span.text for span in spans))
    scores = {name: bayes.score(extract, labels) for name, extract in extracts.items()}
    return {"curve": curve, "scores": {"accuracy": mean(hits), **scores}}


if __name__ == "__main__":
    data, output = map(Path, sys.argv[1:])
    results = runs.record(output, "imdb", partial(measure, data, output))
    print(results["scores"], runs.describe_times(output, "imdb"))
