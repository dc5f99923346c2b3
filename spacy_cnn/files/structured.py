"""JSON Lines, and documents in JSON or XML."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any
from xml.etree import ElementTree

from .grid import held_table
from .nested import flatten, unnest
from .table import HEAD_ROWS, IsName, Row, Table, make_row
from .text import Lines, Opener

LARGEST_DOCUMENT = 500_000_000
"""Bytes, unpacked. A document is read into memory, where JSON Lines streams."""

DEEPEST = 100

_NOT_SPACE = re.compile(r"\S")
_NESTING = {dict, list}
_STATUS_KEYS = {"message", "description"}
_ENVELOPE_KEYS = {"data", "items", "results", "records", "rows", "entry"}
_GREATEST_EXPANSION = 100
_SMALL_DOCUMENT = 10_000_000  # Bytes. Parsed, a document can take 30 times its size.


def read_json_lines(name: str, lines: Lines) -> Table:
    """Read one JSON object, or string, a line."""

    def rows() -> Iterator[Row]:
        for number, line in enumerate(lines(), 1):
            try:
                if line.strip():
                    yield _to_row(number, json.loads(line))
            except (ValueError, RecursionError) as error:
                cause = f"is not JSON ({getattr(error, 'msg', error)})"
                yield Row(number, {"raw": line.rstrip("\r\n")}, cause)

    return Table(name, rows)


def read_document(open_bytes: Opener, size_on_disk: int) -> bytes:
    """Return a document's bytes, unless they are too many to parse."""
    limit = min(max(_GREATEST_EXPANSION * size_on_disk, _SMALL_DOCUMENT), LARGEST_DOCUMENT)
    with open_bytes() as stream:
        data = stream.read(limit + 1)
    if len(data) > limit:
        raise ValueError(
            f"it is a document of over {limit:,} bytes"
            + (f", packed into {size_on_disk:,}" if size_on_disk < limit else "")
            + "; save it as JSON Lines, which has no limit"
        )
    return data


def parse_json(text: str) -> Any:
    """Parse a JSON document. Several in a row, as jq prints them, make a list."""
    decode, documents, end = json.JSONDecoder().raw_decode, list[Any](), 0
    try:
        while (start := _NOT_SPACE.search(text, end)) or not documents:
            document, end = decode(text, start.start() if start else end)
            documents.append(document)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON ({error})") from None
    except RecursionError:
        raise ValueError(f"its JSON is nested over {DEEPEST} deep") from None
    return documents if len(documents) > 1 else documents[0]


def parse_xml(data: bytes) -> Any:
    """Parse XML into what JSON would hold: a repeated tag is a list, and attributes are fields."""
    try:
        return _from_element(ElementTree.fromstring(data), 0)
    except ElementTree.ParseError as error:
        raise ValueError(f"it is not well-formed XML ({error})") from None


def document_table(name: str, document: Any, is_name: IsName, header_row: int | None) -> Table:
    """Make a table of a list of records, wherever it is in the document, or of pandas' layouts.

    A list of lists holds pages of records, or else rows of cells.
    """
    records = _find_records(document, is_name) if isinstance(document, dict) else document
    if not isinstance(records, list):
        records = [records]
    if records and all(isinstance(item, list) for item in records):
        kinds = set(map(type, chain.from_iterable(records)))
        if kinds == {dict}:
            records = list(chain.from_iterable(records))
        elif _NESTING.isdisjoint(kinds):
            grid = [["" if cell is None else cell for cell in cells] for cells in records]
            return held_table(name, grid, is_name, header_row)
    return Table(name, lambda: (_to_row(number, item) for number, item in enumerate(records, 1)))


def unnested_table(table: Table, path: str) -> Table:
    """Make a table of the records that a path leads to in each row of another."""

    def rows() -> Iterator[Row]:
        is_empty = True
        for row in table.rows():
            if row.error:
                yield row
            for record in () if row.error else unnest(row.fields, path):
                is_empty = False
                yield _to_row(row.line, record)
        if is_empty:
            raise ValueError(f"it has no records at {path!r}")

    return table._replace(rows=rows)


def _find_records(document: dict[str, Any], is_name: IsName) -> Any:
    if by_row := _transpose(document):
        return by_row
    values = list(document.values())
    if len(values) > 1 and all(
        isinstance(item, dict) and _has_text(item, is_name) for item in values
    ):
        return values  # Records under their ids.
    lists = {
        path: value
        for path, value in flatten(document).items()
        if isinstance(value, list) and value and isinstance(value[0], dict | str | list)
    }
    lists = {path: items for path, items in lists.items() if type(items[0]) is not list} or lists
    with_text = [
        path
        for path, items in lists.items()
        if any(isinstance(item, dict) and _has_text(item, is_name) for item in items[:HEAD_ROWS])
    ]
    named = [path for path in lists if is_name(path.rpartition(".")[2])]
    paths = [path for path in named if path in with_text]
    enveloped = [path for path in lists if path.rpartition(".")[2].lower() in _ENVELOPE_KEYS]
    text_keys = {key for key, value in document.items() if is_name(key) and type(value) is str}
    # One review may have lists too, but an API's "message" beside its list is no review.
    if text_keys <= _STATUS_KEYS:
        paths = paths or with_text or ([] if text_keys else named)
    paths = paths or enveloped or ([] if _has_text(document, is_name) else list(lists))
    if len(paths) > 1:
        raise ValueError(
            f"it holds several lists ({', '.join(paths[:20])}); name one with `analyze --records`"
        )
    return lists[paths[0]] if paths else document


def _has_text(record: dict[str, Any], is_name: IsName) -> bool:
    return any(
        isinstance(value, str) and (is_name(path) or any(map(is_name, path.split("."))))
        for path, value in flatten(record).items()
    )


def _transpose(document: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the rows of a document that is laid out by column, as pandas and R write, or none."""
    names, data = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(data, list):
        widths = {len(cells) if isinstance(cells, list) else None for cells in data}
        if widths == {len(names)}:
            return [dict(zip(map(str, names), cells, strict=True)) for cells in data]
    columns = list(document.values())
    if len(columns) > 1 and all(_is_plain_list(column, columns[0]) for column in columns):
        return [dict(zip(document, cells, strict=True)) for cells in zip(*columns, strict=True)]
    rows: dict[str, dict[str, Any]] = {}
    if all(isinstance(column, dict) and all(map(str.isdigit, column)) for column in columns):
        for name, column in document.items():
            for index, value in column.items():
                rows.setdefault(index, {})[name] = value
    return list(rows.values())


def _is_plain_list(value: Any, like: Any) -> bool:
    """Tell a list of plain values that is as long as the list `like`."""
    is_as_long = isinstance(value, list) and len(value) == len(like)
    return is_as_long and not any(isinstance(item, dict | list) for item in value)


def _from_element(element: ElementTree.Element, depth: int) -> Any:
    if depth > DEEPEST:
        raise ValueError(f"its XML is nested over {DEEPEST} deep")
    texts = (element.text, *(child.tail for child in element))
    has_text = any(text and text.strip() for text in texts)
    if has_text or not (len(element) or element.attrib):
        return "".join(element.itertext())
    by_tag: dict[str, list[Any]] = {name: [value] for name, value in element.items()}
    for child in element:
        by_tag.setdefault(child.tag.rpartition("}")[2], []).append(_from_element(child, depth + 1))
    return {tag: values if len(values) > 1 else values[0] for tag, values in by_tag.items()}


def _to_row(number: int, record: Any) -> Row:
    if type(record) is dict and _NESTING.isdisjoint(map(type, record.values())):
        return make_row((number, record, None))
    if _is_too_deep(record):
        raise ValueError(f"record {number} is nested over {DEEPEST} deep")
    if isinstance(record, str):
        return Row(number, {"text": record})
    if isinstance(record, dict):
        return Row(number, record)
    return Row(number, {"raw": record}, "is not a JSON object")


def _is_too_deep(record: Any) -> bool:
    level = [record]
    for _ in range(DEEPEST):
        level = [
            item
            for value in level
            if isinstance(value, dict | list)
            for item in (value.values() if isinstance(value, dict) else value)
        ]
        if not level:
            return False
    return True
