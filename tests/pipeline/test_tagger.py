"""`cnn_tagger`, `cnn_srl`, and our encoder under spaCy's own components."""

from itertools import permutations

import numpy
import pytest
import spacy
import srsly
import torch
from helpers import CONFIGS, fit, labelled, small_encoder
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Corpus, Example
from spacy.vectors import Vectors

from spacy_cnn.annotations import set_frames
from spacy_cnn.annotations.frames import score_roles
from spacy_cnn.cli.convert import convert
from spacy_cnn.inspection import WordSpace
from spacy_cnn.text.sentences import sentence_lengths
from spacy_cnn.training.pretraining import context_losses

TEXT = "Mira Okafor sold the old boat in New Delhi."
WORDS = ["Ada", "met", "Jo", "Lee", "."]
VOCAB = spacy.blank("en").vocab


def tagger(**settings):
    nlp = spacy.blank("en")
    return nlp, nlp.add_pipe(
        "cnn_tagger", config={"model": {"tok2vec": small_encoder()}, **settings}
    )


def example(nlp, words=WORDS, **annotations):
    return Example(Doc(nlp.vocab, words), Doc(nlp.vocab, words, **annotations))


def ents(doc):
    return [(ent.text, ent.label_) for ent in doc.ents]


def roles(doc):
    return [(f.predicate.text, [(a.text, a.label_) for a in f.arguments]) for f in doc._.frames]


def test_chunks_are_learnt_from_entities_and_written_to_a_group(loaded):
    doc = loaded("chunk")(TEXT)
    assert labelled(doc, "chunks")[:3] == [
        ("Mira Okafor", "NP"),
        ("sold", "VP"),
        ("the old boat", "NP"),
    ]
    assert not doc.ents


def test_set_entities_blocked_tokens_and_set_tags_are_kept(loaded):
    nlp = loaded("multitask")
    assert ents(nlp(TEXT)) == [("Mira Okafor", "PERSON"), ("New Delhi", "CITY")]
    doc = nlp.make_doc(TEXT)
    doc.set_ents([Span(doc, 1, 3, "BRAND", kb_id="Q1")], blocked=[doc[7:9]])
    doc[2].tag_ = "MINE"
    nlp(doc)
    assert [(ent.text, ent.label_, ent.kb_id_) for ent in doc.ents if ent.end > 1] == [
        ("Okafor sold", "BRAND", "Q1")
    ]
    assert [token.tag_ for token in doc[1:4]] == ["PROPN", "MINE", "DET"]


def test_overwriting_replaces_set_entities(trained):
    nlp = spacy.load(trained("ner"), config={"components.cnn_tagger.overwrite": True})
    doc = nlp.make_doc(TEXT)
    doc.ents = [Span(doc, 0, 3, "BRAND", kb_id="Q1")]
    assert [(ent.text, ent.kb_id_) for ent in nlp(doc).ents] == [
        ("Mira Okafor", ""),
        ("New Delhi", ""),
    ]


def test_no_entity_crosses_a_sentence_boundary_that_is_set(loaded):
    doc = loaded("ner").make_doc(TEXT)
    doc[1].is_sent_start = True
    assert "Mira Okafor" not in dict(ents(loaded("ner")(doc)))


def test_a_word_echoes_only_in_its_own_doc(loaded):
    model, make_doc = loaded("ner").get_pipe("cnn_tagger").model, loaded("ner").make_doc
    docs = [make_doc("Meta sold Mark"), make_doc("Mark sold it")]  # Consecutive symbols of spaCy's.
    assert numpy.allclose(model.predict(docs).data[3:], model.predict(docs[1:]).data, atol=1e-4)


def test_no_entity_starts_or_ends_in_white_space(loaded):
    doc = loaded("ner")("\n\n Mira Okafor \n sold the old boat in \t New Delhi \n")
    assert doc.ents and all(ent.text == ent.text.strip() for ent in doc.ents)


@pytest.mark.parametrize("loss", ["word", "sentence"])
def test_the_window_network_learns_from_partly_annotated_docs(loss):
    model = {"tok2vec": {**small_encoder(), "dilations": []}, "head": {"window_size": 2}}
    nlp, _ = tagger(target="ents", loss=loss, model=model)
    examples = [example(nlp, ents=["B-P", "O", None, None, "O"])] * 5
    examples.append(example(nlp, ents=[None, "O", "B-P", "I-P", None]))
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(60):
        nlp.update(examples, sgd=optimizer)
    assert ents(nlp(Doc(nlp.vocab, WORDS))) == [("Ada", "P"), ("Jo Lee", "P")]


def test_gold_that_misses_the_tokens_is_unknown():
    nlp, pipe = tagger(target="ents")
    words, spaces = ["Ada", "x", "Jo", "Lee", "!"], [False, True, True, False, False]
    gold = Doc(nlp.vocab, words, spaces, ents=["B-P", "O", "B-P", "I-P", "O"])
    seen = Doc(
        nlp.vocab, ["Adax", "\n", "J", "o", "Lee", "!"], [False, False, False, True, False, False]
    )
    assert pipe._gold_tags(Example(seen, gold), {"P": 0}).tolist() == [-1, -1, 1, 2, 3, 0]


def test_multitask_learns_from_corpora_that_each_have_one_task(samples, tmp_path):
    for i, columns in enumerate(["word,tag,-,-,-", "word,-,chunks,-,-", "word,-,-,ents,-"]):
        convert([samples / "tagged.tsv"], tmp_path / f"corpora/{i}.spacy", columns=columns)
    nlp = spacy.load(fit(tmp_path, "multitask", tmp_path / "corpora", 40))
    scores = nlp.evaluate(Corpus(samples / "tagged.spacy")(nlp))
    assert min(scores[name] for name in ("tag_acc", "spans_chunks_f", "ents_f")) > 0.95
    assert sum(layer.name == "tdnn" for _, pipe in nlp.pipeline for layer in pipe.model.walk()) == 1


def test_bad_training_docs_are_named():
    nlp, _ = tagger(target="spans")
    good, bad = example(nlp), example(nlp, ["Tom", "saw", "Lima"])
    good.reference.spans["chunks"] = [Span(good.reference, 0, 1, "NP")]
    with pytest.warns(
        UserWarning, match=r"1 of 2 training docs have no doc.spans.*doc 2 \('Tom saw"
    ):
        nlp.initialize(lambda: [good, bad])
    bad.reference.spans["chunks"] = [
        Span(bad.reference, 0, 2, "NP"),
        Span(bad.reference, 1, 3, "NP"),
    ]
    with pytest.raises(ValueError, match=r"doc 2 \('Tom saw Lima'\).*'saw Lima' \(NP\) overlap"):
        nlp.initialize(lambda: [good, bad])
    bad.reference.spans["chunks"] = [Span(bad.reference, 1, 2, "VP")]
    with pytest.raises(
        ValueError, match="without the label 'VP', which the doc 'Tom saw Lima' has"
    ):
        nlp.update([bad])
    nlp, _ = tagger(target="ents")
    broken = example(nlp, ents=["B-P", "O", "B-P", "I-P", "O"])
    broken.reference[3].ent_type_ = "CITY"
    with pytest.raises(ValueError, match=r"doc 1 \('Ada met.*I-CITY at 'Lee'"):
        nlp.initialize(lambda: [broken])


def test_universal_tags_go_to_pos():
    nlp, _ = tagger(target="pos")
    examples = [example(nlp, pos=["PROPN", "VERB", "PROPN", "PROPN", "PUNCT"])]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(20):
        nlp.update(examples, sgd=optimizer)
    assert nlp.evaluate(examples)["pos_acc"] == 1


def test_vectors_come_from_the_pipeline_before_the_bundle():
    def source(lang, data=None):
        nlp = spacy.blank(lang)
        if data is not None:
            nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, data=data, keys=["ada", "met"])
        pipe = nlp.add_pipe(
            "cnn_tagger", config={"model": {"tok2vec": small_encoder(vectors="auto")}}
        )
        nlp.initialize(lambda: [example(nlp, tags=list("ABCDE"))])
        return nlp, pipe.model.get_ref("tok2vec").get_ref("embed")

    assert [source(lang)[1].attrs["frozen"]["source"] for lang in ("en", "de")] == [
        "bundled",
        "none",
    ]
    nlp, embed = source("en", numpy.eye(2, 7, dtype="f"))
    before = embed.predict([nlp.make_doc("Ada met Jo")]).data
    nlp.vocab.vectors.data[0] *= -1
    assert (embed.predict([nlp.make_doc("Ada met Jo")]).data != before).any(1).tolist() == [
        True,
        False,
        False,
    ]
    nlp.vocab.reset_vectors(width=0)
    with pytest.raises(ValueError, match="Load the same vectors"):
        nlp("Ada")


def test_pretraining_groups_words_that_fit_one_slot_and_starts_a_tagger(samples, tmp_path, cli):
    texts = [
        doc.text
        for doc in DocBin().from_disk(samples / "tagged.spacy").get_docs(spacy.blank("en").vocab)
    ]
    srsly.write_jsonl("raw.jsonl", ({"text": text} for text in texts))
    overrides = {
        "components.cnn_tagger.model.tok2vec.embed.vectors": "none",
        "pretraining.max_epochs": 40,
        "pretraining.objective.context": 0,
    }
    overrides |= {"paths.raw_text": "raw.jsonl", "pretraining.n_save_epoch": 100}
    config = spacy.util.load_config(CONFIGS / "pos.cfg", overrides)
    (tmp_path / "start").mkdir()
    config.to_disk("start/config.cfg")
    spacy.training.pretrain.pretrain(config.interpolate(), tmp_path / "start")
    shown = cli(
        "similar", "sold", "--among", "raw.jsonl", "--model", "start/model-last.bin", "-n", 2
    )
    assert set(shown.out.split()[1::2]) == {"bought", "painted"}
    start = {"paths.init_tok2vec": "start/model-last.bin", "training.optimizer.table_rate": 0.0}
    model = fit(
        tmp_path / "out", tmp_path / "start/config.cfg", samples / "tagged.spacy", 1, **start
    )
    spaces = WordSpace.load(model), WordSpace.load("start/model-last.bin")
    assert numpy.allclose(*(space.vectors(["sold"]) for space in spaces), atol=1e-5)


def test_pretraining_groups_words_by_their_subject(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    subjects = [["dog", "bark", "leash", "puppy"], ["cup", "brew", "milk", "coffee"]]
    texts = [" ".join(words) for subject in subjects for words in permutations(subject, 3)]
    srsly.write_jsonl("raw.jsonl", ({"text": text} for text in texts))
    overrides = {"paths.raw_text": "raw.jsonl", "pretraining.max_epochs": 10}
    overrides |= {"components.cnn_tagger.model.tok2vec.embed.vectors": "none"}
    overrides |= {"pretraining.n_save_epoch": 100}
    config = spacy.util.load_config(CONFIGS / "pos.cfg", overrides)
    config.to_disk("config.cfg")
    spacy.training.pretrain.pretrain(config.interpolate(), tmp_path)
    found = WordSpace.load("./model-last.bin").neighbours(["dog", "cup"], texts, 3)
    assert [{word for word, _ in near} for near in found] == [set(s[1:]) for s in subjects]


def test_the_context_loss_agrees_with_a_loop():
    ids, lengths = numpy.array([0, 1, 2, 0, 3, 1, 1, 2]), numpy.array([5, 0, 3])
    table = torch.randn(4, 6, generator=torch.Generator().manual_seed(0))
    found = context_losses(table[ids], lengths, ids, numpy.array([0, 1, 2, 4]), 2)
    table, weights = table - table.mean(0), 4 / (3 + numpy.bincount(ids))
    for i, word in enumerate(ids):
        near = [j for j in range(8) if 0 < abs(i - j) <= 2 and (i < 5) == (j < 5)]
        around = sum(table[ids[j]] * weights[ids[j]] for j in near)
        chances = (8 * torch.cosine_similarity(table, around[None])).softmax(0)
        assert float(found[i]) == pytest.approx(
            -weights[word] * numpy.log(chances[word].item()), 1e-4
        )


def test_similar_words_come_from_the_text(cli, tmp_path):
    (tmp_path / "text.txt").write_text("The Kitten slept, and the cat drove a lorry to Spain.\n")
    assert cli("similar", "CAT", "france", "--among", "text.txt", "-n", 1).out.split()[1::3] == [
        "kitten",
        "spain",
    ]
    assert "no vector for 'qzxqzx'" in cli("similar", "qzxqzx", "--among", "text.txt").err


@pytest.mark.parametrize("is_shared", [False, True])
def test_spacys_components_learn_over_our_encoder(is_shared):
    nlp = spacy.blank("en")
    tok2vec = (
        {"@architectures": "spacy.Tok2VecListener.v1", "width": 32}
        if is_shared
        else small_encoder()
    )
    if is_shared:
        nlp.add_pipe("tok2vec", config={"model": small_encoder()})
    names = ["tagger", "parser", "ner", "spancat", "textcat"]
    for name in names:
        extra = {"min_action_freq": 1} if name == "parser" else {}
        nlp.add_pipe(name, config={"model": {"tok2vec": tok2vec}, **extra})
    gold = {"tags": ["N", "V", "N"], "heads": [1, 1, 1], "deps": ["s", "ROOT", "o"]}
    gold |= {"entities": ["U-P", "O", "O"], "spans": {"sc": [(0, 3, "P")]}}
    examples = [
        Example.from_dict(nlp.make_doc(text), {**gold, "cats": {"a": i, "b": 1 - i}})
        for i, text in enumerate(["Ada likes tea", "Tom hates rain"])
    ]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.01
    for _ in range(40):
        nlp.update(examples, sgd=optimizer)

    def scores():
        found = nlp.evaluate(examples)
        return [
            found[key] for key in ("tag_acc", "dep_las", "ents_f", "spans_sc_f", "cats_micro_f")
        ]

    assert scores() == pytest.approx([1] * 5)
    assert len(list(nlp.pipe(["", "Ada", ""]))) == 3
    if is_shared:
        for name in names:
            nlp.replace_listeners("tok2vec", name, ["model.tok2vec"])
        nlp.remove_pipe("tok2vec")
        nlp = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
        assert scores() == pytest.approx([1] * 5)


def test_a_new_head_trains_on_a_frozen_encoder(trained, samples, tmp_path):
    config = spacy.util.load_config(CONFIGS / "multitask.cfg").interpolate()
    config["components"]["tok2vec"] = {"source": str(trained("multitask"))}
    config["corpora"] = spacy.util.load_config(CONFIGS / "multitask.cfg")["corpora"]
    config["training"] |= {"frozen_components": ["tok2vec"], "annotating_components": ["tok2vec"]}
    config.to_disk(tmp_path / "frozen.cfg")
    nlp = spacy.load(fit(tmp_path, tmp_path / "frozen.cfg", samples / "tagged.spacy", 25))
    assert nlp.meta["performance"]["ents_f"] > 0.95
    assert (nlp(TEXT).tensor == spacy.load(trained("multitask"))(TEXT).tensor).all()


def test_frames_stay_in_their_sentence_and_survive_storage(loaded):
    nlp = loaded("srl")
    doc = nlp(f"{TEXT} Tom bought a red car.")
    first = (
        "sold",
        [("Mira Okafor", "ARG0"), ("the old boat", "ARG1"), ("in New Delhi", "ARGM-LOC")],
    )
    second = ("bought", [("Tom", "ARG0"), ("a red car", "ARG1")])
    stored = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes())
    assert roles(doc) == roles(next(stored.get_docs(nlp.vocab))) == [first, second]
    assert roles(Doc.from_docs([nlp("Tom bought a red car."), doc])) == [second, first, second]
    assert roles(doc[10:13].as_doc(copy_user_data=True)) == [("bought", [("Tom", "ARG0")])]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
    assert roles(doc) == [first, second]


def test_given_predicates_are_kept(loaded):
    nlp = loaded("srl")
    docs = [nlp.make_doc(f"{TEXT} Tom bought a red car.") for _ in range(3)]
    docs[0].spans["predicates"], docs[2].spans["predicates"] = [Span(docs[0], 11, 12, "buy.01")], []
    assert [[verb for verb, _ in roles(doc)] for doc in nlp.pipe(docs)] == [
        ["bought"],
        ["sold", "bought"],
        [],
    ]
    assert labelled(docs[0], "predicates") == [("bought", "buy.01")]


def test_a_long_doc_is_labelled_in_parts_that_see_a_bounded_window(loaded):
    nlp = loaded("srl")
    assert len(nlp(" ".join([TEXT] * 900))._.frames) == 900
    frames = nlp.get_pipe("cnn_srl")._find_windows(
        [Doc(nlp.vocab, ["x"] * 500)], numpy.array([[200, 201]])
    )
    assert frames.tolist() == [[140, 200, 201, 261]]


def test_roles_are_scored_as_in_conll_2005():
    annotated = example(spacy.blank("en"), list("abcdefg"))
    set_frames(
        annotated.reference, [(1, 2, [(0, 1, "A0"), (2, 3, "A1"), (4, 5, "C-A1"), (6, 7, "C-V")])]
    )
    set_frames(annotated.predicted, [(1, 2, [(0, 1, "A0"), (2, 3, "A1")]), (3, 4, [(0, 1, "A0")])])
    scores = score_roles([annotated])
    assert [scores[key] for key in ("roles_p", "roles_r", "predicates_p")] == pytest.approx(
        [1 / 3, 1 / 2, 1 / 2]
    )


def test_overlapping_or_lost_arguments_are_named():
    nlp = spacy.blank("en")
    nlp.add_pipe("cnn_srl")
    annotated = example(nlp)
    set_frames(annotated.reference, [(1, 2, [(2, 4, "A1"), (3, 5, "A2")])])
    with pytest.raises(ValueError, match=r"doc 1 \('Ada met.*overlap"):
        nlp.initialize(lambda: [annotated])
    annotated.reference.user_data.clear()
    with pytest.raises(ValueError, match="store_user_data=True"):
        nlp.initialize(lambda: [annotated])


@given(st.lists(st.sampled_from(["a", ".", "!", '"', "。", "\n"]), max_size=12))
def test_sentences_are_the_sentencizers(words):
    docs = [Doc(VOCAB, words) for _ in range(2)]
    expected = [len(sentence) for sentence in Sentencizer()(docs[0]).sents]
    assert sentence_lengths(docs[:1]).tolist() == sentence_lengths(docs[1:]).tolist() == expected


@given(st.lists(st.lists(st.sampled_from(["a", "B", ".", "...", '"', "\n"]), max_size=6)))
@settings(max_examples=200)
def test_a_docs_sentences_do_not_depend_on_its_neighbours(texts):
    docs = [Doc(VOCAB, words, [word != '"' for word in words]) for words in texts]
    for doc in docs[2::3]:
        for token in doc[1:]:
            token.is_sent_start = token.text == "a"
    alone = [size for doc in docs for size in sentence_lengths([doc], informal=True)]
    assert sentence_lengths(docs, informal=True).tolist() == alone
    assert sum(alone) == sum(map(len, docs)) and all(alone)
