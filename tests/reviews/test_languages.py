"""Mixed files: each review's model, and themes across them. Texts are model-written."""

import pickle

import pytest
import srsly
from helpers import MIXED, json_lines, python

from spacy_cnn.reviews import Analyzer, aggregate, analyze
from spacy_cnn.reviews.foreign_names import to_english
from spacy_cnn.reviews.questions import find_leaning

DIRTY = {
    "en": ["The bathroom was dirty.", "Very dirty bathroom.", "Our bathroom was filthy."],
    "es": ["El baño estaba sucio.", "Tenían el baño muy sucio."],
    "de": ["Das Badezimmer war schmutzig.", "Leider war das Bad sehr dreckig."],
    "fr": ["La salle de bain était sale.", "Notre salle de bain était très sale."],
    "zh": ["浴室很脏。", "浴室太髒了"],
}
RUDE = ["The staff were rude.", "Very rude staff.", "Das Personal war unfreundlich."]


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer()


def languages(results):
    return [result["language"] for result in results]


@pytest.mark.parametrize("language", DIRTY)
def test_a_review_goes_to_the_model_of_its_language(analyzer, language):
    for result in analyzer(DIRTY[language]):
        assert (result["language"], result["verdict"]) == (language, "negative")


@pytest.mark.parametrize(
    "text", ["ok", "Meh", "10/10", "👍", "Superb tapas, paella, sangria, churros", "gr8 thx m8"]
)
def test_short_english_stays_english(analyzer, text):
    assert languages(analyzer([text])) == ["en"]


@pytest.mark.parametrize(
    "text",
    [
        "Duschen läckte och ingen kom",
        "Ottimo servizio",
        "O quarto estava muito sujo",
        "Очень шумно",
        "部屋がとても汚かったです",
        "Chakula kilikuwa baridi na wahudumu walichelewa",
    ],
)
def test_a_language_with_no_model_is_skipped(analyzer, text):
    (result,) = analyzer([text])
    assert (result["skipped"], result["language"]) == ("in another language", None)
    assert result["aspects"] == result["opinions"] == []


def test_chinese_may_hold_latin_names_and_may_be_stated_to_be_japanese(analyzer):
    texts = ["Apple Watch 续航差", "Loved it, especially those juicy 小笼包", "接客態度最悪"]
    assert languages(analyzer(texts, languages=[None, None, "ja"])) == ["zh", "en", None]


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("Nachteile", ["Das Personal", "Das Frühstück", "Nichts"]),
        ("Que pourrions-nous améliorer ?", ["Le prix", "La literie", "Rien à signaler"]),
    ],
)
def test_a_thing_named_under_a_question_for_faults_is_a_complaint(question, answers):
    rows = [{question: answer, "Antwort des Hotels": "Vielen Dank dafür!"} for answer in answers]
    assert analyze(rows).reviews["verdict"].to_pylist() == ["negative", "negative", None]


def test_a_short_text_follows_its_file_and_any_language_column():
    assert analyze([*DIRTY["de"], "Top"]).reviews["language"].to_pylist() == ["de"] * 3
    rows = [{"text": text, "Lang": "en-GB"} for text in DIRTY["en"]]
    rows += [{"text": "Horrible", "Lang": "French"}, {"text": DIRTY["es"][0], "Lang": "en-GB"}]
    assert analyze(rows).reviews["language"].to_pylist() == ["en"] * 3 + ["fr", "es"]


def test_a_given_language_overrides_the_words(cli):
    srsly.write_jsonl("in.jsonl", [{"text": MIXED}, {"text": "Очень шумно"}])
    assert languages(json_lines(cli("analyze", "in.jsonl", "--language", "FR").out)) == ["fr"] * 2
    assert "nl, zh, not 'it'" in cli("analyze", "in.jsonl", "--language", "it").err


@pytest.mark.parametrize(
    "text",
    [
        "(Translated by Google) Rude staff.\n\n(Original)\nDas Personal war sehr unfreundlich.",
        "Das Personal war sehr unfreundlich.\n\n(Translated by Google)\nRude staff.",
    ],
)
def test_a_translated_review_counts_once(analyzer, text):
    (result,) = analyzer([text])
    assert [text[found["start"] : found["end"]] for found in result["aspects"]] == ["staff"]


def test_a_given_pipeline_skips_what_its_weights_cannot_read(nlp):
    results = Analyzer(nlp)([MIXED, *DIRTY["de"]])
    assert [result.get("skipped") for result in results] == [None, *["in another language"] * 2]


def test_one_problem_is_one_theme_named_in_the_commonest_language(tmp_path):
    texts = [*(text for texts in DIRTY.values() for text in texts), *RUDE]
    found = analyze(texts, save_topics=tmp_path / "topics.yml")
    themes = found.judgements["theme"].to_pylist()
    assert len(set(themes[:-3])) == len(set(themes[-3:])) == 1
    assert "bathroom" in themes[0] and "staff" in themes[-1]
    assert pickle.loads(pickle.dumps(found.tables.model)).outline == found.tables.model.outline
    again = analyze(DIRTY["fr"], topics=tmp_path / "topics.yml")
    assert set(again.judgements["theme"].to_pylist()) == {themes[0]}


@pytest.mark.parametrize(
    ("header", "day"),
    [
        (
            ["Nombre", "Fecha de la reseña", "Valoración", "Título", "Comentario"],
            "3 de mayo de 2024",
        ),
        (["Autor", "Bewertungsdatum", "Bewertung", "Überschrift", "Bewertungstext"], "3. Mai 2024"),
        (["Nom", "Date de l'avis", "Note", "Titre de l'avis", "Avis"], "3 mai 2024"),
        (["Naam", "Datum", "Cijfer", "Titel", "Toelichting"], "3 mei 2024"),
        (["Nome", "Quando", "Nota", "Título", "Texto da avaliação"], "3 de maio de 2024"),
        (["Autore", "Quando", "Voto", "Titolo", "Testo della recensione"], "3 maggio 2024"),
        (["用户", "评论时间", "评分", "标题", "评论内容"], "2024年5月3日"),
    ],
)
def test_columns_are_known_by_their_native_names(tmp_path, header, day):
    path = tmp_path / "reviews.csv"
    path.write_text(f"{';'.join(header)}\nA b c d;{day};4,5;Top;Top\n", "utf-8")
    (row,) = analyze(path).reviews.to_pylist()
    assert [text["column"] for text in row["texts"]] == header[3:]
    assert (str(row["date"]), row["rating"]) == ("2024-05-03", 4.5)


@pytest.mark.parametrize(
    ("question", "leaning"),
    [
        ("Wat kunnen we verbeteren?", "negative"),
        ("Wat kan er beter?", "negative"),
        ("Wat beviel u het minst?", "negative"),
        ("Wat beviel u het meest?", "positive"),
        ("Do que você menos gostou?", "negative"),
        ("Do que você mais gostou?", "positive"),
        ("Cosa non ti è piaciuto?", "negative"),
        ("Cosa ti è piaciuto di più?", "positive"),
    ],
)
def test_foreign_questions_lean(question, leaning):
    assert find_leaning(question) == leaning


def test_a_name_is_translated_only_as_a_whole():
    names = ["Idioma", "Sujet", "Sus sugerencias", "Kundenbewertung", "Ideas", "Texto libre"]
    english = ["language", "subject", "suggestions", "customer review", "Ideas", "Texto libre"]
    assert list(map(to_english, names)) == english


def test_rows_that_are_counted_again_keep_their_language():
    rows = [{"text": text} for text in (*DIRTY["de"], *DIRTY["fr"])]
    analysed = [row | result for row, result in zip(rows, Analyzer()(rows), strict=True)]
    assert aggregate(analysed, level="theme")["complaints"].to_pylist() == [4]


def test_only_the_languages_in_use_are_loaded():
    script = f"""
from spacy_cnn.bundles import Bundle
from spacy_cnn.reviews import analyze
load = Bundle.load_weights
Bundle.load_weights = lambda bundle, model: print(bundle.language) or load(bundle, model)
analyze({DIRTY["fr"]!r})
"""
    assert python("-c", script) == "fr\n"
