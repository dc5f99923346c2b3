"""The formats that can be read by name, with no options."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ..files.sources import read_rows, wrap_read_errors
from ..files.table import Row
from ..files.text import read_text_file
from .analysed import read_analysed
from .judgements import Labelled, clean_record
from .public_corpora import parse_dmaste, parse_hu_liu, parse_m_absa, read_semeval, read_tsa_md
from .values import LONGEST_RECORD, locate_errors


def _read_lines(parse: Callable[[str], Labelled | None], path: Path) -> Iterator[Labelled]:
    for number, line in enumerate(read_text_file(path), 1):
        with locate_errors(f"line {number}"):
            if len(line) > LONGEST_RECORD:
                raise ValueError(f"it is over {LONGEST_RECORD:,} characters long")
            if line.strip() and (record := parse(line)):
                yield clean_record(record)


def _read_records(
    read: Callable[[list[Row]], Iterator[Labelled]], path: Path
) -> Iterator[Labelled]:
    rows = list(read_rows(path, lambda name: name == "text"))
    for row in rows:
        if row.error:
            raise ValueError(f"line {row.line} {row.error}")
    return read(rows)


READERS: dict[str, Callable[[Path], Iterator[Labelled]]] = {
    "semeval": read_semeval,
    "dmaste": partial(_read_lines, parse_dmaste),
    "m_absa": partial(_read_lines, parse_m_absa),
    "hu_liu": partial(_read_lines, parse_hu_liu),
    "tsa_md": partial(_read_records, read_tsa_md),
    "jsonl": partial(_read_records, read_analysed),
}


def read_labelled(path: Path, format: str) -> list[Labelled]:
    """Read a file in one of the formats of `READERS`. An error names the line or record."""
    if format not in READERS:
        raise ValueError(f"Unknown format {format!r}. Choose one of: {', '.join(READERS)}.")
    with wrap_read_errors(f"{path} as {format}"):
        return list(READERS[format](path))
