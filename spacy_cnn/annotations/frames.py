"""Semantic roles on a Doc: the records behind `doc._.frames`, and their scores.

A frame is stored under its predicate's character offsets, with its arguments' offsets counted from
the predicate's start. A doc with no group of predicates is not annotated, and one with an empty
group has no frames.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import registry

from .extensions import Extension
from .records import count_characters, drop_records, read_records, record_key, register_record
from .scoring import flatten_scores
from .span_groups import set_span_group

PREDICATES = "predicates"
"""The key of the span group."""

_RECORD = "srl:frame"


class Argument(NamedTuple):
    """An argument's offsets, in tokens or in characters, and its role."""

    start: int
    end: int
    role: str


class FrameOffsets(NamedTuple):
    """A predicate's offsets, in tokens or in characters, and its arguments."""

    start: int
    end: int
    arguments: list[Argument]


@dataclass(frozen=True)
class Frame:
    """A predicate and its arguments: an item of `doc._.frames`."""

    predicate: Span
    arguments: tuple[Span, ...]
    """In the order of the text, each labelled with its role."""


def set_frames(doc: Doc, frames: Iterable[tuple[int, int, Sequence[tuple[int, int, str]]]]) -> None:
    """Write frames, replacing any earlier ones: `FrameOffsets` in tokens, or tuples like them."""
    register_frames()
    drop_records(doc, _RECORD)
    offsets, lengths = doc.to_array(["IDX", "LENGTH"]).T.tolist()
    existing = {(span.start_char, span.end_char): span for span in doc.spans.get(PREDICATES, ())}
    predicates = []
    for start, end, arguments in frames:
        if not all(0 <= i < j <= len(doc) for i, j, _ in ((start, end, "V"), *arguments)):
            raise ValueError(f"The frame at token {start} has a span outside {doc[:20].text!r}.")
        span = Span(doc, start, end, "V")
        origin = span.start_char
        record = [
            (offsets[i] - origin, offsets[j - 1] + lengths[j - 1] - origin, role)
            for i, j, role in sorted(arguments)
        ]
        # A word can have two frames, as when it is left out of a second clause.
        doc.user_data.setdefault(record_key(_RECORD, origin, span.end_char), []).append(record)
        # Keep the label and ids of a predicate that was given, since they may name its sense.
        if (given := existing.get((origin, span.end_char))) is not None:
            span = Span(doc, start, end, given.label or "V", kb_id=given.kb_id, span_id=given.id)
        predicates.append(span)
    set_span_group(doc, PREDICATES, predicates)


def _read_frames(doc: Doc) -> list[FrameOffsets]:
    """Return the stored frames in character offsets, in order."""
    size = count_characters(doc)
    frames = []
    for start, end, records in read_records(doc, _RECORD):
        for record in records:
            arguments = [
                Argument(start + i, start + j, role)
                for i, j, role in record
                if start + i >= 0 and start + j <= size
            ]
            frames.append(FrameOffsets(start, end, arguments))
    return frames


def get_frames(doc: Doc) -> tuple[Frame, ...]:
    """Return a doc's frames. A part of a doc keeps the arguments that lie inside it."""

    def span(start: int, end: int, label: str) -> Any:
        return doc.char_span(start, end, label, alignment_mode="expand")

    return tuple(
        Frame(span(start, end, "V"), tuple(span(*argument) for argument in arguments))
        for start, end, arguments in _read_frames(doc)
    )


@registry.scorers("spacy_cnn.roles_scorer.v1")
def make_roles_scorer() -> Callable[..., dict[str, Any]]:
    """Return the default scorer of `cnn_srl`."""
    return score_roles


def score_roles(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    """Return `predicates_p/r/f` and `roles_p/r/f`, over the docs whose frames are annotated.

    As in CoNLL-2005, an argument counts once with its "C-" continuations, and only if every part
    has the right span, role and predicate. The predicate's own words do not count.
    """
    scores = {"predicates": PRFScore(), "roles": PRFScore()}
    for example in examples:
        if PREDICATES in example.reference.spans:
            guesses, gold = _read_frames(example.predicted), _read_frames(example.reference)
            scores["predicates"].score_set(_predicates(guesses), _predicates(gold))
            scores["roles"].score_set(_merge_continuations(guesses), _merge_continuations(gold))
    return flatten_scores(scores)


def _predicates(frames: list[FrameOffsets]) -> set[tuple[int, int]]:
    return {(frame.start, frame.end) for frame in frames}


def _merge_continuations(frames: list[FrameOffsets]) -> set[tuple]:
    """Return each argument as its role, its predicate's start, and the offsets of all its parts."""
    merged: list[list] = []
    for frame in frames:
        latest: dict[str, list] = {}
        for start, end, label in frame.arguments:
            role = label.removeprefix("C-")
            if role == label or role not in latest:
                latest[role] = [role, frame.start]
                merged.append(latest[role])
            latest[role] += [start, end]
    return {(role, *offsets) for role, *offsets in merged if role != "V"}


def _refuse(doc: Doc, value: object) -> None:
    raise AttributeError("doc._.frames is read-only: call set_frames.")


def register_frames() -> None:
    """Add `doc._.frames`."""
    _EXTENSION.register()
    register_record(_RECORD)


_EXTENSION = Extension(Doc, "frames", get_frames, _refuse)
