"""Bytes to lines of text."""

import io
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO

import chardet

Opener = Callable[[], IO[bytes]]

LONGEST_LINE = 10_000_000
"""Characters. A longer line is refused, as it cannot be a row of reviews."""

_UNDECODED = re.compile("[\udc80-\udcff]")


def opener(path: Path) -> Opener:
    """Return a function that opens the file afresh."""
    return lambda: path.open("rb")


def read_text_file(path: Path) -> Iterator[str]:
    """Yield the lines of a file that is neither packed nor a table."""
    return read_lines(opener(path), find_encoding(opener(path)))


def find_encoding(open_bytes: Opener) -> str:
    """Name a file's encoding: UTF-8, UTF-16 or Windows-1252.

    The evidence is its start and the lines that are not ASCII, however late those come.
    """
    with open_bytes() as stream:
        start = stream.read(4096) + stream.readline(LONGEST_LINE)
        lines = iter(lambda: stream.readline(LONGEST_LINE), b"")
        rest = () if b"\0" in start else islice((line for line in lines if not line.isascii()), 500)
        evidence = b"".join(chain([start], rest))
    encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
    encoding = chardet.detect(
        evidence,
        max_bytes=len(evidence) + 1,
        include_encodings=encodings,
        no_match_encoding="utf-8",
    )["encoding"]
    if encoding is None:
        raise ValueError("it is not text, nor a table in a known format")
    # A few stray bytes must not make all the other quotes and accents of a UTF-8 file gibberish.
    letters = [letter for letter in evidence.decode("utf-8", "replace") if not letter.isascii()]
    return "utf-8-sig" if 2 * letters.count("\ufffd") < len(letters) else encoding


def read_lines(open_bytes: Opener, encoding: str) -> Iterator[str]:
    """Yield lines with their endings as they are."""
    with io.TextIOWrapper(open_bytes(), encoding, "surrogateescape", newline="") as stream:
        for number, line in enumerate(iter(lambda: stream.readline(LONGEST_LINE + 1), ""), 1):
            if len(line) > LONGEST_LINE:
                raise ValueError(f"line {number} is over {LONGEST_LINE:,} characters long")
            if not line.isascii() and _UNDECODED.search(line):
                raise ValueError(f"line {number} is not in the encoding of the rest ({encoding})")
            yield line
