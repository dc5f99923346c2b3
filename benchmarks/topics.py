"""Sort SemEval-2016's gold restaurant terms under five named topics, with three words each.

Usage: python benchmarks/topics.py DATA [train]

The set has six entities. Each trial names five, and scores the terms of those five; a term that
gets no topic is wrong.
"""

import sys
from pathlib import Path
from xml.etree import ElementTree

import spacy
from common import show

from spacy_cnn.themes.topics import make_topics

FILES = {"train": "ABSA16_Restaurants_Train_SB1_v2.xml", "test": "EN_REST_SB1_TEST.xml.gold"}
EXAMPLES = {
    "food": ["food", "pizza", "fish"],
    "drinks": ["drinks", "wine", "beer"],
    "service": ["service", "waiter", "staff"],
    "ambience": ["atmosphere", "decor", "music"],
    "location": ["location", "view", "neighborhood"],
    "restaurant": ["restaurant", "place", "spot"],
}


def main(data: Path, split: str) -> None:
    """Print the accuracy without each of the two entities that could be the sixth."""
    opinions = ElementTree.parse(data / "absa/semeval2016/en" / FILES[split]).iter("Opinion")
    terms = [
        (opinion.attrib["target"], opinion.attrib["category"].split("#")[0].lower())
        for opinion in opinions
    ]
    for left_out in ("restaurant", "location"):
        named = {name: words for name, words in EXAMPLES.items() if name != left_out}
        topics = make_topics(spacy.blank("en").vocab, named)
        hits = [
            topics.match(term) == gold for term, gold in terms if term != "NULL" and gold in named
        ]
        show(f"without {left_out}, {len(hits)} terms", {"accuracy": sum(hits) / len(hits)})


if __name__ == "__main__":
    main(Path(sys.argv[1]), "train" if "train" in sys.argv[2:] else "test")
