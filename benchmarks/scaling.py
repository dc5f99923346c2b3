"""Measure the command line's speed and memory, and Spark's speed, against `nlp.pipe`.

Usage: python benchmarks/scaling.py DATA [speed] [spark] [memory] [steady]
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from time import perf_counter, process_time, sleep

import numpy
import psutil
import spacy
import srsly
import torch
from common import REVIEWS, load_bundled, read_reviews
from inputs import load_transformer, split_sentences, time_encoder
from spacy.util import minibatch

from spacy_cnn.reviews import Analyzer
from spacy_cnn.reviews.workers import count_cores


def time_pipe(texts: list[str]) -> float:
    """Return the seconds that `nlp.pipe` takes on one thread, once the model is loaded."""
    torch.set_num_threads(1)
    nlp = load_bundled()
    nlp("Warm up.")
    start = perf_counter()
    for doc in nlp.pipe(texts):
        _ = [(span.text, span.label_) for span in doc.spans["aspects"]]
    return perf_counter() - start


def start_command(texts: list[str], folder: Path) -> psutil.Popen:
    """Start analysing the texts, file to file with the report."""
    srsly.write_jsonl(
        folder / "in.jsonl", ({"id": i, "text": text} for i, text in enumerate(texts))
    )
    arguments = ["analyze", "in.jsonl", "-o", "out.jsonl", "--report", "report.html"]
    command = [sys.executable, "-m", "spacy_cnn", *arguments]
    return psutil.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)


def time_command(texts: list[str], folder: Path) -> numpy.ndarray:
    """Return the command's seconds: on the clock, and on a core in its parent and its workers."""
    process, start = start_command(texts, folder), perf_counter()
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # Its times can still be read.
    seconds, times = perf_counter() - start, process.cpu_times()
    assert process.wait() == 0
    return numpy.array(
        [seconds, times.user + times.system, times.children_user + times.children_system]
    )


def speed(texts: list[str], folder: Path) -> None:
    """Compare the command on all cores, less its time on one review, with peers on one thread."""
    start_up = time_command(texts[:1], folder)
    (command, parent, workers), pipe = time_command(texts, folder) - start_up, time_pipe(texts)
    tokens, bert = sum(map(len, spacy.blank("en").pipe(texts))), load_transformer("BERT-base")
    bert_seconds = tokens / median(time_encoder(bert) for _ in range(3))
    print(f"{len(texts):,} reviews: nlp.pipe {pipe:.1f} s; start-up {start_up[0]:.1f} s")
    print(f"command line, {count_cores()} cores: {command:.1f} s, {pipe / command:.2f}x nlp.pipe")
    share = parent / (parent + workers)
    print(f"{bert_seconds / command:.0f}x BERT-base, with {share:.0%} of the work in the parent")


def spark(texts: list[str], folder: Path) -> None:
    """Compare one Spark core, on its second job, with `nlp.pipe`."""
    from pyspark.sql import SparkSession

    from spacy_cnn.reviews.spark import add_aspects

    builder = SparkSession.builder.master("local-cluster[1,1,1024]")
    session = builder.config("spark.pyspark.python", sys.executable).getOrCreate()
    seconds = 0.0
    for job in (["Warm up."], texts):
        df = session.createDataFrame([(text,) for text in job], "text string").coalesce(1).cache()
        df.count()
        start = perf_counter()
        add_aspects(df).write.format("noop").mode("overwrite").save()
        seconds = perf_counter() - start
    session.stop()
    print(f"Spark, one core: {seconds:.1f} s, {time_pipe(texts) / seconds:.0%} of nlp.pipe's speed")


def with_new_words(texts: list[str], count: int) -> Iterator[str]:
    """Yield one-sentence reviews that each end in a new word."""
    sentences = islice(cycle(split_sentences(texts)), count)
    return (f"{text} #{i:x}" for i, text in enumerate(sentences))


def steady(texts: list[str], folder: Path) -> None:
    """Put a million such reviews through one `Analyzer`, and report on each tenth."""
    torch.set_num_threads(1)
    analyzer, reviews = Analyzer(), with_new_words(texts, 1_000_000)
    for tenth, part in enumerate(minibatch(reviews, 100_000), 1):
        start = process_time()
        for batch in minibatch(part, 500):
            analyzer([{"text": text} for text in batch])
        speed, size = len(part) / (process_time() - start), psutil.Process().memory_info().rss
        print(f"to {tenth * len(part):,}: {speed:,.0f} reviews/s, {size / 1e6:.0f} MB", flush=True)


def memory(texts: list[str], folder: Path) -> None:
    """Find the peak memory of all the command's processes, on sentences with a new word each."""
    for size in (100_000, 1_000_000):
        process, peak = start_command(list(with_new_words(texts, size)), folder), 0
        while process.poll() is None:
            try:
                family = [process, *process.children()]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
            except psutil.Error:  # A process has just ended.
                continue
            sleep(1)
        assert process.returncode == 0
        report = (folder / "report.html").stat().st_size
        print(
            f"{size:,} reviews: peak {peak / 1e6:.0f} MB, report {report / 1e6:.2f} MB", flush=True
        )


if __name__ == "__main__":
    reviews = [text for name in REVIEWS for text in read_reviews(Path(sys.argv[1]), name)]
    for measure in (speed, spark, memory, steady):
        if measure.__name__ in sys.argv[2:] or not sys.argv[2:]:
            with tempfile.TemporaryDirectory() as temporary:
                measure(reviews, Path(temporary))
