import random
import shutil
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy
import pytest
import spacy
import srsly
import torch
from faults import damage, full_disk, snapshot
from helpers import CONFIGS, EXAMPLES, TEXTS
from hypothesis import given
from hypothesis import strategies as st
from thinc.types import Ragged
from transformers import AlbertConfig, AutoModel, BertConfig, BertModel

from spacy_cnn.bundles import BUNDLES
from spacy_cnn.files import output
from spacy_cnn.models.embedding.word_lookup import embed_strings
from spacy_cnn.pipeline.aspects.finder import AspectFinder
from spacy_cnn.text.token_batches import TextWords
from spacy_cnn.text.words import fold_word
from spacy_cnn.training import cache, loop, student
from spacy_cnn.training.hints import fit_projection, project
from spacy_cnn.training.noise import add_noise
from spacy_cnn.training.selection import choose_passages
from spacy_cnn.training.teacher import Teacher
from spacy_cnn.training.transfer import cut_passages
from spacy_cnn.training.transformer import Transformer
from spacy_cnn.training.variations import vary
from spacy_cnn.training.vocabulary import Vocabulary
from spacy_cnn.training.word_map import WordMap


@pytest.fixture
def command(cli, tiny_bert):
    cli("convert", EXAMPLES / "annotated.jsonl", "--dev-share", 0.8)
    config = spacy.util.load_config(CONFIGS / "aspect.cfg")
    config["components"]["cnn_aspect"]["model"]["tok2vec"]["embed"].update(width=32, rows=2000)
    config["nlp"]["lang"] = "xx"
    config.to_disk("student.cfg")
    files = ["corpus/train.spacy", "corpus/train.spacy", EXAMPLES / "reviews.csv"]
    options = ["-o", "out", "--teacher", tiny_bert, "--config", "student.cfg", "--budget", 200]
    return ["distill", *files, *options]


def test_distillation_resumes_where_it_was_killed(cli, command, tmp_path, monkeypatch):
    command += ["--epochs", 12]
    learn, steps = AspectFinder.learn, []

    def learn_until_killed(self, *arguments, **options):
        steps.append(self.name)
        if len(steps) == 170:
            raise KeyboardInterrupt
        return learn(self, *arguments, **options)

    monkeypatch.setattr(AspectFinder, "learn", learn_until_killed)
    with monkeypatch.context() as patch:
        patch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
        assert cli(*command).status == 130
    assert not (tmp_path / "out/model").exists()

    monkeypatch.setattr(Teacher, "label", None)  # The labels must come from the cache.
    done = cli(*command)
    assert done.status == 0, done.err
    assert "teacher" not in steps[170:]
    assert "Training the CNN" in done.err and "| 0/" not in done.err.split("Training the CNN")[1]
    assert srsly.read_json("out/scores.json")["student"]["aspects_term_f"] > 0.6
    assert spacy.load("out/model").get_pipe("cnn_aspect").labels == (
        "negative",
        "neutral",
        "positive",
    )


def test_distillation_outlives_a_full_disk_at_each_write(cli, command, monkeypatch):
    monkeypatch.setattr(student, "_LEAST_STEPS_AN_EPOCH", 1)
    command += ["--epochs", 1, "--teacher-epochs", 1]
    Path("out").mkdir()
    spacy.blank("de").to_disk("out/model")
    Path("out/model/notes.txt").write_text("")
    Path("out/scores.json").write_text("{}")
    earlier, workspace, writes, failed = snapshot("out"), output._workspace, [], []

    @contextmanager
    def fill_at_every_other_write(parent):
        writes.append(parent)
        # The scores' draft is opened first, and the model's inside it.
        is_full = len(writes) % 2 if parent.name == "cache" else writes.count(parent) in (1, 3)
        with workspace(parent) as folder, full_disk(100) if is_full else nullcontext():
            yield folder

    monkeypatch.setattr(output, "_workspace", fill_at_every_other_write)
    while (done := cli(*command)).status:
        last = done.err.splitlines()[-1]
        assert done.status == 2 and last.startswith("Error: out/") and "File too large" in last
        assert {
            name: data for name, data in snapshot("out").items() if ".pt" not in name
        } == earlier
        failed.append(Path(last.split(": ")[1]).stem.partition("-")[0])
        assert len(failed) < 10
    stages = ["teacher", "hints", "words", "draft", "uncertainties", "labels", "student"]
    assert failed == [*stages, "scores", "model"]
    assert spacy.load("out/model").lang == "xx" and Path("out/model/notes.txt").exists()
    assert sorted(path.name for path in Path("out").iterdir()) == ["cache", "model", "scores.json"]

    monkeypatch.setattr(output, "_workspace", workspace)
    for path in Path("out/cache").iterdir():
        path.write_bytes(path.read_bytes()[:-1])
    done = cli(*command)
    assert done.status == 0 and "is damaged, so its work is done again" in done.err


@pytest.mark.parametrize(
    ("kind", "settings"),
    [(AlbertConfig, {"embedding_size": 8}), (BertConfig, {"max_position_embeddings": 12})],
    ids=["shared layers", "few positions"],
)
def test_other_encoders_can_teach(cli, command, tiny_bert, monkeypatch, kind, settings):
    monkeypatch.setattr(student, "_LEAST_STEPS_AN_EPOCH", 1)
    shutil.copytree(tiny_bert, "teacher")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
    config = kind(vocab_size=60, num_hidden_layers=6, **sizes, **settings)
    AutoModel.from_config(config).save_pretrained("teacher")
    done = cli(*command, "--teacher", "teacher", "--epochs", 1, "--teacher-epochs", 1)
    assert done.status == 0, done.err
    assert "aspects" in spacy.load("out/model")("Nice soup.").spans


def test_an_unknown_language_is_named(cli, command):
    assert "no language 'english'" in cli(*command, "--lang", "english").err


def test_a_folder_that_is_no_pipeline_is_not_replaced(cli, command, tiny_bert):
    shutil.copytree(tiny_bert, "out/model")
    assert "out/model is not a pipeline" in cli(*command).err


@given(st.data())
def test_damaged_or_misplaced_work_is_done_again(tmp_path_factory, data):
    path, work = tmp_path_factory.mktemp("cache") / "a.pt", [numpy.arange(9, dtype="float16")]
    cache.cached(path, lambda: work)
    assert cache.cached(path, None)[0].tolist() == work[0].tolist()
    assert cache.load(Path(shutil.copy(path, path.with_name("b.pt")))) is None
    path.write_bytes(data.draw(damage(path.read_bytes())))
    assert cache.cached(path, lambda: [numpy.ones(1)]) == [1] == cache.cached(path, None)


def test_other_weights_or_partial_marks_do_not_share_a_cache(tiny_bert, tmp_path, nlp, examples):
    folder, pipe = str(shutil.copytree(tiny_bert, tmp_path / "bert")), nlp.get_pipe("cnn_aspect")
    pipe.require_weights()
    before = Teacher(nlp, folder, pipe, bfloat16=False).fingerprint
    torch.manual_seed(1)
    BertModel(BertConfig.from_pretrained(folder)).save_pretrained(folder)
    assert Teacher(nlp, folder, pipe, bfloat16=False).fingerprint != before
    before = cache.describe(examples)
    examples[0].reference.spans["aspects"].attrs["partial"] = True
    assert cache.describe(examples) != before


def test_the_teacher_reads_a_doc_longer_than_its_window_to_the_end(tiny_bert):
    encoder = Transformer(tiny_bert, bfloat16=False).as_encoder(TextWords)
    texts = ["the soup " * 200 + end for end in ("good", "bad")]
    good, bad = numpy.split(encoder.predict(TextWords.from_texts(None, texts)).data, 2)
    assert good.shape == (402, 16)
    assert numpy.allclose(good[0], bad[0], atol=1e-5) and not numpy.allclose(good[-1], bad[-1])


def test_passages_hold_every_word_once():
    texts = [*TEXTS, "word " * 700]
    passages = list(cut_passages(texts))
    assert " ".join(passages).split() == " ".join(texts).split()
    assert max(len(passage.split()) for passage in passages) in range(60, 65)


def test_choosing_favours_uncertainty_and_a_larger_budget_extends_a_smaller():
    passages, uncertainties = [f"text {i}" for i in range(1000)], numpy.tile([0.1, 1.0], 500)
    few, more = (
        choose_passages(passages, uncertainties, 200),
        choose_passages(passages, uncertainties, 400),
    )
    assert len(few) == 100 and more[:100] == few
    assert sum(int(passage.split()[1]) % 2 for passage in few) > 90


def test_the_projection_keeps_the_direction_that_varies_most():
    rng = numpy.random.default_rng(0)
    signal = rng.normal(size=(500, 1))
    vectors = numpy.hstack([signal * [1, -2, 3] + 7, rng.normal(size=(500, 3))])
    reduced = project(vectors, fit_projection(vectors, 1))
    assert abs(numpy.corrcoef(reduced.T, signal.T)[0, 1]) > 0.99
    assert (reduced.mean(), reduced.std()) == pytest.approx((0, 1), abs=1e-6)


def test_a_word_that_training_never_saw_learns_from_a_word_like_it():
    model = BUNDLES["en"].build_model()
    encoder = model.get_ref("tok2vec").initialize()
    lookup, width = encoder.get_ref("embed"), encoder.get_dim("nO")
    features = numpy.array([[1, 0], [0, 1], [1, 0]], "float32")
    words, counts = ["soup", "rude", "broth"], numpy.array([10**9, 10**9, 0])
    word_map = WordMap(model, Vocabulary(words, counts, numpy.ones((3, width)), features))
    table, first = lookup.layers[0], lookup.attrs["rows"]
    table.set_grad("E", numpy.zeros_like(table.get_param("E")))

    with word_map.applied(["SOUP", "soup"]):
        assert table.get_param("E")[first:].sum(1).tolist() == [width, 0]
        _, backprop = embed_strings(lookup, ["SOUP", "soup"], fold_word, [2], is_train=True)
        backprop(Ragged(numpy.ones((2, width), "float32"), numpy.array([2])))
    assert not table.get_param("E")[first:].any()
    assert word_map.direct.weight.grad.tolist() == [[2, 0]] * width

    word_map.direct.weight.data -= word_map.direct.weight.grad
    table.get_param("E")[first] = 10
    word_map.write_table()
    assert table.get_param("E")[first:, 0].tolist() == [9, 1, -1]


@given(st.sampled_from(TEXTS), st.integers())
def test_noise_keeps_the_words_aligned_with_their_labels(text, seed):
    noisy = add_noise(text.split(), [[0, 2]], random.Random(seed))
    assert len(noisy) == len(text.split()) and all(noisy)


def test_variations_are_new_texts(examples):
    docs = [example.reference for example in examples]
    varied = set(vary(docs, "aspects", 100))
    assert len(varied - {doc.text for doc in docs}) > 70
