"""Workbooks, Parquet and documents that are odd, or small on disk and huge in memory."""

import datetime
import gzip
import io
import json
import struct
import tarfile
import zipfile
from contextlib import ExitStack

import pyarrow
import pytest
import xlsxwriter
from damage import capped
from pyarrow import parquet

from spacy_cnn.files import parquet as parquet_reader
from spacy_cnn.files.sources import open_tables, read_rows
from spacy_cnn.files.table import ReadOptions
from spacy_cnn.reviews.columns import Wanted


def read(path):
    with capped():
        return [row.fields for row in read_rows(path, Wanted().is_text_name)]


def test_a_table_far_from_the_corner_is_read_with_its_row_numbers(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column(1_000_000, 16_000, ["text", "Nice bed"])
    with capped(), ExitStack() as resources:
        (table,) = open_tables(path, Wanted().is_text_name, resources, ReadOptions(1_000_001))
        assert list(table.rows()) == [(1_000_002, {"text": "Nice bed"}, None)]
    assert read(path) == [{"text": "Nice bed"}]


@pytest.mark.parametrize("stray", ["x", None])
def test_a_far_cell_is_refused_unless_it_is_only_formatted(tmp_path, stray):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", "Nice bed"])
        sheet.write("CA1000000", stray, book.add_format({"bold": True}))
    if stray is None:
        assert read(path) == [{"text": "Nice bed"}]
    else:
        with pytest.raises(ValueError, match="reaches column CA and row 1,000,000"):
            read(path)


def test_a_far_cell_is_refused_whatever_the_sheet_says_of_its_size(tmp_path):
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", "Nice bed"])
        sheet.write("CA1000000", "x")
    with zipfile.ZipFile(stream) as honest, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as copy:
        for name in honest.namelist():
            copy.writestr(name, honest.read(name).replace(b"A1:CA1000000", b"A1:A2"))
    with pytest.raises(ValueError, match="reaches column CA"):
        read(tmp_path / "a.xlsx")


def test_sparse_sheets_are_measured_together(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        for sheet in (book.add_worksheet(), book.add_worksheet()):
            sheet.write("A1", "text")
            sheet.write("D1000000", "x")
    with pytest.raises(ValueError, match="reaches column D and row 1,000,000"):
        read(path)


def record(kind, data=b""):
    return struct.pack("<HH", kind, len(data)) + data


def write_xls(path, cells, shared=b""):
    """Write texts or, for numbers, the strings with those indices in the records `shared`."""

    def begin(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    sheet = record(0x85, struct.pack("<IxxBx", 37 + len(shared), 1) + b"A")
    parts = [begin(5), sheet, shared, record(10), begin(16)]
    for place, value in cells.items():
        if isinstance(value, int):
            parts.append(record(0xFD, struct.pack("<HHxxI", *place, value)))
        else:
            parts.append(record(0x204, struct.pack("<HHxxHx", *place, len(value)) + value.encode()))
    content = b"".join([*parts, record(10)])
    # The container: a header, two sectors of the sectors' chains, a directory, and the content.
    none, end, size = -1, -2, 250 * 512
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x10i", 62, 3, 0xFFFE, 9, 6, 2, 2, 0, 4096, end, 0, end, 0, 0, 1
    )
    chains = struct.pack("<253i", -3, -3, end, *range(4, 253), end)
    entries = b"".join(
        struct.pack(
            "<64sHBB3i36xiQ",
            name.encode("utf-16-le"),
            2 * len(name) + 2,
            kind,
            1,
            none,
            none,
            *rest,
        )
        for name, kind, *rest in (("Root Entry", 5, 1, end, 0), ("Workbook", 2, none, 3, size))
    )
    start = header.ljust(512, b"\xff") + chains.ljust(1024, b"\xff") + entries.ljust(512, b"\0")
    path.write_bytes(start + content.ljust(size, b"\0"))


def write_xlsb(path, cells):
    def number(value):
        return bytes([value] if value < 128 else [value & 127 | 128, value >> 7])

    def record(kind, data=b""):
        return number(kind) + number(len(data)) + data

    def string(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    sheet = record(0x81) + record(0x94, bytes(16)) + record(0x91)
    for (row, column), text in cells.items():
        sheet += record(0, struct.pack("<I13x", row))
        sheet += record(6, struct.pack("<I4x", column) + string(text))
    book = record(0x9C, bytes(8) + string("r") + string("A")) + record(0x90) + record(0x84)
    link = '<Relationships><Relationship Id="r" Target="worksheets/sheet1.bin"/></Relationships>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/workbook.bin", book)
        archive.writestr("xl/_rels/workbook.bin.rels", link)
        archive.writestr("xl/worksheets/sheet1.bin", sheet + record(0x92) + record(0x82))


@pytest.mark.parametrize("write", [write_xls, write_xlsb])
def test_a_binary_workbook_is_read_unless_it_has_a_far_cell(tmp_path, write):
    review = "Nice bed. " * 20
    write(path := tmp_path / "a", cells := {(0, 0): "text", (1, 0): review})
    assert read(path) == [{"text": review}]
    write(path, {**cells, (65_535, 255): "x"})
    with pytest.raises(ValueError, match="reaches column IV and row 65,536"):
        read(path)


def test_a_web_page_named_as_a_workbook_is_not_read_as_lines(tmp_path):
    (tmp_path / "a.xls").write_text("<table>\n<tr><td>1</td><td>Nice bed</td></tr>\n</table>")
    with pytest.raises(ValueError, match="save it from Excel as"):
        read(tmp_path / "a.xls")


@pytest.mark.parametrize("records", ["items.answers", "answers"])
def test_a_path_to_records_starts_from_the_top_or_from_the_rows(tmp_path, records):
    document = {"items": [{"id": 1, "answers": [{"text": "Nice bed"}]}]}
    (path := tmp_path / "a.json").write_text(json.dumps(document))
    with ExitStack() as resources:
        (table,) = open_tables(path, Wanted().is_text_name, resources, ReadOptions(records=records))
        assert [row.fields for row in table.rows()] == [{"id": 1, "text": "Nice bed"}]


def test_one_long_string_in_many_cells_is_refused(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["x" * 32_000] * 5000)
    with pytest.raises(ValueError, match="unpacks to over"):
        read(path)


def test_one_long_string_in_many_cells_of_an_old_workbook_is_refused(tmp_path):
    # A string with a format and phonetics, one that turns wide in a further record, and a long one.
    first = struct.pack("<IIHBHI", 3, 3, 4, 12, 1, 6) + b"text" + bytes(4 + 6)
    shared = record(0xFC, first + struct.pack("<Hx", 8) + b"Nice ")
    shared += record(0x3C, b"\1" + "bed".encode("utf-16-le") + struct.pack("<Hx", 32_000))
    shared += record(0x3C, b"\0" + b"x" * 8000) * 4
    cells = {(0, 0): 0, (1, 0): 2} | {(row, 0): 1 for row in range(2, 5000)}
    write_xls(path := tmp_path / "a.xls", cells, shared)
    assert read(path) == [{"text": "x" * 32_000}] + [{"text": "Nice bed"}] * 4998
    write_xls(path, dict.fromkeys(cells, 2), shared)
    with pytest.raises(ValueError, match="unpacks to over"):
        read(path)


def test_a_workbook_in_an_archive_is_held_to_the_archives_size(tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_cnn.files.workbook_size._SMALL_WORKBOOK", 0)
    write_xls(path := tmp_path / "a.xls", {(0, 0): "text", (1, 0): "Nice bed"})
    path.write_bytes(path.read_bytes() + bytes(512_000))
    assert read(path) == [{"text": "Nice bed"}]
    (packed := tmp_path / "a.xls.gz").write_bytes(gzip.compress(path.read_bytes()))
    with pytest.raises(ValueError, match="unpacks to over"):
        read(packed)


def test_an_old_workbook_with_a_password_is_not_called_sparse(tmp_path):
    write_xls(path := tmp_path / "a.xls", {(0, 0): "a", (65_535, 255): "b"}, record(0x2F, b"\1\0"))
    with pytest.raises(ValueError, match="has a password"):
        read(path)


def write_ods(path, repeats, more_rows=""):
    prefix = "urn:oasis:names:tc:opendocument:xmlns"
    names = " ".join(f'xmlns:{name}="{prefix}:{name}:1.0"' for name in ("office", "table", "text"))
    rows = "".join(
        f'<table:table-row table:number-rows-repeated="{times}">'
        f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
        '<table:table-cell table:number-columns-repeated="1000"/></table:table-row>'
        for text, times in (("text", 1), ("Nice bed", repeats))
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {names}><office:body><office:spreadsheet>"
            f'<table:table table:name="A">{rows}{more_rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def test_repeated_rows_of_opendocument_are_read_within_reason(tmp_path):
    write_ods(path := tmp_path / "a.ods", 2)
    assert read(path) == [{"text": "Nice bed"}] * 2
    write_ods(path, 3_000_000)
    with pytest.raises(ValueError, match="unpacks to over"):
        read(path)


@pytest.mark.parametrize(
    ("ending", "is_empty"),
    [
        ("/>", True),
        (' office:value="1"/>', False),
        (' office:value-type="string"><text:p>a<text:s/>b</text:p></table:table-cell>', False),
    ],
)
@pytest.mark.parametrize("chunk", [1, 10_000])
def test_a_far_cell_of_opendocument_is_refused_unless_it_is_empty(
    tmp_path, monkeypatch, ending, is_empty, chunk
):
    monkeypatch.setattr("spacy_cnn.files.workbook_size.ods._CHUNK", chunk)
    gap = '<table:table-row table:number-rows-repeated="999997"></table:table-row>'
    row = (
        f"<table:table-row>{'<table:table-cell/>' * 26}<table:table-cell{ending}</table:table-row>"
    )
    write_ods(path := tmp_path / "a.ods", 1, gap + row)
    if is_empty:
        assert read(path) == [{"text": "Nice bed"}]
    else:
        with pytest.raises(ValueError, match="reaches column AA and row 1,000,000"):
            read(path)


def test_nanoseconds_become_plain_datetimes_at_any_depth(tmp_path):
    times = pyarrow.array([1_000_000_123], pyarrow.timestamp("ns"))
    inner = pyarrow.StructArray.from_arrays([pyarrow.ListArray.from_arrays([0, 1], times)], ["on"])
    spent = pyarrow.array([2_123], pyarrow.duration("ns"))
    parquet.write_table(pyarrow.table({"a": times, "b": inner, "c": spent}), tmp_path / "a.parquet")
    second, spent = datetime.datetime(1970, 1, 1, 0, 0, 1), datetime.timedelta(microseconds=2)
    assert repr(read(tmp_path / "a.parquet")) == repr(
        [{"a": second, "b": {"on": [second]}, "c": spent}]
    )


def test_parquet_columns_of_one_name_do_not_stop_the_reading(tmp_path):
    table = pyarrow.table([["Nice bed"], [1], [1]], names=["text", "n", "n"])
    parquet.write_table(table, tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet") == [{"text": "Nice bed", "n": 1}]


def test_parquet_with_one_huge_value_in_every_row_is_read_in_small_batches(tmp_path):
    column = pyarrow.DictionaryArray.from_arrays([0] * 2000, ["x" * 5_000_000])
    path = tmp_path / "a.parquet"
    parquet.write_table(pyarrow.table({"text": column}), path, dictionary_pagesize_limit=10**8)
    with capped():
        assert len(next(read_rows(path, bool)).fields["text"]) == 5_000_000


def test_parquet_rows_that_are_too_large_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet_reader, "HELD_CHARACTERS", 10_000)
    parquet.write_table(pyarrow.table({"notes": [[None] * 10_000]}), tmp_path / "a.parquet")
    with pytest.raises(ValueError, match="its rows unpack to over"):
        read(tmp_path / "a.parquet")


def test_a_small_file_cannot_be_a_huge_document(tmp_path):
    (tmp_path / "a.json.gz").write_bytes(gzip.compress(b"[" + b"[]," * 4_000_000 + b"[]]"))
    with pytest.raises(ValueError, match="packed into"):
        read(tmp_path / "a.json.gz")


def test_xml_is_read_as_records(tmp_path):
    items = "".join(f'<item id="{i}"><text>Tea &amp; <b>cake</b></text></item>' for i in range(2))
    (tmp_path / "a").write_text(f'<?xml version="1.0"?><all><name>x</name>{items}</all>')
    assert read(tmp_path / "a") == [{"id": str(i), "text": "Tea & cake"} for i in range(2)]


def test_tagged_records_are_never_read_as_a_review_a_line(tmp_path):
    items = "<item>\n<who>a</who>\n<text>Tea</text>\n</item>\n" * 2
    (tmp_path / "a").write_text(f"<all>\n{items}</all>")
    assert read(tmp_path / "a") == [{"who": "a", "text": "Tea"}] * 2
    (tmp_path / "b").write_text(items)
    with pytest.raises(ValueError, match="XML"):
        read(tmp_path / "b")
    (tmp_path / "c").write_text("<p>We liked the tea.</p>\n<p>The cake was dry.</p>")
    assert len(read(tmp_path / "c")) == 2


def test_several_lists_of_reviews_are_asked_about(tmp_path):
    (tmp_path / "a.json").write_text(
        json.dumps({"a": {"old": [{"text": "x"}], "new": [{"text": "y"}]}})
    )
    with pytest.raises(ValueError, match=r"several lists \(a.old, a.new\).*--records"):
        read(tmp_path / "a.json")


@pytest.mark.parametrize(
    "content",
    [
        '{\n "text": "Nice bed"\n}\n{\n "text": "Cold room"\n}\n',
        '[{"text": "Nice bed"}] [{"text": "Cold room"}]',
        '[[{"text": "Nice bed"}], [], [{"text": "Cold room"}]]',
        '{"range": "A1:A3", "values": [["text"], ["Nice bed"], ["Cold room"]]}',
        '{"box": [[0, 1]], "found": [{"text": "Nice bed"}, {"text": "Cold room"}]}',
    ],
)
def test_json_may_be_joined_documents_or_pages_or_rows_of_cells(tmp_path, content):
    (tmp_path / "a.json").write_text(content)
    assert read(tmp_path / "a.json") == [{"text": "Nice bed"}, {"text": "Cold room"}]
    (tmp_path / "a.json").write_text(content + "]")
    with pytest.raises(ValueError, match="not JSON"):
        read(tmp_path / "a.json")


@pytest.mark.parametrize(
    ("text", "code"),
    [("Obsługa była miła, pokój czysty.", 1250), ("Kahvaltı soğuktu ve oda küçüktü.", 1254)],
)
def test_an_encoding_that_passes_for_windows_1252_is_named(tmp_path, text, code):
    (tmp_path / "a.txt").write_bytes(f"{text}\r\n".encode(f"cp{code}"))
    with pytest.raises(ValueError, match=f"seems to be Windows-{code}"):
        read(tmp_path / "a.txt")


def test_other_formats_are_named(tmp_path):
    (tmp_path / "a.pdf").write_text("%PDF-1.4\nplain letters")
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.csv"), io.BytesIO())
    for name, cause in (("a.pdf", "a PDF"), ("a.tgz", "a tar archive")):
        with pytest.raises(ValueError, match=cause):
            read(tmp_path / name)
