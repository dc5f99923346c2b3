"""Spreading batches over the cores, in order and in flat memory."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from multiprocessing.connection import wait
from typing import Any, TypeVar

import torch

from .batch import Analyzer
from .language import preload

Item = TypeVar("Item")
Job = tuple[Item, dict[str, str]]

_BATCH_CHARACTERS = 100_000
_FEW_BATCHES = 4  # So little is done before workers would have started.
_analyzer: Analyzer


def count_cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def analyze_all(
    analyzer: Analyzer, jobs: Iterable[Job[Item]], processes: int
) -> Iterator[tuple[Item, dict[str, Any]]]:
    """Yield each job's item with the findings in its texts.

    Only texts and plain results cross between processes: sending Docs costs more than making them.
    """
    batches = _batches(jobs)
    first = list(islice(batches, _FEW_BATCHES))
    if processes == 1 or len(first) < _FEW_BATCHES:
        for items, reviews in chain(first, batches):
            yield from zip(items, analyzer(reviews), strict=True)
        return
    if analyzer.skips_foreign:
        preload()
    gc.freeze()  # Or each worker's collector would touch, and so copy, all the parent's objects.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(processes, context, _start_worker, (analyzer,))
    pending: deque[tuple[list[Item], Future]] = deque()
    try:
        for items, reviews in chain(first, batches):
            pending.append((items, pool.submit(_work, reviews)))
            if len(pending) > 6 * processes:
                items, future = pending.popleft()
                yield from zip(items, future.result(), strict=True)
        for items, future in pending:
            yield from zip(items, future.result(), strict=True)
    finally:
        pool.shutdown(cancel_futures=True)
        gc.unfreeze()


def _batches(jobs: Iterable[Job]) -> Iterator[tuple[list[Any], list[dict[str, str]]]]:
    items, reviews, size = [], [], 0
    for item, review in jobs:
        items.append(item)
        reviews.append(review)
        size += 50 + sum(map(len, review.values()))
        if size >= _BATCH_CHARACTERS:
            yield items, reviews
            items, reviews, size = [], [], 0
    if items:
        yield items, reviews


def _start_worker(analyzer: Analyzer) -> None:
    global _analyzer
    _analyzer = analyzer
    torch.set_num_threads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Wait for the parent to die, which would otherwise leave this worker waiting forever."""
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)


def _work(reviews: list[dict[str, str]]) -> list[dict[str, Any]]:
    return _analyzer(reviews)
