"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from math import trunc
from operator import itemgetter
from typing import IO, Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetVisibleEnum,
)

from .grid import held_table
from .table import IsName, Table, unread_table
from .text import Opener
from .workbook_size import check_size


def read_workbook(
    name: str, open_bytes: Opener, size_on_disk: int, is_name: IsName, header_row: int | None
) -> Iterator[Table]:
    """Yield a table for each sheet that has cells. Hidden sheets are left out."""
    with open_bytes() as stream:
        check_size(stream, size_on_disk)
        stream.seek(0)
        sheets = _load_sheets(stream)
    for title, sheet in sheets.items():
        full_name = f"{name}:{title}" if len(sheets) > 1 else name
        if sheet is None:
            yield unread_table(full_name, "it is hidden")
        else:
            empty_rows = (sheet.start or (0, 0))[0]
            yield held_table(full_name, _plain_grid(sheet), is_name, header_row, empty_rows)


def _load_sheets(stream: IO[bytes]) -> dict[str, CalamineSheet | None]:
    """Return the sheets that have cells, by title, with None for a hidden one."""
    sheets: dict[str, CalamineSheet | None] = {}
    try:
        workbook = CalamineWorkbook.from_filelike(stream)
        for details in workbook.sheets_metadata:
            if details.visible != SheetVisibleEnum.Visible:
                sheets[details.name] = None
            elif (sheet := workbook.get_sheet_by_name(details.name, load_merged_cells=False)).start:
                sheets[details.name] = sheet
    except PasswordError as error:
        raise ValueError("it has a password; save it without one") from error
    except CalamineError as error:
        raise ValueError(f"it is not a readable workbook ({error})") from error
    return sheets


def _plain_grid(sheet: CalamineSheet) -> list[list[Any]]:
    """Return a sheet's rows, with 5 for the 5.0 that it stores, and errors as shown: #NAME?."""
    grid: list[list[Any]] = sheet.to_python(preserve_errors=True)
    blank = [""] * sheet.width
    filled = [cells for cells in grid if cells != blank]
    for x in range(sheet.width):
        if {float, CellError}.isdisjoint(map(type, map(itemgetter(x), filled))):
            continue
        for cells in filled:
            if type(cell := cells[x]) is float:
                if cell.is_integer():
                    cells[x] = trunc(cell)
            elif type(cell) is CellError:
                cells[x] = cell.value
    return grid if len(filled) == len(grid) else [[] if cells == blank else cells for cells in grid]
