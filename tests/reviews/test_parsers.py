"""Markup and ratings."""

import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_cnn.reviews.ratings import read_rating
from spacy_cnn.text.cleaning import clean

PARTS = ["a", " ", "<", ">", "&", "<br>", "<a x=", "&amp;", "&#1;", "#x1F600;", "\ud83d", "!" * 70]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PARTS)).map("".join))
def test_each_cleaned_character_leads_back_to_its_place(text):
    cleaned, starts, ends = clean(text)
    assert cleaned.encode().decode() == cleaned and list(starts) == sorted(starts)
    for character, start, end in zip(cleaned, starts, ends, strict=True):
        assert character == " " or character in clean(text[start:end]).text


@given(st.text("ab <>\"'é😀", max_size=60))
def test_escaped_text_is_restored(text):
    assert clean(f"<b>{html.escape(text)}</b>").text == text


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("<table><thead><tr><th>Lift</th><td nowrap>slow</td></tr></table>", "Lift slow"),
        ("Cold soup.<!-- lovely <b>view</b>\n-->", "Cold soup."),
        ("The bed was <small>hard</small><o:p></o:p>.", "The bed was hard."),
        ("<style>p {color: red}</style>Nice<script>a < b</script> bar", "Nice bar"),
        (f'<!DOCTYPE html><img data-src="{"x" * 900}" />Fine', "Fine"),
        ("I <3 it <sigh>, though a <b but c> d", "I <3 it <sigh>, though a <b but c> d"),
        ("<!--" * 20_000 + "<script>" * 20_000, "<!--" * 20_000 + "<script>" * 20_000),
    ],
    ids=range(7),
)
def test_html_is_read_as_a_browser_shows_it(markup, words):
    assert clean(markup).text.split() == words.split()


def test_a_no_break_space_is_a_space():
    assert clean("nice\xa0bed&nbsp;too").text == "nice bed too"


@given(
    st.integers(0, 100),
    st.sampled_from(["{}", "{}.0", "{},0 von 5", "{}/10", "stars-{}", "{}-star", " {} ★"]),
)
def test_a_rating_is_read_back(rating, form):
    assert read_rating(form.format(rating)).value == rating


@pytest.mark.parametrize(
    "spelt", ["#DIV/0!", "2024-04-25", "25/04/2024", "10:30", "No rating", "Excellent", "12345"]
)
def test_other_things_are_not_ratings(spelt):
    assert read_rating(spelt) is None
