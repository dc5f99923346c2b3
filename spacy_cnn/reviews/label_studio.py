"""The findings as tasks for Label Studio, in which to correct them."""

import tempfile
from array import array
from itertools import chain
from pathlib import Path
from typing import Any

from ..files.writers import to_json
from .tables import Tables

_NOTHING_FOUND = 0.5  # Ranks texts with no aspect among the uncertain ones, as some are misses.


def write_tasks(path: Path, tables: Tables) -> None:
    """Write one task a text, least confident first. They wait on disk to be sorted."""
    scores, offsets = array("f"), array("q")
    with tempfile.TemporaryFile() as spool, path.open("wb") as stream:
        batches = tables.batches(["review_number", "language", "texts"])
        for _, review, judgements in chain.from_iterable(batch.join() for batch in batches):
            aspects = [judgement for judgement in judgements if judgement["aspect"] is not None]
            for entry in review["texts"] if review["language"] else ():
                here = [aspect for aspect in aspects if aspect["column"] == entry["column"]]
                task = _task(entry["text"], here)
                scores.append(task["predictions"][0]["score"])
                offsets.append(spool.tell())
                spool.write(to_json(task) + b"\n")
        stream.write(b"[\n")
        for rank, i in enumerate(sorted(range(len(scores)), key=scores.__getitem__)):
            spool.seek(offsets[i])
            stream.write(b"," * (rank > 0) + spool.readline())
        stream.write(b"]\n")


def _task(text: str, aspects: list[dict[str, Any]]) -> dict[str, Any]:
    """Make a task with predictions. Label Studio counts code points, as Python does."""
    result = [
        {
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {
                "start": aspect["start"],
                "end": aspect["end"],
                "text": aspect["aspect"],
                "labels": [aspect["polarity"]],
            },
            "score": aspect["confidence"],
        }
        for aspect in aspects
    ]
    score = min((aspect["confidence"] for aspect in aspects), default=_NOTHING_FOUND)
    return {
        "data": {"text": text},
        "predictions": [{"model_version": "spacy-cnn", "score": score, "result": result}],
    }
