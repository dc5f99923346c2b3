"""The configs' tokenizer."""

import spacy
from hypothesis import given
from hypothesis import strategies as st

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


def test_scripts_without_spaces_are_split_into_characters():
    assert [token.text for token in OURS("iPhone很好用, ok")] == [
        "iPhone",
        "很",
        "好",
        "用",
        ",",
        "ok",
    ]
