"""Spreading batches over the cores, in order and in flat memory."""

import gc
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from math import ceil
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Generic, NamedTuple, TypeVar

import torch

Item = TypeVar("Item")
Batch = TypeVar("Batch")
Result = TypeVar("Result")

_BATCH_CHARACTERS = 100_000
_MANY_BATCHES = 32  # Enough to repay seconds of preparation.
_AHEAD = 3  # Batches that wait for each worker.
_CAN_FORK = sys.platform == "linux"
_STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM}
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


class Review(NamedTuple):
    """Texts by column, with any question that they answer and any language that the row states."""

    texts: dict[str, str]
    question: str | None = None
    language: str | None = None


Reviews = list[Review]


@dataclass
class Job(Generic[Item]):
    """A review, and an item that waits in the parent for its findings."""

    item: Item
    review: Review
    item_size: int = 0
    """The characters that the item holds."""


def count_cores() -> int:
    """Return the number of cores that this process may use, within any container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):
        quota, period = map(int, _CPU_QUOTA.read_text().split())
        return min(cores or 1, ceil(quota / period))
    return cores or 1


def run_jobs(
    work: Callable[[Reviews], Result],
    jobs: Iterable[Job[Item]],
    processes: int,
    preload: Callable[[], None] = lambda: None,
) -> Generator[tuple[list[Item], Result], None, None]:
    """Yield each batch's items with what `work` makes of its reviews, as `map_batches` does.

    Only texts and plain results cross between processes: sending Docs costs more than making them.
    """
    batches = _batches(jobs)
    first = list(islice(batches, _MANY_BATCHES))
    yield from map_batches(work, chain(first, batches), len(first), processes, preload)


def map_batches(
    work: Callable[[Batch], Result],
    batches: Iterable[tuple[Item, Batch]],
    count: int,
    processes: int,
    preload: Callable[[], None] = lambda: None,
) -> Generator[tuple[Item, Result], None, None]:
    """Yield each item with what `work` makes of its batch. Closing this ends the workers.

    Only as many start as `count` batches repay, each of which should take some tenths of a second.
    `preload` precedes any fork.
    """
    if count < _MANY_BATCHES:  # A forked worker repays its start in two batches.
        processes = min(processes, count // 2) if _CAN_FORK else 1
    if processes <= 1:
        yield from ((item, work(batch)) for item, batch in batches)
        return
    if _CAN_FORK:
        preload()
    with _start_workers(work, processes) as submit:
        sent = ((item, submit(batch)) for item, batch in batches)
        pending = deque(islice(sent, _AHEAD * processes))
        while pending:
            item, future = pending.popleft()
            pending.extend(islice(sent, 1))
            yield item, future.result()


def _batches(jobs: Iterable[Job[Item]]) -> Iterator[tuple[list[Item], Reviews]]:
    items, reviews, size = [], [], 0
    for job in jobs:
        items.append(job.item)
        reviews.append(job.review)
        # A row's other fields cost no time, but a batch must not hold too much of them.
        size += max(50 + sum(map(len, job.review.texts.values())), job.item_size // 50)
        if size >= _BATCH_CHARACTERS:
            yield items, reviews
            items, reviews, size = [], [], 0
    if items:
        yield items, reviews


@contextmanager
def _start_workers(work: Callable, count: int) -> Iterator[Callable[[Any], Future]]:
    """Yield a function that submits a batch to an idle worker.

    Each worker has its own pipe, so either side learns at once of the other's death. The standard
    pools share one, and wait forever on a worker that was killed halfway through a message.
    """
    context: Any = multiprocessing.get_context("fork" if _CAN_FORK else "spawn")
    idle: SimpleQueue[Connection] = SimpleQueue()

    def ask(batch: Any) -> Any:
        pipe = idle.get()
        try:
            pipe.send(batch)
            answer = pipe.recv()
        except (EOFError, OSError):
            raise ChildProcessError(
                "A worker process was killed. If memory ran out, use fewer with -j."
            ) from None
        finally:
            idle.put(pipe)
        if isinstance(answer, Exception):
            raise answer
        return answer

    with ExitStack() as stack:
        gc.freeze()  # Or each worker's collector would touch, and so copy, the parent's objects.
        stack.callback(gc.unfreeze)
        pipes, threads = stack.enter_context(ExitStack()), ThreadPoolExecutor(count)
        stack.callback(threads.shutdown, cancel_futures=True)
        parent_ends = []
        for _ in range(count):
            parent_end, child_end = context.Pipe()
            parent_ends.append(pipes.enter_context(parent_end))
            worker = context.Process(
                target=_serve, args=(work, child_end, parent_ends), daemon=True
            )
            with _signals_held():
                worker.start()
                stack.callback(worker.join)
                stack.callback(worker.terminate)
            child_end.close()
            idle.put(parent_end)
        yield lambda batch: threads.submit(ask, batch)


@contextmanager
def _signals_held() -> Iterator[None]:
    """Delay signals while a worker is forked: it has the parent's handlers until it sets others."""
    if not (_CAN_FORK and hasattr(signal, "pthread_sigmask")):
        yield
        return
    previous = signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


def _serve(work: Callable, pipe: Connection, parent_ends: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
    torch.set_num_threads(1)
    for parent_end in parent_ends:
        parent_end.close()
    with suppress(EOFError, OSError):  # The parent has died.
        while True:
            batch = pipe.recv()
            try:
                answer: Any = work(batch)
            except Exception as error:
                answer = error
            pipe.send(answer)
