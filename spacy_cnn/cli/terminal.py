"""What the commands share: messages, and guarding the user's files."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tqdm import tqdm

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def show(line: str) -> None:
    """Write a line of results. Users' text cannot steer the terminal, or start another line."""
    tqdm.write(_CONTROLS.sub(" ", line.replace("\n", " ")), file=sys.stdout)
    sys.stdout.flush()  # A program that pipes in a query may wait for its answer.


@contextmanager
def open_texts(path: Path, text_column: str | None) -> Iterator[Iterator[str]]:
    """Read the texts of a .spacy file, or of any file that `analyze` reads."""
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    from ..files.sources import open_tables, wrap_read_errors
    from ..reviews.analysis import choose_sources, read_texts
    from ..reviews.columns import Wanted

    with ExitStack() as resources:
        if path.suffix == ".spacy":
            with wrap_read_errors(str(path)):
                docs = DocBin().from_disk(path)
            yield (doc.text for doc in docs.get_docs(Vocab()))
        else:
            wanted = Wanted(text_column)
            tables = open_tables(path, wanted.is_text_name, resources)
            yield read_texts(choose_sources(tables, wanted, say))


def say(message: str) -> None:
    """Write to standard error, clear of any progress bar. Users' text cannot steer the terminal."""
    tqdm.write(_CONTROLS.sub(" ", message), file=sys.stderr)


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work, to write where one cannot, over an input, or twice to one file."""
    written = [path for path in outputs if path is not None]
    read = [os.fstat(0) if str(path) == "-" else path.stat() for path in inputs if path is not None]
    for path in written:
        with suppress(FileNotFoundError, NotADirectoryError):
            path.stat()  # Names a loop of links.
        if path.is_dir():
            raise ValueError(f"{path} is a folder. Give the name of a file to write.")
        folder = next(folder for folder in path.resolve().parents if folder.exists())
        is_stream = path.exists() and not path.is_file()
        if not folder.is_dir():
            raise ValueError(f"Cannot write {path}: part of its path is a file.")
        if not is_stream and not os.access(folder, os.W_OK):
            raise ValueError(f"Cannot write {path}: its folder is read-only.")
        if path.is_file() and any(os.path.samestat(path.stat(), status) for status in read):
            raise ValueError(f"{path} is also an input. Write the result to another file.")
        if path.is_file():
            _check_replaceable(path)
    names = [str(path.resolve()) for path in written]
    ignores_case = sys.platform in ("win32", "darwin")
    if len({name.casefold() if ignores_case else name for name in names}) < len(names):
        raise ValueError("Two results would go to the same file. Give each its own.")


def _check_replaceable(path: Path) -> None:
    """Windows cannot replace a file that Excel has open, which would show only at the end."""
    try:
        os.close(os.open(path, os.O_WRONLY))
    except PermissionError:
        raise ValueError(
            f"Cannot write {path}: it is read-only, or open in another program."
        ) from None
