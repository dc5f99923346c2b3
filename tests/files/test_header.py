"""Telling a header from titles and from data."""

from contextlib import ExitStack

import pytest

from spacy_cnn.files.sources import open_tables
from spacy_cnn.files.table import ReadOptions
from spacy_cnn.reviews.columns import Wanted

A, B = "The lift was far too slow.", "We loved the roof garden."
BODY = f"1,{A}\n2,{B}\n"
DATED = f"R_1,2024-05-01 09:00,2024-05-01 09:05,1,{A}\nR_2,2024-05-02 09:00,2024-05-02 09:05,1,{B}"


def read(folder, content, header_row=None):
    (folder / "a.csv").write_text(content, "utf-8")
    with ExitStack() as resources:
        options = ReadOptions(header_row)
        (table,) = open_tables(folder / "a.csv", Wanted().is_text_name, resources, options)
        return list(table.rows()), " ".join(table.notes)


@pytest.mark.parametrize("header", ["id,text", "no,opinion"])
@pytest.mark.parametrize(
    "title",
    [
        "",
        "Customer feedback\n",
        "Customer feedback, May\n",
        "Customer feedback, May\n\n",
        "May, Customer feedback\n\n",
        "Survey,Spring\n\n",
        "Survey:,Spring\nExported:,2024-05-01\nRows:,2\n",
        "Reviews,\nExported 2024-05-01,\n,\n",
    ],
)
def test_titles_are_passed_over(tmp_path, title, header):
    rows, notes = read(tmp_path, f"{title}{header}\n{BODY}")
    assert [",".join(row.fields) for row in rows] == [header] * 2
    assert ("title row(s)" in notes) == bool(title)


@pytest.mark.parametrize(
    ("header", "body"),
    [
        *((f"{name},comment", BODY) for name in ("Q10", "2024", "0", "")),
        ("0,1", BODY),
        ("Q10,Q11", BODY),
        ("2022,2023,2024,comment", f"1,2,3,{A}\n4,5,6,{B}"),
        ("Mark,We would love to hear about your visit.", BODY),
        ("Who,Tell us about your visit.", f"Ann,{A}\nBob,{B}"),
        ("Name,I have something to add.", f"Ann,{A}\nBob,{B}"),
        ("Please describe your visit.", f"{A}\n{B}"),
        ("stars,text", f"N/A,Lovely\n4,{B}"),
        ("stars,opinion", f"\nN/A,Lovely\n\n4,{B}"),
        ("date,stars,nights,text", f"n/a,n/a,n/a,{A}\n2024-05-01,4,2,{B}"),
        ("id,text", f"1,Feedback\n2,{B}"),
    ],
)
def test_any_name_can_head_a_column_and_no_row_is_lost(tmp_path, header, body):
    rows, _ = read(tmp_path, f"{header}\n{body}")
    assert [",".join(row.fields) for row in rows] == [header] * 2


@pytest.mark.parametrize("only", ["1,Feedback", f"Comments,{A}"])
def test_the_only_row_is_not_taken_for_the_header(tmp_path, only):
    rows, _ = read(tmp_path, f"name,blurb\n{only}")
    assert [row.fields for row in rows] == [
        dict(zip(("name", "blurb"), only.split(","), strict=True))
    ]


@pytest.mark.parametrize("body", [f"1, {A}\n2, {B}", f"1,{A}\n   \n2,{B}\n \n"])
def test_stray_spaces_do_not_hide_a_table_with_unknown_names(tmp_path, body):
    rows, _ = read(tmp_path, f"no, musings\n{body}")
    assert [list(row.fields.values()) for row in rows] == [["1", A], ["2", B]]


def test_a_surveys_second_header_row_is_not_a_review(tmp_path):
    questions = "Respondent,Began,Ended,Finished,Say what went wrong during your stay."
    rows, notes = read(tmp_path, f"V1,V8,V9,V10,Q1\n{questions}\n{DATED}")
    assert [row.fields["Q1"] for row in rows] == [A, B] and "1 more header row" in notes


@pytest.mark.parametrize("content", [BODY, f"Top stay,We all slept very well\nPoor,{A}", DATED])
def test_a_table_without_a_header_keeps_its_first_row(tmp_path, content):
    rows, notes = read(tmp_path, content)
    assert len(rows) == 2 and "found no header" in notes and "--header-row" in notes


@pytest.mark.parametrize("first", [",Never again", "3,I had to wait 20 minutes"])
def test_a_first_review_with_a_gap_or_a_figure_is_kept(tmp_path, first):
    assert len(read(tmp_path, f"{first}\n{BODY}")[0]) == 3


def test_a_questions_further_boxes_are_named_after_it(tmp_path):
    rows, _ = read(tmp_path, f"Id,Why?,\n,Response,Other (please specify)\n1,,{A}\n2,Price,")
    assert rows[0].fields == {"Id": "1", "Why?": "", "Why? - Other (please specify)": A}


def test_a_row_that_could_be_either_is_named_and_can_be_settled(tmp_path):
    content = f"Top stay,Nice beds\nPoor,{A}\nGood,{B}"
    assert "took 'Top stay, Nice beds' for the header" in read(tmp_path, content)[1]
    assert [len(read(tmp_path, content, row)[0]) for row in (0, 1, 2)] == [3, 2, 1]
    with pytest.raises(ValueError, match="--header-row names is empty"):
        read(tmp_path, content, 9)
