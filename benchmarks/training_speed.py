"""Time `spacy train`'s loop on each main config, and on spaCy's default model for its task.

Usage: python benchmarks/training_speed.py DATA OUTPUT [--gpu] [CONFIG...]

OUTPUT holds the corpora that the other benchmarks converted. Each runs on one thread, at the batch
size that its schedule ends on, and is timed after ten steps, without evaluation. The peers have no
vectors. With --gpu, the second column is our config on GPU 0.
"""

import runs  # isort: skip  (it sets one thread before anything else loads)

import io
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import spacy
from common import SEMEVAL_2014, read_gold
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Config, require_cpu
from training import write_docs

TASKS = {
    "aspect": (None, "ner"),
    "pos": ("tagging/ewt-train.spacy", "tagger"),
    "chunk": ("tagging/conll2000-train.spacy", "ner"),
    "ner": ("tagging/conll2003-train.spacy", "ner"),
    "textcat": ("classes/mr-train.spacy", "textcat"),
    "summarizer": ("classes/imdb-dev.spacy", "textcat"),
    "srl": ("tagging/propbank-train.spacy", None),
    "aspect_category": ("categories/en-restaurants-train.spacy", None),
    "translation": ("translation/multi30k-train.jsonl", None),
}
WARM_UP, SECONDS = 10, 8


class Step(NamedTuple):
    """When an update began, and how many words it had."""

    start: float
    words: int


class TimeIsUp(Exception):
    """Ends a run that has been timed."""


def measure(config: Config, corpus: str, gpu_id: int = -1) -> float:
    """Return the words a second."""
    steps: list[Step] = []

    def count(update: Callable, examples: list, **settings: Any) -> Any:
        steps.append(Step(perf_counter(), sum(map(len, examples))))
        if len(steps) > WARM_UP and steps[-1].start - steps[WARM_UP].start > SECONDS:
            raise TimeIsUp
        return update(examples, **settings)

    batcher = config["training"]["batcher"]
    if isinstance(batcher["size"], dict):
        batcher["size"] = batcher["size"]["stop"]
    config["paths"] |= {"train": corpus, "dev": corpus}
    config["training"]["eval_frequency"] = 10**6
    require_cpu() if gpu_id < 0 else spacy.require_gpu(gpu_id)
    nlp = init_nlp(config, use_gpu=gpu_id)
    nlp.update, evaluate = partial(count, nlp.update), nlp.evaluate
    nlp.evaluate = lambda examples: evaluate(list(islice(examples, 5)))  # It runs after step 1.
    with suppress(TimeIsUp):
        train(nlp, use_gpu=gpu_id, stdout=io.StringIO())
    return sum(step.words for step in steps[WARM_UP:-1]) / (steps[-1].start - steps[WARM_UP].start)


def main(data: Path, output: Path, names: list[str], has_gpu: bool) -> None:
    """Print a row for each config."""
    for name in names or TASKS:
        with tempfile.TemporaryDirectory() as folder:
            file, peer = TASKS[name]
            if file is None:
                records = read_gold(data, SEMEVAL_2014["restaurants"][0])
                file = write_docs(Path(folder) / "train.spacy", records)
            corpus = str(output / file)
            ours, other = measure(runs.load_config(name), corpus), ""
            if has_gpu:
                other = f"GPU {measure(runs.load_config(name), corpus, 0):,.0f}"
            elif peer:
                theirs = measure(runs.peer_config(peer, "en", vectors=False), corpus)
                other = f"`{peer}` {theirs:,.0f} | {ours / theirs:.1f}x"
        print(f"| `{name}` | {ours:,.0f} | {other} |", flush=True)


if __name__ == "__main__":
    chosen = [name for name in sys.argv[3:] if name != "--gpu"]
    main(Path(sys.argv[1]), Path(sys.argv[2]), chosen, "--gpu" in sys.argv)
