"""`cnn_sentiment`, `cnn_aspect_patterns` and `cnn_aspect_topics`."""

import pytest
import spacy
from helpers import MIXED, TEXTS, labelled
from spacy.tokens import Doc, Span

from spacy_cnn.pipeline.aspects.pattern_rules import apply_rules
from spacy_cnn.reviews import analyze


def make(*factories, **config):
    nlp = spacy.blank("en")
    for factory in factories:
        nlp.add_pipe(factory, config=config if factory == factories[-1] else {})
    return nlp


@pytest.mark.parametrize("ruler", ["entity_ruler", "span_ruler"])
def test_sentiment_judges_what_a_ruler_found(ruler):
    nlp = make(ruler, "cnn_sentiment")
    nlp.get_pipe(ruler).add_patterns(
        [{"label": "ORG", "pattern": name} for name in ("Acme", "Zenco")]
    )
    doc, nothing = nlp.pipe(["Acme was wonderful, but Zenco was terrible.", ""])
    assert labelled(doc, "sentiment") == [("Acme", "positive"), ("Zenco", "negative")]
    assert [span.label_ for span in doc.ents or doc.spans["ruler"]] == ["ORG", "ORG"]
    assert labelled(nothing, "sentiment") == []


def test_sentiment_judges_the_users_overlapping_spans():
    nlp = make("cnn_sentiment", sources=["mine"])
    doc = nlp.make_doc(MIXED)
    doc.spans["mine"] = [Span(doc, 6, 7), Span(doc, 0, 2), Span(doc, 1, 2), Span(doc, 1, 2)]
    expected = [("The food", "positive"), ("food", "positive"), ("waiter", "negative")]
    assert labelled(nlp(doc), "sentiment") == expected


def parse(sentence):
    words, pos, deps, heads = zip(*(token.split("/") for token in sentence.split()), strict=True)
    return Doc(spacy.blank("en").vocab, words, pos=pos, deps=deps, heads=list(map(int, heads)))


COPULA = "the/DET/det/2 lens/NOUN/compound/2 cap/NOUN/nsubj/3 is/AUX/ROOT/3 flimsy/ADJ/acomp/3"
VERB = "fans/NOUN/nsubj/1 cool/VERB/ROOT/1 chips/NOUN/dobj/1 badly/ADV/advmod/1"


@pytest.mark.parametrize(
    ("sentence", "given", "opinions", "rules", "expected"),
    [
        (COPULA, [], [], ["copula"], [(2, 3)]),
        (COPULA, [], [], ["copula", "compound"], [(1, 3)]),
        (COPULA, [(0, 3)], [], ["stop_words"], [(1, 3)]),
        (COPULA, [], [4], ["judged_subject"], [(2, 3)]),
        (COPULA, [], [], ["judged_subject"], []),
        (VERB, [], [], ["modified_subject"], [(0, 1)]),
        (VERB, [], [], ["direct_object"], [(2, 3)]),
        (VERB, [], [2], ["direct_object"], []),
    ],
)
def test_each_rule(sentence, given, opinions, rules, expected):
    assert apply_rules(parse(sentence), given, opinions, rules) == expected


@pytest.mark.parametrize("factories", [[], ["cnn_aspect"]])
def test_patterns_work_alone_and_after_the_cnn(load_trained, factories, tmp_path):
    nlp = load_trained("en_core_web_sm")
    for factory in (*factories, "cnn_aspect_patterns"):
        nlp.add_pipe(factory)
    nlp.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert labelled(nlp(MIXED)) == [("food", "positive"), ("waiter", "negative")]
    assert labelled(nlp("")) == []


def test_patterns_ask_for_a_parser():
    with pytest.raises(ValueError, match="needs a dependency parse"):
        make("cnn_aspect", "cnn_aspect_patterns")(MIXED)


def test_built_in_topics_join_like_terms_and_part_unlike_ones():
    nlp = make("cnn_aspect", "cnn_aspect_topics")
    doc = nlp("Rude waitresses. The screen is dim. The batteries are weak. A terrible hotel.")
    topics = [span._.aspect.topic for span in doc.spans["aspects"]]
    assert topics == ["staff", "screen", "battery", "overall"]


def test_the_component_and_analyze_share_one_rule():
    topics = {"fit": ["size", "tight"], "price": [], "staff": ["waiter"], "food": ["soup"]}
    texts = ["The dress is too tight.", *TEXTS[:-1]]  # The last is German.
    docs = list(make("cnn_aspect", "cnn_aspect_topics", topics=topics).pipe(texts))
    assert docs[0]._.aspect_topics["fit"] == "negative"
    judged = {
        (row["review_number"] - 1, row["topic"])
        for row in analyze(texts, topics=topics).judgements.to_pylist()
        if row["topic"]
    }
    assert judged == {
        (number, topic)
        for number, doc in enumerate(docs)
        for topic, verdict in doc._.aspect_topics.items()
        if verdict != "not mentioned"
    }


def test_topic_names_that_a_config_would_garble_are_refused():
    with pytest.raises(ValueError, match="survive saving"):
        make("cnn_aspect_topics", topics={"food: taste": ["food"]})


def test_named_topics_leave_out_what_fits_none(tmp_path):
    topics = {"people": ["staff", "manager"], "meals": ["dinner", "pizza"], "wifi": ["internet"]}
    make("cnn_aspect", "cnn_aspect_topics", topics=topics).to_disk(tmp_path)
    doc = spacy.load(tmp_path)(f"{MIXED} The mattress was lumpy.")
    assert [span._.aspect.topic for span in doc.spans["aspects"]] == ["meals", "people", None]
    verdicts = {"people": "negative", "meals": "positive", "wifi": "not mentioned"}
    assert Doc(doc.vocab).from_bytes(doc.to_bytes())._.aspect_topics == verdicts


def test_judged_entities_keep_their_label_and_ids():
    nlp = make("cnn_aspect", "cnn_sentiment")
    doc = nlp.make_doc("Acme was wonderful on Monday.")
    doc.ents = [Span(doc, 0, 1, "ORG", kb_id="Q1", span_id="acme"), Span(doc, 4, 5, "DATE")]
    (span,) = nlp(doc).spans["sentiment"]
    assert (span.text, span.label_, span.id_, span.kb_id_) == ("Acme", "positive", "acme", "Q1")
    assert (span._.aspect.entity_label, span._.aspect.entity_id) == ("ORG", "acme")
    dates = make("cnn_sentiment", entity_labels=["date"]).get_pipe("cnn_sentiment")
    assert [span.text for span in dates(doc).spans["sentiment"]] == ["Monday"]


def test_a_misspelt_source_is_named():
    nlp = make("cnn_aspect", "cnn_sentiment", sources=["aspect"])
    with pytest.raises(ValueError, match=r"'aspect' in its `sources`.*'aspects'"):
        nlp(MIXED)
    with pytest.raises(ValueError, match="'ruler' in its `sources`"):
        make("cnn_aspect", "cnn_sentiment", sources=["ruler"])(MIXED)
    with pytest.warns(UserWarning, match="'mine' in its `sources`"):
        make("cnn_sentiment", sources=["mine"])(MIXED)


def test_the_pipeline_analysis_knows_what_is_needed():
    assert make("cnn_aspect_topics").analyze_pipes()["problems"]["cnn_aspect_topics"]
    assert not make("cnn_aspect", "cnn_aspect_topics").analyze_pipes()["problems"][
        "cnn_aspect_topics"
    ]
