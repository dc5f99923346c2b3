"""Registered readers of text pairs in JSON Lines, for ranking and for translation."""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ..annotations.relevance import Judged, set_candidates
from ..annotations.translation import set_translation
from ..files.sources import read_rows, wrap_read_errors
from ..text.tokenizer import make_doc
from .values import locate_errors, read_integer, read_text

Reader = Callable[[Language], Iterator[Example]]

_OTHER_LABELS = {"score", "relevance", "relevant", "is_relevant", "grade", "rating", "labels"}

LONGEST_SIDE = 2000
"""Characters in one side of a translation pair. Attention is quadratic in it."""


class _Query(NamedTuple):
    """A query, the first line that has it, and its candidates by their text."""

    line: int
    text: str
    candidates: dict[str, Judged]

    @property
    def is_answered(self) -> bool:
        return any(candidate.label for candidate in self.candidates.values())


@registry.readers("spacy_cnn.PairCorpus.v1")
def make_pair_corpus(path: str | None) -> Reader:
    """Read `{"query", "candidate", "label"}` lines, as one example for each distinct query.

    A label is 0 for a wrong candidate, and more for a better one. It is 1 if absent.
    """

    def read(nlp: Language) -> Iterator[Example]:
        queries: dict[str, _Query] = {}
        empty = []
        for line, pair in _read_pairs(path, ("query", "candidate")):
            with wrap_read_errors(str(path)), locate_errors(f"line {line}"):
                judged = _read_candidate(pair)
            key = " ".join(pair["query"].split())
            if not key or not judged.text.strip():
                empty.append(line)
                continue
            candidates = queries.setdefault(key, _Query(line, pair["query"], {})).candidates
            candidates[judged.text] = max(judged, candidates.get(judged.text, judged))
        answered = [query for query in queries.values() if query.is_answered]
        unanswered = [query.line for query in queries.values() if not query.is_answered]
        _warn_skipped(path, empty, "pairs with an empty side")
        _warn_skipped(path, unanswered, "queries with no relevant candidate")
        if not answered:
            raise ValueError(f"{path} has no usable pairs.")
        for query in answered:
            reference = make_doc(nlp, query.text)
            set_candidates(reference, query.candidates.values())
            yield Example(make_doc(nlp, reference.text), reference)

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
        _warn_skipped(path, empty, "pairs with an empty side")
        _warn_skipped(path, long, f"pairs with a side of over {LONGEST_SIDE:,} characters")
        if not kept:
            raise ValueError(f"{path} has no usable pairs.")
        for source, target in kept:
            reference = make_doc(nlp, source)
            set_translation(reference, target)
            yield Example(make_doc(nlp, source), reference)

    return read


def _read_pairs(path: str | None, sides: Sequence[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    if path is None:
        raise ValueError("Pass the JSON Lines files as --paths.train and --paths.dev.")
    with wrap_read_errors(path):
        rows = read_rows(Path(path), lambda key: key.strip().lower() in sides)
        for number, fields, error in rows:
            pair = {key.strip().lower(): value for key, value in fields.items()}
            with locate_errors(f"line {number}"):
                for side in sides:
                    if not isinstance(pair.get(side), str):
                        cause = f", as it {error}" if error else ""
                        raise ValueError(f"it has no text under {side!r}{cause}")
                    pair[side] = read_text(pair[side])
            yield number, pair


def _read_candidate(pair: dict[str, Any]) -> Judged:
    if "label" not in pair and (others := sorted(pair.keys() & _OTHER_LABELS)):
        raise ValueError(f"name {others[0]!r} 'label', or remove it")
    if (stage := read_integer(pair.get("stage", 0))) < 0:
        raise ValueError(f"the stage {stage} is not 0, 1, 2…")
    with suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(label := float(pair.get("label", 1))):
            return Judged(pair["candidate"], max(label, 0), stage)
    raise ValueError(f"the label {pair['label']!r} is not a number")


def _warn_skipped(path: str | None, lines: list[int], what: str) -> None:
    if lines:
        warnings.warn(
            f"{path}: skipped {len(lines):,} {what}, the first on line {lines[0]}.", stacklevel=2
        )
