"""`cnn_ranker`, `cnn_translator`, their readers, and search and questions."""

import json
from itertools import product

import numpy
import pytest
import spacy
import torch
from helpers import json_lines
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import average_precision_score, ndcg_score
from spacy.training import Example
from thinc.api import fix_random_seed

from spacy_cnn.annotations.relevance import Judged, get_candidates, score_rankings, set_candidates
from spacy_cnn.corpora import make_pair_corpus, make_parallel_corpus
from spacy_cnn.layers import ConvS2S
from spacy_cnn.models.translation.beam_search import END, START, Decoder, search
from spacy_cnn.pipeline.ranking.sampling import Sampler
from spacy_cnn.pipeline.ranking.wording import FitRater, count_wordings
from spacy_cnn.retrieval import Fact, FactTable, Index, clusters, find_ranker, read_facts

RANKERS = ["search", "answer_selection", "relation_qa", "phrase_selection"]
BLANK = spacy.blank("en")


@pytest.mark.parametrize("config", RANKERS)
def test_a_candidate_scores_alike_whatever_the_others(loaded, config):
    nlp = loaded(config)
    ranker, texts = (
        find_ranker(nlp),
        ["Lima is the capital of Peru.", "", "of", "capital of [[x]] 😀"],
    )
    for query in ("What is the [[capital]] of Peru?", ""):
        together = ranker.relevance(query, texts)
        alone = [ranker.relevance(nlp(query), [nlp(text)])[0] for text in texts]
        assert together == pytest.approx(alone, abs=1e-4) and type(together[0]) is float
    assert ranker.relevance("Peru", []) == []
    with pytest.raises(TypeError, match="list"):
        ranker.relevance("Peru", "Lima")


@pytest.mark.parametrize("config", RANKERS[:3])
def test_codes_that_differ_only_in_digits_are_told_apart(loaded, config):
    first, second = find_ranker(loaded(config)).relevance("P10138", ["P10138", "P10137"])
    assert abs(first - second) > 1e-3


def test_a_phrase_is_translated_by_its_context(loaded):
    relevance = find_ranker(loaded("phrase_selection")).relevance
    choices = [
        numpy.argmax(relevance(f"tom {verb} der [[Bank]] .", ["bench", "bank"]))
        for verb in ("sitzt auf", "zahlt bei")
    ]
    assert choices == [0, 1]


def test_the_curriculum_holds_back_harder_candidates(trained):
    ranker = find_ranker(spacy.load(trained("phrase_selection")))
    judged, used = [Judged("right", 1, 2), Judged("easy", 0), Judged("hard", 0, 2)], []
    for steps in (1, 2 * ranker.sampler.curriculum + 1):
        ranker.sampler.steps = steps
        used.append(set(ranker.sampler._draw(judged)))
    assert used == [{"right", "easy"}, {"right", "easy", "hard"}]


def test_no_query_meets_its_own_answer_as_a_wrong_one_and_long_texts_are_cropped():
    sampler, examples = Sampler(BLANK.make_doc, negatives=9, cloze=9, curriculum=0), []
    for word in "abc":
        set_candidates(query := BLANK(word), [Judged(f"{word} " * 2000, 1)])
        examples.append(Example(BLANK(word), query))
    queries, candidates, batch_labels = sampler.sample(examples)
    assert len(queries) == 6 and max(map(len, candidates)) <= 400
    for query, labels in zip(queries, batch_labels, strict=True):
        assert len(labels) == 3
        assert all((candidates[i][0].text == query[0].text) == label for i, label in labels.items())


@given(st.lists(st.integers(0, 3), min_size=2, max_size=15).filter(any), st.integers(0, 99))
def test_ranking_scores_match_scikit_learns(labels, seed):
    scores = numpy.random.default_rng(seed).random(len(labels))
    found = score_rankings([(scores, labels), ([1.0], [0])])
    assert found["map"] == pytest.approx(average_precision_score(numpy.array(labels) > 0, scores))
    assert found["ndcg"] == pytest.approx(ndcg_score([labels], [scores], k=10))


def test_ties_go_against_the_ranker():
    assert score_rankings([([0, 0, 0], [1, 0, 0])]) == pytest.approx(
        {"map": 1 / 3, "mrr": 1 / 3, "ndcg": 0.5, "top_acc": 0}
    )


def read(tmp_path, make, *lines):
    path = tmp_path / "pairs.jsonl"
    path.write_text(
        "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines),
        "utf-8-sig",
    )
    return list(make(str(path))(BLANK))


def test_unusable_pairs_are_counted_and_malformed_ones_named(tmp_path):
    good = {"query": "a", "candidate": "b", "label": 1}
    with pytest.warns(
        UserWarning, match="skipped 1 queries with no relevant candidate, the first on line 3"
    ):
        (only,) = read(
            tmp_path,
            make_pair_corpus,
            good,
            "",
            {**good, "query": "c", "label": 0},
            {"Query": "a", "Candidate": "d", "Label": "0"},
        )
    assert get_candidates(only.reference) == [("b", 1, 0), ("d", 0, 0)]
    for bad, message in (
        ({"query": "a", "candidate": "b", "score": 0}, "name 'score' 'label'"),
        ("{", "is not JSON"),
        ([1], "no text under 'query'"),
        ({**good, "label": "yes"}, "not a number"),
    ):
        with pytest.raises(ValueError, match=f"line 2.*{message}"):
            read(tmp_path, make_pair_corpus, good, bad)
    with pytest.warns(UserWarning, match="skipped 1 pairs with an empty side, the first on line 2"):
        assert (
            len(
                read(
                    tmp_path,
                    make_parallel_corpus,
                    {"source": "a", "target": "b"},
                    {"source": "a", "target": " "},
                )
            )
            == 1
        )
    with pytest.raises(ValueError, match="no usable pairs"):
        read(tmp_path, make_parallel_corpus)


def test_search_indexes_once_and_refuses_other_models_and_files(cli, trained, samples, tmp_path):
    assert (
        cli("search", trained("search"), "index", "--collection", samples / "collection.csv").status
        == 0
    )
    for weight in (0, 0.6):
        done = cli(
            "search",
            trained("search"),
            "index",
            "How do people pay in Peru?",
            "",
            "--json",
            "-n",
            2,
            "--keywords",
            weight,
        )
        found, empty = json_lines(done.out)
        assert (
            found["hits"][0]["text"] == "People in Peru pay with the sol."
            and len(found["hits"]) == 2
        )
        assert found["hits"][0]["row"] == 7 and empty["hits"] == []
    assert "another model made it" in cli("search", trained("relation_qa"), "index", "Peru").err
    (tmp_path / "cut").write_bytes((tmp_path / "index").read_bytes()[:-200])
    assert "Cannot read the index" in cli("search", trained("search"), "cut", "Peru").err
    (tmp_path / "notes").write_text("Mine")
    assert (
        cli("search", trained("search"), "notes", "--collection", samples / "collection.csv").status
        == 2
    )
    assert (tmp_path / "notes").read_text() == "Mine"
    assert (
        "search.cfg"
        in cli(
            "search",
            trained("answer_selection"),
            "other",
            "--collection",
            samples / "collection.csv",
        ).err
    )


def test_empty_texts_keep_their_numbers_and_keywords_find_stems(loaded):
    index = Index.build(
        find_ranker(loaded("search")), ["", "the", "Zebras were running", "A quiet lake"]
    )
    assert [hit.number for hit in index.search("zebra runs", keyword_weight=1)] == [2]
    assert sorted(hit.number for hit in index.search("unheard")) == [1, 2, 3]


def test_a_blend_lifts_the_texts_that_are_like_its_best():
    index = Index.build(["Zorblax makes strong coffee", "a weak espresso", "the tyres are worn"])
    alone, blended = (
        {hit.number: hit.score for hit in index.search("zorblax", keyword_weight=weight)}
        for weight in (0, 0.5)
    )
    assert max(blended, key=blended.get) == 0
    assert blended[1] - alone[1] / 2 > blended[2] - alone[2] / 2 + 0.01


def test_cells_find_the_nearest_vectors_of_a_large_collection():
    rng = numpy.random.default_rng(0)
    X = (
        rng.normal(size=(60, 16))[rng.integers(60, size=12_000)]
        + 0.3 * rng.normal(size=(12_000, 16))
    ).astype("f")
    X /= numpy.linalg.norm(X, axis=1, keepdims=True)
    built = clusters.Clusters.build(X)
    assert len(built.centres) > 1 and (built.vectors[built.rows] == X).all()
    for query in X[:20]:
        assert set(built.nearest(query, 5)) == set((X @ query).argsort()[-5:])


def test_ask_answers_in_both_directions_or_says_it_cannot(cli, trained, samples):
    questions = {
        "What is the capital of Peru?": "Lima",
        "what money do they use in japan": "yen",
        "What is New Delhi the capital of?": "India",
        "What is the capital of Kenyaa?": "Nairobi",
        "What is the capital of Spain?": "No answer in the table.",
        "How many people live in Peru?": "No answer in the table.",
        "What is the capital of Lima?": "No answer in the table.",
        "Who is the president of Peru?": "No answer in the table.",
        "What is the flag of Kenya?": "No answer in the table.",
        "": "No answer in the table.",
    }
    done = cli("ask", trained("relation_qa"), samples / "facts.csv", *questions)
    assert done.out.splitlines() == list(questions.values())


@pytest.mark.parametrize("has_wordings", [True, False])
def test_a_long_name_does_not_swallow_the_word_that_asks(loaded, monkeypatch, has_wordings):
    ranker, name = find_ranker(loaded("relation_qa")), "Democratic Republic of the Congo"
    if not has_wordings:
        monkeypatch.delitem(ranker.cfg, "wordings")
    table = FactTable(ranker, [Fact(name, "capital", "Kinshasa")])
    assert table.ask(f"What is the capital of {name}?").values == ["Kinshasa"]
    assert [parse.pattern for parse in table._parse(f"{name} flag?")] == ["X flag?"]
    assert table.ask(f"What is the currency of {name}?") is None


def test_a_relation_may_go_by_the_end_of_its_taught_name(loaded, monkeypatch):
    ranker = find_ranker(loaded("relation_qa"))
    wordings = dict(ranker.cfg["wordings"])
    assert wordings["currency"]["questions"] == wordings["currency"]["words"]["what"] == 2
    wordings["/country/currency"] = wordings.pop("currency")
    monkeypatch.setitem(ranker.cfg, "wordings", wordings)
    monkeypatch.setitem(ranker.cfg, "cutoff", 100.0)  # No untaught relation can reach it.
    table = FactTable(ranker, [Fact("Peru", "Currency", "sol"), Fact("Japan", "money", "yen")])
    assert table.ask("What is the currency of Peru?").values == ["sol"]
    assert table.ask("What is the currency of Japan?") is None


def test_a_fit_falls_for_a_better_rival_for_unseen_words_and_for_an_odd_start():
    pairs = [("Where was X born?", "birthplace")] * 20 + [("When did X die?", "death")] * 5
    rate = FitRater(count_wordings((BLANK(text), name) for text, name in pairs))
    seen, unseen, cosines = numpy.log(1.003) / 7, numpy.log(0.003) / 7, numpy.array([0.8, 0.5])
    expected = {
        ("where was X born", "birthplace"): 0.8 + seen,
        ("When did X die?", "death"): 0.5 - 0.3 + seen,
        ("Whence was X born?", "birthplace"): 0.8 + (unseen + 2 * seen) / 3,
        ("When was X born?", "birthplace"): 0.8 + (unseen + 2 * seen) / 3 - 1,
        ("Where did X die?", "death"): 0.5 - 0.3 + (unseen + 2 * seen) / 3,
        ("X?", "birthplace"): 0.8 + unseen,
    }
    found = {(text, name): rate(BLANK(text), name, cosines) for text, name in expected}
    assert found == pytest.approx(expected)

    asked = [(BLANK("Where was X born?"), "birthplace")] * 101
    spread = [numpy.array([cosine, -1]) for cosine in numpy.linspace(0, 1, 101)]
    assert rate.find_least(asked, spread, is_held_out=True) == pytest.approx(0.13 + seen)
    assert rate.find_least(asked, spread, is_held_out=False) == pytest.approx(0.13 + seen - 0.5)


def test_symbols_and_numerals_tell_names_apart(loaded):
    names = {"C": "Ritchie", "C++": "Stroustrup", "Henry VII": "York", "The Who": "Leeds"}
    facts = [Fact(name, "capital", city) for name, city in names.items()]
    table = FactTable(find_ranker(loaded("relation_qa")), [*facts, Fact("C", "inverse of", "D")])
    answers = [
        table.ask(f"What is the capital of {name} ?") for name in ("C++", "Henry VIII", "The Who")
    ]
    assert [answer and answer.values for answer in answers] == [["Stroustrup"], None, ["Leeds"]]


@pytest.mark.parametrize("case", [str, str.lower, str.upper, str.title])
def test_the_longest_name_wins_and_no_other_stands_in_for_it(loaded, case):
    names = ["Guinea", "Papua New Guinea", "Niger", "Zone 12", "Sudan", "South Sudan", "Mexico"]
    names += ["Macedonia", "South Carolina", "West Virginia", "Gulf of Mexico"]
    facts = [Fact(name, "capital", f"Town {i}") for i, name in enumerate(names)]
    table = FactTable(find_ranker(loaded("relation_qa")), facts)
    absent = ["Nigeria", "Zone 13", "Equatorial Guinea", "Guinea-Bissau", "North Macedonia"]
    absent += ["north Macedonia", "North Carolina", "Virginia", "Mexico City"]
    expected = {name: name for name in names} | dict.fromkeys(absent)
    expected |= {"Suth Sudan": "South Sudan", "Papua New Guinae": "Papua New Guinea"}
    answers = {name: table.ask(case(f"What is the capital of {name}?")) for name in expected}
    assert {
        name: answer and answer.facts[0].subject for name, answer in answers.items()
    } == expected
    assert table.ask(case("Sudan's capital?")) and not table.ask(case("North Sudan's capital?"))
    for question in ("What is the capital of Niger today?", "What is the capital of modern Niger?"):
        assert case is str.title or table.ask(case(question))


@pytest.mark.parametrize(
    "text", ["Facts\n\nObject;Subject;RELATION\nLima;Peru;capital\n\n", "Peru\tcapital\tLima\n"]
)
def test_facts_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "facts.csv").write_text(text)
    assert read_facts(tmp_path / "facts.csv") == [("Peru", "capital", "Lima")]


def network(symbols=9):
    fix_random_seed(0)
    return ConvS2S(symbols, 9, 16, 2, 2).initialize()


def test_no_future_symbol_leaks():
    model, source = network(), [[3, 4, 5]]
    first, second = (model.predict((source, [[START, 3, 4, last, last]])).data for last in (5, 6))
    assert_allclose(first[:3], second[:3], atol=1e-6)
    assert not numpy.allclose(first[3], second[3])


@torch.inference_mode()
def test_cached_and_full_decoding_agree():
    model, sources = network(), [[3, 4, 5, 6, 7], [8]]
    targets = torch.tensor([[START, 3, 4, 5, 6, 7], [START, 8, 8, 3, 4, 4]])
    decoder = Decoder(model, sources)
    steps = torch.stack([decoder.step(targets[:, :length]) for length in range(1, 7)], 1)
    assert_allclose(steps.flatten(0, 1), model.predict((sources, targets.tolist())).data, atol=1e-5)


def test_a_wide_beam_finds_what_enumeration_does(loaded):
    model = loaded("translation").get_pipe("cnn_translator").model
    encode = loaded("translation").get_pipe("cnn_translator")._subwords("source").encode
    sources = [
        [*encode(text), END] for text in ("Der alte Hund wartet.", "Bär", "Der rote Fisch springt.")
    ]
    found = search(model, sources, 4)
    assert found == [search(model, [source], 4)[0] for source in sources]
    options = [
        list(option)
        for option in product(*({a, b} for a, b in zip(found[0], found[2], strict=True)))
    ]
    logits = model.predict(
        ([sources[0]] * len(options), [[START, *option] for option in options])
    ).data
    scores = torch.tensor(logits).log_softmax(1)[
        range(len(logits)), [s for option in options for s in (*option, END)]
    ]
    assert options[scores.view(len(options), -1).sum(1).argmax()] == found[0]


def test_a_long_document_loses_no_sentence_or_line(loaded):
    nlp = loaded("translation")
    text = "Der alte Hund wartet. Der rote Vogel springt.\n\n1984\nDer kleine Bär schläft.\n" * 150
    expected = "The old dog waits. The red bird jumps.\n\n1984\nThe small bear sleeps.\n" * 150
    assert nlp(text)._.translation == expected
    pipe = nlp.get_pipe("cnn_translator")
    endless = "der alte Hund, 😀 " * 100
    parts = [part for part in pipe._segment(nlp.make_doc(endless)) if isinstance(part, tuple)]
    assert (
        pipe._subwords("source").decode([symbol for part in parts for symbol in part])
        == endless.strip()
    )
    assert max(map(len, parts)) <= pipe.cfg["longest"]


def test_sentences_keep_their_openers_and_abbreviations(loaded):
    nlp, pipe = loaded("translation"), loaded("translation").get_pipe("cnn_translator")
    parts = ["Dr. Alt am 3. Mai.", "¿Rot?"]
    plan = [
        part for part in pipe._segment(nlp.make_doc(" ".join(parts))) if isinstance(part, tuple)
    ]
    texts = [pipe._subwords("source").decode(list(symbols)) for symbols in plan]
    assert " ".join(texts) == " ".join(parts) and texts[-1] == parts[-1]


def test_bleu_counts_only_docs_with_a_reference(loaded):
    nlp, gold = loaded("translation"), loaded("translation").make_doc("Der alte Hund wartet.")
    gold._.translation = "The old dog waits."
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in (gold, nlp.make_doc("Bär"))]
    assert nlp.evaluate(examples)["bleu"] == pytest.approx(1)
