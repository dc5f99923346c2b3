"""From a path, or standard input, to the tables in it."""

import gzip
import json
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path, PurePath
from typing import IO, cast

from .delimited import read_delimited
from .structured import load_json, read_json, read_json_lines, read_parquet, read_workbook
from .table import IsName, Row, Table
from .text import NotTextError, Opener, find_encoding, opener, read_lines

MOST_FILES = 100_000
"""In an archive, and the archives in it."""

_DEEPEST_PACKING = 3
_SMALL = 1_000_000  # Bytes.
_OFFICE_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_GZIP, _ZIP, _PARQUET, _OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0"


def open_tables(path: Path, is_name: IsName, resources: ExitStack) -> list[Table]:
    """Return the tables of a file ("-" is standard input), readable until `resources` closes.

    The content tells the format. The name only tells a one-column table from plain lines.
    """
    name = "standard input" if str(path) == "-" else str(path)
    if path.is_dir():
        raise ValueError(f"{name} is a folder. Name the files in it, as in {path / '*'}.")
    open_bytes = opener(path)
    if str(path) == "-" or not path.is_file():  # Finding the layout takes more than one pass.
        open_bytes = _copy(
            (lambda: sys.stdin.buffer) if str(path) == "-" else open_bytes, resources
        )
    with wrap_read_errors(name):
        files = list(islice(_unpack(name, open_bytes, resources, 0), MOST_FILES + 1))
        if len(files) > MOST_FILES:
            raise ValueError(f"it holds over {MOST_FILES:,} files; put their texts in one")
    tables: list[Table] = []
    others = 0
    for member, open_member, magic in files:
        with wrap_read_errors(member):
            try:
                tables += _read(member, open_member, magic, is_name)
            except NotTextError:  # It may be a picture, packed beside the reviews.
                if (others := others + 1) == len(files):
                    raise
                tables.append(Table(member, lambda: iter(())))
    return [table._replace(rows=partial(_named_rows, table), file=name) for table in tables]


def read_rows(path: Path, is_name: IsName) -> Iterator[Row]:
    """Yield the rows of all the tables of a file."""
    with ExitStack() as resources:
        for table in open_tables(path, is_name, resources):
            yield from table.rows()


@contextmanager
def wrap_read_errors(name: str) -> Iterator[None]:
    """Turn any failure to read into a ValueError that names the file."""
    try:
        yield
    except Exception as error:  # Each codec and format raises its own kinds on damaged data.
        if str(error).startswith("Cannot read "):
            raise
        cause = str(error).rstrip(".") or type(error).__name__
        raise ValueError(f"Cannot read {name}: {cause}.") from error


def _named_rows(table: Table) -> Iterator[Row]:
    with wrap_read_errors(table.name):
        yield from table.rows()


def _copy(open_bytes: Opener, resources: ExitStack) -> Opener:
    path = Path(resources.enter_context(tempfile.TemporaryDirectory())) / "input"
    with open_bytes() as source, path.open("wb") as target:
        shutil.copyfileobj(source, target)
    return opener(path)


@contextmanager
def _gunzip(open_bytes: Opener) -> Iterator[IO[bytes]]:
    with open_bytes() as packed, gzip.GzipFile(fileobj=packed) as stream:
        yield cast(IO[bytes], stream)


def _unpack(
    name: str, open_bytes: Opener, resources: ExitStack, depth: int
) -> Iterator[tuple[str, Opener, bytes]]:
    """Yield each innermost file's name, opener and first bytes."""
    if depth > _DEEPEST_PACKING:
        raise ValueError(f"it is packed more than {_DEEPEST_PACKING} times over")
    with open_bytes() as stream:
        magic = stream.read(4)
        is_slow = depth and magic in (_ZIP, _PARQUET) and len(stream.read(_SMALL)) == _SMALL
    if is_slow:  # Each seek back would unpack it from the start.
        open_bytes = _copy(open_bytes, resources)
    archive = zipfile.ZipFile(resources.enter_context(open_bytes())) if magic == _ZIP else None
    if magic.startswith(_GZIP):
        yield from _unpack(name, partial(_gunzip, open_bytes), resources, depth + 1)
    elif archive and _OFFICE_PARTS.isdisjoint(archive.namelist()):
        for member in archive.namelist():
            if not member.endswith("/") and not any(
                part.startswith((".", "__MACOSX")) for part in PurePath(member).parts
            ):
                open_member = partial(archive.open, member)
                yield from _unpack(f"{name}:{member}", open_member, resources, depth + 1)
    else:
        yield name, open_bytes, magic


def _read(name: str, open_bytes: Opener, magic: bytes, is_name: IsName) -> list[Table]:
    if magic in (_ZIP, _OLD_EXCEL):
        return list(read_workbook(name, open_bytes, is_name))
    if magic == _PARQUET:
        return [read_parquet(name, open_bytes)]
    return [_read_text(name, open_bytes, is_name)]


def _read_text(name: str, open_bytes: Opener, is_name: IsName) -> Table:
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    encoding = find_encoding(open_bytes)
    lines = partial(read_lines, open_bytes, encoding)
    with open_bytes() as stream:
        start = "".join(stream.read(1000).decode(encoding, "ignore").split())
    if suffix in (".jsonl", ".ndjson") and (not start.startswith("[{") or _is_json_lines(lines())):
        return read_json_lines(name, lines)
    if suffix == ".json" or start.startswith(('{"', "[{", '["')):
        if start.startswith("{") and _is_json_lines(lines()):
            return read_json_lines(name, lines)
        return read_json(name, load_json(open_bytes, encoding), is_name)
    return read_delimited(name, lines, is_name, is_table_file=suffix in (".csv", ".tsv", ".tab"))


def _is_json_lines(lines: Iterator[str]) -> bool:
    try:
        first, _ = islice(filter(str.strip, lines), 2)
        json.loads(first)
    except (ValueError, RecursionError):
        return False
    return True
