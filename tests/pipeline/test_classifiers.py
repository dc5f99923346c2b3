"""`cnn_textcat`, `cnn_summarizer`, `cnn_aspect_category`, and looking inside them."""

import csv

import numpy
import pytest
import spacy
import srsly
from helpers import fit, json_lines, labelled, small_encoder
from numpy.testing import assert_allclose
from spacy.pipeline.tok2vec import DEFAULT_TOK2VEC_MODEL
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from thinc.api import Ragged

from spacy_cnn.annotations import set_categories
from spacy_cnn.annotations.categories import score_categories
from spacy_cnn.inspection import Inspector
from spacy_cnn.layers import Filters
from spacy_cnn.models.classification.base import run
from spacy_cnn.models.embedding.word_table import build_word_table
from spacy_cnn.models.encoder import encode
from spacy_cnn.training.optimizer import make_optimizer

FILTERS = {"@layers": "spacy_cnn.Filters.v1", "widths": [1, 2], "nF": 8}
MODELS = {
    "TextCNN": {
        "filters": FILTERS,
        "bag": {"@architectures": "spacy_cnn.NgramBag.v1", "size": 999},
    },
    "DCNN": {"widths": [3, 2], "maps": [2, 3]},
    "DocumentCNN": {"filters": FILTERS, "sentence_filters": FILTERS, "k": 2},
    "ShortTextCNN": {"filters": FILTERS, "words": 300, "cliques": 5, "k": 2},
}
REVIEW = "We came on Monday. The pasta was awful. I took the bus."


def train(factory, model, gold, steps=60, **settings):
    nlp = spacy.blank("en")
    block = {"@architectures": f"spacy_cnn.{model}.v1", "tok2vec": small_encoder(), **MODELS[model]}
    config = nlp.config
    config["nlp"]["pipeline"] = ["classifier"]
    config["components"]["classifier"] = {"factory": factory, "model": {**block, **settings}}
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    examples = [
        Example.from_dict(nlp.make_doc(text), {"cats": cats}) for text, cats in gold.items()
    ]
    nlp.initialize(lambda: examples)
    optimizer = make_optimizer(0.02)
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp, examples


def classes(doc):
    return sorted(label for label, score in doc.cats.items() if score > 0.5)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("factory", ["textcat", "textcat_multilabel"])
def test_the_architectures_fit_spacys_own_components(factory, model):
    is_exclusive = factory == "textcat"
    gold = {"red": {"a": 1, "b": 0}, "deep blue sea": {"a": int(not is_exclusive), "b": 1}}
    gold["green grass. Tall trees."] = {"a": 0, "b": int(is_exclusive)}
    nlp, _ = train(factory, model, gold, exclusive_classes=is_exclusive)
    nlp = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert list(map(classes, nlp.pipe(gold))) == [
        [k for k in cats if cats[k]] for cats in gold.values()
    ]


def test_the_data_says_whether_classes_are_exclusive():
    nlp, _ = train("cnn_textcat", "TextCNN", {"red": {"a": 1}, "blue": {"b": 1}, "tan": {"c": 1}})
    assert sum(nlp("").cats.values()) == pytest.approx(1) and classes(nlp("blue")) == ["b"]
    gold = {"red": {"a": 1}, "blue": {"b": 1}, "red blue": {"a": 1, "b": 1}}
    with pytest.warns(UserWarning, match=r"not exclusive, since doc 3 \('red blue'\) has 2"):
        nlp, examples = train("cnn_textcat", "TextCNN", gold)
    with pytest.raises(ValueError, match="set the model's `exclusive_classes`"):
        train("textcat_multilabel", "TextCNN", gold)
    assert list(map(classes, nlp.pipe(gold))) == [["a"], ["b"], ["a", "b"]]
    assert nlp.evaluate(examples)["cats_macro_auc"] == 1
    with pytest.raises(ValueError, match=r"exclusive classes, but doc 3 \('red blue'\) has 2"):
        train("cnn_textcat", "TextCNN", gold, exclusive_classes=True)
    with pytest.raises(ValueError, match=r"doc 1 \('red'\).*'yes'"):
        train("cnn_textcat", "TextCNN", {"red": {"a": "yes"}})


@pytest.mark.filterwarnings("ignore:.*not exclusive")
def test_a_class_that_a_doc_leaves_out_is_unknown_where_others_list_their_misses():
    gold = {"red": {"a": 1, "b": 1}, "red .": {"a": 1}, "red !": {"a": 1}, "blue": {"a": 0, "b": 0}}
    nlp, _ = train("cnn_textcat", "TextCNN", gold)
    assert classes(nlp("red .")) == ["a", "b"]


@pytest.mark.parametrize("form", ["rand", "static", "non-static", "multichannel"])
def test_kims_forms(form):
    docs = [spacy.blank("en")("good film")]
    table = build_word_table(form, rows=50).initialize(X=docs)
    start, backprop = table.begin_update(docs)
    frozen = build_word_table("static").initialize(X=docs).predict(docs)
    assert numpy.allclose(start.data, frozen.data) == (form in ("static", "non-static"))
    backprop(Ragged(numpy.ones_like(start.data), start.lengths))
    table.finish_update(make_optimizer())
    change = table.predict(docs).data - start.data
    assert change.any() == (form != "static")
    if form == "multichannel":
        filters = Filters([2], 3, "none", 300).initialize()
        channels = [frozen, Ragged(frozen.data + change, frozen.lengths)]
        apart = sum(filters.predict(channel).data for channel in channels)
        assert_allclose(filters.predict(table.predict(docs)).data, apart, atol=1e-5)


def test_dynamic_pooling_keeps_the_papers_counts(monkeypatch):
    nlp, _ = train(
        "cnn_textcat",
        "DCNN",
        {"a": {"a": 1}, "b": {"b": 1}},
        0,
        widths=[3] * 3,
        maps=[1] * 3,
        k_top=3,
    )
    kept = []
    for layer in nlp.get_pipe("classifier").model.walk():
        if layer.name == "k_max":
            monkeypatch.setattr(
                layer,
                "_func",
                lambda m, X, is_train, f=layer._func: (
                    kept.append(X[1].tolist()) or f(m, X, is_train)
                ),
            )
    list(nlp.pipe(["a " * 18, "a " * 7]))
    assert kept == [[12, 5], [6, 3], [3, 3]]


def test_expansion_adds_a_related_word_that_the_unit_lacks(loaded):
    nlp = loaded("textcat_short")
    expand = nlp.get_pipe("cnn_textcat").model.get_ref("expand")
    _, pairs, *others = expand.predict([nlp.make_doc("soccer hockey"), nlp.make_doc("qzx zqx")])
    assert pairs.text.strip() in ("football", "basketball", "baseball", "volleyball", "rugby")
    assert [len(doc) for doc in others] == [0, 2, 0, 0]


def test_the_shares_of_ngrams_add_up_to_the_lead(loaded):
    nlp = loaded("textcat")
    explanation, model = Inspector(nlp).explain(REVIEW), nlp.get_pipe("cnn_textcat").model
    bias, cats = model.get_ref("output_layer").get_param("b"), explanation.doc.cats
    lead = numpy.log(cats["negative"] / cats["positive"]) - (bias[0] - bias[1]) / 2
    assert sum(share for _, share in explanation.ngrams) == pytest.approx(lead, abs=1e-3)
    assert explanation.doc[explanation.word_weights().argmax()].text in ("pasta", "awful")


def test_top_ngrams_are_those_that_score_highest_alone(loaded):
    nlp = loaded("textcat_kim")
    model = nlp.get_pipe("cnn_textcat").model
    for learnt in Inspector(nlp).filters([REVIEW.lower(), "", "our waiter was lovely ."], 2)[:20]:
        docs = [nlp.make_doc(text) for text in (REVIEW.lower(), "our waiter was lovely .")]
        assert learnt.ngrams[0][1] == pytest.approx(
            run(model, docs, False).activations.data[:, learnt.number].max(), abs=1e-4
        )
        alone = run(model, [Doc(nlp.vocab, learnt.ngrams[0][0].split())], False).activations.data
        assert numpy.isclose(alone[:, learnt.number], learnt.ngrams[0][1], atol=1e-4).any()


@pytest.mark.parametrize("config", ["textcat", "textcat_dcnn", "textcat_short", "summarizer"])
def test_inspect_writes_the_terminal_and_a_page_where_text_stays_text(
    cli, trained, samples, tmp_path, config
):
    text = "<script>alert(1)</script> The pasta was awful.\x1b[2J"
    done = cli(
        "inspect",
        trained(config),
        samples / "classes.csv",
        "-t",
        text,
        "-t",
        "",
        "--html",
        "page.html",
    )
    assert done.status == 0 and "filter 0 (width" in done.out and "\nnegative (" in done.out
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "\x1b" not in done.out and "<script" not in page and ">pasta</mark>" in page


def test_the_summary_is_the_deciding_sentence_and_leaves_no_gradients(trained):
    nlp = spacy.load(trained("summarizer"), config={"components.cnn_summarizer.sentences": 1})
    doc, pipe = nlp(REVIEW), nlp.get_pipe("cnn_summarizer")
    assert labelled(doc, "summary") == [("The pasta was awful.", "negative")]
    saliency = pipe.saliency(doc)
    assert doc[saliency.words.argmax()].text in ("pasta", "awful")
    assert doc.spans["summary"].attrs["scores"] == pytest.approx([saliency.sentences.max()])
    assert not any(
        layer.has_grad(name) for layer in pipe.model.walk() for name in layer.param_names
    )


def test_sentence_saliency_is_the_slope_of_scaling_its_vector(loaded):
    pipe, doc = loaded("summarizer").get_pipe("cnn_summarizer"), loaded("summarizer")(REVIEW)
    activations = run(pipe.model, [doc], False).activations

    def lead(scale):
        X = activations.data.astype("f")
        X[5:10] *= scale
        features = pipe.model.get_ref("reduce").predict((Ragged(X, activations.lengths), [doc]))
        return numpy.subtract(*pipe.model.get_ref("output_layer").predict(features)[0])

    assert (lead(1.01) - lead(0.99)) / 0.02 == pytest.approx(
        pipe.saliency(doc).sentences[1], rel=0.03
    )


def test_categories_need_no_term_and_absent_ones_are_absent(loaded):
    nlp = loaded("aspect_category")
    found = nlp("We waited an hour. I took the bus. The soup was delicious.")._.aspect_categories
    assert [(category.name, category.polarity, category.passage.text) for category in found] == [
        ("service", "negative", "We waited an hour."),
        ("food", "positive", "The soup was delicious."),
    ]
    assert nlp("I took the bus.")._.aspect_categories == ()


@pytest.mark.parametrize("gap", ["\n", "... ", '. "', ".\n\n"])
def test_a_sentences_categories_ignore_its_neighbours_however_it_is_set_apart(loaded, gap):
    nlp = loaded("aspect_category")
    (alone,) = nlp('"' * ('"' in gap) + "We waited an hour.")._.aspect_categories
    last = nlp(f"The soup was delicious{gap}We waited an hour.")._.aspect_categories[-1]
    assert (last.passage.text, last.confidence) == (
        alone.passage.text,
        pytest.approx(alone.confidence, abs=1e-4),
    )


def test_the_threshold_is_tuned_on_held_out_data_and_not_by_scoring(trained):
    nlp = spacy.load(trained("aspect_category"))
    pipe, gold = nlp.get_pipe("cnn_aspect_category"), [nlp.make_doc(text) for text in ("a", "b")]
    set_categories(gold[0], [(0, 1, "food", "positive", 1.0)])
    set_categories(gold[1], [])
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in gold]
    pipe._probabilities = lambda _: numpy.array([[0.69, 0.5], [0.52, 0.1]])
    pipe.cfg["threshold"] = 0.2
    assert (
        nlp.evaluate(examples)["categories_f"] == pytest.approx(0.5)
        and pipe.cfg["threshold"] == 0.2
    )
    pipe.calibrate(examples)
    assert 0.52 < pipe.cfg["threshold"] < 0.69


def test_categories_are_scored_once_a_doc():
    nlp = spacy.blank("en")
    example = Example(nlp("a b"), nlp("a b"))
    set_categories(
        example.reference,
        [(0, 2, "x", "positive", 1), (0, 2, "x", "negative", 1), (0, 2, "y", "positive", 1)],
    )
    set_categories(example.predicted, [(0, 1, "x", "positive", 1), (1, 2, "x", "positive", 1)])
    scores = score_categories([example])
    assert [scores[f"categories_{key}"] for key in ("p", "r", "joint_r")] == pytest.approx(
        [1, 1 / 2, 1 / 3]
    )


@pytest.mark.parametrize("has_terms", [False, True])
def test_analysis_and_the_report_carry_categories(cli, trained, tmp_path, has_terms):
    nlp = spacy.load(trained("aspect_category"))
    if has_terms:
        nlp.add_pipe("cnn_aspect")
    nlp.to_disk("model")
    (tmp_path / "in.csv").write_text(
        "text,categories\nThe pasta was awful.<br>We waited an hour.,mine\n,\n"
    )
    (tmp_path / "topics.yml").write_text("meal: pasta")
    options = ["-m", "model", "--report", "report.html", "--topics", "topics.yml", "-j", 1]
    (row,) = json_lines(cli("analyze", "in.csv", *options).out)
    assert row["input_categories"] == "mine" and bool(row["aspects"]) == has_terms
    assert [(mention["category"], mention["polarity"]) for mention in row["categories"]] == [
        ("food", "negative"),
        ("service", "negative"),
    ]
    assert (
        row["text"][row["categories"][1]["start"] : row["categories"][1]["end"]]
        == "We waited an hour."
    )
    page = (tmp_path / "report.html").read_text("utf-8")
    assert 'data-reviews="category=service">service<' in page
    assert ('id="topic"' in page) == has_terms
    cli("analyze", "in.csv", "-m", "model", "-o", "out.csv", "-j", 1)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as lines:
        assert [line["category"] for line in csv.DictReader(lines)][-2:] == ["food", "service"]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_unsegmented_chinese_is_classified_whatever_language_is_set(cli, samples, tmp_path, lang):
    cli(
        "convert",
        samples / "chinese.csv",
        "--label-column",
        "polarity",
        "--lang",
        lang,
        "-o",
        "zh.spacy",
    )
    nlp = spacy.load(fit(tmp_path, "textcat", tmp_path / "zh.spacy", 20, **{"nlp.lang": lang}))
    doc = nlp("价格太糟糕了")
    assert len(doc) == 6 and classes(doc) == ["negative"]


def read_back(path):
    return list(DocBin().from_disk(path).get_docs(spacy.blank("en").vocab))


def test_classes_convert_as_people_type_them(cli, tmp_path):
    rows = "Good one;Spam\nBad one; spam \nSo so;Ｓpam\nNo class;\nFine;ham\n"
    (tmp_path / "a.csv").write_text(f"My labels\n\nText;LABEL\n{rows}", "utf-8")
    done = cli("convert", "a.csv", "--label-column", "label", "-o", "a.spacy")
    assert "Left out 1 rows" in done.err and "3 Spam, 1 ham" in done.err
    (tmp_path / "b.jsonl").write_text(
        '{"text": "a b", "tags": ["x", "y"]}\n{"text": "c d", "tags": []}\n'
    )
    cli("convert", "b.jsonl", "--label-column", "tags", "-o", "b.spacy")
    assert [doc.cats for doc in read_back("b.spacy")] == [{"x": 1, "y": 1}, {"x": 0, "y": 0}]


def test_classes_convert_from_cats_and_from_lists_that_pandas_wrote(cli, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a b", "cats": {"x": 1, "y": 0}}\n')
    (tmp_path / "b.csv").write_text("text,cats\nc d,\"['x', 'y']\"\n")
    cli("convert", "a.jsonl", "b.csv", "--label-column", "cats", "-o", "a.spacy")
    assert [doc.cats for doc in read_back("a.spacy")] == [{"x": 1, "y": 0}, {"x": 1, "y": 1}]


def test_categories_convert_from_tables_and_keep_their_passages(cli, tmp_path):
    (tmp_path / "a.csv").write_text("text,category,polarity\nWe waited.,service,NEG\n")
    mark = {"category": "food", "polarity": "positive", "start": 4, "end": 8}
    rows = [
        {"text": "Hm. Yum.", "categories": [mark]},
        {"text": "Hi", "categories": "Bars", "aspects": []},
    ]
    srsly.write_jsonl("b.jsonl", rows)
    cli("convert", "a.csv", "b.jsonl", "-o", "a.spacy")
    assert [
        [(c.name, c.polarity, c.passage.text) for c in doc._.aspect_categories]
        for doc in read_back("a.spacy")
    ] == [
        [("service", "negative", "We waited.")],
        [("food", "positive", "Yum.")],
        [],
    ]


def test_semevals_categories_convert_with_or_without_terms(cli, tmp_path):
    opinion = '<Opinion target="NULL" category="SERVICE#GENERAL" polarity="negative"/>'
    sentences = f"<sentence><text>We waited.</text>{opinion}</sentence>"
    sentences += "<sentence><text>Hm.</text></sentence>"
    (tmp_path / "a.xml").write_text(f"<Reviews>{sentences}</Reviews>")
    cli("convert", "a.xml", "-o", "a.spacy")
    docs = read_back("a.spacy")
    assert [(category.name, category.polarity) for category in docs[0]._.aspect_categories] == [
        ("SERVICE#GENERAL", "negative")
    ]
    assert "categories" in docs[1].spans and not docs[1]._.aspect_categories


def test_m_absas_chinese_terms_are_found_without_spaces(cli, tmp_path):
    triples = "[['服务', 'service', 'positive'], ['Al's', 'prices', 'negative']]"
    (tmp_path / "a.txt").write_text(f"我觉得服务很好，Al's太贵。####{triples}\n", "utf-8")
    cli("convert", "a.txt", "--format", "m_absa", "--lang", "zh", "-o", "a.spacy")
    assert labelled(read_back("a.spacy")[0]) == [("服务", "positive"), ("Al's", "negative")]


def test_spacys_own_encoder_reads_each_sentence_alone():
    nlp = spacy.blank("en")
    docs = list(nlp.pipe(["I didn't like it.", "", "Good soup. Bad tea."]))
    tok2vec = spacy.registry.resolve({"model": DEFAULT_TOK2VEC_MODEL})["model"]
    tok2vec.initialize(X=docs)
    alone = tok2vec.predict([docs[0], Doc(nlp.vocab, ["Good", "soup", "."])])
    Xr, _ = encode(tok2vec, docs, False, numpy.array([6, 3, 3], "i"))
    assert_allclose(Xr.data[:9], numpy.concatenate(alone), atol=1e-5)


def test_threshold_and_positive_label_reach_the_scores():
    gold = {"red": {"a": 1, "b": 0}, "tan": {"a": 1, "b": 0}, "blue": {"a": 0, "b": 1}}
    nlp, examples = train("cnn_textcat", "TextCNN", gold, steps=0)
    pipe = nlp.get_pipe("classifier")
    pipe.initialize(lambda: examples, positive_label="a")
    assert nlp.evaluate(examples)["cats_score"] == pytest.approx(0.8)  # All are taken for "a".
    with pytest.raises(ValueError, match="one of two exclusive classes"):
        pipe.initialize(lambda: examples, positive_label="c")
    nlp, examples = train("cnn_textcat", "TextCNN", gold, steps=0, exclusive_classes=False)
    assert nlp.evaluate(examples)["cats_micro_r"] == 1
    nlp.get_pipe("classifier").threshold = 0.6
    assert nlp.evaluate(examples)["cats_micro_r"] == 0
