import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_cnn.themes import Judgement, make_remarks


def remarks(text, *pairs):
    def find(words):
        return (text.index(words), text.index(words) + len(words)) if words else None

    judgements = [Judgement("negative", False, find(term), [find(words)]) for term, words in pairs]
    return [remark[2:5] for remark in make_remarks(text, judgements)]


def test_a_clause_ends_at_punctuation_or_at_another_judgement():
    text = "In May, our tap dripped all night the bed was hard. It cost 4.50 too much"
    assert remarks(text, ("tap", "dripped"), ("bed", "hard"), (None, "too much")) == [
        ("tap", "dripped", "our tap dripped all night the"),
        ("bed", "hard", "all night the bed was hard"),
        ("", "too much", "It cost 4.50 too much"),
    ]


@pytest.mark.parametrize("text", ["Hi<br/>cold <b>fish</b> &amp; chips", "Hi\ncold  fish & chips"])
def test_markup_and_spacing_are_left_out(text):
    assert remarks(text, ("chips", "cold")) == [("chips", "cold", "cold fish & chips")]


@given(st.integers(0, 200), st.integers(0, 200))
def test_a_clause_without_punctuation_is_short_and_has_whole_words(before, after):
    ((_, _, clause),) = remarks("words " * before + "bad" + " words" * after, (None, "bad"))
    assert len(clause) < 130 and set(clause.split()) - {"words"} == {"bad"}


@given(st.integers(0, 60), st.sampled_from(["Some words. ", "words ", "字"]))
def test_a_passage_is_short_and_holds_its_judgement(count, filler):
    text = f"{filler * count * 5}!{filler * count}"
    at = text.index("!")
    (remark,) = make_remarks(text, [Judgement("negative", False, None, [(at, at + 1)])])
    assert "!" in remark.passage and len(remark.passage) <= 241
