"""From a path, or standard input, to the tables in it."""

import gzip
import json
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path, PurePath
from typing import IO, cast

from .delimited import read_delimited
from .structured import load_json, read_json, read_json_lines, read_parquet, read_workbook
from .table import IsName, Row, Table
from .text import Opener, find_encoding, opener, read_lines

_DEEPEST_PACKING = 3
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def open_tables(path: Path, is_name: IsName, resources: ExitStack) -> list[Table]:
    """Return the tables of a file ("-" is standard input), readable until `resources` closes.

    The content tells the format. The name only tells a one-column table from plain lines.
    """
    name = "standard input" if str(path) == "-" else str(path)
    if path.is_dir():
        raise ValueError(f"{name} is a folder. Name the files in it, as in {path / '*'}.")
    if str(path) == "-" or not path.is_file():  # Finding the layout takes more than one pass.
        copy = Path(resources.enter_context(tempfile.TemporaryDirectory())) / "input"
        with (
            sys.stdin.buffer if str(path) == "-" else path.open("rb") as source,
            copy.open("wb") as target,
        ):
            shutil.copyfileobj(source, target)
        path = copy
    with naming(name):
        tables = list(_unpack(name, opener(path), is_name, resources, 0))
    return [table._replace(rows=partial(_named_rows, table), file=name) for table in tables]


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Turn any failure to read into a ValueError that names the file."""
    try:
        yield
    except (
        ValueError,
        KeyError,
        EOFError,
        OSError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise ValueError(f"Cannot read {name}: {error}.") from error


def _named_rows(table: Table) -> Iterator[Row]:
    with naming(table.name):
        yield from table.rows()


def _unpack(
    name: str, open_bytes: Opener, is_name: IsName, resources: ExitStack, depth: int
) -> Iterator[Table]:
    if depth > _DEEPEST_PACKING:
        raise ValueError(f"it is packed more than {_DEEPEST_PACKING} times over")
    with open_bytes() as stream:
        magic = stream.read(4)
    if magic[:2] == b"\x1f\x8b":
        yield from _unpack(
            name,
            lambda: cast(IO[bytes], gzip.GzipFile(fileobj=resources.enter_context(open_bytes()))),
            is_name,
            resources,
            depth + 1,
        )
    elif magic == b"PAR1":
        yield read_parquet(name, open_bytes)
    elif magic == b"\xd0\xcf\x11\xe0":
        yield from read_workbook(name, open_bytes, is_name)
    elif magic == b"PK\x03\x04":
        archive = zipfile.ZipFile(resources.enter_context(open_bytes()))
        if _WORKBOOK_PARTS & set(archive.namelist()):
            yield from read_workbook(name, open_bytes, is_name)
            return
        for member in archive.namelist():
            if not member.endswith("/") and not any(
                part.startswith((".", "__MACOSX")) for part in PurePath(member).parts
            ):
                yield from _unpack(
                    f"{name}:{member}", partial(archive.open, member), is_name, resources, depth + 1
                )
    else:
        yield _read_text(name, open_bytes, is_name)


def _read_text(name: str, open_bytes: Opener, is_name: IsName) -> Table:
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    encoding = find_encoding(open_bytes)
    lines = partial(read_lines, open_bytes, encoding)
    if suffix in (".jsonl", ".ndjson"):
        return read_json_lines(name, lines)
    with open_bytes() as stream:
        start = "".join(stream.read(1000).decode(encoding, "ignore").split())
    if suffix == ".json" or start.startswith(('{"', "[{", '["')):
        if start.startswith("{") and _is_json_lines(lines()):
            return read_json_lines(name, lines)
        return read_json(name, load_json(open_bytes, encoding), is_name)
    return read_delimited(name, lines, is_name, surely=suffix in (".csv", ".tsv", ".tab"))


def _is_json_lines(lines: Iterator[str]) -> bool:
    try:
        first, _ = islice(filter(str.strip, lines), 2)
        json.loads(first)
    except (ValueError, RecursionError):
        return False
    return True
