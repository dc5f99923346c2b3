"""Topics files: saved, edited and passed back."""

import json

import pytest
import srsly
from damage import capped, damaged, result_or_message
from helpers import EXAMPLES
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_cnn.themes import Outline, Theme, check_outline, read_outline
from spacy_cnn.themes.outline import write_outline

WORD = st.text("ab#:*&'[1é😀,", min_size=1, max_size=5) | st.sampled_from(["no", "null", "1.10"])
TOPICS = st.dictionaries(WORD, st.lists(WORD, max_size=3), min_size=1, max_size=3)
SAVED = b"""\
ignore: [Soup]
topics:
  food:
    words: soup, bread
    complaints:
      soup: [cold soup]
    praise:
      good bread:
requests:
  open later: [stay open longer]
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("topics") / "topics.yml"


@given(TOPICS)
def test_plain_topics_are_read(path, topics):
    for content in (srsly.yaml_dumps(topics), json.dumps(topics)):
        path.write_text(content, "utf-8")
        assert read_outline(path) == Outline(topics)


@given(TOPICS, st.dictionaries(WORD, st.lists(WORD, min_size=1, max_size=2), max_size=3), st.data())
def test_what_is_saved_is_read_back(path, topics, examples, data):
    kinds = st.sampled_from([("negative", False), ("negative", True), ("positive", False)])
    themes = [
        Theme(
            name, data.draw(st.sampled_from([None, *topics])), *data.draw(kinds), False, (*words,)
        )
        for name, words in examples.items()
    ]
    write_outline(Outline(topics, themes, [*examples][:1]), path)
    read = read_outline(path)
    assert (read.topics, set(read.themes), read.ignored) == (topics, set(themes), [*examples][:1])


def test_a_file_as_a_user_types_it_is_read(path):
    path.write_bytes(SAVED.replace(b": soup, ", ":\xa0soup,\xa0".encode()))
    assert read_outline(path) == Outline(
        {"food": ["soup", "bread"]},
        [
            Theme("soup", "food", "negative", False, examples=("cold soup",)),
            Theme("good bread", "food", "positive", False, examples=("good bread",)),
            Theme("open later", None, "negative", True, examples=("stay open longer",)),
        ],
        ["soup"],
    )


def test_topics_may_have_the_names_of_the_files_sections():
    topics = {"topics": ["plot"], "ignore": ["weather"], "complaints": ["complaint"]}
    assert check_outline(topics) == Outline(topics)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"[Soup]", b"[sop]", "no topic or theme has that name"),
        (b"praise", b"prase", "'prase' cannot stand in the topic 'food'"),
        (b"[cold soup]", b"{a: b}", "theme 'soup' a list"),
        (b"good bread:", b"- good bread", "Give `praise` themes' names"),
    ],
)
def test_a_slip_in_editing_is_named(path, old, new, message):
    path.write_bytes(SAVED.replace(old, new))
    with pytest.raises(ValueError, match=message):
        read_outline(path)


@settings(max_examples=100)
@given(damaged((EXAMPLES / "topics.yml").read_bytes()) | damaged(SAVED))
def test_damaged_topics_give_topics_or_a_message(path, data):
    path.write_bytes(data)
    with result_or_message(path.name):
        assert isinstance(read_outline(path), Outline)


OVERSIZED = {
    "aliases": "- &a0 [x]\n" + "".join(f"- &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40)),
    "nested": "a: " + "[" * 5000,
    "bytes": "a: b\n" * 400_001,
}


@pytest.mark.parametrize("message", OVERSIZED)
def test_topics_past_a_limit_are_refused(path, message):
    path.write_text(OVERSIZED[message])
    with capped(), pytest.raises(ValueError, match=message):
        read_outline(path)
