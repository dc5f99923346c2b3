"""What the commands share: messages, and reading texts."""

import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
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
    from ..reviews.columns import Wanted
    from ..reviews.sources import choose_sources, read_texts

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
