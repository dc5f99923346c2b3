"""Training and predicting on a GPU. They need one, and CuPy, and are skipped without."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from helpers import CONFIGS, EXAMPLES, TEXTS, TOY_CORPORA, describe, findings, fit
from thinc.api import require_cpu
from thinc.compat import has_cupy_gpu

from spacy_cnn.cli.convert import convert

pytestmark = pytest.mark.skipif(not has_cupy_gpu, reason="Needs a GPU and CuPy")

ODD = ["Mira Okafor sold the old boat in Lima. We waited an hour.", "", " \n ", "ok", "服务很好"]
ASPECT_CONFIGS = ["aspect", "aspect_finetune", "aspect_poria", "sentiment"]


@pytest.fixture(autouse=True)
def leave_the_gpu():
    yield
    require_cpu()


def read(nlp):
    return findings(nlp, [*nlp.pipe(ODD), *map(nlp, ODD)])


@pytest.mark.parametrize("config", [*TOY_CORPORA, *ASPECT_CONFIGS])
def test_what_a_gpu_trains_reads_alike_on_a_cpu(samples, tmp_path, config):
    file, steps = TOY_CORPORA.get(config, ("aspects.spacy", 150))
    convert([EXAMPLES / "annotated.jsonl"], samples / "aspects.spacy")
    folder = fit(tmp_path, config, samples / file, steps, gpu_id=0)
    nlp = spacy.load(folder)
    assert nlp.pipeline[0][1].model.ops.device_type == "gpu"
    weights = nlp.config["training"]["score_weights"]
    assert min(nlp.meta["performance"][name] for name in weights if weights[name]) > 0.75
    on_gpu = read(nlp)
    require_cpu()
    assert read(spacy.load(folder)) == on_gpu


def test_the_bundled_model_and_its_topics(nlp):
    expected = list(map(describe, nlp.pipe(TEXTS + ODD)))
    spacy.require_gpu()
    gpu_nlp = spacy.blank("en")
    gpu_nlp.add_pipe("cnn_aspect")
    gpu_nlp.add_pipe("cnn_aspect_topics")
    assert list(map(describe, gpu_nlp.pipe(TEXTS + ODD))) == expected
    doc = gpu_nlp("The waiter was rude.")
    assert doc.spans["aspects"][0]._.aspect.topic
    with ThreadPoolExecutor(2) as threads:  # Which Thinc takes to be on the CPU.
        assert list(map(describe, threads.map(gpu_nlp, TEXTS + ODD))) == expected


def test_saliency(samples, tmp_path):
    nlp = spacy.load(fit(tmp_path, "summarizer", samples / "classes.spacy", 10, gpu_id=0))
    doc = nlp(ODD[0])
    assert nlp.get_pipe("cnn_summarizer").saliency(doc).words.shape == (len(doc),)


def test_distillation(cli, tiny_bert):
    cli("convert", EXAMPLES / "annotated.jsonl", "--dev-share", 0.8)
    command = ["distill", "corpus/train.spacy", "corpus/train.spacy", EXAMPLES / "reviews.csv"]
    command += ["-o", "out", "--teacher", tiny_bert, "--config", CONFIGS / "aspect.cfg"]
    done = cli(*command, "--budget", 200, "--epochs", 12, "--gpu-id", 0)
    assert done.status == 0, done.err
    require_cpu()
    assert any(doc.spans["aspects"] for doc in spacy.load("out/model").pipe(TEXTS))
