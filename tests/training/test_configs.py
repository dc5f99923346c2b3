"""Training, fine-tuning and packaging through spaCy's own commands."""

import re
import shutil

import pytest
import spacy
import srsly
from helpers import CONFIGS, MIXED, ROOT, TEXTS, describe, labelled, python, targets_of
from spacy.cli.evaluate import evaluate
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_cnn.corpora import Judgement, Labelled, to_doc


def fit(folder, config, records, steps, dev=None, **overrides):
    for name, part in (("train", records), ("dev", dev or records)):
        blank, overrides[f"paths.{name}"] = spacy.blank("en"), str(folder / f"{name}.spacy")
        docs = DocBin(docs=(to_doc(blank, record) for record in part), store_user_data=True)
        docs.to_disk(overrides[f"paths.{name}"])
    overrides |= {"training.max_steps": steps, "training.eval_frequency": steps}
    train(CONFIGS / f"{config}.cfg", folder, overrides=overrides)
    return spacy.load(folder / "model-best")


def relabel(records, rename):
    """Change the polarities, and drop the opinions, which users' data seldom has."""
    return [
        Labelled(text, [Judgement(mark.term, rename(mark)) for mark in marks if mark.term])
        for text, marks, *_ in records
    ]


@pytest.mark.parametrize(
    ("config", "score"),
    [
        ("aspect", "spans_aspects_f"),
        ("aspect_poria", "spans_aspects_f"),
        ("sentiment", "sentiment_polarity_acc"),
    ],
)
def test_each_config_learns_its_training_data(tmp_path, records, config, score):
    stars = {"positive": "5", "neutral": "3", "negative": "1"}
    starred = relabel(records[:12], lambda mark: stars[mark.polarity])
    nlp = fit(tmp_path, config, starred, 120, **{"nlp.lang": "de"})
    assert nlp.meta["performance"][score] > 0.85
    assert nlp.pipeline[0][1].labels == ("1", "3", "5")
    assert nlp.pipeline[0][1].cfg["calibration"] != [1, 0]
    assert "opinions" not in nlp(MIXED).spans


def test_fine_tuning_learns_a_new_label_and_keeps_the_rest(tmp_path, records, nlp):
    words = ["soup", "pool", "bed", "menu", "staff", "wifi", "view", "sauce"]
    mixed = [
        Labelled(
            f"The {word} was nice, yet awful too.", [Judgement((4, 4 + len(word)), "conflict")]
        )
        for word in words
    ]
    tuned = fit(tmp_path, "aspect_finetune", mixed + relabel(records[:8], lambda m: m.polarity), 90)
    assert labelled(tuned("The lamp was nice, yet awful too.")) == [("lamp", "conflict")]
    for key in ("aspects", "opinions"):
        before, after = (
            {(i, *span) for i, doc in enumerate(model.pipe(TEXTS)) for span in labelled(doc, key)}
            for model in (nlp, tuned)
        )
        assert len(before & after) > 0.85 * len(before)


def test_fine_tuning_takes_another_scheme_of_labels(tmp_path, records):
    stars = {"positive": "5", "neutral": "3", "negative": "1"}
    tuned = fit(tmp_path, "aspect_finetune", relabel(records[:40], lambda m: stars[m.polarity]), 40)
    assert labelled(tuned(MIXED)) == [("food", "5"), ("waiter", "1")]
    assert labelled(tuned(MIXED), "opinions") == [("delicious", "positive"), ("rude", "negative")]


def test_fine_tuning_on_bad_data_leaves_the_bundled_model_as_best(tmp_path, records, nlp):
    wrong = relabel(records[:40], lambda m: "negative" if m.polarity == "positive" else "positive")
    best = fit(tmp_path, "aspect_finetune", wrong, 40, dev=records[:40])
    assert list(map(describe, best.pipe(TEXTS))) == list(map(describe, nlp.pipe(TEXTS)))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["bad", "good", "neutral"], ("bad", "good", "neutral")),
        (["conflict"], ("negative", "neutral", "positive", "conflict")),
    ],
)
def test_fine_tuning_tells_a_new_scheme_from_a_new_label(given, expected):
    nlp = spacy.blank("en")
    spans = [{"spans": {"aspects": [(4, 8, label)]}} for label in given]
    pipe = nlp.add_pipe("cnn_aspect")
    pipe.initialize(
        lambda: [Example.from_dict(nlp.make_doc(MIXED), s) for s in spans], fine_tune=True
    )
    assert pipe.labels == expected


def test_fine_tuning_goes_on_from_a_model_of_another_shape_and_adds_a_label(tmp_path, records):
    (first := tmp_path / "first").mkdir()
    stars = {"positive": "5", "neutral": "3", "negative": "1"}
    starred = relabel(records[:12], lambda mark: stars[mark.polarity])
    base = fit(first, "aspect", starred, 120)
    extra = [Labelled("The lamp was so-so.", [Judgement((4, 8), "2")])]
    overrides = {"paths.base_model": str(first / "model-best")}
    tuned = fit(tmp_path, "aspect_finetune", starred + 4 * extra, 60, **overrides)
    assert tuned.get_pipe("cnn_aspect").labels == ("1", "3", "5", "2")
    assert tuned.config["components"]["cnn_aspect"] == base.config["components"]["cnn_aspect"]
    assert labelled(tuned(extra[0].text)) == [("lamp", "2")]
    assert labelled(tuned(starred[0].text)) == labelled(base(starred[0].text)) != []
    tuned.initialize()
    assert labelled(tuned(extra[0].text)) == [("lamp", "2")]


def test_another_architecture_says_that_it_starts_from_nothing(examples):
    nlp = spacy.blank("en")
    nlp.add_pipe("cnn_aspect", config={"model": {"tok2vec": {"dilations": [1]}}})
    with pytest.warns(UserWarning, match="starts from random weights"):
        nlp.initialize(lambda: examples[:5])


def test_initialising_with_data_keeps_the_bundled_weights_unless_told_not_to(examples, nlp):
    tuned = spacy.blank("en")
    pipe = tuned.add_pipe("cnn_aspect")
    tuned.initialize(lambda: examples)
    assert describe(tuned(MIXED)) == describe(nlp(MIXED))
    pipe.initialize(lambda: examples, fine_tune=False)
    assert describe(tuned(MIXED)) != describe(nlp(MIXED))


def test_spacys_own_config_fine_tunes_and_its_evaluate_shows_a_score(tmp_path, records, capsys):
    config = init_config(lang="en", pipeline=["cnn_aspect"], optimize="efficiency", silent=True)
    config.to_disk(tmp_path / "made.cfg")
    tuned = fit(tmp_path, tmp_path / "made", records[:8], 2)
    assert labelled(tuned(MIXED)) == [("food", "positive"), ("waiter", "negative")]
    evaluate(tmp_path / "model-best", tmp_path / "dev.spacy", silent=False)
    assert re.search(r"SPAN F +[5-9]\d|SPAN F +100", capsys.readouterr().out)


def test_a_key_whose_scores_have_no_weight_is_refused(records):
    config = init_config(lang="en", pipeline=["cnn_aspect"], optimize="efficiency", silent=True)
    config["components"]["cnn_aspect"]["spans_key"] = "mine"
    config["paths"]["dev"] = "dev.spacy"
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    example = Example(nlp.make_doc(records[0].text), to_doc(nlp, records[0], "mine"))
    with pytest.raises(ValueError, match="No score of 'mine' has any weight"):
        nlp.initialize(lambda: [example])


def test_development_data_under_another_key_is_refused(examples):
    nlp = spacy.blank("en")
    nlp.add_pipe("cnn_aspect")
    nlp.update(examples[:2], sgd=nlp.resume_training())
    other = Example.from_dict(nlp.make_doc(MIXED), {"spans": {"sc": [(4, 8, "positive")]}})
    with pytest.raises(ValueError, match=r"development data has no doc.spans\['aspects'\].*'sc'"):
        nlp.evaluate([other])


def test_docs_without_records_link_each_term_to_its_nearest_opinion(nlp):
    groups = {"aspects": [(4, 8, "positive"), (31, 37, "negative")]}
    groups["opinions"] = [(13, 22, "positive"), (42, 46, "negative")]
    pipe = nlp.get_pipe("cnn_aspect")
    pipe.require_weights()
    links = targets_of(
        pipe, [Example.from_dict(nlp.make_doc(MIXED), {"spans": groups})]
    ).truths.links
    assert [row.nonzero()[0].tolist() for row in links] == [[17 + 2], [17 + 2]]


def test_a_threshold_in_training_is_refused(tmp_path, records):
    with pytest.raises(ValueError, match="`threshold` of 0"):
        fit(tmp_path, "aspect", records[:5], 1, **{"components.cnn_aspect.threshold": 0.5})


def test_resumed_training_without_gold_says_so():
    nlp = spacy.blank("en")
    nlp.add_pipe("cnn_aspect")
    with pytest.warns(UserWarning, match="learning nothing"):
        nlp.update([Example.from_dict(nlp.make_doc(MIXED), {})], sgd=nlp.resume_training())


def test_data_without_aspects_is_refused():
    nlp = spacy.blank("en")
    nlp.add_pipe("cnn_aspect")
    example = Example.from_dict(nlp.make_doc(MIXED), {"spans": {"sc": [(4, 8, "positive")]}})
    with pytest.raises(ValueError, match=r"no labelled spans in doc.spans\['aspects'\].*'sc'"):
        nlp.initialize(lambda: [example])


def test_spans_that_miss_token_boundaries_are_counted_and_not_learnt():
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("cnn_aspect")
    marks = [Judgement((5, 9), "positive"), Judgement((17, 21), "positive")]
    record = Labelled("Good foodservice wine", marks)
    example = Example(nlp.make_doc(record.text), to_doc(nlp, record))
    with pytest.warns(UserWarning, match="1 of 2 gold spans miss token boundaries"):
        nlp.initialize(lambda: [example])
    known = targets_of(pipe, [example]).truths.terms.sum(1).tolist()
    assert known == [1, 0, 1, 1]  # The last is the full stop that the text lacks.


def test_the_registered_reader_gives_examples(records):
    path = str(ROOT / "examples/annotated.jsonl")
    reader = spacy.registry.readers.get("spacy_cnn.AspectCorpus.v1")(path, "jsonl")
    assert [eg.text for eg in reader(spacy.blank("en"))] == [record.text for record in records]


def test_assembling_keeps_the_bundled_model(tmp_path, nlp):
    nlp.config.to_disk(tmp_path / "config.cfg")
    python("-m", "spacy", "assemble", tmp_path / "config.cfg", tmp_path / "model")
    assembled = spacy.load(tmp_path / "model")
    assert list(map(describe, assembled.pipe(TEXTS))) == list(map(describe, nlp.pipe(TEXTS)))


def test_the_quick_workflow_ends_in_a_package_to_source_from(tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    for folder in ("configs", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    python("-m", "spacy", "project", "run", "quick", tmp_path)
    assert srsly.read_json(tmp_path / "metrics/scores.json")["aspects_term_f"] > 0
    assert list(tmp_path.glob("packages/*/dist/*.tar.gz"))
    packaged = spacy.load(next(tmp_path.glob("packages/*/en_restaurants/en_restaurants-*")))
    assert "spacy-cnn" in " ".join(packaged.meta["requirements"]).replace("_", "-")
    nlp = spacy.blank("en")
    nlp.add_pipe("cnn_aspect", source=packaged)
    trained = spacy.load(tmp_path / "training/model-best")
    assert list(map(describe, nlp.pipe(TEXTS))) == list(map(describe, trained.pipe(TEXTS)))
