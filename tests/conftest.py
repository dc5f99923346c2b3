import os
import string
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
import spacy
from helpers import EXAMPLES, TOY_CORPORA, fit, write_samples
from hypothesis import settings
from spacy.training import Example

from spacy_cnn.annotations import register_extensions
from spacy_cnn.cli import main
from spacy_cnn.corpora import read_labelled, to_doc

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")
# Spark's jobs here are short, so neither many partitions nor Java's optimiser would pay.
os.environ["PYSPARK_SUBMIT_ARGS"] = (
    "--conf spark.sql.shuffle.partitions=2 --conf spark.ui.enabled=false "
    "--driver-java-options -XX:TieredStopAtLevel=1 pyspark-shell"
)
register_extensions()  # `findings` reads them all, whichever components a test has built.


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail where a tool is missing.")


@pytest.fixture(scope="session")
def require(request):
    def check(is_there, how):
        if not is_there:
            (pytest.fail if request.config.getoption("--no-skips") else pytest.skip)(f"Needs {how}")

    return check


@pytest.fixture(scope="session")
def load_trained(require):
    """Load one of spaCy's trained pipelines, installed or under $SPACY_CNN_PIPELINES."""

    def load(name, **options):
        folder = os.environ.get("SPACY_CNN_PIPELINES")
        found = (
            [path.parent for path in Path(folder).rglob(f"{name}-*/config.cfg")] if folder else []
        )
        require(found or spacy.util.is_package(name), f"`python -m spacy download {name}`")
        return spacy.load(found[0] if found else name, **options)

    return load


@pytest.fixture(scope="session")
def nlp():
    """The bundled model. Tests that change a pipeline build their own."""
    nlp = spacy.blank("en")
    nlp.add_pipe("cnn_aspect")
    return nlp


@pytest.fixture(scope="session")
def records():
    return read_labelled(EXAMPLES / "annotated.jsonl", "jsonl")


@pytest.fixture
def examples(records):
    nlp = spacy.blank("en")
    return [Example(nlp.make_doc(record.text), to_doc(nlp, record)) for record in records]


@pytest.fixture
def cli(capfd, monkeypatch, tmp_path):
    """Run `spacy-cnn` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["spacy-cnn", *map(str, arguments)])
        capfd.readouterr()  # Training a model for the arguments may have printed.
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capfd.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return run


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    return write_samples(tmp_path_factory.mktemp("samples"))


@pytest.fixture(scope="session")
def trained(samples, tmp_path_factory):
    """Train a shipped config on its toy corpus, once, and give the saved pipeline's folder."""

    @cache
    def get(config):
        file, steps = TOY_CORPORA[config]
        return fit(tmp_path_factory.mktemp(config), config, samples / file, steps)

    return get


@pytest.fixture(scope="session")
def loaded(trained):
    """The same, loaded. Tests that change a pipeline load their own."""
    return cache(lambda config: spacy.load(trained(config)))


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("bert")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "was", "good"]
    pieces += [mark + letter for mark in ("", "##") for letter in string.ascii_lowercase]
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
    BertModel(BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)).save_pretrained(
        folder
    )
    return str(folder)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under pytest-xdist, keep each file in one process, and all that share trained models."""
    for item in items:
        group = "trained" if "trained" in item.fixturenames else item.path.name
        if item.path.name != "test_docs.py":  # Its tests are long, and share nothing.
            item.add_marker(pytest.mark.xdist_group(group))
