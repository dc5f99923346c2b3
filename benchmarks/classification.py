"""Train the classifiers and their peers on the same splits, and print their test accuracy.

Usage: python benchmarks/classification.py DATA OUTPUT [RUN...]

The peers are spaCy's default `textcat` ensemble, given the bundled vectors for English, and a
linear SVM on word and character TF-IDF, with its C chosen on the development set. Runs on
SST's phrases, and Wang's, stop at a set number of steps.
"""

import runs  # isort: skip  (it sets one thread before anything else loads)

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import spacy
from class_data import Rows, read_splits
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC
from spacy.language import Language
from spacy.tokens import Doc

SETS = ("mr", "sst2", "trec", "subj", "snippets", "waimai")
FORMS = ("rand", "static", "non-static", "multichannel")
SYSTEMS = {
    "cnn": ("textcat", {}),
    "dcnn": ("textcat_dcnn", {}),
    "wang": ("textcat_short", {}),
    "unexpanded": ("textcat_short", {"similarity": 1.0}),
    **{form: ("textcat_kim", {"tok2vec.embed.form": form}) for form in FORMS},
}
RUNS = [
    *(f"{name}-{system}" for name in SETS for system in ("cnn", "spacy", "svm")),
    *(f"{name}-{form}" for name in ("mr", "phrases", "trec") for form in ("rand", "non-static")),
    *("phrases-dcnn", "trec-dcnn", "snippets-wang", "snippets-unexpanded"),
]


def language(name: str) -> str:
    """Return a set's language."""
    return "zh" if name == "waimai" else "en"


def to_docs(data: Path, name: str, split: str) -> Iterator[Doc]:
    """Yield a split's docs."""
    splits, nlp = read_splits(data, name), spacy.blank(language(name))
    zeros = dict.fromkeys(sorted({label for _, label in splits["train"]}), 0.0)
    for doc, label in nlp.pipe(splits[split], as_tuples=True):
        doc.cats = {**zeros, label: 1.0}
        yield doc


def prepare(data: Path, output: Path, name: str) -> dict[str, str]:
    """Convert a set, and return the paths of its training and development docs."""
    return {
        split: runs.save_docs(output / f"{name}-{split}.spacy", partial(to_docs, data, name, split))
        for split in ("train", "dev")
    }


def accuracy(nlp: Language, rows: Rows) -> float:
    """Return the share of texts whose likeliest class is right."""
    docs = nlp.pipe(rows, as_tuples=True)
    return sum(max(doc.cats, key=doc.cats.get) == label for doc, label in docs) / len(rows)


def measure_svm(splits: dict[str, Rows]) -> dict[str, Any]:
    """Train and score the SVM."""
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"\w+|[^\w\s]"),
        TfidfVectorizer(analyzer="char", ngram_range=(1, 5), sublinear_tf=True, min_df=2),
    )
    texts = {key: [text for text, _ in rows] for key, rows in splits.items()}
    labels = {key: [label for _, label in rows] for key, rows in splits.items()}
    X = {"train": features.fit_transform(texts["train"])}
    X |= {key: features.transform(texts[key]) for key in ("dev", "test")}
    models = [LinearSVC(C=C).fit(X["train"], labels["train"]) for C in (0.1, 0.3, 1, 3)]
    best = max(models, key=lambda model: model.score(X["dev"], labels["dev"]))
    scores = {key: best.score(X[key], labels[key]) for key in ("dev", "test")}
    return {"dev": scores["dev"], "accuracy": scores["test"]}


def make_config(name: str, system: str) -> Any:
    """Return the config of one run."""
    if system == "spacy":
        return runs.peer_config("textcat", language(name), vectors=language(name) == "en")
    config, settings = SYSTEMS[system]
    overrides = {f"components.cnn_textcat.model.{key}": value for key, value in settings.items()}
    if name == "phrases" or config == "textcat_short":
        steps = {"dcnn": 2000, "wang": 400, "unexpanded": 400}
        overrides["training.max_steps"] = steps.get(system, 1000)
    return runs.load_config(config, **overrides, **{"nlp.lang": language(name)})


def measure(data: Path, output: Path, run: str) -> dict[str, Any]:
    """Train one run, named SET-SYSTEM, and score its best checkpoint on the test set."""
    name, system = run.split("-", 1)
    if system == "svm":
        return measure_svm(read_splits(data, name))
    nlp, curve = runs.fit(make_config(name, system), prepare(data, output, name), output / run)
    return {"curve": curve, "accuracy": accuracy(nlp, read_splits(data, name)["test"])}


def main(data: Path, output: Path, names: list[str]) -> None:
    """Print each run's test accuracy."""
    for name in names or RUNS:
        results = runs.record(output, name, partial(measure, data, output, name))
        print(name, f"{100 * results['accuracy']:.1f}", runs.describe_times(output, name))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
