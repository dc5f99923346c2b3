"""The configs' tokenizer."""

import re

import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.lang.en import English

OURS = spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": "spacy_cnn.Tokenizer.v1"}}})
SPACYS = spacy.blank("en")


@given(
    st.lists(
        st.sampled_from(
            [" ", "  ", "\n", "don't", "Dr.", "a", "é", ":)", "(", ",", ".", "-", "a.com"]
        )
    )
)
def test_filling_the_cache_changes_no_token(parts):
    text = "".join(parts)
    assert [token.text_with_ws for token in OURS(text)] == [
        token.text_with_ws for token in SPACYS(text)
    ]


@given(st.lists(st.sampled_from([*"abKCFsS19 '’.-+/$%°:,)…", "km", "US$", "mph", "..."])))
@settings(max_examples=500)
def test_skipping_the_middles_of_words_changes_no_token(parts):
    text = "".join(parts)
    assert [token.text for token in OURS(text)] == [token.text for token in SPACYS(text)]


@given(st.lists(st.tuples(st.sampled_from([*"a!.(😀5", "km"]), st.integers(1, 80)), max_size=4))
def test_long_runs_are_split_as_by_spacy(runs):
    text = "".join(part * count for part, count in runs)
    assert [token.text for token in OURS(text)] == [token.text for token in SPACYS(text)]


def test_a_users_own_rules_are_kept():
    assert OURS.tokenizer.suffix_search.__self__ != SPACYS.tokenizer.suffix_search.__self__
    English.Defaults.infixes.append("(?<=[a-z])(?=[A-Z])")
    try:
        nlp = spacy.blank("en", config={"nlp": {"tokenizer": OURS.config["nlp"]["tokenizer"]}})
    finally:
        English.Defaults.infixes.pop()
    nlp.tokenizer.prefix_search = re.compile("^<[^>]+>").search
    name = "<" + "n" * 100 + ">"
    assert [token.text for token in nlp(f"{name}greatFood")] == [name, "great", "Food"]


def test_scripts_without_spaces_are_split_into_characters():
    assert [token.text for token in OURS("iPhone很好用, ok")] == [
        "iPhone",
        "很",
        "好",
        "用",
        ",",
        "ok",
    ]
