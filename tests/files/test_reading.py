"""The same reviews, as people really save them, must be read alike."""

import csv
import datetime
import gzip
import io
import json
import zipfile
from contextlib import ExitStack

import pyarrow
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from spacy_cnn.files import structured, text
from spacy_cnn.files.dates import NO_DATE, read_date
from spacy_cnn.files.sources import open_tables
from spacy_cnn.reviews.columns import Wanted

HEADER = ["id", "Review Text", "rating"]
ROWS = [
    ["007", "The café didn’t open; bad, very bad.", "1"],
    ["008", 'A "great" 27" screen,\nand a second line.', "5"],
    ["009", "", "3"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows=(HEADER, *ROWS), **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def zipped(data):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("__MACOSX/._r.csv", b"\0\5")
        archive.writestr("r.csv", data)
    return stream.getvalue()


def workbook(rows):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        for y, row in enumerate(rows):
            sheet.write_row(y, 0, row)
    return stream.getvalue()


def parquet_file():
    stream = io.BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist(RECORDS), stream)
    return stream.getvalue()


QUALTRICS = [HEADER, ["Id", "What did you think?", "Stars"], ['{"ImportId":"x"}'] * 3, *ROWS]
FILES = {
    "plain.csv": delimited(lineterminator="\n").encode(),
    "crlf.csv": delimited().encode(),
    "semicolons.csv": delimited(delimiter=";").encode(),
    "hinted.csv": f"sep=;\r\n{delimited(delimiter=';')}".encode(),
    "tabs.tsv": delimited(delimiter="\t").encode(),
    "bom.csv": delimited().encode("utf-8-sig"),
    "play.csv": delimited().encode("utf-16"),
    "excel.csv": delimited().encode("cp1252"),
    "titled.csv": delimited([["Reviews"], [], ["Exported, today"], HEADER, *ROWS]).encode(),
    "padded.csv": delimited([["Reviews", "", ""], HEADER, *ROWS, ["", "", ""]]).encode(),
    "qualtrics.csv": delimited(QUALTRICS).encode(),
    "no_extension": delimited().encode(),
    "packed.csv.gz": gzip.compress(delimited().encode()),
    "packed.zip": zipped(delimited()),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)).encode(),
    "lines.json": "\n".join(map(json.dumps, RECORDS)).encode(),
    "list.json": json.dumps(RECORDS, indent=1).encode("utf-8-sig"),
    "wrapped.json": json.dumps({"count": 3, "data": RECORDS}).encode(),
    "pandas.json": json.dumps(
        {k: {str(i): r[k] for i, r in enumerate(RECORDS)} for k in HEADER}
    ).encode(),
    "book.xlsx": workbook([["Reviews"], [], HEADER, *ROWS]),
    "table.parquet": parquet_file(),
}


def read(folder, name, data):
    (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    with ExitStack() as resources:
        (table,) = open_tables(folder / name, Wanted().is_text_name, resources)
        return list(table.rows())


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, name):
    assert [row.fields for row in read(tmp_path, name, FILES[name])] == RECORDS


def test_quotes_in_unquoted_tsv_swallow_nothing(tmp_path):
    texts = ['"Best ever', "plain", 'said no one"', '"Quoted" start']
    data = "id\treview_body\n" + "".join(f"{i}\t{own}\n" for i, own in enumerate(texts))
    assert [row.fields["review_body"] for row in read(tmp_path, "a.tsv", data)] == texts


@pytest.mark.parametrize(("name", "header"), [("a.txt", ""), ("a.csv", "text\n")])
def test_one_column_keeps_its_commas(tmp_path, name, header):
    texts = ["Good, cheap, fast.", "Slow, dear, bad.", "Fine, I guess, yes."]
    rows = read(tmp_path, name, header + "\n".join(texts))
    assert [row.fields["text"] for row in rows] == texts


@pytest.mark.parametrize(
    ("data", "names", "count"),
    [
        (
            "id,Type,Why?\n1,Complaint,Far too slow.\n2,Feedback,Nice staff.\n3,Complaint,Too "
            "dear.",
            "id,Type,Why?",
            3,
        ),
        ("Type,Why?\nComplaint,Too slow\nFeedback,Nice staff\nComplaint,Too dear", "Type,Why?", 3),
        (
            "Product,Kettle\nType,Reviews\n\nReview,Rating\nBoils fast,5\nToo loud,2",
            "Review,Rating",
            2,
        ),
        ("Great food\nNice, but slow.\nGood, but dear.", "column_1", 3),
        ('id, review\n1, "Nice, but slow."\n2, "Good, but dear."', "id,review", 2),
        ("Id,Why?\n,Open-Ended Response\n1,Far too slow.", "Id,Why?", 1),
        (
            "Rate your stay with us from one to five,Thoughts\n3,Far too slow.",
            "Rate your stay with us from one to five,Thoughts",
            1,
        ),
    ],
)
def test_the_header_is_told_from_the_data(tmp_path, data, names, count):
    assert [",".join(row.fields) for row in read(tmp_path, "a.csv", data)] == [names] * count


def test_one_stray_byte_is_named_rather_than_garbling_the_rest(tmp_path):
    with pytest.raises(ValueError, match="line 21 is not in the encoding"):
        read(tmp_path, "a.txt", "I didn’t like it.\n".encode() * 20 + b"It\x92s bad.")


def test_a_late_accent_decides_the_encoding(tmp_path):
    data = ("id,text\n" + "1,plain words\n" * 30_000 + "2,it’s a café\n").encode("cp1252")
    assert read(tmp_path, "a.csv", data)[-1].fields["text"] == "it’s a café"


@pytest.mark.parametrize("broken", ["2,too,many", "2", '2,"never closed', '2,"stray" quote'])
def test_a_broken_row_is_named_and_costs_only_itself(tmp_path, broken):
    rows = read(tmp_path, "a.csv", f'id,text\n1,"two\nlines"\n{broken}\n3,fine\n4,fine\n')
    assert [(row.line, bool(row.error)) for row in rows] == [(2, 0), (4, 1), (5, 0), (6, 0)]


@given(st.lists(st.text("ab ,;\t\"'\n\ré", min_size=1, max_size=12), min_size=1, max_size=6))
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, texts):
    data = delimited([["id", "text"], *enumerate(texts)])
    assert [
        row.fields["text"] for row in read(tmp_path_factory.mktemp("f"), "a.csv", data)
    ] == texts


@given(st.sampled_from(sorted(FILES)), st.integers(0, 6000), st.binary(max_size=4), st.booleans())
def test_a_damaged_file_gives_rows_or_a_message(tmp_path_factory, name, at, junk, is_cut):
    at %= len(FILES[name])
    path = tmp_path_factory.mktemp("f") / name
    path.write_bytes(FILES[name][:at] + junk + (b"" if is_cut else FILES[name][at + len(junk) :]))
    try:
        with ExitStack() as resources:
            tables = open_tables(path, Wanted().is_text_name, resources)
            assert all(row.fields or row.error for table in tables for row in table.rows())
    except ValueError as error:
        assert name in str(error)


def test_limits_are_stated(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "LONGEST_LINE", 100)
    monkeypatch.setattr(structured, "LARGEST_JSON", 50)
    with pytest.raises(ValueError, match="line 2 is over 100 characters"):
        read(tmp_path, "a.txt", "Short.\n" + "x" * 101)
    with pytest.raises(ValueError, match="save it as JSON Lines"):
        read(tmp_path, "a.json", FILES["list.json"])


@pytest.mark.parametrize(
    "spelt",
    ["2024-03-25", "2024-03-25T23:10:00Z", "25/03/2024", "3/25/24 9:15 PM", "25.03.2024",
     "Mar 25 2024", "25 MARCH 2024", "Reviewed in Canada on March 25, 2024", "03 25, 2024",
     "20240325", "Mon 25/03/2024 10 AM", "Mon Mar 25 10:00:00 +0000 2024",
     45376, 1711368000, 1711368000000, datetime.datetime(2024, 3, 25, 8)],
)  # fmt: skip
def test_dates_are_read_however_spelt(spelt):
    assert set(read_date(spelt)) - {NO_DATE} == {datetime.date(2024, 3, 25).toordinal()}


@pytest.mark.parametrize(
    "spelt", ["", "soon", "3 weeks ago", "31/31/2024", "5 März 2024", "Q3 2024"]
)
def test_other_things_are_not_dates(spelt):
    assert read_date(spelt) == (NO_DATE, NO_DATE)
