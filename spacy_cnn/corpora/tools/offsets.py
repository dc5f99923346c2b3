"""From a tool's offsets to ours, which count code points."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from ..judgements import Judgement, Labelled, Offsets
from ..values import read_text

Counting = Sequence[int]
"""Our offset for each of a tool's, under one way of counting characters."""


class ToolSpan(NamedTuple):
    """A span as a tool gives it."""

    start: int
    end: int
    label: str
    quote: str | None = None
    """The span's text, if the tool gives it."""


class Relation(NamedTuple):
    """An arrow between two spans. An end is None if it is not a span of the text."""

    source: Offsets | None
    target: Offsets | None
    label: str


class Version(NamedTuple):
    """What one person or pass gave a text: a judgement for each label of a span, and relations."""

    record: Labelled
    relations: list[Relation]


def align_spans(
    text: str,
    spans: Sequence[ToolSpan],
    location: str,
    relations: Sequence[Relation] = (),
    *,
    counts_utf16: bool = False,
) -> Version:
    """Read spans by the tool's way of counting, unless more of them fit the text by another.

    A span that does not fit is a problem, and makes the text's unmarked words unknown.
    """
    text = read_text(text)
    trials: list[list[Offsets | None]] = []
    for counting in _countings(text, counts_utf16):
        trials.append([_fit(text, span, counting) for span in spans])
        if not any(_count_faults(text, trials[-1])):
            break
    best = min(trials, key=lambda trial: _count_faults(text, trial))
    judgements, problems = [], []
    aligned: dict[Offsets | None, Offsets] = {}
    for i, span in enumerate(spans):
        offsets = best[i]
        if offsets is None and span.quote is not None:  # An imported span may count differently.
            offsets = next((trial[i] for trial in trials if trial[i]), None)
        if offsets:
            judgements.append(Judgement(offsets, span.label))
            aligned[span.start, span.end] = offsets
        else:
            wanted = "whole words" if span.quote is None else repr(span.quote)
            problems.append(f"{location}: offsets {span.start} to {span.end} do not hold {wanted}")
    return Version(
        Labelled(text, judgements, is_partial=bool(problems), problems=problems),
        [Relation(aligned.get(start), aligned.get(end), label) for start, end, label in relations],
    )


def _count_faults(text: str, trial: list[Offsets | None]) -> tuple[int, int]:
    """Count the spans that do not fit, and those that fit but look shifted."""
    terms = [text[start:end] for start, end in filter(None, trial)]
    shifted = sum(term[0].isspace() or not any(map(str.isalnum, term)) for term in terms)
    return trial.count(None), shifted


def _countings(text: str, counts_utf16: bool) -> Iterator[Counting]:
    """Yield the ways in which a tool may have counted, the likeliest first.

    JavaScript counts most emoji as two, a browser may count CRLF as one, and doccano has a
    setting to count grapheme clusters.
    """
    has_wide = not text.isascii() and max(text) > "\uffff"
    for joins_crlf in (False, True) if "\r\n" in text else (False,):
        for is_utf16 in (counts_utf16, not counts_utf16) if has_wide else (False,):
            yield _count(text, is_utf16, joins_crlf)
    if not text.isascii():
        yield [*(match.start() for match in regex.finditer(r"\X", text)), len(text)]


def _count(text: str, is_utf16: bool, joins_crlf: bool) -> Counting:
    if not is_utf16 and not joins_crlf:
        return range(len(text) + 1)
    offsets = []
    for i, character in enumerate(text):
        if not (joins_crlf and text[i - 1 : i + 1] == "\r\n"):
            offsets += [i, i] if is_utf16 and character > "\uffff" else [i]
    return [*offsets, len(text)]


def _fit(text: str, span: ToolSpan, counting: Counting) -> Offsets | None:
    """Return a span's offsets if they hold its quote or, when it has none, whole words."""
    if not 0 <= span.start < span.end < len(counting):
        return None
    start, end = counting[span.start], counting[span.end]
    found = text[start:end]
    if not found.strip():
        return None
    if span.quote is None:
        fits = not _splits_word(text, start) and not _splits_word(text, end)
    else:
        words = read_text(span.quote).replace("\\n", "\n").split()  # Label Studio escapes them.
        fits = found == span.quote or found.split(None, len(words)) == words
    return (start, end) if fits else None


def _splits_word(text: str, offset: int) -> bool:
    """Tell whether an offset is between two letters of a script such as Latin or Cyrillic.

    In Arabic and the scripts after it in Unicode, a term may well be a part of a written word.
    """
    pair = text[offset - 1 : offset + 1]
    return 0 < offset < len(text) and pair.isalpha() and max(pair) < "\u0600"
