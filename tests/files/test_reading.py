"""The same reviews, as people really save them, must be read alike."""

import bz2
import csv
import datetime
import gzip
import io
import json
import lzma
import zipfile
from contextlib import ExitStack
from decimal import Decimal

import numpy
import psutil
import pyarrow
import pytest
import xlsxwriter
from damage import capped, damaged, result_or_message
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from spacy_cnn.files import sources, structured, text
from spacy_cnn.files.dates import NO_DATE, ORDERS, find_order, read_date
from spacy_cnn.files.nested import with_nested
from spacy_cnn.files.sources import open_tables
from spacy_cnn.files.table import Row, Table
from spacy_cnn.retrieval.facts import read_facts
from spacy_cnn.reviews.columns import Wanted
from spacy_cnn.reviews.sources import choose_sources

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


def zipped(data, others=(), method=zipfile.ZIP_STORED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        archive.writestr("__MACOSX/._r.csv", b"\0\5")
        for name, content in (("r.csv", data), *others):
            archive.writestr(name, content)
    return stream.getvalue()


def workbook(rows):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        for y, row in enumerate(rows):
            sheet.write_row(y, 0, row)
    return stream.getvalue()


def parquet_file(records=RECORDS):
    stream = io.BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist(records), stream)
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
    "lzma.zip": zipped(delimited(), method=zipfile.ZIP_LZMA),
    "twice.zip.gz": gzip.compress(zipped(delimited())),
    "twice.csv.gz": gzip.compress(gzip.compress(delimited().encode())),
    "packed.csv.bz2": bz2.compress(delimited().encode()),
    "packed.csv.xz": lzma.compress(delimited().encode()),
    "mac.csv": delimited(lineterminator="\r").encode(),
    "joined.csv": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]).encode(),
    "deep.json": json.dumps({"a": {"links": [{"rel": "self"}], "entry": RECORDS}}).encode(),
    "answer.json": json.dumps({"message": "OK", "page": {"posts": RECORDS}}).encode(),
    "by_id.json": json.dumps({f"r{i}": record for i, record in enumerate(RECORDS)}).encode(),
    "split.json": json.dumps({"columns": HEADER, "index": [0, 1, 2], "data": ROWS}).encode(),
    "lists.json": json.dumps({name: [r[name] for r in RECORDS] for name in HEADER}).encode(),
    "list.jsonl": json.dumps(RECORDS, indent=1).encode(),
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
    data = "id\treview_body\n" + "".join(f"{i}\t{review}\n" for i, review in enumerate(texts))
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


def choose(path, say=print):
    with ExitStack() as resources:
        tables = open_tables(path, Wanted().is_text_name, resources)
        return [
            row for source in choose_sources(tables, Wanted(), say) for row in source.table.rows()
        ]


@pytest.mark.parametrize("name", FILES)
@given(st.data())
def test_a_damaged_file_gives_rows_or_a_message(tmp_path_factory, name, data):
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(data.draw(damaged(FILES[name])))
    with result_or_message(name):
        assert all(isinstance(row.fields, dict) for row in choose(path))


@settings(max_examples=100)
@given(st.lists(st.sampled_from(['1,a","b', '1,"a', 'a",b', '1,"a"b', "1,b"]), max_size=8))
def test_after_bad_quotes_reading_goes_on_as_from_a_fresh_start(tmp_path_factory, lines):
    expected, index = [], 0
    while index < len(lines):
        reader = csv.reader(lines[index:], strict=True)
        try:
            is_broken, size = len(next(reader)) != 2, reader.line_num
        except csv.Error:
            is_broken, size = True, 1
        expected.append((index + 11, is_broken))
        index += size
    data = "\n".join(["id,text", *["1,fine"] * 9, *lines])
    rows = read(tmp_path_factory.getbasetemp(), "quotes.csv", data)[9:]
    assert [(row.line, bool(row.error)) for row in rows] == expected


LARGE = {
    "names.csv": ("text" + ",a" * 30_000 + "\nNice bed" + ",1" * 30_000, 1),
    "quotes.csv": ("id,text\n" + "1,Nice bed\n" * 300 + '1,a","b\n' * 30_000, 30_300),
    "columns.json": (
        json.dumps({f"c{i}" if i else "text": {i: "a"} for i in range(30_000)}),
        30_000,
    ),
}


@pytest.mark.parametrize("name", LARGE)
def test_shapes_that_invite_quadratic_work_are_read(tmp_path, name):
    (tmp_path / name).write_text(LARGE[name][0])
    with capped():
        assert len(choose(tmp_path / name)) == LARGE[name][1]


def test_a_gzipped_file_is_closed_after_each_pass(tmp_path):
    (tmp_path / "a.gz").write_bytes(FILES["packed.csv.gz"])
    with ExitStack() as resources:
        open_tables(tmp_path / "a.gz", Wanted().is_text_name, resources)
        assert str(tmp_path) not in str(psutil.Process().open_files())


def test_a_picture_is_left_out_of_an_archive_and_refused_alone(tmp_path):
    picture, said = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), []
    (tmp_path / "a.zip").write_bytes(zipped(delimited(), [("logo.png", picture)]))
    assert [row.fields for row in choose(tmp_path / "a.zip", said.append)] == RECORDS
    assert "logo.png: left out" in said[0]
    with pytest.raises(ValueError, match="not text"):
        read(tmp_path, "a.png", picture)


@pytest.mark.parametrize(
    ("review", "encoding"), [("Очень хороший отель", "cp1251"), ("房间非常干净早餐也不错", "gbk")]
)
def test_another_encoding_is_refused_rather_than_garbled(tmp_path, review, encoding):
    with pytest.raises(ValueError, match=r"seems to be .*save it as UTF-8.*--encoding"):
        read(tmp_path, "a.csv", f"id,text\n1,{review}".encode(encoding))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("review", ["I didn’t like it", "It’s ok", "wait — no", "A nice café"])
def test_a_short_windows_file_is_never_garbled(tmp_path, review, ending):
    try:
        (row,) = read(tmp_path, "a.txt", (review + ending).encode("cp1252"))
        assert row.fields == {"text": review}
    except ValueError as error:
        assert "--encoding` with mac-roman or cp1252" in str(error) and ending != "\r\n"


@pytest.mark.parametrize("review", ["The café wasn’t good.", "Too much jalapeño"])
def test_mac_roman_is_asked_about(tmp_path, review):
    with pytest.raises(ValueError, match="could be Mac Roman"):
        read(tmp_path, "a.csv", f"id,text\r1,{review}\r".encode("mac-roman"))


def test_a_table_of_dated_prose_is_kept_whatever_its_names(tmp_path):
    rows = [[f"2024-05-0{day}", f"The lift broke down {day} times."] for day in range(1, 5)]
    others = [
        ("named.csv", delimited([["Day", "Notes"], *rows])),
        ("bare.csv", delimited(rows)),
        ("key.csv", delimited([["Field", "Meaning"], *[["id", "What it is known by."]] * 4])),
    ]
    (tmp_path / "a.zip").write_bytes(zipped(delimited(), others))
    assert len(choose(tmp_path / "a.zip")) == len(ROWS) + 2 * len(rows)


def test_parquet_decimals_are_numbers_unless_digits_would_be_lost(tmp_path):
    long = Decimal("0.12345678901234567890")
    record = {"id": Decimal(10**20), "price": [{"net": Decimal("4.10")}], "long": long}
    (row,) = read(tmp_path, "a.parquet", parquet_file([record]))
    assert repr(row.fields) == repr({"id": 10**20, "price": [{"net": 4.1}], "long": long})


def test_a_dotted_path_names_a_nested_value():
    fields = {"Review": {"text": "a"}, "notes": [{"by": "b"}], "x.y": "flat", "x": {"y": "nested"}}
    table = Table("t", lambda: iter([Row(1, fields)]))
    (row,) = with_nested(table, ["review.text", "notes.0.by", "x.y", "notes.1", None]).rows()
    assert row.fields == {**fields, "review.text": "a", "notes.0.by": "b"}


def test_limits_are_stated(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "LONGEST_LINE", 100)
    monkeypatch.setattr(structured, "LARGEST_DOCUMENT", 50)
    with pytest.raises(ValueError, match="line 2 is over 100 characters"):
        read(tmp_path, "a.txt", "Short.\n" + "x" * 101)
    with pytest.raises(ValueError, match="save it as JSON Lines"):
        read(tmp_path, "a.json", FILES["list.json"])
    monkeypatch.setattr(sources, "MOST_FILES", 1)
    with pytest.raises(ValueError, match="over 1 files"):
        read(tmp_path, "a.zip", zipped("a", [("b", "b")]))


@pytest.mark.parametrize(
    "spelt",
    ["2024-03-25", "2024-03-25T23:10:00Z", "25/03/2024", "3/25/24 9:15 PM", "25.03.2024",
     "Mar 25 2024", "25 MARCH 2024", "Reviewed in Canada on March 25, 2024", "03 25, 2024",
     "20240325", "Mon 25/03/2024 10 AM", "Mon Mar 25 10:00:00 +0000 2024",
     "2024/03/25 3:04:05 PM GMT+7", "25/03/2024 09:00 UTC-05:30", "2024-03-25 10:00:00+01",
     "Mon Mar 25 2024 10:00:00 GMT+0100 (Central European Time)", "3/25/2024 9:15\u202fPM PST",
     "25. März 2024", "25 mars 2024", "25 de marzo de 2024", "2024年3月25日", 1711368000000000000,
     45376, 1711368000, 1711368000000, datetime.datetime(2024, 3, 25, 8)],
)  # fmt: skip
def test_dates_are_read_however_spelt(spelt):
    assert set(read_date(spelt)) - {NO_DATE} == {datetime.date(2024, 3, 25).toordinal()}


@pytest.mark.parametrize(
    "spelt",
    [
        "",
        "soon",
        "3 weeks ago",
        "31/31/2024",
        "5 maj 2024",
        "5 marca 2024",
        "Q3 2024",
        "1970-01-01",
    ],
)
def test_other_things_are_not_dates(spelt):
    assert set(read_date(spelt)) == {NO_DATE}


def read_column(spelt):
    readings = numpy.array([read_date(date) for date in spelt])
    return readings[:, ORDERS.index(find_order(readings))].tolist()


@pytest.mark.parametrize("form", ["%y-%m-%d", "%d/%m/%y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y"])
@given(st.dates(datetime.date(1995, 1, 1), datetime.date(2040, 1, 1)), st.integers(1, 70))
def test_a_column_of_dates_is_read_rightly_or_asked_about(form, first, count):
    days = [first + datetime.timedelta(i) for i in range(count)]
    try:
        assert read_column(f"{day:{form}}" for day in days) == [day.toordinal() for day in days]
    except ValueError as error:
        assert "ambiguous" in str(error) and count < 31


def test_a_short_year_that_could_come_first_is_asked_about():
    with pytest.raises(ValueError, match=r"23 Jan 2001 \(dmy\) or 01 Jan 2023 \(ymd\)"):
        read_column(["23-01-01", "23-02-01"])


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*"019-/.:, T²", "2024", "May", "pm", "e", "9" * 30])).map("".join))
def test_any_text_is_a_likely_date_or_none(spelt):
    assert all(datetime.date.fromordinal(day).year >= 1899 for day in read_date(spelt) if day)


def test_a_few_days_of_the_month_are_not_taken_for_years():
    for days in ([(2024, 3, day) for day in range(1, 25)], [(2022, 1, 1), (2024, 12, 15)]):
        dates = [datetime.date(*day) for day in days]
        assert read_column(f"{day:%d/%m/%y}" for day in dates) == [d.toordinal() for d in dates]


def test_one_quoted_row_keeps_its_delimiter(tmp_path):
    (tmp_path / "a.csv").write_text('"C,1";"capital";"1,C"\n')
    assert read_facts(tmp_path / "a.csv") == [("C,1", "capital", "1,C")]


def test_a_title_above_facts_with_no_header_is_passed_over(tmp_path):
    (tmp_path / "a.csv").write_text("Country facts\nPeru,capital,Lima\nTogo,capital,Lome\n")
    assert [fact.subject for fact in read_facts(tmp_path / "a.csv")] == ["Peru", "Togo"]
