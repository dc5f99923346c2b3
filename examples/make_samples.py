"""Write a toy corpus for each trainable task, from model-written templates.

Usage: python examples/make_samples.py FOLDER

They show the formats and train in seconds. They are far too simple to say anything of accuracy.
"""

import csv
import json
import random
import sys
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

PEOPLE = ["Ada", "Mira Okafor", "Tom", "Jo Lee Park", "Ines", "Omar Said"]
CITIES = {
    "France": "Paris",
    "Peru": "Lima",
    "Japan": "Tokyo",
    "India": "New Delhi",
    "Kenya": "Nairobi",
}
MONEY = {"France": "euro", "Peru": "sol", "Japan": "yen", "India": "rupee", "Kenya": "shilling"}
REMARKS = {
    ("food", "positive"): ["The soup was delicious.", "Every bite was wonderful."],
    ("food", "negative"): ["The pasta was awful.", "It all tasted stale."],
    ("service", "positive"): ["Our waiter was lovely.", "We were seated at once."],
    ("service", "negative"): ["The staff were rude.", "We waited an hour."],
}
ASIDES = ["We came on Monday.", "It is near the station.", "My sister chose it.", "I took the bus."]
ANIMALS = {"hund": "dog", "vogel": "bird", "fisch": "fish", "bär": "bear"}
COLOURS = {"rote": "red", "blaue": "blue", "kleine": "small", "alte": "old"}
ACTS = {"schläft": "sleeps", "springt": "jumps", "wartet": "waits"}


def phrase(text: str, tags: str, chunk: str, entity: str, role: str) -> list[list[str]]:
    """Return a phrase's rows of word, tag, chunk, entity and role."""
    words, rows = text.split(), []
    for i, (word, tag) in enumerate(zip(words, tags.split() * 3, strict=False)):
        chunks, ents = (
            f"{'I' if i else 'B'}-{label}" if label else "O" for label in (chunk, entity)
        )
        bracket = f"({role}" * (i == 0) + "*" + ")" * (i == len(words) - 1) if role else "*"
        rows.append([word, tag, chunks, ents, bracket])
    return rows


def tagged(rng: random.Random) -> Iterator[str]:
    """Yield the lines of sentences with every kind of tag."""
    for _ in range(60):
        options = (["a", "the"], list(COLOURS.values()), ["car", "house", "boat"])
        thing = " ".join(map(rng.choice, options))
        rows = phrase(rng.choice(PEOPLE), "PROPN", "NP", "PERSON", "ARG0")
        rows += phrase(rng.choice(["bought", "sold", "painted"]), "VERB", "VP", "", "V")
        rows += phrase(thing, "DET ADJ NOUN", "NP", "", "ARG1")
        if rng.random() < 0.7:
            place = phrase("in", "ADP", "PP", "", "")
            place += phrase(rng.choice(list(CITIES.values())), "PROPN", "NP", "CITY", "")
            place[0][4], place[-1][4] = "(ARGM-LOC*", "*)"
            rows += place
        yield from map("\t".join, [*rows, *phrase(".", "PUNCT", "", "", ""), []])


def reviews(rng: random.Random) -> Iterator[dict]:
    """Yield reviews with one remark among asides."""
    for _ in range(80):
        category, polarity = rng.choice(list(REMARKS))
        sentences = [rng.choice(REMARKS[category, polarity]), *rng.sample(ASIDES, rng.randrange(3))]
        text = " ".join(rng.sample(sentences, len(sentences)))
        yield {"text": text, "categories": [{"category": category, "polarity": polarity}]}


def chinese() -> Iterator[dict]:
    """Yield unsegmented Chinese remarks, each with its term."""
    verdicts = {
        "很好": "positive",
        "非常棒": "positive",
        "很差": "negative",
        "太糟糕了": "negative",
    }
    for start, term, verdict in product(
        ["", "这家店的", "我觉得"], ["服务", "味道", "环境", "包装"], verdicts
    ):
        yield {"text": f"{start}{term}{verdict}。", "aspect": term, "polarity": verdicts[verdict]}


def answers() -> Iterator[dict]:
    """Yield questions, each with one right sentence among wrong ones."""
    sentences = {
        (name, "capital"): f"{city} is the capital of {name}." for name, city in CITIES.items()
    }
    sentences |= {
        (name, "money"): f"People in {name} pay with the {money}." for name, money in MONEY.items()
    }
    questions = {"capital": "What is the capital of {}?", "money": "How do people pay in {}?"}
    for asked, told in product(sentences, repeat=2):
        query = questions[asked[1]].format(asked[0])
        yield {"query": query, "candidate": sentences[told], "label": int(asked == told)}


def relations() -> Iterator[dict]:
    """Yield question patterns, each with its relation."""
    patterns = {
        "capital": ["What is the capital of X?", "Which city governs X?", "X's capital?"],
        "inverse capital": ["What is X the capital of?", "X is the capital of which country?"],
        "currency": ["What is the currency of X?", "What money do they use in X?"],
        "population": ["How many people live in X?", "What is the population of X?"],
    }
    for relation, questions in patterns.items():
        yield from ({"query": pattern, "candidate": relation} for pattern in questions)


def phrases() -> Iterator[dict]:
    """Yield two senses of a German word, in context."""
    contexts = {
        "bench": ["sitzt auf der", "schläft auf der"],
        "bank": ["zahlt bei der", "arbeitet in der"],
    }
    for sense, candidate, who in product(contexts, contexts, ["er", "sie", "der mann", "die frau"]):
        for context in contexts[sense]:
            query = f"{who} {context} [[Bank]] ."
            yield {"query": query, "candidate": candidate, "label": int(sense == candidate)}


def translations() -> Iterator[dict]:
    """Yield German sentences and their English."""
    for colour, animal, act in product(COLOURS, ANIMALS, ACTS):
        target = f"The {COLOURS[colour]} {ANIMALS[animal]} {ACTS[act]}."
        yield {"source": f"Der {colour} {animal.title()} {act}.", "target": target}


def write(path: Path, rows: Iterable[dict]) -> None:
    """Write JSON Lines or CSV."""
    rows = list(rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        else:
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])


def main(folder: Path) -> None:
    """Write every sample."""
    folder.mkdir(parents=True, exist_ok=True)
    rng = random.Random(0)
    (folder / "tagged.tsv").write_text("\n".join(tagged(rng)), "utf-8")
    rows = list(reviews(rng))
    write(folder / "categories.jsonl", rows)
    write(
        folder / "classes.csv",
        ({"text": row["text"], "label": row["categories"][0]["polarity"]} for row in rows),
    )
    write(folder / "chinese.csv", chinese())
    for name, make in {
        "answers": answers,
        "relations": relations,
        "phrases": phrases,
        "translations": translations,
    }.items():
        write(folder / f"{name}.jsonl", make())
    write(
        folder / "collection.csv", ({"text": row["candidate"]} for row in answers() if row["label"])
    )
    facts = [(name, "capital", city) for name, city in CITIES.items()]
    facts += [(name, "currency", money) for name, money in MONEY.items()]
    write(
        folder / "facts.csv",
        (dict(zip(("subject", "relation", "object"), fact, strict=True)) for fact in facts),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
