"""Readers for formats that repeat a text for each aspect: tables, SetFitABSA and PyABSA."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..files.table import Row, is_blank, normalize_name
from ..text.detokenize import detokenize
from .annotation_tools import Report
from .judgements import Judgement, Labelled
from .values import LONGEST_TEXT, TOO_LONG, read_integer

TEXT_NAMES = ("text", "sentence", "review", "reviewtext", "reviewbody", "comment", "feedback")
_NAMES = {
    "text": TEXT_NAMES,
    "aspect": ("aspect", "aspectterm", "term", "span", "target"),
    "polarity": ("polarity", "sentiment", "label"),
    "category": ("category", "aspectcategory"),
    "ordinal": ("ordinal",),
    "start": ("start", "from"),
}
_NO_TERM = ("", "null", "none", "noaspectterm")
_LONGEST_TERM = 1000


def read_table(rows: Sequence[Row], report: Report) -> Iterator[Labelled]:
    """Read rows of text, aspect or category, and polarity. `ordinal` or `start` picks a term."""
    names = {
        name: normalize_name(name)
        for name in dict.fromkeys(name for row in rows for name in row.fields)
    }
    columns = {
        role: next((key for key in keys if key in names.values()), None)
        for role, keys in _NAMES.items()
    }
    needed = ("text", "category" if columns["category"] else "aspect", "polarity")
    if missing := [role for role in needed if columns[role] is None]:
        raise ValueError(f"it has no {' or '.join(missing)} column among {list(names)[:40]}")
    texts: dict[str, dict[str, list]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        filled = {names[name]: str(own) for name, own in row.fields.items() if not is_blank(own)}
        cells = {role: filled.get(key, "") if key else "" for role, key in columns.items()}
        texts[cells["text"]][cells["aspect"].strip()].append((row.line, cells))
    for text, terms in texts.items():
        judgements, is_partial = [], False
        for term, own in terms.items():
            for rank, (line, cells) in enumerate(own if term.lower() not in _NO_TERM else ()):
                try:
                    judgements.append(
                        Judgement(_occurrence(text, term, cells, rank, len(own)), cells["polarity"])
                    )
                except ValueError as error:
                    report(f"line {line}: {error}")
                    is_partial = True
        categories = [
            (name, cells["polarity"], None)
            for own in terms.values()
            for _, cells in own
            if (name := cells["category"].strip())
        ]
        yield Labelled(
            text,
            judgements,
            is_partial=is_partial,
            categories=categories if columns["category"] else None,
        )


def read_pyabsa(lines: Iterable[str], report: Report) -> Iterator[Labelled]:
    """Read PyABSA's three lines an aspect, or its token, tag and polarity a line."""
    lines = [line.strip() for line in lines]
    marks: dict[tuple[str, ...], list[tuple[int, int, str]]] = defaultdict(list)
    for tokens, own in (_triples if any("$T$" in line for line in lines[:3]) else _tagged)(
        lines, report
    ):
        marks[tuple(tokens)] += own
    for words, own in marks.items():
        text, offsets = detokenize(words)
        judged = {(start, end) for start, end, polarity in own if polarity}
        yield Labelled(
            text,
            [
                Judgement((offsets[start][0], offsets[end - 1][1]), polarity)
                for start, end, polarity in own
                if polarity or (start, end) not in judged
            ],
        )


def _occurrence(
    text: str, term: str, cells: dict[str, Any], rank: int, repeats: int
) -> tuple[int, int]:
    if len(term) > _LONGEST_TERM:
        raise ValueError(f"the term is over {_LONGEST_TERM:,} characters long")
    pattern = r"\s+".join(map(re.escape, term.split()))
    anywhere = [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]
    if cells["start"]:
        start = read_integer(cells["start"])
        spans = [span for span in anywhere if span[0] == start]
    elif cells["ordinal"]:  # SetFit counts exact matches, even inside words.
        spans = [match.span() for match in re.finditer(pattern, text)] or anywhere
        spans = spans[read_integer(cells["ordinal"]) :][:1]
    else:
        spans = [
            match.span()
            for match in re.finditer(rf"(?<![a-z]){pattern}(?![a-z])", text, re.IGNORECASE)
        ]
        spans = [spans[rank]] if len(spans) == repeats else spans
    if len(spans) > 1:
        raise ValueError(
            f"{term!r} occurs {len(spans)} times; add an `ordinal` column (0 for the first)"
        )
    if not spans:
        raise ValueError(f"{term!r} is not in the text, or not where the row says")
    return spans[0]


def _triples(lines: list[str], report: Report) -> Iterator[tuple[list[str], list]]:
    lines = [line for line in lines if line]
    if len(lines) % 3:
        raise ValueError(
            "its lines do not come in threes: a sentence with $T$, a term and a polarity"
        )
    for sentence, term, polarity in zip(lines[::3], lines[1::3], lines[2::3], strict=True):
        if "$T$" not in sentence:
            report(f"no $T$ in {sentence!r}")
            continue
        if sentence.count("$T$") * len(term) > LONGEST_TEXT:
            raise ValueError(TOO_LONG)
        first, *rest = (part.split() for part in sentence.split("$T$"))
        tokens, marks = first, []
        for part in rest:
            marks.append((len(tokens), len(tokens) + len(term.split()), polarity))
            tokens += [*term.split(), *part]
        yield tokens, marks


def _tagged(lines: list[str], report: Report) -> Iterator[tuple[list[str], list]]:
    sentences = [
        [line.rsplit(None, 2) for line in block.split("\n") if line]
        for block in "\n".join(lines).split("\n\n")
    ]
    if bad := next(
        (cells for sentence in sentences for cells in sentence if len(cells) != 3), None
    ):
        raise ValueError(f"the line {' '.join(bad)!r} is not a token, a tag and a polarity")
    # -1 can be the filler or "negative". The filler is what words outside any aspect carry.
    fillers = {"-100", "-999"} | {
        polarity for sentence in sentences for _, tag, polarity in sentence if tag == "O"
    }
    for sentence in filter(None, sentences):
        marks: list[tuple[int, int, str]] = []
        for i, (_, tag, polarity) in enumerate(sentence):
            if tag.startswith("I") and marks and marks[-1][1] == i:
                marks[-1] = (marks[-1][0], i + 1, marks[-1][2])
            elif tag != "O":
                marks.append((i, i + 1, "" if polarity in fillers else polarity))
        yield [cells[0] for cells in sentence], marks
