"""Writing an HTML page from a template. Every value is escaped, so text stays text."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from .output import atomic_write


def render_page(
    package: str, template: str, formats: Mapping[str, Callable] | None = None, **values: Any
) -> str:
    """Fill a package's template, which can use `formats` as Jinja filters."""
    environment = Environment(
        loader=PackageLoader(package, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(formats or {})
    return environment.get_template(template).render(**values)


def write_page(
    path: Path,
    package: str,
    template: str,
    formats: Mapping[str, Callable] | None = None,
    **values: Any,
) -> None:
    """Write a filled template to a file, atomically."""
    page = render_page(package, template, formats, **values)
    with atomic_write(path) as draft:
        draft.write_text(page, "utf-8", "replace")
