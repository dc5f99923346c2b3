"""Refusing a workbook that would take far more memory than its size suggests.

Calamine allocates each sheet's whole rectangle and copies a shared string into each of its cells.
If memory runs out it aborts the process, so both must be measured first.
"""

import os
import string
from typing import IO
from zipfile import ZipFile, is_zipfile

from .measures import Measures
from .ods import measure_ods
from .xls import measure_xls
from .xlsx import measure_xlsx

LARGEST_WORKBOOK = 1_000_000_000
"""Bytes, unpacked. A workbook is read into memory."""

_GREATEST_EXPANSION = 100
_USUAL_PACKING = 10  # An .xls file is not packed, so it may expand that much less.
_SMALL_WORKBOOK = 100_000_000  # Bytes, unpacked.
_SPARE_CELLS = 5_000_000  # That all the sheets may span, beyond their values' allowance.


def check_size(stream: IO[bytes], size_on_disk: int) -> None:
    """Raise a ValueError if a workbook, in any format, is too large or too sparse to load.

    `size_on_disk` is that of the file that holds it, which may be an archive.
    """
    archive = ZipFile(stream) if is_zipfile(stream) else None
    if archive:
        size = sum(member.file_size for member in archive.infolist())
        packed = sum(member.compress_size for member in archive.infolist())
    else:
        size = stream.seek(0, os.SEEK_END)
        packed = size // _USUAL_PACKING
    packed = min(packed, size_on_disk)
    limit = min(max(_GREATEST_EXPANSION * packed, _SMALL_WORKBOOK), LARGEST_WORKBOOK)
    spans, copied_bytes = _measure(stream, archive, limit) if size <= limit else Measures([], 0)
    if size + copied_bytes > limit:
        raise ValueError(f"it unpacks to over {limit:,} bytes; save it as CSV, which has no limit")
    if sum(span.spare_cells for span in spans) > _SPARE_CELLS:
        worst = max(spans, key=lambda span: span.spare_cells)
        raise ValueError(
            f"a sheet that is nearly empty reaches column {_column_letters(worst.last_column)} and "
            f"row {worst.last_row:,}; delete its stray cells, or save the table as CSV"
        )


def _measure(stream: IO[bytes], archive: ZipFile | None, limit: int) -> Measures:
    if not archive:
        return measure_xls(stream, limit)
    excel = measure_xlsx(archive, limit)
    if "content.xml" not in archive.namelist():
        return excel
    with archive.open("content.xml") as content:
        other = measure_ods(content)
    return Measures(excel.spans + other.spans, excel.copied_bytes + other.copied_bytes)


def _column_letters(number: int) -> str:
    before, last = divmod(number - 1, 26)
    return _column_letters(before) + string.ascii_uppercase[last] if number else ""
