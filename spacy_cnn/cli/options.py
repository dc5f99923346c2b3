"""The options that `analyze` and `apply` share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        help="A .jsonl, .csv, .xlsx or .parquet file. Default: JSON Lines on standard output.",
    ),
]
TitleColumn = Annotated[str | None, Option(help="The titles' column, or 'none'.")]
HeaderRow = Annotated[
    int | None, Option(min=0, help="The header's row, from 1, or 0 if there is no header.")
]
Encoding = Annotated[str | None, Option(help="The files' encoding, such as cp1251.")]
Processes = Annotated[int | None, Option("--processes", "-j", min=1, help="Default: one a core.")]
