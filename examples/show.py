"""Print the aspects of the first sample reviews."""

import csv
from itertools import islice
from pathlib import Path

import spacy

nlp = spacy.blank("en")
nlp.add_pipe("cnn_aspect")

with Path(__file__).with_name("reviews.csv").open(encoding="utf-8", newline="") as file:
    texts = [row["text"] for row in islice(csv.DictReader(file), 8)]

for doc in nlp.pipe(texts):
    print(doc.text)
    for span in doc.spans["aspects"]:
        aspect = span._.aspect
        opinions = ", ".join(opinion.text for opinion in aspect.opinions)
        print(f"    {span.text:<16}{span.label_:<10}{aspect.confidence:<6.2f}{opinions}")
