"""Semantic roles on a Doc: the records behind `doc._.frames`, and their scores.

A frame is stored as an aspect's record is: under its predicate's offsets, with its arguments'
offsets counted from there. The group of predicates tells "no frames" from "not annotated".
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import registry

from .extensions import Extension
from .records import drop_records, read_records, record_key, register_record
from .scoring import flatten_scores
from .span_groups import set_span_group

PREDICATES = "predicates"
"""The key of the span group."""

_RECORD = "srl:frame"

Argument = tuple[int, int, str]
Marks = tuple[int, int, Sequence[Argument]]
"""A predicate's start and end, and each argument's start, end and role."""


@dataclass(frozen=True)
class Frame:
    """A predicate and its arguments: an item of `doc._.frames`."""

    predicate: Span
    arguments: tuple[Span, ...]
    """In the order of the text, each labelled with its role."""


def set_frames(doc: Doc, frames: Iterable[Marks]) -> None:
    """Write frames that are given in tokens, replacing any earlier ones."""
    register_frames()
    drop_records(doc, _RECORD)
    starts, sizes = doc.to_array(["IDX", "LENGTH"]).T.tolist()
    predicates = []
    given = {(own.start_char, own.end_char): own for own in doc.spans.get(PREDICATES, ())}
    for start, end, arguments in frames:
        if not all(0 <= i < j <= len(doc) for i, j, _ in ((start, end, "V"), *arguments)):
            raise ValueError(f"The frame at token {start} has a span outside {doc[:20].text!r}.")
        span = Span(doc, start, end, "V")
        origin = span.start_char
        record = [
            (starts[i] - origin, starts[j - 1] + sizes[j - 1] - origin, role)
            for i, j, role in sorted(arguments)
        ]
        # A word can have two frames, as when it is left out of a second clause.
        doc.user_data.setdefault(record_key(_RECORD, origin, span.end_char), []).append(record)
        if (own := given.get((origin, span.end_char))) is not None:  # It may name its sense.
            span = Span(doc, start, end, own.label or "V", kb_id=own.kb_id, span_id=own.id)
        predicates.append(span)
    set_span_group(doc, PREDICATES, predicates)


def read_marks(doc: Doc) -> list[Marks]:
    """Return the stored frames in character offsets, in order."""
    size = doc[:].end_char if len(doc) else 0
    return [
        (at, end, [(at + i, at + j, role) for i, j, role in own if at + i >= 0 and at + j <= size])
        for at, end, records in read_records(doc, _RECORD)
        for own in records
    ]


def get_frames(doc: Doc) -> tuple[Frame, ...]:
    """Return a doc's frames. A part of a doc keeps the arguments that lie inside it."""

    def span(start: int, end: int, label: str) -> Any:
        return doc.char_span(start, end, label, alignment_mode="expand")

    return tuple(
        Frame(span(start, end, "V"), tuple(span(*argument) for argument in arguments))
        for start, end, arguments in read_marks(doc)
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
            sides = read_marks(example.predicted), read_marks(example.reference)
            scores["predicates"].score_set(*({frame[:2] for frame in side} for side in sides))
            scores["roles"].score_set(*map(_whole_arguments, sides))
    return flatten_scores(scores)


def _whole_arguments(frames: list[Marks]) -> set[tuple]:
    wholes: list[list] = []
    for predicate, _, arguments in frames:
        latest: dict[str, list] = {}
        for start, end, label in arguments:
            role = label.removeprefix("C-")
            if role == label or role not in latest:
                latest[role] = [role, predicate]
                wholes.append(latest[role])
            latest[role] += [start, end]
    return {tuple(whole) for whole in wholes if whole[0] != "V"}


def _refuse(doc: Doc, value: object) -> None:
    raise AttributeError("doc._.frames is read-only: call set_frames.")


def register_frames() -> None:
    """Add `doc._.frames`."""
    _EXTENSION.register()
    register_record(_RECORD)


_EXTENSION = Extension(Doc, "frames", get_frames, _refuse)
