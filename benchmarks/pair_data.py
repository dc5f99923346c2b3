"""The matching sets as JSON Lines pairs."""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from spacy_cnn.pipeline.ranking.wording import PLACEHOLDER
from spacy_cnn.retrieval import Fact
from spacy_cnn.retrieval.relations import INVERSE, name_relation

Pairs = Iterator[dict[str, Any]]

_RARE = 30  # Uses in training.
_WEB_SPLITS = {"train": "trainmodel", "dev": "val", "test": "test"}


class WebQuestion(NamedTuple):
    """A question, its answers, and the facts of its best relation path."""

    text: str
    answers: list[str]
    facts: list[Fact]


def pair(query: str, candidate: str, label: float = 1, **more: int) -> dict[str, Any]:
    """Return one line's values."""
    return {"query": query, "candidate": candidate, "label": label, **more}


def read_wikiqa(data: Path, split: str) -> Pairs:
    """Read WikiQA. The reader drops the questions with no answer, as is usual."""
    for line in (data / f"matching/wikiqa/WikiQA-{split}.txt").read_text("utf-8").splitlines():
        query, candidate, label = line.split("\t")
        yield pair(query, candidate, int(label))


def read_trecqa(data: Path, split: str) -> Pairs:
    """Read TrecQA's small training set, and its "clean" development and test sets."""
    text = (data / f"matching/trecqa/{split.upper()}.xml").read_text("utf-8").replace("\t", " ")
    for block in text.split("<question>\n")[1:]:
        found = re.findall(r"<(positive|negative)>\n(.*)", block)
        if split == "train" or len({kind for kind, _ in found}) == 2:
            for kind, sentence in found:
                yield pair(block.partition("\n")[0], sentence, int(kind == "positive"))


def read_simple_rows(data: Path, split: str) -> list[list[str]]:
    """Return SimpleQuestions' subjects, relations, objects and questions."""
    name = (
        f"matching/simplequestions_wikidata/annotated_wd_data_{split.replace('dev', 'valid')}.txt"
    )
    return [line.split("\t") for line in (data / name).read_text("utf-8").split("\n")[:-1]]


def read_simple(data: Path, split: str) -> Pairs:
    """Read SimpleQuestions as questions and the ids of their Wikidata relations."""
    return (pair(question, relation) for _, relation, _, question in read_simple_rows(data, split))


def name_property(code: str) -> str:
    """Spell P19 as "p19", and R19 as its inverse."""
    return f"{INVERSE * code.startswith('R')}p{code[1:]}"


def is_withheld(relation: str) -> bool:
    """Tell the fifth of Wikidata's relations that `read_patterns` keeps from training."""
    return int(relation.removeprefix(INVERSE)[1:]) % 5 == 0


@cache
def read_simple_patterns(data: Path, split: str) -> list[tuple[str, str]]:
    """Return SimpleQuestions' patterns and relations.

    The set does not mark its subjects, so X replaces each question's longest run of rare words.
    """
    counts = Counter(
        word for *_, text in read_simple_rows(data, "train") for word in text.lower().split()
    )
    patterns = []
    for _, relation, _, question in read_simple_rows(data, split):
        words = question.lower().strip(" ?").replace("'s ", " 's ").split()
        shape = "".join("R" if counts[word] < _RARE and word != "'s" else "c" for word in words)
        if runs := list(re.finditer("R+(?:c{1,2}R+)*", shape)):
            start, end = max(runs, key=lambda run: len(run[0])).span()
            pattern = " ".join([*words[:start], PLACEHOLDER, *words[end:]])
            patterns.append((f"{pattern}?", name_property(relation)))
    return patterns


def read_patterns(data: Path, split: str) -> Pairs:
    """Read SimpleQuestions' patterns, but for those of the withheld relations."""
    found = read_simple_patterns(data, split)
    return (pair(pattern, relation) for pattern, relation in found if not is_withheld(relation))


@cache
def read_cranfield_texts(data: Path) -> tuple[list[str], list[str], list[dict[int, int]]]:
    """Return Cranfield's abstracts, queries, and each query's gains: 4 for the most relevant."""
    folder = data / "matching/cranfield"

    def read_bodies(name: str) -> list[str]:
        """Each record starts with ".I", and its text follows ".W"."""
        records = re.split(r"(?m)^\.I ", (folder / name).read_text("utf-8"))[1:]
        return [" ".join(record.partition(".W")[2].split()) for record in records]

    texts, queries = read_bodies("cran.all.1400"), read_bodies("cran.qry")
    gains: list[dict[int, int]] = [{} for _ in queries]
    for line in filter(str.strip, (folder / "cranqrel").read_text("utf-8").splitlines()):
        query, text, grade = map(int, line.split())
        if grade > 0:
            gains[query - 1][text - 1] = 5 - grade
    return texts, queries, gains


def cranfield_queries(split: str) -> list[int]:
    """Return a split's queries: 125 to train on, 40 to choose by, and 60 to test on."""
    order = random.Random(0).sample(range(225), 225)
    return {"train": order[:125], "dev": order[125:165], "test": order[165:]}[split]


def read_cranfield(data: Path, split: str) -> Pairs:
    """Read Cranfield. Each abstract's title, its first sentence, is also a query to train on."""
    texts, queries, gains = read_cranfield_texts(data)
    for i in cranfield_queries(split):
        yield from (pair(queries[i], texts[text], gain) for text, gain in gains[i].items())
    for text in filter(None, texts if split == "train" else ()):
        title, _, rest = text.partition(" . ")
        yield pair(title, rest or text)


def read_web_questions(data: Path, split: str) -> list[WebQuestion]:
    """Return a split of WebQuestions."""
    folder, name = data / "matching/webquestions", f"{_WEB_SPLITS[split]}.json"
    parts = (
        json.loads((folder / part / name).read_bytes())
        for part in ("main", "d-freebase", "d-freebase-rp")
    )
    rows: dict[str, dict] = defaultdict(dict)
    for row in (row for part in parts for row in part):
        rows[row["qId"]] |= row
    questions = []
    for row in rows.values():
        paths = sorted(row["relPaths"], key=lambda path: (-path[1], len(path[0])))[:1]
        subject = row["freebaseKey"].replace("_", " ")
        facts = [
            Fact(subject, " ".join(path), answer) for path, _ in paths for answer in row["answers"]
        ]
        questions.append(WebQuestion(row["qText"], row["answers"], facts))
    return questions


def read_web(data: Path, split: str) -> Pairs:
    """Read WebQuestions as patterns and relations. A pattern has X for its subject's words."""
    for question, _, facts in read_web_questions(data, split):
        for fact in facts[:1]:
            words = [word for word in fact.subject.split() if word not in ("the", "of")]
            any_word = "|".join(map(re.escape, words))
            mention = rf"\b(?:{any_word})(?: (?:of |the )*(?:{any_word}))*\b"
            pattern = re.sub(mention, PLACEHOLDER, question, count=1)
            yield pair(pattern, name_relation(fact.relation))
