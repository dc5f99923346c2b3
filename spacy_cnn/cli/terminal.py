"""What the commands share: messages, and guarding the user's files."""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from tqdm import tqdm


def say(message: str) -> None:
    """Write to standard error, clear of any progress bar. Users' text cannot steer the terminal."""
    tqdm.write(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", message), file=sys.stderr)


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse to write over an input, or two results to one file."""
    written = [path for path in outputs if path is not None]
    read = [os.fstat(0) if str(path) == "-" else path.stat() for path in inputs if path is not None]
    for path in written:
        if path.is_dir():
            raise ValueError(f"{path} is a folder. Give the name of a file to write.")
        if not next(folder for folder in path.absolute().parents if folder.exists()).is_dir():
            raise ValueError(f"Cannot write {path}: part of its path is a file.")
        if path.is_file() and any(os.path.samestat(path.stat(), status) for status in read):
            raise ValueError(f"{path} is also an input. Write the result to another file.")
    if len({path.resolve() for path in written}) < len(written):
        raise ValueError("Two results would go to the same file. Give each its own.")
