"""Staying safe when the host program forks."""

import os
import threading
from functools import cache

import torch


class ProcessLock:
    """A lock that each process has to itself.

    A forked child would inherit an ordinary lock as held, without the thread that holds it.
    """

    def __init__(self) -> None:
        """Start unlocked."""
        self._locks: dict[int, threading.Lock] = {}

    def __enter__(self) -> None:
        """Wait for this process's other threads."""
        self._locks.setdefault(os.getpid(), threading.Lock()).acquire()

    def __exit__(self, *_: object) -> None:
        """Let the next thread in."""
        self._locks[os.getpid()].release()

    def __reduce__(self) -> tuple:
        """Pickle and copy as a new lock."""
        return ProcessLock, ()


@cache
def limit_threads_after_fork() -> None:
    """Hold every child that is forked from now on to one torch thread.

    A child inherits OpenMP's pool without its threads, and would wait on them forever. This changes
    the whole process, so call it only once one of our models is in use, and never on import.
    """
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
