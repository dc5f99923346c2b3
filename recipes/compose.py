"""Labelled texts strung together from a language's patterns of clauses, in `clauses.txt`.

A line is a polarity (+, -, 0, or r for a request) and a clause with its {term} and [opinion].
One of each (a|b|c) is drawn, and $X stands for what a line "X=..." gave. "## trade" starts a
section, and the clauses under "## any" suit every trade.
"""

import random
import re
from collections.abc import Iterator

from prepare_bundle import LABELS

from spacy_cnn.annotations.aspects import NEGATIVE, NEUTRAL, POSITIVE
from spacy_cnn.corpora import Judgement, Labelled

POLARITIES = {"+": POSITIVE, "-": NEGATIVE, "r": NEGATIVE, "0": NEUTRAL}
LENGTHS = (1, 1, 2, 2, 3, 3, 4, 5, 6, 8)
_CHOICE = re.compile(r"\(([^()]*)\)")


def read_patterns(language: str) -> tuple[dict[str, list[str]], dict[str, str]]:
    """Return each trade's patterns, and the named parts."""
    trades: dict[str, list[str]] = {}
    names: dict[str, str] = {}
    for line in (LABELS / language / "clauses.txt").read_text("utf-8").splitlines():
        line = re.sub(r"\$([A-Z])", lambda match: names[match[1]], line)
        if line.startswith("## "):
            patterns = trades[line[3:]] = []
        elif line[1:2] == "=":
            names[line[0]] = line[2:]
        elif line:
            patterns.append(line)
    return trades, names


def draw(pattern: str, rng: random.Random) -> str:
    """Make each of a pattern's choices."""
    while "(" in pattern:
        pattern = _CHOICE.sub(lambda match: rng.choice(match[1].split("|")), pattern)
    return pattern


def add_clause(record: Labelled, clause: str) -> Labelled:
    """Append a clause whose choices have been made."""
    text, spans = record.text, {}
    for part in re.split(r"(\{.*?\}|\[.*?\])", clause[1:]):
        words = part.strip("{}[]")
        if words != part:
            spans[part[0]] = (len(text), len(text) + len(words))
        text += words
    found = [Judgement(spans.get("{"), POLARITIES[clause[0]], spans.get("["))] if spans else []
    requests = {*(record.requests or ()), *([spans["["]] if clause[0] == "r" else [])}
    return record._replace(text=text, judgements=[*record.judgements, *found], requests=requests)


def compose(language: str, count: int) -> Iterator[Labelled]:
    """Yield texts of one trade each. $J joins clauses, $C those that disagree, and $E ends them."""
    trades, names = read_patterns(language)
    rng = random.Random(0)
    for _ in range(count):
        patterns = [*trades["any"], *trades[rng.choice(list(trades))]]
        # A pattern with more choices is drawn more often.
        weights = [pattern.count("|") ** 0.5 + 1 for pattern in patterns]
        record, last = Labelled("", [], has_opinions=True, requests=set()), ""
        for pattern in rng.choices(patterns, weights, k=rng.choice(LENGTHS)):
            join = names["C" if {last, pattern[0]} == {"+", "-"} else "J"] if last else ""
            record = add_clause(record, draw(pattern[0] + join + pattern[1:], rng))
            last = pattern[0]
        yield record._replace(text=record.text + draw(names["E"], rng))
