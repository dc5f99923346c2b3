"""Train the rankers, and score them beside BM25 and other baselines on the test sets.

Usage: python benchmarks/matching.py DATA OUTPUT [SET...]

Ties in a ranking go against every system. BM25 is fitted on the candidates that it ranks. For
WebQuestions, the table holds the facts behind all splits' questions, which is far fewer rivals than
Freebase has: a third of the test subjects have just one relation. See `abstaining.py` for how
`ask` is scored on missing relations.
"""

import runs  # isort: skip  (it sets one thread before anything else loads)

import subprocess
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import abstaining
import pair_data
import phrases
import spacy
import srsly
from spacy.language import Language
from spacy.training import Example

from spacy_cnn.annotations.relevance import get_candidates, score_rankings
from spacy_cnn.corpora import make_pair_corpus
from spacy_cnn.retrieval import FactTable, Index, find_ranker
from spacy_cnn.retrieval.index import KEYWORD_WEIGHT
from spacy_cnn.retrieval.keywords import Keywords
from spacy_cnn.retrieval.relations import name_relation

SPLITS = ("train", "dev", "test")
DISTILLED = "wikiqa-distilled"
TEACHER = "cross-encoder/ms-marco-MiniLM-L6-v2"


def score_answers(nlp: Language, data: Path, examples: list[Example]) -> dict[str, Any]:
    """Score the model and BM25 on listed candidates."""
    keywords, judged = Keywords(nlp), [get_candidates(example.reference) for example in examples]
    texts = [candidate.text for candidates in judged for candidate in candidates]
    keywords.index([keywords.terms(nlp.make_doc(text)) for text in texts])
    rankings, start = [], 0
    for example, candidates in zip(examples, judged, strict=True):
        scores = keywords.scores(example.predicted)[start : start + len(candidates)]
        rankings.append((scores, [candidate.label for candidate in candidates]))
        start += len(candidates)
    return {"ours": find_ranker(nlp).score(examples), "BM25": score_rankings(rankings)}


def score_search(
    nlp: Language, data: Path, _: list[Example], split: str = "test"
) -> dict[str, Any]:
    """Return NDCG@10 over all of Cranfield."""
    texts, queries, gains = pair_data.read_cranfield_texts(data)
    index, results = Index.build(find_ranker(nlp), texts), {}
    for name, weight in (("BM25", 1.0), ("CLSM", 0.0), ("blend", KEYWORD_WEIGHT)):
        rankings = []
        for i in pair_data.cranfield_queries(split):
            found = {hit.number: hit.score for hit in index.search(queries[i], 50, weight)}
            rows = [(found.get(text, -9), gains[i].get(text, 0)) for text in range(len(texts))]
            rankings.append(tuple(zip(*rows, strict=True)))
        results[name] = score_rankings(rankings)["ndcg"]
    return results


def score_relations(nlp: Language, data: Path, _: list[Example]) -> dict[str, Any]:
    """Return the accuracy of choosing among all the relations seen in training."""
    relations = sorted({pair["candidate"] for pair in pair_data.read_simple(data, "train")})
    test, ranker = list(pair_data.read_simple(data, "test")), find_ranker(nlp)
    scores = ranker.vectors([pair["query"] for pair in test], "query") @ ranker.vectors(relations).T
    return {
        "accuracy": mean(
            relations[i] == pair["candidate"]
            for i, pair in zip(scores.argmax(1), test, strict=True)
        )
    }


def score_facts(nlp: Language, data: Path, _: list[Example], split: str = "test") -> dict[str, Any]:
    """Return the mean F1 of `ask`'s answers, and of the fact whose words overlap most."""
    questions = {name: pair_data.read_web_questions(data, name) for name in SPLITS}
    facts = [fact for part in questions.values() for question in part for fact in question.facts]
    table, keywords, objects = FactTable(find_ranker(nlp), facts), Keywords(nlp), {}
    for fact in facts:
        objects.setdefault((fact.subject, fact.relation), set()).add(fact.object)
    stems = {
        key: [set(keywords.terms(nlp.make_doc(name_relation(name)))) for name in key]
        for key in objects
    }

    def by_overlap(question: str) -> set[str]:
        words = set(keywords.terms(nlp.make_doc(question)))

        def overlap(key: tuple[str, str]) -> tuple[float, int, int]:
            subject, relation = stems[key]
            in_subject = len(words & subject)
            return in_subject / max(len(subject), 1), in_subject, len(words & relation)

        return objects[max(stems, key=overlap)]

    def by_model(question: str) -> set[str]:
        return set(answer.values) if (answer := table.ask(question)) else set()

    def f_score(answer: Callable[[str], set[str]]) -> float:
        sets = ((answer(question), set(gold)) for question, gold, _ in questions[split])
        return mean(2 * len(found & gold) / (len(found) + len(gold)) for found, gold in sets)

    scores = {"ours": f_score(by_model), "overlap": f_score(by_overlap)}
    return scores | abstaining.score_web(nlp, questions[split], facts)


def score_phrases(nlp: Language, data: Path, examples: list[Example]) -> dict[str, Any]:
    """Return the accuracy of the model, and of always choosing the commonest translation."""
    commonest = mean(get_candidates(example.reference)[0].label for example in examples)
    return {
        "ours": find_ranker(nlp).score(examples)["top_acc"],
        "commonest": commonest,
        "uses": len(examples),
    }


class Task(NamedTuple):
    """The config to train on a set, and the functions that read and score that set."""

    config: str
    read: Callable
    score: Callable


SETS = {
    "wikiqa": Task("answer_selection", pair_data.read_wikiqa, score_answers),
    "trecqa": Task("answer_selection", pair_data.read_trecqa, score_answers),
    "cranfield": Task("search", pair_data.read_cranfield, score_search),
    "simplequestions": Task("relation_qa", pair_data.read_simple, score_relations),
    "abstaining": Task("relation_qa", pair_data.read_patterns, abstaining.score_simple),
    "webquestions": Task("relation_qa", pair_data.read_web, score_facts),
    "phrases": Task("phrase_selection", phrases.read_phrases, score_phrases),
}


def prepare(data: Path, output: Path, name: str) -> dict[str, str]:
    """Write a set's pairs unless they are there, and return the path of each split."""
    output.mkdir(parents=True, exist_ok=True)
    paths = {split: str(output / f"{name}-{split}.jsonl") for split in SPLITS}
    for split, path in paths.items():
        if not Path(path).exists():
            srsly.write_jsonl(path, list(SETS[name].read(data, split)))
    return paths


def measure(data: Path, output: Path, name: str) -> dict[str, Any]:
    """Train on one set, and score the best checkpoint."""
    task, paths = SETS[name], prepare(data, output, name)
    nlp, curve = runs.fit(runs.load_config(task.config), paths, output / name)
    examples = list(make_pair_corpus(paths["test"])(nlp))
    return {"curve": curve, "scores": task.score(nlp, data, examples)}


def measure_student(data: Path, output: Path) -> dict[str, Any]:
    """Distil a cross-encoder on all of WikiQA's training pairs, answered or not, and score that."""
    paths, raw, folder = prepare(data, output, "wikiqa"), output / "pairs.jsonl", output / DISTILLED
    rows = srsly.read_jsonl(paths["train"])
    srsly.write_jsonl(raw, ({key: row[key] for key in ("query", "candidate")} for row in rows))
    options = {"teacher": TEACHER, "train": paths["train"], "dev": paths["dev"], "variations": 0}
    flags = [f"--{name}={value}" for name, value in {**options, "output": folder}.items()]
    subprocess.run([sys.executable, "-m", "spacy_cnn", "distill", raw, *flags], check=True)
    nlp = spacy.load(folder / "model")
    return find_ranker(nlp).score(list(make_pair_corpus(paths["test"])(nlp)))


def main(data: Path, output: Path, names: list[str]) -> None:
    """Print each set's scores."""
    warnings.filterwarnings("ignore", ".*skipped")
    for name in names or [*SETS, DISTILLED]:
        if name == DISTILLED:
            print(name, runs.record(output, name, partial(measure_student, data, output)))
            continue
        results = runs.record(output, name, partial(measure, data, output, name))
        print(name, f"{results['curve'][-1][0]:.0f} s", results["scores"])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
