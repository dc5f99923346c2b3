"""Values inside nested records, named by paths such as `review.text` or `notes.0`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .table import Row, Table, normalize_name


def flatten(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Replace each object among the fields by its values, under their paths. Lists stay."""
    flat: dict[str, Any] = {}
    for name, value in fields.items():
        if isinstance(value, dict):
            for path, inner in flatten(value).items():
                flat.setdefault(f"{name}.{path}", inner)
        else:
            flat[name] = value
    return flat


def follow(value: Any, path: str) -> Any:
    """Return what a path leads to, whatever the case of its names, or None."""
    for step in path.split("."):
        if isinstance(value, list):
            value = {str(i): item for i, item in enumerate(value)}
        if not isinstance(value, dict):
            return None
        value = _get(value, step)
    return value


def add_nested(fields: dict[str, Any], paths: Iterable[str]) -> dict[str, Any]:
    """Return the fields with a copy of what each path leads to, under the path as its name."""
    found = {path: follow(fields, path) for path in paths if path not in fields}
    return fields | {path: value for path, value in found.items() if value is not None}


def with_nested(table: Table, names: Iterable[str | None]) -> Table:
    """Copy the value of each name that is a path into a field of every row."""
    paths = [name for name in names if name and "." in name]

    def rows() -> Iterator[Row]:
        return (row._replace(fields=add_nested(row.fields, paths)) for row in table.rows())

    return table._replace(rows=rows) if paths else table


def unnest(value: Any, path: str) -> Iterator[Any]:
    """Yield the records at a path, through any lists on the way.

    Each inherits the plain fields of the objects around it, as a review does its product's name.
    """
    if isinstance(value, list):
        for item in value:
            yield from unnest(item, path)
    elif not path:
        yield value
    elif isinstance(value, dict):
        step, _, rest = path.partition(".")
        inner = _get(value, step)
        outer = {key: item for key, item in value.items() if not isinstance(item, dict | list)}
        for record in unnest(inner, rest) if isinstance(inner, dict | list) else ():
            fields = {"text": record} if isinstance(record, str) else record
            yield outer | fields if isinstance(fields, dict) else record


def _get(fields: Mapping[str, Any], name: str) -> Any:
    if name in fields:
        return fields[name]
    wanted = normalize_name(name)
    return next((value for key, value in fields.items() if normalize_name(key) == wanted), None)
