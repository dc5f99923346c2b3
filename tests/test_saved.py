"""Small saved components, which every later release must load with the same output.

Run this file to add one for a new factory. It never replaces one that exists.
"""

import gzip
import tempfile
from pathlib import Path

import pytest
import spacy
import srsly
from helpers import EXAMPLES, LESSONS, findings, fit, write_samples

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
SMALL = {"width": 16, "rows": 200, "nH": 8, "nF": 8, "size": 500, "subwords": 20}


def run(nlp):
    docs = [nlp.make_doc(text) for text in TEXTS]
    for doc in docs:
        doc.spans["ruler"] = [doc[2:3]]
    return findings(nlp, nlp.pipe(docs))


@pytest.mark.parametrize("factory", CONFIGS)
def test_it_loads_with_the_same_output(factory):
    saved = srsly.msgpack_loads(gzip.decompress((FOLDER / f"{factory}.msgpack.gz").read_bytes()))
    nlp = spacy.util.load_model_from_config(spacy.util.load_config_from_str(saved["config"]))
    nlp.get_pipe(factory).from_bytes(saved["component"], exclude=["vocab"])
    assert run(nlp) == saved["findings"]


def shrink(block):
    for key, value in block.items():
        if isinstance(value, dict):
            shrink(value)
        elif key in SMALL and type(value) is int:
            block[key] = SMALL[key]


def save(factory, samples):
    file, steps = LESSONS.get(CONFIGS[factory], ("aspects.spacy", 60))
    config = spacy.util.load_config(EXAMPLES.parent / f"configs/{CONFIGS[factory]}.cfg")
    shrink(config["components"])
    config["nlp"]["lang"] = "xx"  # English would copy in megabytes of bundled weights.
    config.to_disk(samples / "small.cfg")
    nlp = spacy.load(fit(samples / factory, samples / "small.cfg", samples / file, 2 * steps))
    component = nlp.get_pipe(factory).to_bytes(exclude=["vocab"])
    saved = {"config": nlp.config.to_str(), "component": component, "findings": run(nlp)}
    for own in saved["findings"]:
        own["numbers"] = list(own["numbers"])
    (FOLDER / f"{factory}.msgpack.gz").write_bytes(gzip.compress(srsly.msgpack_dumps(saved)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = write_samples(Path(name))
        convert([EXAMPLES / "annotated.jsonl"], folder / "aspects.spacy")
        for factory in CONFIGS:
            if not (FOLDER / f"{factory}.msgpack.gz").exists():
                save(factory, folder)
