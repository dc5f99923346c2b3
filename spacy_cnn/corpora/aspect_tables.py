"""Tables with a row for each aspect of a text, such as SetFitABSA's."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..files.table import Row, is_blank, normalize_name
from .judgements import Category, Judgement, Labelled, Offsets
from .values import TEXT_NAMES, read_integer

_COLUMN_NAMES = {
    "text": TEXT_NAMES,
    "aspect": ("aspect", "aspectterm", "term", "span", "target"),
    "polarity": ("polarity", "sentiment", "label"),
    "category": ("category", "aspectcategory"),
    "opinion": ("opinionterm", "opinionwords"),
    "ordinal": ("ordinal",),
    "start": ("start", "from"),
}
_CLASS_NAMES = ("label", "labels", "class", "category", "sentiment", "polarity", "target", "cats")
_NO_TERM = ("", "null", "none", "noaspectterm")
_LONGEST_TERM = 1000


class _AspectRow(NamedTuple):
    """A row's line number, and its cell for each role ("" if it has none)."""

    line: int
    text: str
    aspect: str
    polarity: str
    category: str
    opinion: str
    ordinal: str
    start: str


def read_table(rows: Sequence[Row]) -> Iterator[Labelled]:
    """Read rows of text, aspect or category, and polarity. `ordinal` or `start` picks a term."""
    rows = [flat for row in rows for flat in _unnest(row)]
    names = dict.fromkeys(name for row in rows for name in row.fields)
    normalized = {name: normalize_name(name) for name in names}
    columns = {
        role: next((name for name in choices if name in normalized.values()), "")
        for role, choices in _COLUMN_NAMES.items()
    }
    needed = ("text", "category" if columns["category"] else "aspect", "polarity")
    if missing := [role for role in needed if not columns[role]]:
        raise ValueError(
            f"it has no {' or '.join(missing)} column among {list(names)[:40]}. For texts and "
            f"their classes, pass --label-column {_guess_class_column(normalized)}. For a token "
            "on each line, pass --columns"
        )
    by_text: dict[str, dict[str, list[_AspectRow]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        filled = {
            normalized[name]: str(value)
            for name, value in row.fields.items()
            if normalized[name] and not is_blank(value)
        }
        cells = {role: filled.get(name, "") for role, name in columns.items()}
        by_text[cells["text"]][cells["aspect"].strip()].append(_AspectRow(row.line, **cells))
    for text, by_term in by_text.items():
        yield _to_record(text, by_term, bool(columns["category"]), bool(columns["opinion"]))


def _unnest(row: Row) -> list[Row]:
    """Return a row for each aspect that a row lists under "labels", as PyABSA's quadruples do."""
    items = row.fields.get("labels")
    if not isinstance(items, list) or not items:
        return [row]
    if not all(isinstance(item, dict) and "aspect" in item for item in items):
        return [row]
    items = [
        item | {"opinion_term": item["opinion"]} if "opinion" in item else item for item in items
    ]
    return [row._replace(fields=row.fields | item) for item in items]


def _guess_class_column(normalized: dict[str, str]) -> str:
    """Name the likely column of classes, as a shell needs it, given the normalised names."""
    others = [name for name, key in normalized.items() if key not in TEXT_NAMES]
    likely = [name for name in others if normalized[name] in _CLASS_NAMES]
    return shlex.quote((likely or others)[0]) if likely or len(others) == 1 else "NAME"


def _to_record(
    text: str, by_term: dict[str, list[_AspectRow]], has_categories: bool, has_opinions: bool
) -> Labelled:
    judgements, categories, problems = [], [], []
    for term, rows in by_term.items():
        for rank, row in enumerate(rows):
            if row.category.strip():
                categories.append(Category(row.category.strip(), row.polarity))
            opinion = None
            if row.opinion.strip().lower() not in _NO_TERM:
                try:
                    opinion = _find_term(row.opinion, row._replace(start="", ordinal=""), 0, 1)
                except ValueError:  # This text's opinion words stay unknown.
                    has_opinions = False
            if term.lower() in _NO_TERM:
                if opinion:
                    judgements.append(Judgement(None, row.polarity, opinion))
                continue
            try:
                offsets = _find_term(term, row, rank, len(rows))
                judgements.append(Judgement(offsets, row.polarity, opinion))
            except ValueError as error:
                problems.append(f"line {row.line}: {error}")
    return Labelled(
        text,
        judgements,
        has_opinions=has_opinions and not problems,
        is_partial=bool(problems),
        problems=problems,
        categories=categories if has_categories else None,
    )


def _find_term(term: str, row: _AspectRow, rank: int, row_count: int) -> Offsets:
    """Return the occurrence of a term that a row means.

    The row is number `rank` of `row_count` with this text and term. If the term occurs just that
    often, the rows take the occurrences in order.
    """
    if len(term) > _LONGEST_TERM:
        raise ValueError(f"the term is over {_LONGEST_TERM:,} characters long")
    pattern = r"\s+".join(map(re.escape, term.split()))

    def find(pattern: str, flags: int = re.IGNORECASE) -> list[Offsets]:
        return [match.span() for match in re.finditer(pattern, row.text, flags)]

    if row.start:
        start = read_integer(row.start)
        spans = [span for span in find(pattern) if span[0] == start]
    elif row.ordinal:  # SetFit counts exact matches, even inside words.
        spans = find(pattern, flags=0) or find(pattern)
        spans = spans[read_integer(row.ordinal) :][:1]
    else:
        spans = find(rf"(?<![a-z]){pattern}(?![a-z])")
        if len(spans) == row_count:
            spans = [spans[rank]]
    if len(spans) > 1:
        raise ValueError(
            f"{term!r} occurs {len(spans)} times; add an `ordinal` column (0 for the first)"
        )
    if not spans:
        raise ValueError(f"{term!r} is not in the text, or not where the row says")
    return spans[0]
