"""How often `ask` answers from a table that has a question's relation, and from one that lacks it.

A question counts only if its subject is left in the table, with some other relation.
"""

from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import pair_data
from spacy.language import Language
from spacy.training import Example

from spacy_cnn.pipeline.ranking.wording import PLACEHOLDER
from spacy_cnn.retrieval import Fact, FactTable, find_ranker
from spacy_cnn.retrieval.relations import INVERSE

_PARTS = 8  # A table lacks the relations of one part of the questions at a time.
_COMPANIONS = 4


class Question(NamedTuple):
    """A question, the entity that it names, and the facts that answer it."""

    text: str
    subject: str
    facts: list[Fact]


def score_web(
    nlp: Language, questions: list[pair_data.WebQuestion], facts: list[Fact]
) -> dict[str, Any]:
    """Score the WebQuestions that have facts, and spell out their subject's name.

    Every relation of the subject that gives one of the answers is taken as the question's.
    """
    about = defaultdict(list)
    for fact in facts:
        about[fact.subject].append(fact)
    asked = []
    for text, answers, found in questions:
        if found and (subject := found[0].subject) in text:
            names = {fact.relation for fact in about[subject] if fact.object in answers}
            own = [fact for fact in about[subject] if fact.relation in names]
            asked.append(Question(text, subject, own))
    return score(nlp, asked, facts)


def score_simple(
    nlp: Language, data: Path, _: list[Example], split: str = "test"
) -> dict[str, Any]:
    """Score SimpleQuestions. Those of the withheld relations never have an answer in the table.

    Each question gets a subject of its own, with its relation and those that most often go with it.
    """
    companions, facts, taught, withheld = find_companions(data), [], [], []
    for i, (pattern, name) in enumerate(pair_data.read_simple_patterns(data, split)):
        subject = f"Q{i}"
        own = [make_fact(subject, relation) for relation in (name, *companions.get(name, ()))]
        facts += [fact for fact in own if not pair_data.is_withheld(fact.relation)]
        question = Question(pattern.replace(PLACEHOLDER, subject), subject, own[:1])
        (withheld if pair_data.is_withheld(name) else taught).append(question)
    never = find_silences(nlp, withheld, facts)
    return score(nlp, taught, facts) | {"never taught": (mean(never), len(never))}


def find_companions(data: Path) -> dict[str, list[str]]:
    """Return the taught relations that most often share a subject with each, in training."""
    relations, counts = defaultdict(set), defaultdict(Counter)
    for subject, code, *_ in pair_data.read_simple_rows(data, "train"):
        relations[subject].add(pair_data.name_property(code))
    for names in relations.values():
        for name in names:
            others = (other for other in sorted(names) if not pair_data.is_withheld(other))
            counts[name].update(
                other
                for other in others
                if other.removeprefix(INVERSE) != name.removeprefix(INVERSE)
            )
    return {name: list(dict(own.most_common(_COMPANIONS))) for name, own in counts.items()}


def make_fact(subject: str, relation: str) -> Fact:
    """Return a fact that gives an entity a relation, which may be an inverse one."""
    if relation.startswith(INVERSE):
        return Fact("?", relation.removeprefix(INVERSE), subject)
    return Fact(subject, relation, "?")


def score(nlp: Language, questions: list[Question], facts: list[Fact]) -> dict[str, Any]:
    """Return the shares that are answered, and that are not once the relation is taken away.

    It is taken from the question's subject, and then from every subject. Each share has its count.
    """
    table = FactTable(find_ranker(nlp), facts)
    answers = [table.ask(question.text) for question in questions]
    found: dict[str, list[bool]] = defaultdict(list)
    for question, answer in zip(questions, answers, strict=True):
        found["answered"].append(bool(answer))
        found["rightly"].append(bool(answer and set(answer.facts) & set(question.facts)))
    relations = sorted({question.facts[0].relation for question in questions})
    for part in (relations[start::_PARTS] for start in range(_PARTS)):
        asked = [question for question in questions if question.facts[0].relation in part]
        gone = {fact for question in asked for fact in question.facts}
        kept = [fact for fact in facts if fact not in gone]
        found["subject lacks"] += find_silences(nlp, asked, kept)
        names = {fact.relation for fact in gone}
        kept = [fact for fact in facts if fact.relation not in names]
        found["table lacks"] += find_silences(nlp, asked, kept)
    return {name: (mean(values), len(values)) for name, values in found.items()}


def find_silences(nlp: Language, questions: list[Question], facts: list[Fact]) -> list[bool]:
    """Tell whether each question whose subject is in a table gets no answer from it."""
    table = FactTable(find_ranker(nlp), facts)
    names = {name for fact in facts for name in (fact.subject, fact.object)}
    return [not table.ask(text) for text, subject, _ in questions if subject in names]
