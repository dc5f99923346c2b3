"""What is hidden in the page's texts, and what is not."""

import pytest

from spacy_cnn.report.masking import mask
from spacy_cnn.reviews import summarize, write_report


@pytest.mark.parametrize(
    "secret",
    [
        "first.last+tag@mail.example.co.uk", "ÜBER@bücher.example", "me @ example.com",
        "me [at] example [dot] com", "07700 900123", "+44 (0)7700 900-123", "(202) 555-0143",
        "202.555.0143", "1.800.555.0143", "555-0143", "06 39 98 12 34", "06.39.98.12.34",
        "+919876500000", "030/23125 100", "０９０-００００-００００", "4111 1111 1111 1111",
    ],
)  # fmt: skip
def test_addresses_and_numbers_are_masked_in_place(secret):
    for before, after in (("Try ", ". Thanks"), ("tel:", ""), ("", ", 2 times")):
        assert mask(before + secret + after) == before + "•" * len(secret) + after


@pytest.mark.parametrize(
    "text",
    [
        "on 2024-03-15 10:30", "15/03/2024", "(15.03.2024)", "12/03/24 - 15/03/24", "2019-2023",
        "10.30-11.45", "1,250,000", "1 250 000", "10.000.000", "$12345.67", "version 4.556.10005",
        "room 1204", "5 stars @ home", "met @reception. Then", "sizes 10/12",
    ],
)  # fmt: skip
def test_dates_amounts_and_versions_stay(text):
    assert mask(text) == text


def test_names_of_themes_and_examples_in_notes_are_masked_too(tmp_path):
    aspect = {"text": "x", "start": 0, "end": 1, "column": "text", "polarity": "negative"}
    aspects = [{**aspect, "topic": "07700 900123", "theme": "mail me@example.com"}]
    rows = [
        {"text": "x", "rating": rating, "aspects": aspects} for rating in (1, 2, "a@example.com")
    ]
    write_report(tmp_path / "r.html", summarize(rows), "Title")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "mail •••" in page and "example.com" not in page and "900123" not in page
