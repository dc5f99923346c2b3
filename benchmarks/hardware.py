"""Time `cnn_aspect` from raw text on more than one thread: two threads, two processes, or a GPU.

Usage: python benchmarks/hardware.py DATA [--gpu]

Each setting takes turns with one thread on the same clothing reviews, or sentences of them, in a
separate pipeline. Ratios are medians over five rounds, by the clock, after one to warm up.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import spacy
import torch
from common import load_bundled, read_reviews
from inputs import split_sentences
from spacy.util import minibatch
from thinc.api import require_cpu

ROUNDS = 5
THREADS = torch.get_num_threads()


def make_timer(threads: int, gpu: bool = False, **settings: int) -> Callable:
    """Return a function that gives a new pipeline's tokens a second, piped or text by text."""
    choose_device = spacy.require_gpu if gpu else require_cpu
    choose_device()
    nlp = load_bundled()
    pipe = partial(nlp.pipe, **settings)

    def time_texts(texts: list[str], is_piped: bool) -> float:
        choose_device()
        torch.set_num_threads(threads)
        start = perf_counter()
        tokens = sum(map(len, pipe(texts) if is_piped else map(nlp, texts)))
        return tokens / (perf_counter() - start)

    return time_texts


def main(data: Path, has_gpu: bool) -> None:
    """Print each setting's speed, and its ratio to one thread."""
    reviews = read_reviews(data, "clothing")
    settings = {f"{THREADS} threads, the default": {}, "n_process=2": {"n_process": 2}}
    interfaces = {
        "nlp.pipe": (reviews, 2000),
        "nlp(review)": (reviews[12_000:], 300),
        "nlp(sentence)": (split_sentences(reviews[15_000:]), 500),
    }
    if has_gpu:
        settings = {"GPU": {"gpu": True}}
    for name, options in settings.items():
        timers = [make_timer(1), make_timer(1 if has_gpu else THREADS, **options)]
        for interface, (texts, size) in interfaces.items():
            is_piped = interface == "nlp.pipe"
            if "n_process" in options and not is_piped:
                continue
            rounds = minibatch(texts[: size * (ROUNDS + 1)], size)
            speeds = [[timer(part, is_piped) for timer in timers] for part in rounds][1:]
            speed = median(tested for _, tested in speeds)
            ratio = median(tested / baseline for baseline, tested in speeds)
            print(
                f"{name}, {interface}: {speed:,.0f} tokens/s, {ratio:.2f}x one thread", flush=True
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--gpu" in sys.argv)
