"""`spacy-cnn distill` for classifiers, taggers, rankers, and aspects from raw text alone."""

import csv
import re
import shutil
from itertools import islice
from pathlib import Path

import numpy
import pytest
import spacy
import srsly
import torch
import transformers
from helpers import CONFIGS, EXAMPLES, MIXED, labelled, small_encoder
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin
from spacy.training import biluo_to_iob, offsets_to_biluo_tags

from spacy_cnn.bundles import BUNDLES, Bundle
from spacy_cnn.cli.distill import _build_student
from spacy_cnn.pipeline.classification.textcat import Classifier
from spacy_cnn.training import loop, student, transformer
from spacy_cnn.training.candidates import CANDIDATES, make_queries
from spacy_cnn.training.distill import Settings
from spacy_cnn.training.selection import count_words, hold_out, identify, in_shards
from spacy_cnn.training.tasks import aspects, heads
from spacy_cnn.training.tasks.classes import ClassDistillation
from spacy_cnn.training.tasks.tags import find_spans
from spacy_cnn.training.transformer import Transformer
from spacy_cnn.training.variations import vary_texts

TEXT_HEAD, TOKEN_HEAD = "BertForSequenceClassification", "BertForTokenClassification"


@pytest.fixture(autouse=True)
def _few_large_steps(monkeypatch):
    monkeypatch.setattr(heads, "_LEAST_STEPS_AN_EPOCH", 4)
    monkeypatch.setattr(heads, "_DRAFT_WORDS", 0)
    monkeypatch.setattr(heads, "ENCODER_LEARN_RATE", 0.02)
    monkeypatch.setattr(transformer, "DROPOUT", 0.0)
    monkeypatch.setattr(heads, "HEAD_LEARN_RATE", 0.06)


@pytest.fixture(scope="module")
def make_teacher(samples, tmp_path_factory):
    """Save a tiny BERT that knows the samples' words, with random weights that `adjust` may set."""
    text = " ".join((samples / name).read_text() for name in ("classes.csv", "tagged.tsv"))
    text += (samples / "answers.jsonl").read_text()
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *sorted(set(re.findall(r"\w+", text.lower())))]
    vocab = {piece: i for i, piece in enumerate(pieces)}

    def make(kind="BertModel", labels=("a",), adjust=lambda *_: None):
        folder = tmp_path_factory.mktemp("teacher")
        transformers.BertTokenizer(vocab=vocab).save_pretrained(folder)
        sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
        sizes |= {"num_hidden_layers": 1, "initializer_range": 0.2, "max_position_embeddings": 64}
        config = transformers.BertConfig(
            vocab_size=len(vocab) + 1, id2label=dict(enumerate(labels)), **sizes
        )
        torch.manual_seed(0)
        model = getattr(transformers, kind)(config)
        with torch.no_grad():
            model.base_model.embeddings.position_embeddings.weight.zero_()
            adjust(model, vocab)
        model.save_pretrained(folder)
        return folder

    return make


def spot(*words, across_text):
    """Set a teacher's weights so that its second output fires on these words, and only on them."""

    def adjust(model, vocab):
        for name, parameter in model.named_parameters():
            parameter.fill_("LayerNorm.weight" in name)
        table = model.bert.embeddings.word_embeddings.weight
        table[:, 1], table[:, 2] = 1, -1
        table[[vocab[word] for word in words], :3] = torch.tensor([1.0, 0, -1])
        if across_text:  # Attention is even, so the first piece gets the mean of all.
            attention = model.bert.encoder.layer[0].attention
            attention.self.value.weight[0, 0] = attention.output.dense.weight[0, 0] = 10
            model.bert.pooler.dense.weight[0, 0] = 1
        model.classifier.weight[-1, 0], model.classifier.bias[-1] = 12, -6

    return adjust


def small(name, **model):
    """Write a shipped config with a small encoder."""
    config = spacy.util.load_config(CONFIGS / f"{name}.cfg")
    (component,) = config["components"].values()
    component["model"].update(tok2vec=small_encoder(), **model)
    config["nlp"]["lang"], config["training"]["optimizer"]["learn_rate"] = "xx", 0.02
    config["nlp"]["tokenizer"] = {"@tokenizers": "spacy.Tokenizer.v1"}
    config.to_disk("student.cfg")
    return "--config", "student.cfg"


def distill(cli, *arguments):
    done = cli("distill", *arguments, "-o", "out")
    assert done.status == 0, done.err
    return done, srsly.read_json("out/scores.json"), spacy.load("out/model")


def test_a_classifier_learns_from_raw_text_and_a_kill_changes_nothing(
    cli, samples, make_teacher, monkeypatch
):
    bad = spot("awful", "stale", "rude", "hour", across_text=True)
    teacher = make_teacher(TEXT_HEAD, ["LABEL_0", "LABEL_1"], bad)
    command = [samples / "classes.csv", "--teacher", teacher, "--classes", "fine, bad"]
    command += [*small("textcat", bag=None), "--variations", 0, "--budget", 300]
    done, scores, nlp = distill(cli, *command)
    assert nlp("The pasta was awful.").cats["bad"] > 0.7 > 0.3 > nlp("Lovely soup.").cats["bad"]
    assert scores["agreement"]["score"] == 1 and 280 < scores["labelled_words"] <= 300
    assert re.search(r"Agreement with the teacher: 100.0%.*\nSpeed: .*x\.\n$", done.out)

    shutil.rmtree("out")
    update, steps = Classifier.update, []

    def update_until_killed(*arguments, **options):
        steps.append(None)
        if len(steps) == 15:
            raise KeyboardInterrupt
        return update(*arguments, **options)

    monkeypatch.setattr(Classifier, "update", update_until_killed)
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    assert cli("distill", *command, "-o", "out").status == 130
    assert distill(cli, *command)[2]("The bus.").cats == pytest.approx(
        nlp("The bus.").cats, abs=1e-5
    )
    assert len(steps) == 4 + 20 + 1  # The first CNN's, the student's, and the one that was lost.


@pytest.mark.parametrize("multi_label", [False, True])
def test_an_entailment_model_is_asked_about_each_class(make_teacher, tmp_path, multi_label):
    folder = make_teacher(TEXT_HEAD, ["ENTAILMENT", "neutral", "contradiction"])
    nlp, classes = spacy.blank("xx"), ["soup", "waiter", "bus"]
    nlp.add_pipe("cnn_textcat")
    settings = Settings(str(folder), classes=classes, hypothesis="a {}", multi_label=multi_label)
    run = ClassDistillation(nlp, settings, tmp_path)
    run.prepare_teacher()
    texts = ["The pasta was awful and the staff were rude.", "Lovely."]
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    for text, example in zip(texts, run.label(texts), strict=True):
        inputs = (tokenizer(text, f"a {name}", return_tensors="pt") for name in classes)
        logits = torch.cat([model(**pair).logits for pair in inputs])
        wanted = logits[:, [0, 2]].softmax(1)[:, 0] if multi_label else logits[:, 0].softmax(0)
        assert example.reference.cats == pytest.approx(
            dict(zip(classes, wanted.tolist(), strict=True)), abs=1e-5
        )


def test_a_tagger_learns_the_teachers_entities(cli, samples, make_teacher):
    cities = spot("lima", "paris", "new", "delhi", across_text=False)
    teacher = make_teacher(TOKEN_HEAD, ["O", "I-CITY"], cities)
    raw = samples / "tagged.spacy"
    _, scores, nlp = distill(cli, raw, "--teacher", teacher, *small("ner"), "--variations", 1)
    assert scores["agreement"]["score"] > 0.8
    doc = nlp("Tom sold a red boat in New Delhi .")
    assert [(ent.text, ent.label_) for ent in doc.ents] == [("New Delhi", "CITY")]


def test_a_ranker_learns_from_a_collection_alone(cli, samples, make_teacher):
    teacher = make_teacher(TEXT_HEAD, ["LABEL_0"], spot("capital", across_text=True))
    raw = samples / "collection.csv"
    _, scores, nlp = distill(cli, raw, "--teacher", teacher, *small("answer_selection"))
    texts = ["People in Peru pay with the sol.", "Tokyo is the capital of Japan."]
    wrong, right = nlp.get_pipe("cnn_ranker").relevance("pay with the", texts)
    assert right > wrong and scores["agreement"]["measure"] == "the same first candidate"


@pytest.mark.parametrize(
    ("config", "file", "score"),
    [
        ("textcat", "classes.spacy", "cats_micro_f"),
        ("chunk", "tagged.spacy", "spans_f"),
        ("pos", "tagged.spacy", "tag_acc"),
        ("answer_selection", "capitals.jsonl", "top_acc"),
    ],
)
def test_an_encoder_is_tuned_on_labels(cli, samples, make_teacher, config, file, score):
    texts = [row["text"] for row in csv.DictReader((samples / "collection.csv").open())]
    pairs = ({"query": "Lima", "candidate": x, "label": int("capital" in x)} for x in texts)
    srsly.write_jsonl("capitals.jsonl", pairs)
    if file.endswith(".spacy"):
        docs = DocBin().from_disk(samples / file).get_docs(spacy.vocab.Vocab())
        DocBin(docs=islice(docs, 10)).to_disk(file)
    options = ["--teacher", make_teacher(), "--teacher-epochs", 30, "--variations", 0]
    options += ["--train", file, "--dev", file, "--epochs", 2, *small(config)]
    done, scores, _ = distill(cli, samples / "collection.csv", *options)
    assert scores["teacher"][score] > 0.8 and scores["student"][score] > 0.6
    assert "teacher." in done.out and "student." in done.out


def test_raw_reviews_alone_adapt_the_bundled_model(cli, make_teacher, monkeypatch):
    rows = BUNDLES["en"].read_labels()
    assert {row[0] for row in rows["train"]}.isdisjoint(row[0] for row in rows["dev"])
    monkeypatch.setattr(Bundle, "read_labels", lambda _: {key: rows[key][:20] for key in rows})
    monkeypatch.setattr(student, "_LEAST_STEPS_AN_EPOCH", 2)
    monkeypatch.setattr(aspects, "REFINING_RATE", 1e-4)
    options = ["--teacher", make_teacher(), "--epochs", 1, "--budget", 100]
    done, scores, nlp = distill(cli, EXAMPLES / "reviews.csv", *options)
    assert labelled(nlp(MIXED)) == [("food", "positive"), ("waiter", "negative")]
    assert scores["bundled"]["aspects_term_f"] > 0.6 > scores["teacher"]["aspects_term_f"]
    assert "bundled.aspects_polar_f" in done.out and "The teacher scores" in done.err


def test_the_task_follows_the_labels_or_else_the_teacher(samples, make_teacher):
    def build(train=None, teacher=None, config=None, has_classes=False):
        teacher = teacher and str(make_teacher(*teacher))
        nlp = _build_student(
            config, "xx", train and samples / train, teacher, has_classes=has_classes
        )
        return getattr(nlp.pipeline[0][1], "target", nlp.pipe_names[0])

    assert build(has_classes=True) == build(teacher=(TEXT_HEAD, "ab")) == "cnn_textcat"
    assert build(teacher=(TEXT_HEAD, "a")) == build("answers.jsonl") == "cnn_ranker"
    assert build(teacher=(TOKEN_HEAD, ["O", "B-X"])) == build("tagged.spacy") == "ents"
    assert build(teacher=(TOKEN_HEAD, ["NN", "VB"])) == "tag"
    assert build("classes.spacy", (TOKEN_HEAD, "ab")) == "cnn_textcat"
    assert build("tagged.spacy", config="chunk") == "spans"


@pytest.mark.parametrize(
    ("teacher", "options", "message"),
    [
        ((TEXT_HEAD, ["entailment", "other"]), [], "name two classes"),
        ((TEXT_HEAD, "ab"), ["--classes", "x,y,z"], "needs as many"),
        ((TEXT_HEAD, "ab"), ["--dev", "classes.spacy"], "Rename the teacher's"),
        ((TEXT_HEAD, "ab"), ["--teacher-epochs", 1], "pass --train"),
        ((TEXT_HEAD, "ab"), ["--hypothesis", "About it."], "needs {}"),
        ((TOKEN_HEAD, "ab"), ["--multi-label"], "are for classifiers"),
        ((), ["--config", "ner"], "has no head"),
        ((), ["--config", "multitask"], "must be one"),
        ((), ["--config", "nothing"], "is no file"),
        ((), ["--train", "classes.csv"], "spacy-cnn convert"),
        ((), [], "No labelled aspects ship for 'xx'"),
    ],
)
def test_what_cannot_work_is_refused(cli, samples, make_teacher, teacher, options, message):
    for name in ("classes.spacy", "classes.csv"):
        shutil.copy(samples / name, name)
    options = ["--teacher", make_teacher(*teacher), "--lang", "xx", *options]
    done = cli("distill", "classes.csv", "-o", "out", *options)
    assert done.status == 2 and message in done.err and not Path("out/model").exists()


def test_a_long_text_is_cut_to_what_the_teacher_reads(make_teacher):
    teacher = Transformer(str(make_teacher()), bfloat16=False)
    assert teacher.crop(["soup " * 100, "Soup."]) == [" ".join(["soup"] * 60), "Soup."]


@given(st.lists(st.tuples(st.integers(1, 3), st.sampled_from(["", "A", "B"])), min_size=1))
def test_spans_are_read_from_any_scheme_as_spacy_reads_them(runs):
    ends = numpy.cumsum([size for size, _ in runs]).tolist()
    spans = [
        (end - size, end, label) for end, (size, label) in zip(ends, runs, strict=True) if label
    ]
    doc = spacy.tokens.Doc(spacy.vocab.Vocab(), ["x"] * ends[-1])
    biluo = offsets_to_biluo_tags(doc, [(2 * start, 2 * end - 1, x) for start, end, x in spans])
    iobes = [tag.replace("L-", "E-").replace("U-", "S-") for tag in biluo]
    for tags in (biluo, biluo_to_iob(biluo), iobes):
        assert find_spans(dict(enumerate(tags))) == spans


@given(st.lists(st.text("aA b好", min_size=1, max_size=8), min_size=1), st.integers(1, 9))
def test_held_out_texts_and_shards_part_the_raw_text(texts, words):
    shards = list(in_shards(texts, words))
    assert [text for shard in shards for text in shard] == texts
    assert all(len(shard) == 1 or sum(map(count_words, shard)) <= words for shard in shards)
    kept, held_out = (set(map(identify, part)) for part in hold_out([*texts, "c", "d"]))
    assert kept and held_out and kept.isdisjoint(held_out)
    assert set(map(identify, hold_out(["d", "c", *texts[::-1]])[1])) == held_out


def test_variations_of_raw_text_are_new_texts_of_its_words(samples):
    texts = [row["text"] for row in csv.DictReader((samples / "classes.csv").open())]
    varied = set(vary_texts(texts, 100)) - set(texts)
    assert len(varied) > 50
    assert set(" ".join(varied).split()) <= set(" ".join(texts).split())


def test_a_query_keeps_its_candidates_and_gains_those_with_its_words():
    texts = [f"text number {i}" for i in range(30)]
    raw = [*(("", text) for text in texts), ("about 17",), ("about 4", "listed")]
    first, second = make_queries(raw, 1)
    assert first[:2] == ("about 17", "text number 17")
    assert second[:3] == ("about 4", "listed", "text number 4")
    assert len(set(first)) == len(set(second)) == 1 + CANDIDATES
    assert all(query not in candidates for query, *candidates in make_queries(raw[:30], 1))
