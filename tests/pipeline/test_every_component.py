"""Checks that every trained component must pass, on each shipped config."""

import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
import srsly
from helpers import CONFIGS, TOY_CORPORA, findings

TEXTS = [
    "Mira Okafor sold the old boat in Lima. We waited an hour.",
    "",
    "Der alte Hund wartet.",
    " \n ",
    "ok",
    "\n\nThe soup was delicious 😀!\r\n\r\n服务很好",
]
ONE_A_FACTORY = [
    "multitask",
    "srl",
    "textcat",
    "summarizer",
    "aspect_category",
    "search",
    "translation",
]

every_config = pytest.mark.parametrize("config", TOY_CORPORA)
every_factory = pytest.mark.parametrize("config", ONE_A_FACTORY)


def test_every_config_has_a_lesson():
    aspects = {"aspect", "aspect_finetune", "aspect_poria", "sentiment"}
    assert {path.stem for path in CONFIGS.glob("*.cfg")} == {*TOY_CORPORA, *aspects}


@every_config
def test_it_learns_its_toy_corpus(loaded, config):
    nlp = loaded(config)
    chosen_by = [name for name, weight in nlp.config["training"]["score_weights"].items() if weight]
    assert min(nlp.meta["performance"][name] for name in chosen_by) > 0.9


@every_config
def test_a_text_fares_alike_alone_and_in_a_batch(loaded, config):
    nlp = loaded(config)
    assert findings(nlp, nlp.pipe(TEXTS)) == [findings(nlp, [nlp(text)])[0] for text in TEXTS]
    assert list(nlp.pipe([])) == []


@every_factory
def test_it_survives_bytes_pickling_threads_and_memory_zones(trained, loaded, config):
    nlp = loaded(config)
    expected = findings(nlp, nlp.pipe(TEXTS))
    fresh = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    with fresh.memory_zone():
        assert findings(fresh, fresh.pipe(TEXTS)) == expected
    for copy in (fresh, pickle.loads(pickle.dumps(nlp))):
        with ThreadPoolExecutor(3) as pool:
            assert findings(copy, pool.map(copy, TEXTS)) == expected


@pytest.mark.parametrize(
    "config", ["multitask", "srl", "summarizer", "aspect_category", "translation"]
)
def test_annotations_survive_other_processes(loaded, config):
    nlp = loaded(config)
    assert findings(nlp, nlp.pipe(TEXTS, n_process=2, batch_size=3)) == findings(
        nlp, nlp.pipe(TEXTS)
    )


@every_factory
def test_a_truncated_model_is_named(trained, tmp_path, config):
    shutil.copytree(trained(config), tmp_path / "model")
    path = next(
        file for file in (tmp_path / "model").glob("*/model") if file.parent.name != "tok2vec"
    )
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ValueError, match=f"Cannot load '{path.parent.name}'.*damaged"):
        spacy.load(tmp_path / "model")


@pytest.mark.parametrize("config", ["ner", "pos", "srl", "textcat", "aspect_category"])
def test_weights_that_do_not_fit_their_labels_or_config_are_refused(loaded, config):
    nlp = loaded(config)
    name, pipe = nlp.pipeline[0]
    saved = srsly.msgpack_loads(pipe.to_bytes(exclude=["vocab"]))
    more = srsly.json_dumps({**pipe.cfg, "labels": [*pipe.labels, "extra"]})
    foreign = loaded("search").get_pipe("cnn_ranker").model.to_bytes()
    for change in ({"cfg": more}, {"model": foreign}):
        fresh = spacy.util.load_model_from_config(nlp.config).get_pipe(name)
        with pytest.raises(ValueError, match=f"Cannot load '{name}'"):
            fresh.from_bytes(srsly.msgpack_dumps(saved | change), exclude=["vocab"])


@pytest.mark.parametrize(
    "factory",
    [
        "cnn_tagger",
        "cnn_srl",
        "cnn_textcat",
        "cnn_summarizer",
        "cnn_aspect_category",
        "cnn_translator",
    ],
)
def test_untrained_or_without_data_it_says_so(factory):
    nlp = spacy.blank("en")
    nlp.add_pipe(factory)
    with pytest.raises(ValueError, match="untrained"):
        nlp("Hello")
    with pytest.raises(ValueError, match="no training doc has any"):
        nlp.initialize()


@pytest.mark.parametrize(
    ("factory", "config"),
    [
        ("cnn_srl", "srl"),
        ("cnn_textcat", "textcat"),
        ("cnn_summarizer", "summarizer"),
        ("cnn_aspect_category", "aspect_category"),
        ("cnn_ranker", "search"),
        ("cnn_translator", "translation"),
    ],
)
def test_a_factorys_default_model_is_its_configs(factory, config):
    nlp = spacy.blank("en")
    nlp.add_pipe(factory)
    shipped = spacy.util.load_model_from_config(
        spacy.util.load_config(CONFIGS / f"{config}.cfg"), auto_fill=True
    )
    assert (
        nlp.config["components"][factory]["model"] == shipped.config["components"][factory]["model"]
    )


@every_factory
def test_the_evaluate_command_prints_its_scores(cli, trained, samples, config):
    done = cli("evaluate", trained(config), samples / TOY_CORPORA[config][0], "-o", "scores.json")
    assert done.status == 0 and any(
        line.endswith(" 100.00") and "token_" not in line for line in done.out.splitlines()
    )
    other = "classes.spacy" if config in ("multitask", "srl") else "ents.spacy"
    assert "none of the annotations" in cli("evaluate", trained(config), samples / other).err


@pytest.mark.parametrize("factory", ["cnn_tagger", "cnn_srl", "cnn_textcat", "cnn_aspect_category"])
def test_added_labels_need_no_data_and_initialising_again_keeps_the_weights(factory):
    nlp = spacy.blank("xx")
    pipe = nlp.add_pipe(factory)
    assert [pipe.add_label(label) for label in "aba"] == [1, 1, 0]
    nlp.initialize()
    before = pipe.model.to_bytes()
    nlp.initialize()
    assert pipe.labels == ("a", "b") and pipe.model.to_bytes() == before and len(nlp("a b")) == 2
