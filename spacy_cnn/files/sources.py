"""From a path, or standard input, to the tables in it."""

import bz2
import codecs
import gzip
import json
import lzma
import re
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from .delimited import read_delimited
from .nested import follow
from .structured import (
    document_table,
    parse_json,
    parse_xml,
    read_document,
    read_json_lines,
    unnested_table,
)
from .table import IsName, ReadOptions, Row, Table, unread_table
from .text import NotTextError, Opener, find_encoding, opener, read_lines

MOST_FILES = 100_000
"""In an archive, and the archives in it."""

_DEEPEST_PACKING = 3
_SMALL = 1_000_000  # Bytes.
_OFFICE_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_ZIP, _PARQUET, _OLD_EXCEL = b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0"
_COMPRESSED: dict[bytes, Callable] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_UNSUPPORTED = {
    rb"%PDF-": "a PDF",
    rb"(?s).{257}ustar(\0|  \0)": "a tar archive",
    rb"7z\xbc\xaf": "a 7z archive",
    rb"Rar!\x1a": "a RAR archive",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard",
}
_EXCEL_XML = "urn:schemas-microsoft-com:office:spreadsheet"
_FIND_ALL = ReadOptions()


class _File(NamedTuple):
    """A file that is not itself packed, though it may lie in an archive."""

    name: str
    open_bytes: Opener
    start: bytes
    size_on_disk: int
    """That of the outermost file."""


def open_tables(
    path: Path, is_name: IsName, resources: ExitStack, options: ReadOptions = _FIND_ALL
) -> list[Table]:
    """Return the tables of a file ("-" is standard input), readable until `resources` closes.

    The content tells the format. The name only tells a one-column table from plain lines.
    """
    name = "standard input" if str(path) == "-" else str(path)
    if path.is_dir():
        raise ValueError(f"{name} is a folder. Name the files in it, as in {path / '*'}.")
    if str(path) == "-":  # Finding the layout takes more than one pass.
        path = _copy(lambda: sys.stdin.buffer, resources)
    elif not path.is_file():
        path = _copy(opener(path), resources)
    with wrap_read_errors(name):
        unpacked = _unpack(_File(name, opener(path), b"", path.stat().st_size), resources, 0)
        files = list(islice(unpacked, MOST_FILES + 1))
        if len(files) > MOST_FILES:
            raise ValueError(f"it holds over {MOST_FILES:,} files; put their texts in one")
    tables: list[Table] = []
    not_text = 0
    for file in files:
        with wrap_read_errors(file.name):
            try:
                tables += _read(file, is_name, options)
            except NotTextError:  # It may be a picture, packed beside the reviews.
                if (not_text := not_text + 1) == len(files):
                    raise
                tables.append(unread_table(file.name, "it is not text"))
    if options.records:
        tables = [unnested_table(table, options.records) for table in tables]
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


def _copy(open_bytes: Opener, resources: ExitStack) -> Path:
    # Windows cannot remove a file that an unfinished pass still has open.
    folder = resources.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
    path = Path(folder) / "input"
    with open_bytes() as source, path.open("wb") as target:
        shutil.copyfileobj(source, target)
    return path


@contextmanager
def _decompress(open_compressed: Callable, open_bytes: Opener) -> Iterator[IO[bytes]]:
    with open_bytes() as packed, open_compressed(packed, "rb") as stream:
        yield stream


def _unpack(file: _File, resources: ExitStack, depth: int) -> Iterator[_File]:
    """Yield the innermost files, with their first bytes."""
    if depth > _DEEPEST_PACKING:
        raise ValueError(f"it is packed more than {_DEEPEST_PACKING} times over")
    with file.open_bytes() as stream:
        file = file._replace(start=stream.read(300))
        needs_seeking = file.start.startswith((_ZIP, _PARQUET))
        is_slow = depth and needs_seeking and len(stream.read(_SMALL)) == _SMALL
    if is_slow:  # Each seek back would unpack it from the start.
        file = file._replace(open_bytes=opener(_copy(file.open_bytes, resources)))
    for signature, open_compressed in _COMPRESSED.items():
        if re.match(signature, file.start):
            open_inner = partial(_decompress, open_compressed, file.open_bytes)
            yield from _unpack(file._replace(open_bytes=open_inner), resources, depth + 1)
            return
    is_zip = file.start.startswith(_ZIP)
    archive = zipfile.ZipFile(resources.enter_context(file.open_bytes())) if is_zip else None
    if not archive or not _OFFICE_PARTS.isdisjoint(archive.namelist()):
        yield file
        return
    for member in archive.infolist():
        parts = PurePath(member.filename).parts
        if member.is_dir() or any(part.startswith((".", "__MACOSX")) for part in parts):
            continue
        if member.flag_bits & 1:
            raise ValueError("it has a password; unpack it first")
        name, open_member = f"{file.name}:{member.filename}", partial(archive.open, member)
        yield from _unpack(file._replace(name=name, open_bytes=open_member), resources, depth + 1)


def _read(file: _File, is_name: IsName, options: ReadOptions) -> list[Table]:
    if file.start.startswith((_ZIP, _OLD_EXCEL)):
        from .workbook import read_workbook

        sheets = read_workbook(
            file.name, file.open_bytes, file.size_on_disk, is_name, options.header_row
        )
        return list(sheets)
    if file.start.startswith(_PARQUET):
        from .parquet import read_parquet  # PyArrow is slow to import.

        return [read_parquet(file.name, file.open_bytes)]
    for signature, description in _UNSUPPORTED.items():
        if re.match(signature, file.start):
            raise NotTextError(f"it is {description}, which cannot be read")
    encoding = codecs.lookup(options.encoding or find_encoding(file.open_bytes)).name
    return [_read_text(file, "utf-8-sig" if encoding == "utf-8" else encoding, is_name, options)]


def _read_text(file: _File, encoding: str, is_name: IsName, options: ReadOptions) -> Table:
    name = file.name
    suffix = PurePath(re.sub(r"(\.(gz|bz2|xz))+$", "", name.lower())).suffix
    lines = partial(read_lines, file.open_bytes, encoding)
    with file.open_bytes() as stream:
        start = "".join(stream.read(1000).decode(encoding, "ignore").split())
    if (suffix == ".xls" and start.startswith("<")) or _EXCEL_XML in start:
        raise ValueError("it is a web page or XML that Excel opens; save it from Excel as .xlsx")
    if suffix in (".jsonl", ".ndjson") and (not start.startswith("[{") or _is_json_lines(lines())):
        return read_json_lines(name, lines)
    if suffix == ".json" or start.startswith(('{"', "[{", '["')):
        if start.startswith("{") and _is_json_lines(lines()):
            return read_json_lines(name, lines)
        document = parse_json(read_document(file.open_bytes, file.size_on_disk).decode(encoding))
    elif suffix == ".xml" or start.startswith("<?xml") or _has_elements(start, lines()):
        document = parse_xml(read_document(file.open_bytes, file.size_on_disk))
    else:
        is_table_file = suffix in (".csv", ".tsv", ".tab")
        return read_delimited(name, lines, is_name, options.header_row, is_table_file=is_table_file)
    # A path starts from the top or, if it is not there, from the rows that are found.
    path = options.records
    if path and isinstance(document, dict) and follow(document, path.split(".")[0]) is not None:
        document = [document]
    return document_table(name, document, is_name, options.header_row)


def _has_elements(start: str, lines: Iterator[str]) -> bool:
    """Tell XML from reviews in HTML, where no line is only a tag."""
    first = islice(lines, 3) if start.startswith("<") else ()
    return any(re.fullmatch(r"<(?!br\b)\w[^<>]*>", line.strip()) for line in first)


def _is_json_lines(lines: Iterator[str]) -> bool:
    try:
        first, _ = islice(filter(str.strip, lines), 2)
        json.loads(first)
    except (ValueError, RecursionError):
        return False
    return True
