"""Reading a table of facts from a file."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..files.sources import open_tables
from ..files.table import Row, Table, is_blank, normalize_name

_ENDS = (("subject", "object"), ("head", "tail"), ("entity", "value"), ("source", "target"))
"""The pairs of names for a fact's two ends, the surest first."""

_RELATIONS = ("relation", "predicate", "relationship", "property", "attribute")
_KNOWN_NAMES = {*_RELATIONS, *(name for pair in _ENDS for name in pair)}


class Fact(NamedTuple):
    """One row of the table."""

    subject: str
    relation: str
    object: str


def read_facts(path: Path) -> list[Fact]:
    """Read a table of subject, relation and object: in that order, unless a header names them."""
    with ExitStack() as resources:
        tables = open_tables(path, _is_known_name, resources)
        return [fact for table in tables for fact in _read_table(table)]


def _read_table(table: Table) -> Iterator[Fact]:
    rows = list(table.rows())
    known_names = sum(_is_known_name(str(cell)) for cell in table.header)
    # With an entity in each row and a relation in each column, the second column never repeats.
    second_cells = {str(list(row.fields.values())[1:2]) for row in rows}
    is_wide = bool(table.header) and not known_names and 3 < len(rows) == len(second_cells)
    # A fact that holds a word such as "value" would turn those above it into titles.
    if is_wide or (table.titles and known_names == 1):
        raise ValueError(f"{table.name}: name the columns subject, relation and object.")
    if table.header and known_names < 2:  # What was taken for the header is a fact.
        rows.insert(0, Row(1, {str(i): cell for i, cell in enumerate(table.header)}))
    choose_columns = cache(_choose_columns)
    for row in rows:
        columns = choose_columns(tuple(row.fields))
        if columns is None and len(row.fields) > 3 and not row.error:
            raise ValueError(f"{table.name}: name the columns subject, relation and object.")
        cells: list[Any] = [row.fields[name] for name in columns or ()]
        if row.error or not cells or any(map(is_blank, cells)):
            problem = row.error or "needs a subject, a relation and an object"
            raise ValueError(f"{table.name}, line {row.line}: {problem}.")
        yield Fact(*(str(cell).strip() for cell in cells))


def _choose_columns(names: Sequence[str]) -> list[str] | None:
    """Return the columns of the subject, the relation and the object, if that is clear."""
    by_key = {normalize_name(name): name for name in reversed(names)}
    ends = next(([pair] for pair in _ENDS if by_key.keys() >= set(pair)), None)
    if ends is None:  # Without a target, the source of a wider table is where a fact came from.
        ends = list(_ENDS if len(names) == 3 else _ENDS[:-1])
    choices = [[pair[0] for pair in ends], _RELATIONS, [pair[1] for pair in ends]]
    chosen = [next((by_key[key] for key in keys if key in by_key), None) for keys in choices]
    others = [name for name in names if name not in chosen]
    if None not in chosen or (len(names) == 3 and chosen.count(None) == 1):
        return [others[0] if name is None else name for name in chosen]
    return list(names) if len(names) == 3 else None


def _is_known_name(name: str) -> bool:
    return normalize_name(name) in _KNOWN_NAMES
