"""Registered readers of text pairs in JSON Lines, for ranking and for translation."""

import json
import math
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ..annotations.relevance import Judged, set_candidates
from ..files.sources import naming
from ..files.text import read_text_file

Reader = Callable[[Language], Iterator[Example]]

_OTHER_LABELS = {"score", "relevance", "relevant", "is_relevant", "grade", "rating", "labels"}

LONGEST_SIDE = 2000
"""Characters in one side of a translation pair. Attention is quadratic in it."""


@registry.readers("spacy_cnn.PairCorpus.v1")
def make_pair_corpus(path: str | None) -> Reader:
    """Read `{"query", "candidate", "label"}` lines, as one example for each distinct query.

    A label is 0 for a wrong candidate, and more for a better one. It is 1 if absent.
    """

    def read(nlp: Language) -> Iterator[Example]:
        queries: dict[str, dict[str, Judged]] = defaultdict(dict)
        firsts, empty = dict[str, int](), []
        for line, pair in _read_pairs(path, ("query", "candidate")):
            if "label" not in pair and (others := sorted(pair.keys() & _OTHER_LABELS)):
                raise ValueError(f"{path}, line {line}: name {others[0]!r} 'label', or remove it.")
            label, stage = pair.get("label", 1), pair.get("stage", 0)
            label = float(label) if isinstance(label, str) and label.strip().isdecimal() else label
            if not isinstance(label, int | float) or not math.isfinite(label):
                raise ValueError(f"{path}, line {line}: the label {label!r} is not a number.")
            if type(stage) is not int or stage < 0:
                raise ValueError(f"{path}, line {line}: the stage {stage!r} is not 0, 1, 2…")
            if not pair["query"].strip() or not pair["candidate"].strip():
                empty.append(line)
                continue
            firsts.setdefault(pair["query"], line)
            judged, own = (
                Judged(pair["candidate"], max(float(label), 0), stage),
                queries[pair["query"]],
            )
            own[judged.text] = max(judged, own.get(judged.text, judged))
        answered = [query for query, own in queries.items() if any(j.label for j in own.values())]
        _report(path, empty, "pairs with an empty side", True)
        unanswered = sorted(firsts[query] for query in queries.keys() - set(answered))
        _report(path, unanswered, "queries with no relevant candidate", bool(answered))
        for query in answered:
            reference = nlp.make_doc(query)
            set_candidates(reference, queries[query].values())
            yield Example(nlp.make_doc(query), reference)

    return read


@registry.readers("spacy_cnn.ParallelCorpus.v1")
def make_parallel_corpus(path: str | None) -> Reader:
    """Read `{"source", "target"}` lines, each a sentence or two and its translation."""

    def read(nlp: Language) -> Iterator[Example]:
        kept, empty, long = [], [], []
        for line, pair in _read_pairs(path, ("source", "target")):
            sides = pair["source"].strip(), pair["target"].strip()
            if not all(sides):
                empty.append(line)
            elif max(map(len, sides)) > LONGEST_SIDE:
                long.append(line)
            else:
                kept.append(sides)
        _report(path, empty, "pairs with an empty side", True)
        _report(path, long, f"pairs with a side of over {LONGEST_SIDE:,} characters", bool(kept))
        for source, target in kept:
            reference = nlp.make_doc(source)
            reference._.translation = target
            yield Example(nlp.make_doc(source), reference)

    return read


def _read_pairs(path: str | None, sides: Sequence[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    if path is None:
        raise ValueError("Pass the JSON Lines files as --paths.train and --paths.dev.")
    with naming(path):
        for number, line in enumerate(read_text_file(Path(path)), 1):
            if not line.strip():
                continue
            try:
                pair = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise ValueError(f"line {number} is not JSON ({error})") from None
            pair = (
                {key.strip().lower(): own for key, own in pair.items()}
                if isinstance(pair, dict)
                else {}
            )
            for side in sides:
                if not isinstance(pair.get(side), str):
                    raise ValueError(f"line {number} has no text under {side!r}")
                pair[side] = pair[side].encode("utf-8", "replace").decode()  # Half an emoji.
            yield number, pair


def _report(path: str | None, lines: list[int], what: str, has_others: bool) -> None:
    if lines:
        warnings.warn(
            f"{path}: skipped {len(lines):,} {what}, the first on line {lines[0]}.", stacklevel=2
        )
    if not has_others:
        raise ValueError(f"{path} has no usable pairs.")
