import csv
import json
import runpy
import subprocess
import sys
from pathlib import Path

from spacy.cli.train import train

from spacy_cnn.cli.convert import convert

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
CONFIGS = ROOT / "configs"

with (EXAMPLES / "reviews.csv").open(encoding="utf-8", newline="") as file:
    REVIEWS = list(csv.DictReader(file))
TEXTS = [row["text"] for row in REVIEWS]

MIXED = "The food was delicious but the waiter was rude."


TOY_CORPORA = {
    "pos": ("tagged.spacy", 25),
    "chunk": ("ents.spacy", 25),
    "ner": ("tagged.spacy", 25),
    "multitask": ("tagged.spacy", 25),
    "srl": ("tagged.spacy", 30),
    "textcat": ("classes.spacy", 25),
    "textcat_kim": ("classes.spacy", 15),
    "textcat_dcnn": ("classes.spacy", 40),
    "textcat_short": ("classes.spacy", 20),
    "summarizer": ("classes.spacy", 30),
    "aspect_category": ("categories.spacy", 70),
    "search": ("answers.jsonl", 30),
    "answer_selection": ("answers.jsonl", 20),
    "relation_qa": ("relations.jsonl", 40),
    "phrase_selection": ("phrases.jsonl", 40),
    "translation": ("translations.jsonl", 60),
}
"""Each config's toy corpus, and the steps in which it learns that."""


def write_samples(folder):
    """Write the toy corpora, converted where a config wants .spacy files."""
    runpy.run_path(EXAMPLES / "make_samples.py")["main"](folder)
    columns = {"tagged": "word,tag,chunks,ents,roles", "ents": "word,-,ents,-,-"}
    for name, layout in columns.items():
        convert([folder / "tagged.tsv"], folder / f"{name}.spacy", columns=layout)
    convert([folder / "classes.csv"], folder / "classes.spacy", label_column="label")
    convert([folder / "categories.jsonl"], folder / "categories.spacy")
    return folder


def fit(folder, config, data, steps, gpu_id=-1, **overrides):
    """Run `spacy train`, with one file to train on and choose by."""
    overrides |= {"paths.train": str(data), "paths.dev": str(data)}
    overrides |= {"training.max_steps": steps, "training.eval_frequency": steps}
    if config == "translation":
        overrides["components.cnn_translator.model.width"] = 64
    train(
        config if isinstance(config, Path) else CONFIGS / f"{config}.cfg",
        folder,
        use_gpu=gpu_id,
        overrides=overrides,
    )
    return folder / "model-best"


def small_encoder(**embed):
    embed = {
        "@architectures": "spacy_cnn.WordLookup.v2",
        "width": 32,
        "rows": 500,
        "vectors": "none",
        **embed,
    }
    return {"@architectures": "spacy_cnn.Encoder.v1", "embed": embed, "dilations": [1]}


def targets_of(pipe, examples):
    batch = pipe.make_batch([example.predicted for example in examples])
    return pipe.get_targets(batch, [example.reference for example in examples])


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


def findings(nlp, docs):
    """All that any component decided of each doc, with numbers compared loosely."""
    ranker = nlp.get_pipe("cnn_ranker") if "cnn_ranker" in nlp.pipe_names else None
    return [
        {
            "tags": [token.tag_ for token in doc],
            "ents": [[ent.text, ent.label_] for ent in doc.ents],
            "spans": {key: [[s.text, s.label_] for s in group] for key, group in doc.spans.items()},
            "frames": [[f"{a.label_} {a}" for a in frame.arguments] for frame in doc._.frames],
            "categories": [[found.name, found.polarity] for found in doc._.aspect_categories],
            "translation": doc._.translation,
            "numbers": Roughly(
                [*doc.cats.values(), *(ranker.relevance(doc, [doc, "Lima"]) if ranker else ())]
            ),
        }
        for doc in docs
    ]


class Roughly(list):
    def __eq__(self, other):
        return len(self) == len(other) and all(
            abs(a - b) < 1e-3 for a, b in zip(self, other, strict=True)
        )
