import csv
import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
CONFIGS = ROOT / "configs"

with (EXAMPLES / "reviews.csv").open(encoding="utf-8", newline="") as file:
    REVIEWS = list(csv.DictReader(file))
TEXTS = [row["text"] for row in REVIEWS]

MIXED = "The food was delicious but the waiter was rude."


def labelled(doc, key="aspects"):
    return [(span.text, span.label_) for span in doc.spans[key]]


def describe(doc):
    """All that `cnn_aspect` decided, but for confidences, whose last digits vary with the batch."""
    aspects = [
        (span.start_char, span.end_char, span.label_, [o.text for o in span._.aspect.opinions])
        for span in doc.spans["aspects"]
    ]
    return aspects, labelled(doc, "opinions")


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def python(*arguments, **options):
    """Run Python, and return its output if it succeeds."""
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
