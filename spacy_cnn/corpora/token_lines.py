"""Splitting a file with a token on each line, or in each row of a CSV, into sentences."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from ..files.table import normalize_name
from .values import locate_errors, read_printed

ALIASES = {
    **dict.fromkeys(["word", "words", "token", "tokens", "form"], "word"),
    **dict.fromkeys(["tag", "tags", "pos"], "tag"),
    **dict.fromkeys(["ents", "ner", "entity", "entities"], "ents"),
    **dict.fromkeys(["chunk", "chunks"], "chunks"),
}
"""The standard name for each name of a column."""

_NEW_DOCUMENT = "-DOCSTART-"
_COMMENT = re.compile(r"# [\w ]+ = |# newdoc|# newpar")
_SENTENCE_NAME = re.compile(r"sent(ence)?(id|idx|index|no|num|number)?")
_TAG_NAME = re.compile(r"(ner|u?pos|chunk|bio|iob)?(tag|label)?s?")
_SAMPLED_LINES = 50


class Sentence(NamedTuple):
    """The cells of a sentence's tokens, by column."""

    lines: list[int]
    """The line number of each token, and then that of the sentence's end."""
    columns: list[tuple[str, ...]]
    starts_document: bool


class _Row(NamedTuple):
    line: int
    cells: list[str]
    """An empty list ends a sentence."""


def read_sentences(lines: Sequence[str], names: Sequence[str]) -> Iterator[Sentence]:
    """Yield the sentences. One ends at an empty row, or where the sentence's number changes."""
    delimiter = _find_delimiter(lines, names)
    rows = list(_split_csv(lines, delimiter) if delimiter else _split_plain(lines))
    header = _pop_header(rows, names, is_csv=bool(delimiter))
    roles = [
        "sentence" if name == "-" and _SENTENCE_NAME.fullmatch(normalize_name(cell)) else name
        for name, cell in zip(names, header or names, strict=False)
    ]
    number_column = roles.index("sentence") if "sentence" in roles else None
    tokens: list[_Row] = []
    starts_document, number = False, ""
    for row in chain(_expand_lists(rows, names), [_Row(len(lines) + 1, [])]):
        is_token = bool(row.cells) and _NEW_DOCUMENT not in row.cells
        is_new = False
        if is_token and number_column is not None and number_column < len(row.cells):
            is_new = row.cells[number_column] not in ("", number)  # Some fill in only the first.
            number = row.cells[number_column] or number
        if tokens and (is_new or not is_token):
            numbers = [*(token.line for token in tokens), row.line]
            columns = list(zip(*(token.cells for token in tokens), strict=True))
            yield Sentence(numbers, columns, starts_document)
            tokens, starts_document = [], False
        if is_token:
            tokens.append(_check(row, names, tokens[0] if tokens else None))
        elif row.cells:
            starts_document = True


def _find_delimiter(lines: Sequence[str], names: Sequence[str]) -> str | None:
    """Return the delimiter of a CSV, whose cells can be empty. None if spaces or tabs part them."""
    filled = (line.strip() for line in lines if line.strip('" \t\r\n') and not _COMMENT.match(line))
    sample = list(islice(filled, _SAMPLED_LINES))
    if any("\t" in line for line in sample):
        return "\t" if any(re.match(r"\t+[^\t\r\n]", line) for line in lines[:50]) else None
    is_plain = all(len(line.split(" ")) == len(names) for line in sample)
    for delimiter in ",;":
        if is_plain and not all(re.search(rf"\S{delimiter} ", line) for line in sample):
            continue
        if sample and all(delimiter in line for line in sample[:3]):
            return delimiter
    return None


def _split_plain(lines: Sequence[str]) -> Iterator[_Row]:
    is_in_sentence = False
    for number, line in enumerate(lines, 1):
        line = line.strip(" \t\r\n")
        if not is_in_sentence and _COMMENT.match(line):
            continue
        parts = line.split("\t" if "\t" in line else " ")
        cells = [part.strip(" ") for part in parts if part.strip(" ")]
        is_in_sentence = bool(cells) and cells[0] != _NEW_DOCUMENT
        yield _Row(number, cells)


def _split_csv(lines: Sequence[str], delimiter: str) -> Iterator[_Row]:
    quoting: Any = csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL
    reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, strict=True)
    number = 1
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            yield _Row(number, cells if any(cells) else [])
            number = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {number} has a stray or unclosed quote ({error})") from None


def _pop_header(rows: list[_Row], names: Sequence[str], is_csv: bool) -> list[str] | None:
    """Remove and return the first row if it names the columns."""
    first = next((row for row in rows if row.cells), None)
    if first is None or len(first.cells) != len(names):
        return None
    keys = [normalize_name(cell) for cell in first.cells]
    names_word = ALIASES.get(keys.pop(names.index("word"))) == "word"
    names_tags = any(key in ALIASES or (key and _TAG_NAME.fullmatch(key)) for key in keys)
    # Without a header, a plain file could start with the word "form", or with the tag POS.
    if (names_word and names_tags) or (is_csv and (names_word or names_tags)):
        rows.remove(first)
        return first.cells
    return None


def _expand_lists(rows: Sequence[_Row], names: Sequence[str]) -> Iterator[_Row]:
    """Turn each row that holds a sentence, as a list of words and lists of tags, into tokens."""
    used = [i for i, name in enumerate(names) if name not in ("-", "sentence")]
    for row in rows:
        is_lists = len(row.cells) == len(names) and all(
            re.fullmatch(r"(?s)\[.+\]", row.cells[i]) for i in used
        )
        if not is_lists or row.cells[names.index("word")][1] not in "'\"":
            yield row
            continue
        with locate_errors(f"line {row.line}"):
            lists = {i: list(map(str, read_printed(row.cells[i]))) for i in used}
            if len(set(map(len, lists.values()))) > 1:
                raise ValueError("its lists differ in length")
        for j in range(len(lists[used[0]])):
            yield _Row(row.line, [lists[i][j] if i in lists else "" for i in range(len(names))])
        yield _Row(row.line, [])


def _check(row: _Row, names: Sequence[str], first_token: _Row | None) -> _Row:
    """Check a token's cells, and make the empty ones unknown."""
    cells, width = list(row.cells), len(names)
    if len(cells) == 10 and names[0] == "-" and re.fullmatch(r"\d+[-.]\d+", cells[0]):
        raise ValueError(f"line {row.line} is CoNLL-U, which `spacy convert` reads")
    has_roles = names[-1] == "roles"
    while len(cells) > width - has_roles and not cells[-1]:  # A spreadsheet pads its rows.
        cells.pop()
    if has_roles:  # A sentence has a column for each of its predicates.
        width = len(first_token.cells) if first_token else max(len(cells), width - 1)
    if len(cells) != width:
        advice = ". Name a column - to skip it" if len(cells) > width else ""
        raise ValueError(
            f"line {row.line} has {len(cells)} columns, not {width} ({','.join(names)}){advice}"
        )
    if not cells[names.index("word")]:
        raise ValueError(f"line {row.line} has no word")
    return _Row(row.line, [cell or "_" for cell in cells])
