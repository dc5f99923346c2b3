"""Which columns are chosen, from their names and values."""

import pytest

from spacy_cnn.reviews.column_values import sample_columns
from spacy_cnn.reviews.columns import Wanted, choose_columns
from spacy_cnn.reviews.placeholders import is_placeholder

ROWS = range(40)
PROSE = [f"the lift took {i} minutes to come" for i in ROWS]
OTHER = [f"we all loved room {i} and its view" for i in ROWS]
DAYS = [f"2024-05-{1 + i % 28:02} 10:00:00 -0800" for i in ROWS]
STARS = [str(1 + i % 5) for i in ROWS]


def choose(columns):
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return choose_columns(sample_columns(rows), Wanted(), has_header=True)


@pytest.mark.parametrize(
    "names",
    [
        ["pros", "cons"],
        ["Negative_Review", "Positive_Review"],
        ["What did you like?", "Please tell us what we could do better."],
        ["Q4", "Q5"],
        ["comment", "advice_to_management"],
        ["text", "Comments on location"],
        ["Lob", "Kritik"],
        ["Comments", "What went well"],
        ["Comments", "Worst part"],
        ["Comments", "Was the reply helpful? Please explain"],
        ["Message", "Any suggestions?"],
        ["Description", "Satisfaction Comment"],
    ],
)
def test_every_open_answer_is_a_text(names):
    assert choose(dict(zip(names, [PROSE, OTHER], strict=True))).analysed == names


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Response", OTHER),
        ("Company public response", OTHER),
        ("Hotel_Address", OTHER),
        ("What is your address?", OTHER),
        ("description", OTHER),
        ("Your job title?", OTHER),
        ("link", [{"text": text} for text in OTHER]),
        ("review_lowercase", [text.upper() for text in PROSE]),
        ("Was it worth the price?", ["Neither agree nor disagree", "I agree very strongly"] * 20),
    ],
)
def test_other_words_are_not(name, values):
    assert choose({name: values, "review": PROSE}).analysed == ["review"]


def test_short_answers_to_open_questions_are_texts():
    answers = {
        "What did you like?": ["The staff", "Pool"],
        "What did you dislike?": ["Slow lift"] * 2,
    }
    assert choose({"Who": ["Ann Lee", "Bo Wu"], **answers}).analysed == list(answers)


def test_a_sparse_narrative_is_preferred_to_long_categories():
    issues = ["Trouble with a payment to the account", "Wrong details on a report"] * 200
    assert choose({"Issue": issues, "What happened": [""] * 360 + PROSE}).text == "What happened"


def test_a_few_picks_from_a_list_are_not_texts():
    picks = ["Neither agree nor disagree"] * 10
    assert choose({"Was it clean?": picks, "text": PROSE[:10]}).analysed == ["text"]


def test_a_title_is_found_beside_a_nested_text():
    reviews = [{"title": title, "body": body} for title, body in zip(OTHER, PROSE, strict=True)]
    columns = choose({"app": [{"title": title} for title in OTHER], "attributes": reviews})
    assert columns.analysed == ["attributes.title", "attributes.body"]


def test_nested_columns_are_found():
    wrapped = {"content": PROSE, "title": OTHER, "updated": DAYS, "im:rating": STARS}
    columns = choose({name: [{"label": v} for v in values] for name, values in wrapped.items()})
    assert columns[:4] == tuple(f"{name}.label" for name in wrapped)


@pytest.mark.parametrize(
    "name", ["tweet_created", "updated", "dates.publishedDate", "Date received", "Datum", "V8"]
)
def test_a_date_is_found_by_its_values(name):
    decoys = {"time": ["10:30"] * 40, "user_created": DAYS, "repliedAt": DAYS}
    decoys |= {"build": ["2.1.10"] * 40, "review_count": ["45000"] * 40}
    assert choose({**decoys, "text": PROSE, name: DAYS}).date == name


def test_the_date_of_writing_comes_before_the_others():
    assert (
        choose({"updated": DAYS, "stay": DAYS, "posted_on": DAYS, "text": PROSE}).date
        == "posted_on"
    )


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("score_overall", STARS),
        ("Reviewer_Score", STARS),
        ("How likely are you to recommend us?", STARS),
        ("voted_up", [True, False] * 20),
        ("Note", ["4/5", "2/5"] * 20),
    ],
)
def test_a_rating_is_found_among_other_numbers(name, values):
    decoys = dict.fromkeys(["Average_Score", "thumbsUpCount", "sentiment_score", "nights"], STARS)
    columns = choose({**decoys, "text": PROSE, name: values})
    assert (columns.rating, columns.is_rating_a_guess) == (name, False)


@pytest.mark.parametrize("rows", [5, 40])
@pytest.mark.parametrize("name", ["Rating", "How satisfied were you with your stay?"])
def test_a_scale_of_words_is_a_rating_and_no_text(name, rows):
    words = ["Very satisfied", "Neither satisfied nor dissatisfied", "Dissatisfied", "Don't know"]
    columns = choose({name: (words * 10)[:rows], "Why do you say that?": PROSE[:rows]})
    assert (columns.analysed, columns.rating) == (["Why do you say that?"], name)


@pytest.mark.parametrize(
    ("name", "others"), [("How was the food?", OTHER[:15]), ("Any comments?", ["Too cold"] * 15)]
)
def test_short_answers_in_peoples_own_words_are_no_scale(name, others):
    columns = choose({name: ["Very good"] * 25 + others, "Any suggestions?": PROSE})
    assert len(columns.analysed) == 2 and columns.rating is None


def test_ratings_of_aspects_give_way_to_the_overall_one():
    aspects = {"text": PROSE, "score_food": STARS, "score_value": STARS}
    assert choose({**aspects, "score_overall": STARS}).rating == "score_overall"
    assert choose(aspects).is_rating_a_guess


@pytest.mark.parametrize(
    "text",
    ["N/A", "n.a.", "-", "None.", "Nothing", "No Negative", "Did not answer", "[deleted]",
     "No comments provided", "Nothing to add!", "This guest didn’t leave a comment."],
)  # fmt: skip
def test_placeholders(text):
    assert is_placeholder(text)


@pytest.mark.parametrize(
    "text", ["No wifi", "Nothing works", "Not good", "Staff did not answer", "👍", ":(", "Great"]
)
def test_short_opinions_are_not_placeholders(text):
    assert not is_placeholder(text)
