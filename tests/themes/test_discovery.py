"""Finding themes, and using them again. The remarks are model-written."""

import pickle

import pytest
import srsly
from hypothesis import given
from hypothesis import strategies as st

from spacy_cnn.models.embedding.translated_encoder import load_encoder
from spacy_cnn.themes import OVERALL, Outline, Remark, check_outline, find_themes, read_outline

ENCODER = load_encoder({"en": 1})


def complaints(*marked):
    """Read "the [term] was {opinion}"."""
    return [
        Remark(
            "negative",
            False,
            text.partition("[")[2].partition("]")[0],
            text.partition("{")[2].partition("}")[0],
            text.translate(dict.fromkeys(map(ord, "[]{}"))),
        )
        for text in marked
    ]


WAITING = complaints("{very long} [wait]", "we {waited for ages}", "the [queue] {took forever}")
RUDE = complaints("{rude} [staff]", "the [waiter] was {impolite}", "{unfriendly} [employees]")
MICE = complaints("{saw a mouse} in the corner", "there were {mice}", "{mice running} around")
VAGUE = complaints(
    "{awful}",
    "{never again}",
    "{👎👎}",
    "{bad} 😡😡",
    "{hate} this [diner]",
    "this [diner] is {the worst}",
)
REMARKS = WAITING * 40 + RUDE * 10 + VAGUE * 10


def themes_of(themes, remarks):
    return {assignment.theme for assignment in themes.assign(remarks)}


@pytest.fixture(scope="module")
def themes():
    return find_themes(REMARKS, ENCODER)


@pytest.fixture
def saved(themes, tmp_path):
    themes.save(tmp_path / "topics.yml")
    return tmp_path / "topics.yml"


def test_one_problem_is_one_theme_in_the_customers_words(themes):
    assert len(themes.themes) == 2
    for theme, remarks in zip(themes.themes, (WAITING, RUDE), strict=True):
        assert set(themes.assign(remarks)) == {(theme.topic, theme.name)}
        assert set(theme.name.split()) <= {word for r in remarks for word in r.clause.split()}
        assert not theme.is_new


def test_verdicts_that_name_nothing_get_no_theme(themes):
    assert set(themes.assign(VAGUE)) == {(OVERALL, None)}


def test_a_rare_problem_is_not_swallowed():
    themes = find_themes(REMARKS + MICE, ENCODER)
    assert len(themes.themes) == 3 and themes_of(themes, MICE) == {themes.themes[2].name}


def test_opposite_faults_praise_and_requests_are_kept_apart():
    small = complaints("{too small}", "{tiny}", "it {runs small}")
    large = complaints("{too big}", "{huge}", "it {runs large}")
    asked = [remark._replace(is_request=True) for remark in complaints("{add} a [dark mode]") * 3]
    praise = [remark._replace(polarity="positive") for remark in small]
    themes = find_themes(small + large + asked + praise, ENCODER)
    (smaller,), (larger,) = themes_of(themes, small), themes_of(themes, large)
    assert None not in (smaller, larger) and smaller != larger
    kinds = [(theme.polarity, theme.is_request) for theme in themes.themes]
    assert sorted(kinds) == [*[("negative", False)] * 2, ("negative", True), ("positive", False)]


@given(st.permutations(REMARKS))
def test_the_order_of_the_remarks_changes_nothing(themes, remarks):
    assert find_themes(remarks, ENCODER).outline == themes.outline


def test_no_remarks_make_no_themes():
    themes = pickle.loads(pickle.dumps(find_themes([], ENCODER)))
    assert themes.themes == themes.assign([]) == [] and themes.assign(MICE[:1]) == [(None, None)]


def test_saved_themes_keep_their_names_and_a_new_one_is_marked(themes, saved):
    again = find_themes(REMARKS[::2] + MICE * 2, ENCODER, read_outline(saved))
    assert again.assign(REMARKS) == themes.assign(REMARKS)
    assert {theme.name for theme in again.themes if theme.is_new} == themes_of(again, MICE)


def test_a_new_theme_and_its_members_have_one_topic(saved):
    crashes = complaints("the [app] {keeps crashing}", "[app] {crashes}", "{crashed} again")
    again = find_themes(crashes, ENCODER, read_outline(saved))
    (new,) = (theme for theme in again.themes if theme.is_new)
    assert set(again.assign(crashes)) == {(new.topic, new.name)}


def test_a_handful_among_many_is_no_new_theme(saved):
    for copies, count in (1, 0), (3, 1):
        again = find_themes(REMARKS * 2 + MICE * copies, ENCODER, read_outline(saved))
        assert sum(theme.is_new for theme in again.themes) == count


def test_themes_can_be_renamed_merged_and_extended(themes, saved):
    waiting, rude = themes.themes
    examples = [*waiting.examples, *rude.examples, "mice", "saw a mouse"]
    edited = {"topics": {"floor": {"complaints": {"see the manager": examples}}}}
    again = find_themes(REMARKS + MICE, ENCODER, check_outline(edited))
    assert set(again.assign(WAITING + RUDE + MICE)) == {("floor", "see the manager")}


@pytest.mark.parametrize("level", ["name", "topic"])
def test_a_theme_or_a_topic_can_be_ignored(themes, saved, level):
    edited = srsly.read_yaml(saved) | {"ignore": [getattr(themes.themes[0], level)]}
    again = find_themes(REMARKS, ENCODER, check_outline(edited))
    assert again.themes == themes.themes[1:] and set(again.assign(WAITING)) == {(None, None)}


def test_a_lone_named_topic_takes_only_its_own():
    near = complaints("the [battery] {dies fast}", "{poor} [battery life]", "{won't hold a charge}")
    far = complaints("the [screen] is {dim}", "{sticky} [keys]", "{too heavy}", "{hate} this [pc]")
    themes = find_themes(near + far, ENCODER, Outline({"battery": []}))
    assert [topic for topic, _ in themes.assign(near + far)] == ["battery"] * 3 + [None] * 4
    assert themes.named_topics == ["battery"]


def test_a_named_topic_takes_its_kinds_but_not_its_neighbours():
    kinds = complaints("{flat} [champagne]", "the [mojito] was {awful}", "{warm} [beer]")
    others = complaints("{terrible} [dinner]", "the [soup] was {cold}", "{rude} [bartender]")
    themes = find_themes([], ENCODER, Outline({"drinks": []}))
    assert [topic for topic, _ in themes.assign(kinds + others)] == ["drinks"] * 3 + [None] * 3


def test_a_named_topic_takes_the_terms_that_end_in_its_name():
    remarks = complaints("{dull} [spin classes]", "{poor} [range of classes]", "{cold} [showers]")
    themes = find_themes([], ENCODER, Outline({"classes": []}))
    assert [topic for topic, _ in themes.assign(remarks)] == ["classes", "classes", None]


def test_a_word_goes_to_the_narrower_of_two_named_topics():
    remarks = complaints("{rude} [waiter]")
    for names, topic in (["service"], "service"), (["service", "staff"], "staff"):
        themes = find_themes([], ENCODER, Outline({name: [] for name in names}))
        assert themes.assign(remarks) == [(topic, None)]


def test_a_name_claims_only_what_most_members_say():
    things = ["carpet", "tables", "windows", "sofa", "plates", "floor"]
    (theme,) = find_themes(
        complaints(*(f"the [{thing}] looked {{filthy}}" for thing in things), *["{filthy}"] * 2),
        ENCODER,
    ).themes
    assert theme.name == "filthy"


def test_only_what_gets_bare_verdicts_is_the_reviewed_thing():
    bills = complaints("this [invoice] was {sent twice}", "this [invoice] is {for a stranger}")
    assert find_themes(VAGUE * 5 + bills * 5, ENCODER).outline.topics[OVERALL] == ["diner"]


def test_what_is_never_praised_is_not_the_reviewed_thing():
    praise = [remark._replace(polarity="positive") for remark in complaints("{love} this [diner]")]
    remarks = (praise * 3 + VAGUE + complaints("{hate} this [bug]")) * 5
    assert find_themes(remarks, ENCODER).outline.topics[OVERALL] == ["diner"]


def test_the_loser_of_a_comparison_is_no_theme():
    rivals = complaints("far better than the old [airport lounge]")
    faults = complaints("nothing other than the [airport lounge]")
    assert not find_themes(rivals * 9, ENCODER).themes
    assert themes_of(find_themes(faults * 9, ENCODER), rivals) == {None}
    assert len(find_themes(faults * 9, ENCODER).themes) == 1


def test_a_rare_misspelling_is_no_topic():
    themes = find_themes(REMARKS * 7 + complaints("{bad} [sarvice]") * 3, ENCODER)
    assert len(themes.themes) == 3 and len(themes.outline.topics.keys() - {OVERALL}) == 2
