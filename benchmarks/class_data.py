"""The classification sets as fixed training, development and test splits of texts and labels.

MR, Subj and waimai have no official split, so a tenth is drawn to test on. Where there is no
development set, a tenth of the training texts are held out.
"""

import csv
import random
import re
import tarfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

Rows = list[tuple[str, str]]


@cache
def read_splits(data: Path, name: str) -> dict[str, Rows]:
    """Return a set's splits. "phrases" is SST-2 with every labelled phrase to train on."""
    folder, dev, test = data / "classification", None, None
    if name in ("sst2", "phrases"):
        train, dev, test = (
            _read_lines(folder / f"sst2/stsa.binary.{split}") for split in ("train", "dev", "test")
        )
        if name == "phrases":
            train = list(dict.fromkeys(_read_phrases(folder / "sst_trees/train.txt")))
    elif name == "trec":
        train, test = (
            _read_lines(folder / f"trec/TREC.{split}.all") for split in ("train", "test")
        )
    elif name == "snippets":
        texts, labels = (
            (folder / f"search_snippets/SearchSnippets{end}.txt")
            .read_text("utf-8-sig")
            .splitlines()
            for end in ("", "_gnd")
        )
        rows = [(text.strip(), label.strip()) for text, label in zip(texts, labels, strict=True)]
        train, test = rows[2280:], rows[:2280]
    elif name == "waimai":
        with (folder / "waimai_10k/waimai_10k.csv").open(encoding="utf-8-sig") as lines:
            train = [(row["review"], row["label"]) for row in csv.DictReader(lines)]
    elif name == "imdb":
        train, test = _read_imdb(data / "documents/imdb/aclImdb_subset.tar.gz")
    else:
        train = _read_lines(folder / {"mr": "mr/rt-polarity.all", "subj": "subj/subj.all"}[name])
    train = random.Random(0).sample(train, len(train))
    tenth = len(train) // 10
    if test is None:
        test, train = train[:tenth], train[tenth:]
    if dev is None:
        dev_size = min(tenth, 1200)
        dev, train = train[:dev_size], train[dev_size:]
    return {"train": train, "dev": dev, "test": test}


def _read_lines(path: Path) -> Rows:
    encoding = "utf-8" if "stsa" in path.name else "latin-1"
    lines = filter(None, path.read_bytes().decode(encoding).split("\n"))
    return [(line[2:].strip(), line[0]) for line in lines]


def _read_phrases(path: Path) -> Iterator[tuple[str, str]]:
    """Yield each phrase of SST's bracketed trees that is not neutral, with a binary label."""
    for tree in path.read_text("utf-8").lower().splitlines():
        words, open_nodes = [], []
        for part in re.findall(r"\(\d|\)|[^ ()]+", tree):
            if part.startswith("("):
                open_nodes.append((int(part[1]), len(words)))
            elif part != ")":
                words.append(part)
            else:
                label, start = open_nodes.pop()
                if label != 2:
                    yield " ".join(words[start:]), str(int(label > 2))


def _read_imdb(path: Path) -> tuple[Rows, Rows]:
    splits: dict[str, Rows] = {"train": [], "test": []}
    with tarfile.open(path) as archive:
        for member in archive:
            if member.isfile():
                _, split, label, _ = member.name.split("/")
                text = archive.extractfile(member).read().decode()
                splits[split].append((text.replace("<br />", "\n"), label))
    return sorted(splits["train"]), sorted(splits["test"])
