"""Markup, ratings and topics files."""

import html
import json

import pytest
import srsly
from damage import capped, damaged, result_or_message
from helpers import EXAMPLES
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_cnn.reviews.ratings import read_rating
from spacy_cnn.reviews.topics import read_topics
from spacy_cnn.text.cleaning import clean

PARTS = ["a", " ", "<", ">", "&", "<br>", "<a x=", "&amp;", "&#1;", "#x1F600;", "\ud83d", "!" * 70]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("topics") / "topics.yml"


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


WORD = st.text("ab#:*&'[1é😀", min_size=1, max_size=5) | st.sampled_from(["no", "null", "1.10"])


@given(st.dictionaries(WORD, st.lists(WORD, max_size=3), min_size=1, max_size=3))
def test_topics_are_read_back(path, topics):
    for content in (srsly.yaml_dumps(topics), json.dumps(topics)):
        path.write_text(content, "utf-8")
        assert read_topics(path) == topics


def test_topics_pasted_with_no_break_spaces_are_read(path):
    path.write_text("staff:\xa0waiter,\xa0manager\nfood:\xa0soup", "utf-8")
    assert read_topics(path) == {"staff": ["waiter", "manager"], "food": ["soup"]}


@settings(max_examples=100)
@given(damaged((EXAMPLES / "topics.yml").read_bytes()))
def test_damaged_topics_give_topics_or_a_message(path, data):
    path.write_bytes(data)
    with result_or_message(path.name):
        assert read_topics(path)


OVERSIZED = {
    "aliases": "- &a0 [x]\n" + "".join(f"- &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40)),
    "nested": "a: " + "[" * 5000,
    "bytes": "a: b\n" * 400_001,
}


@pytest.mark.parametrize("message", OVERSIZED)
def test_topics_past_a_limit_are_refused(path, message):
    path.write_text(OVERSIZED[message])
    with capped(), pytest.raises(ValueError, match=message):
        read_topics(path)
