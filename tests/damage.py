"""Damaged copies of valid files, and what a reader owes them."""

import json
import re
import resource
from contextlib import contextmanager, suppress

import psutil
from hypothesis import strategies as st

_BYTES = [
    *(bytes([byte]) for byte in b"\"',;:\t\r\n\0\xff[]{}()<&*- "),
    *(b"", b"-1", b"9" * 30, b"inf", b"None", b"\\ud83d", b"$T$", b"####", b"[" * 300, b"-" * 9000),
]
_VALUES = [None, True, -1, 1.5, 10**400, float("nan"), "", "5", "a \ud83d", [], {}, [[]], {"a": 1}]


def _slots(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _slots(value[key])


@st.composite
def damaged(draw, data):
    """Swap or drop a value of JSON, or else a word or some bytes, or cut the file short."""
    rng, records = draw(st.randoms(use_true_random=True)), None
    with suppress(ValueError):
        records = [json.loads(line) for line in data.splitlines()]
    if records and rng.random() < 0.8:
        parent, key = rng.choice(list(_slots(records)))
        parent[key] = rng.choice(_VALUES)
        if rng.random() < 0.15:
            del parent[key]
        return "\n".join(map(json.dumps, records)).encode()
    offset = rng.randrange(len(data))
    word = rng.choice(list(re.finditer(rb"\w+", data))).span()
    start, end = rng.choice(
        [
            word,
            word,
            (offset, offset),
            (offset, offset + 1),
            (offset, offset + 1),
            (offset, len(data)),
        ]
    )
    return data[:start] + rng.choice([rng.choice(_BYTES), rng.randbytes(1)]) + data[end:]


@contextmanager
def capped():
    """Allow 3 GB more of address space, much of which allocators reserve and never use."""
    before = resource.getrlimit(resource.RLIMIT_AS)
    with suppress(ValueError):  # A lower limit is already set.
        cap = psutil.Process().memory_info().vms + 3 * 2**30
        resource.setrlimit(resource.RLIMIT_AS, (cap, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


@contextmanager
def result_or_message(name):
    """Allow only a refusal that names the file, and that is not a slip of ours passed on."""
    try:
        with capped():
            yield
    except ValueError as error:
        assert name in str(error)
        slips = TypeError, AttributeError, KeyError, IndexError, MemoryError, RecursionError
        assert type(error.__cause__) not in slips or re.search(r"(line|record) \d", str(error))
