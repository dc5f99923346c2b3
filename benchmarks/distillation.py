"""Distil a tuned DistilBERT with `spacy-cnn distill`, and score both models on SST-2's test set.

Usage: python benchmarks/distillation.py DATA OUTPUT [BUDGET]

The labelled docs are SST's training phrases, on which the teacher was tuned too. The raw text is
Subj's review snippets, and the first and the last three sentences of IMDB's training reviews, in
lower case as SST is, less any that shares 25 letters in a row with a development or test sentence.
The teacher labels BUDGET words of it. Everything runs on one thread, and resumes if stopped.
"""

import runs  # isort: skip  (it sets one thread before anything else loads)

import re
import resource
import subprocess
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from time import process_time

import spacy
import srsly
from class_data import Rows, read_splits
from classification import accuracy, prepare
from transformers import AutoModelForSequenceClassification

from spacy_cnn.files.output import atomic_write
from spacy_cnn.training.transformer import Transformer

TEACHER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
BUDGET = 300_000
SHARED_LETTERS = 25
WARM_UP_TEXTS = 2000


def find_runs(text: str) -> set[str]:
    """Return each run of `SHARED_LETTERS` letters, or all the letters of a shorter text."""
    letters = re.sub(r"-[lr]rb-|[^a-z]", "", text)
    starts = range(max(len(letters) - SHARED_LETTERS, 0) + 1)
    return {letters[start : start + SHARED_LETTERS] for start in starts}


def read_raw(data: Path) -> Iterator[str]:
    """Yield sentences about films, without their labels."""
    for rows in read_splits(data, "subj").values():
        yield from (text for text, label in rows if label == "0")
    for review, _ in read_splits(data, "imdb")["train"]:
        sentences = re.split(r"(?<=[.!?])\s+|\n+", review.lower().strip())
        yield from (
            text for text in sentences[:1] + sentences[1:][-3:] if 4 <= len(text.split()) <= 30
        )


def write_raw(data: Path, path: Path) -> None:
    """Write the raw text that is clear of the measured sentences."""
    splits = read_splits(data, "sst2")
    reserved = set().union(*(find_runs(text) for text, _ in splits["dev"] + splits["test"]))
    texts = (text for text in read_raw(data) if reserved.isdisjoint(find_runs(text)))
    with atomic_write(path) as draft:
        srsly.write_jsonl(draft, ({"text": text} for text in texts))


def score_teacher(rows: Rows) -> dict[str, float]:
    """Return the teacher's accuracy, and its processor seconds in batches of like length."""
    teacher = Transformer(TEACHER, bfloat16=False, loader=AutoModelForSequenceClassification)
    start = process_time()
    guesses = teacher.score_all([[text] for text, _ in rows]).argmax(1)
    hits = guesses == [int(label) for _, label in rows]
    return {"accuracy": float(hits.mean()), "seconds": process_time() - start}


def score_student(rows: Rows, model: Path, raw: Path) -> dict[str, float]:
    """Return the same of the saved student, once it has read some of the raw text."""
    nlp = spacy.load(model)
    list(nlp.pipe(row["text"] for row in islice(srsly.read_jsonl(raw), WARM_UP_TEXTS)))
    start = process_time()
    return {"accuracy": accuracy(nlp, rows), "seconds": process_time() - start}


def distill(data: Path, output: Path, budget: int) -> Path:
    """Run the command, and return its folder."""
    paths, raw, folder = prepare(data, output, "phrases"), output / "raw.jsonl", output / "sst2"
    if not raw.exists():
        write_raw(data, raw)
    options = {**paths, "teacher": TEACHER, "classes": "0,1", "budget": budget, "output": folder}
    flags = [f"--{name}={value}" for name, value in options.items()]
    subprocess.run([sys.executable, "-m", "spacy_cnn", "distill", raw, *flags], check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"This run took {(usage.ru_utime + usage.ru_stime) / 60:.1f} processor minutes.")
    return folder


def main(data: Path, output: Path, budget: int) -> None:
    """Print the test accuracy and the speed of both models."""
    folder, rows = distill(data, output, budget), read_splits(data, "sst2")["test"]
    words = sum(len(text.split()) for text, _ in rows)
    found = {
        "Teacher": runs.record(output, "teacher", lambda: score_teacher(rows)),
        "Student": score_student(rows, folder / "model", output / "raw.jsonl"),
    }
    for who, scores in found.items():
        print(f"{who}: {100 * scores['accuracy']:.1f}, {words / scores['seconds']:,.0f} words/s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else BUDGET)
