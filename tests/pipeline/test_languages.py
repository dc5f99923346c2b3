"""The bundled models of other languages as components, and the guard. Texts are model-written."""

import unicodedata
from functools import cache

import pytest
import spacy
from helpers import MIXED, labelled
from spacy.training import Example

from spacy_cnn.corpora import Judgement, Labelled, to_doc
from spacy_cnn.models.embedding.respelling import Respeller

SENTENCES = {
    "es": ("La comida estaba riquísima pero el camarero fue muy grosero.", "comida", "camarero"),
    "de": ("Das Frühstück war köstlich, aber der Kellner war unhöflich.", "Frühstück", "Kellner"),
    "fr": ("L'accueil était très chaleureux mais le dessert était fade.", "accueil", "dessert"),
    "zh": ("这家店的环境很不错，但是服务员太差了。", "环境", "服务员"),
    "nl": ("Het ontbijt was heerlijk, maar de ober was erg onbeleefd.", "ontbijt", "ober"),
}
SWEDISH = "En kock var mycket otrevlig och maten var alldeles för dyr."


@cache
def bundled(language):
    nlp = spacy.blank(language)
    nlp.add_pipe("cnn_aspect")
    nlp.add_pipe("cnn_aspect_topics")
    return nlp


@pytest.mark.parametrize("language", SENTENCES)
def test_terms_get_their_polarity_opinions_and_topic(language):
    text, liked, disliked = SENTENCES[language]
    doc = bundled(language)(text)
    assert labelled(doc) == [(liked, "positive"), (disliked, "negative")]
    assert all(span._.aspect.opinions for span in doc.spans["aspects"])
    assert doc.spans["aspects"][1]._.aspect.topic in ("staff", "food")


@pytest.mark.parametrize(
    ("language", "retype"),
    [
        ("es", lambda text: text.replace("í", "i").upper()),
        ("de", lambda text: text.replace("ü", "ue").replace("ö", "oe")),
        ("de", lambda text: unicodedata.normalize("NFD", text)),
        ("fr", lambda text: text.replace("é", "e").replace("è", "e").replace("'", "’")),
        ("zh", lambda _: "這家店的環境很不錯，但是服務員太差了。"),
    ],
)
def test_other_ways_of_typing_give_the_same_confidences(language, retype):
    text = SENTENCES[language][0]
    plain, typed = (
        [span._.aspect.confidence for span in doc.spans["aspects"]]
        for doc in bundled(language).pipe([text, retype(text)])
    )
    assert typed == pytest.approx(plain, abs=1e-4)


def test_an_unknown_word_is_read_as_its_stem_or_the_end_of_its_compound():
    respeller = Respeller({"tuer", "kalt", "服务", "服务员"}, "ü=ue 務=务")
    words = ["Tür", "kaltes", "Badezimmertüren", "Dach"]
    assert list(map(respeller.fold, words)) == ["tuer", " kalt", " tuer", "dach"]
    assert respeller.join_characters([*"好服務员", "ok"]) == [
        "好", "服 服务员", "务 服务员", "员 服务员", "ok",
    ]  # fmt: skip


def test_a_saved_pipeline_keeps_its_spelling_and_its_guard(tmp_path):
    bundled("zh").to_disk(tmp_path)
    nlp, text = spacy.load(tmp_path), SENTENCES["zh"][0]
    assert nlp(text).user_data == bundled("zh")(text).user_data
    assert not nlp(MIXED).spans["opinions"]


@pytest.mark.parametrize("text", [SWEDISH, *(text for text, _, _ in SENTENCES.values())])
def test_plainly_foreign_text_gets_no_spans(nlp, text):
    doc = nlp(text)
    assert not doc.spans["aspects"] and not doc.spans["opinions"]


def test_a_long_text_is_foreign_only_if_it_is_so_throughout(nlp):
    foreign = f"{SENTENCES['nl'][0]} " * 20
    assert not nlp(foreign).spans["aspects"]
    assert ("staff", "negative") in labelled(nlp(foreign + "The staff was rude. " * 30))


@pytest.mark.parametrize(
    ("text", "known"), [("Der Wein war sehr gut.", ("de",)), (SWEDISH, ("sv", "de"))]
)
def test_fine_tuning_keeps_the_guard_and_adds_the_language_that_it_teaches(text, known):
    nlp = spacy.blank("de")
    pipe = nlp.add_pipe("cnn_aspect")
    gold = to_doc(nlp, Labelled(text, [Judgement((3, 8), "positive")]))
    examples = [Example(nlp.make_doc(text), gold)]
    nlp.update(examples, sgd=nlp.initialize(lambda: examples))
    assert pipe.languages == known
    assert labelled(nlp(SENTENCES["de"][0])) == labelled(bundled("de")(SENTENCES["de"][0]))
    assert not nlp(MIXED).spans["opinions"]


def test_fine_tuning_the_model_of_another_language_is_refused():
    nlp, text = spacy.blank("en"), SENTENCES["de"][0]
    nlp.add_pipe("cnn_aspect")
    gold = to_doc(nlp, Labelled(text, [Judgement((4, 13), "positive")]))
    with pytest.raises(ValueError, match=r"--nlp\.lang de"):
        nlp.initialize(lambda: [Example(nlp.make_doc(text), gold)])


def test_a_topic_may_be_named_in_english():
    doc = bundled("fr")("La livraison était très lente.")
    sorter = spacy.blank("fr").add_pipe("cnn_aspect_topics", config={"topics": {"delivery": []}})
    assert sorter(doc)._.aspect_topics == {"delivery": "negative"}
