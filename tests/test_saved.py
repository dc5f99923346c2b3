"""Small saved components, which every later release must load with the same output.

Run this file to add one for a new factory. It never replaces one that exists.
"""

import gzip
import tempfile
from importlib.metadata import distribution
from pathlib import Path

import pytest
import spacy
import srsly
from helpers import EXAMPLES, TOY_CORPORA, findings, fit, python, write_samples
from spacy.tokens import Doc

from spacy_cnn.annotations import Annotation, AspectMark, annotate
from spacy_cnn.bundles import BUNDLES, Bundle
from spacy_cnn.cli.convert import convert

FOLDER = Path(__file__).parent / "saved"
TEXTS = ["Tom sold the old boat in Lima. The pasta was awful.", "Der alte Hund wartet."]
CONFIGS = {
    "cnn_aspect": "aspect",
    "cnn_sentiment": "sentiment",
    "cnn_tagger": "ner",
    "cnn_srl": "srl",
    "cnn_textcat": "textcat",
    "cnn_summarizer": "summarizer",
    "cnn_aspect_category": "aspect_category",
    "cnn_ranker": "search",
    "cnn_translator": "translation",
}
COMPANIONS = {
    "cnn_aspect_patterns": {"rules": ["judged_subject", "stop_words"]},
    "cnn_aspect_topics": {"topics": {"food": ["pasta", "soup"], "staff": ["waiter"]}},
}
SMALL = {"width": 16, "rows": 200, "nH": 8, "nF": 8, "size": 500, "subwords": 20}


def read(factory):
    return srsly.msgpack_loads(gzip.decompress((FOLDER / f"{factory}.msgpack.gz").read_bytes()))


def write(factory, saved):
    (FOLDER / f"{factory}.msgpack.gz").write_bytes(gzip.compress(srsly.msgpack_dumps(saved)))


def run(nlp):
    docs = [nlp.make_doc(text) for text in TEXTS]
    for doc in docs:
        doc.spans["ruler"] = [doc[2:3]]
    return findings(nlp, nlp.pipe(docs))


@pytest.mark.parametrize("factory", CONFIGS)
def test_it_loads_with_the_same_output(factory):
    saved = read(factory)
    nlp = spacy.util.load_model_from_config(spacy.util.load_config_from_str(saved["config"]))
    nlp.get_pipe(factory).from_bytes(saved["component"], exclude=["vocab"])
    assert run(nlp) == saved["findings"]


def run_companion(config):
    """Run a component that saves only its settings, after the saved `cnn_aspect`."""
    nlp = spacy.util.load_model_from_config(spacy.util.load_config_from_str(config))
    nlp.get_pipe("cnn_aspect").from_bytes(read("cnn_aspect")["component"], exclude=["vocab"])
    doc = nlp.get_pipe("cnn_aspect")(parsed_doc(nlp, "rude"))
    terms = [AspectMark(4, 11, "negative"), AspectMark(30, 39, "negative")]
    annotate(
        doc, "aspects", Annotation(terms if "topics" in nlp.pipe_names[1] else terms[:1], None)
    )
    spans = nlp.pipeline[1][1](doc).spans["aspects"]
    return [[span.text, span.label_, span._.aspect.topic] for span in spans]


@pytest.mark.parametrize("factory", COMPANIONS)
def test_a_companion_loads_with_the_same_output(factory):
    assert run_companion(read(factory)["config"]) == read(factory)["findings"]


@pytest.fixture
def other_bundle(tmp_path, monkeypatch):
    """Install an English bundle of another shape, which has no weights at all."""
    config = spacy.util.load_config(BUNDLES["en"].folder / "model.cfg")
    config["model"]["tok2vec"]["embed"].update(width=40, rows=777)
    config["model"]["tok2vec"]["dilations"] = [1, 3, 1, 3]
    (tmp_path / "en").mkdir()
    config.to_disk(tmp_path / "en/model.cfg")
    monkeypatch.setitem(BUNDLES, "en", Bundle(tmp_path / "en"))
    monkeypatch.setattr("spacy_cnn.pipeline.aspects.patterns.ASPECT", config["model"])
    spacy.blank("en")
    defaults = spacy.Language.get_factory_meta("cnn_aspect").default_config
    monkeypatch.setitem(defaults, "model", config["model"])


def parsed_doc(nlp, last="lovely"):
    return Doc(
        nlp.vocab,
        words=["The", "risotto", "was", "awful", "and", "the", "bartender", "was", last],
        heads=[1, 2, 2, 2, 2, 6, 7, 2, 7],
        deps=["det", "nsubj", "ROOT", "acomp", "cc", "det", "nsubj", "conj", "acomp"],
        pos=["DET", "NOUN", "AUX", "ADJ", "CCONJ", "DET", "NOUN", "AUX", "ADJ"],
    )


@pytest.mark.parametrize("path", sorted(FOLDER.glob("english/*.gz")), ids=lambda path: path.name)
def test_an_english_pipeline_needs_nothing_from_the_bundle(path, tmp_path, other_bundle):
    """0.3.0 saved these. The rows of words that the texts lack were zeroed, to keep them small."""
    saved = srsly.msgpack_loads(gzip.decompress(path.read_bytes()))
    for name, content in saved["files"].items():
        (tmp_path / "model" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "model" / name).write_bytes(content)
    nlp = spacy.load(tmp_path / "model", exclude=["vocab", "tokenizer"])
    nlp.to_disk(tmp_path / "again")
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for loaded in (nlp, spacy.load(tmp_path / "again"), from_bytes):
        docs = [parsed_doc(loaded), *map(loaded.make_doc, TEXTS)][: len(saved["findings"])]
        assert findings(loaded, loaded.pipe(docs)) == saved["findings"]


def test_stored_docs_are_read_without_a_component():
    script = f"""
import spacy
from spacy.tokens import DocBin
from spacy_cnn.annotations import register_extensions
register_extensions()
(doc,) = DocBin().from_disk({str(FOLDER / "docs.spacy")!r}).get_docs(spacy.blank("en").vocab)
aspect = doc.spans["aspects"][1]._.aspect
print(aspect.polarity, aspect.opinions, aspect.topic, doc._.aspect_topics["food"])
print(doc._.frames[0].arguments, doc._.aspect_categories[0].name, doc._.translation)
"""
    assert python("-c", script).splitlines() == [
        "negative (rude,) staff positive",
        "(The food,) food Das Essen.",
    ]


def test_every_factory_has_a_fixture():
    ours = distribution("spacy-cnn").entry_points.select(group="spacy_factories").names
    assert ours == {*CONFIGS, *COMPANIONS}


def shrink(block):
    for key, value in block.items():
        if isinstance(value, dict):
            shrink(value)
        elif key in SMALL and type(value) is int:
            block[key] = SMALL[key]


def save(factory, samples):
    file, steps = TOY_CORPORA.get(CONFIGS[factory], ("aspects.spacy", 60))
    config = spacy.util.load_config(EXAMPLES.parent / f"configs/{CONFIGS[factory]}.cfg")
    shrink(config["components"])
    config["nlp"]["lang"] = "xx"  # English would copy in megabytes of bundled weights.
    config.to_disk(samples / "small.cfg")
    nlp = spacy.load(fit(samples / factory, samples / "small.cfg", samples / file, 2 * steps))
    component = nlp.get_pipe(factory).to_bytes(exclude=["vocab"])
    saved = {"config": nlp.config.to_str(), "component": component, "findings": run(nlp)}
    for found in saved["findings"]:
        found["numbers"] = list(found["numbers"])
    write(factory, saved)


def save_companion(factory, samples):
    config = spacy.util.load_config_from_str(read("cnn_aspect")["config"], {"nlp.lang": "en"})
    nlp = spacy.util.load_model_from_config(config)
    nlp.add_pipe(factory, config=COMPANIONS[factory])
    config = nlp.config.to_str()
    write(factory, {"config": config, "findings": run_companion(config)})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = write_samples(Path(name))
        convert([EXAMPLES / "annotated.jsonl"], folder / "aspects.spacy")
        for factory in [*CONFIGS, *COMPANIONS]:
            if not (FOLDER / f"{factory}.msgpack.gz").exists():
                (save if factory in CONFIGS else save_companion)(factory, folder)
