"""Bytes to lines of text."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO

import chardet

Opener = Callable[[], AbstractContextManager[IO[bytes]]]
Lines = Callable[[], Iterator[str]]

LONGEST_LINE = 10_000_000
"""Characters. A longer line is refused, as it cannot be a row of reviews."""

_EVIDENCE = 100_000  # Bytes.
_NEIGHBOURS = ("cp1250", "cp1254")  # Central European and Turkish, which pass for Windows-1252.
_UNDECODED = re.compile("[\udc80-\udcff]")
_HALF_EMOJI = re.compile("[\ud800-\udfff]")


def replace_surrogates(text: str) -> str:
    """Replace each half of an emoji, which JSON can hold and UTF-8 cannot. Offsets stay."""
    return text if text.isascii() else _HALF_EMOJI.sub("\ufffd", text)


def opener(path: Path) -> Opener:
    """Return a function that opens the file afresh."""
    return lambda: path.open("rb")


def read_text_file(path: Path) -> Iterator[str]:
    """Yield the lines of a file that is neither packed nor a table."""
    return read_lines(opener(path), find_encoding(opener(path)))


class NotTextError(ValueError):
    """The file is a picture, a PDF or the like."""


def find_encoding(open_bytes: Opener) -> str:
    """Name a file's encoding: UTF-8, UTF-16 or Windows-1252. Any other is refused.

    The evidence is its start and the lines that are not ASCII, however late those come.
    """
    with open_bytes() as stream:
        evidence = stream.read(4096) + stream.readline(LONGEST_LINE)
        is_wide = b"\0" in evidence
        while not is_wide and len(evidence) < _EVIDENCE and (line := stream.readline(LONGEST_LINE)):
            if not line.isascii():
                evidence += line
    # A few stray bytes must not make all the other quotes and accents of a UTF-8 file gibberish.
    text = evidence.decode("utf-8", "replace")
    if 2 * text.count("\ufffd") < len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8-sig"
    encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
    accents = evidence.translate(None, bytes(range(128)))
    encodings += _NEIGHBOURS if len(accents) > 3 else []  # Fewer cannot tell them apart.
    encodings += [] if b"\r\n" in evidence else ["mac-roman"]  # A Mac does not end lines so.
    encoding = chardet.detect(
        evidence,
        max_bytes=len(evidence) + 1,
        include_encodings=encodings,
        no_match_encoding="utf-8",
    )["encoding"]
    if encoding is None:
        raise NotTextError("it is not text, nor a table in a known format")
    name = codecs.lookup(encoding).name
    if name in _NEIGHBOURS and accents.decode(name, "replace") == accents.decode("1252", "replace"):
        encoding = name = "cp1252"
    is_mostly_accents = len(accents) > 0.3 * len(evidence) and len(set(accents)) > 12
    is_not_latin = is_mostly_accents and "16" not in name
    if is_not_latin or name in _NEIGHBOURS:
        likely = chardet.detect(evidence)["encoding"] if is_not_latin else encoding
        raise ValueError(
            f"its encoding seems to be {likely}; save it as UTF-8, or use `analyze --encoding`"
        )
    # A few accents cannot tell these two apart, so what may be the rare one is never guessed.
    has_mac_endings = evidence.count(b"\r") > evidence.count(b"\n") and b"\r\n" not in evidence
    if accents and (name == "mac-roman" or (name == "cp1252" and has_mac_endings)):
        raise ValueError(
            "its encoding could be Mac Roman or Windows-1252; save it as UTF-8, or use `analyze "
            "--encoding` with mac-roman or cp1252"
        )
    return encoding


def read_lines(open_bytes: Opener, encoding: str) -> Iterator[str]:
    """Yield lines with their endings as they are."""
    with (
        open_bytes() as raw,
        io.TextIOWrapper(raw, encoding, "surrogateescape", newline="") as stream,
    ):
        for number, line in enumerate(iter(lambda: stream.readline(LONGEST_LINE + 1), ""), 1):
            if len(line) > LONGEST_LINE:
                raise ValueError(f"line {number} is over {LONGEST_LINE:,} characters long")
            if not line.isascii() and _UNDECODED.search(line):
                raise ValueError(f"line {number} is not in the encoding of the rest ({encoding})")
            yield line
