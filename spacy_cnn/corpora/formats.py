"""Readers for the formats of the public aspect corpora, and for our own JSON Lines."""

import re
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ..files.sources import read_rows, wrap_read_errors
from ..files.table import Row
from ..files.text import read_text_file
from ..text.detokenize import detokenize
from ..text.tokenizer import UNSPACED
from .judgements import Judgement, Labelled, Offsets, checked
from .values import LONGEST_RECORD, placed, read_integer, read_literal, read_text

_MOST_COLUMNS = 100
_SHORT = {"pos": "positive", "neg": "negative", "neu": "neutral"}
_UNSPACED = re.compile(f"[{UNSPACED}]")
_SPACED_LETTER = re.compile(rf"[^\W{UNSPACED}]")


def read_semeval(path: Path) -> Iterator[Labelled]:
    """Read the XML of SemEval-2014, 2015 and 2016, and of MAMS. Implicit targets give no term."""
    root = ElementTree.parse(path)
    sentences = list(root.iter("sentence"))
    has_categories = any(mark.get("category") for mark in root.iter())
    if not sentences:
        raise ValueError("it has no <sentence> elements")
    for number, sentence in enumerate(sentences, 1):
        with placed(f"sentence {number}"):
            if sentence.find(".//sentence") is not None:
                raise ValueError("it holds another <sentence>")
            terms = [
                (term, mark.attrib["from"], mark.get("polarity", ""))
                for mark in (*sentence.iter("aspectTerm"), *sentence.iter("Opinion"))
                if (term := mark.get("term", mark.get("target", ""))) not in ("", "NULL")
            ]
            categories = [
                (mark.attrib["category"], mark.get("polarity", ""), None)
                for mark in sentence.iter()
                if mark.get("category")
            ]
            record = _locate(sentence.findtext("text", ""), terms)
            if record.text.strip() and sentence.get("OutOfScope") != "TRUE":
                yield checked(record._replace(categories=categories if has_categories else None))


def _parse_dmaste(line: str) -> Labelled:
    """Read DMASTE: tokens, then triples of inclusive token ranges, where -1 means no term."""
    tokens, _, rest = line.partition("####")
    text, offsets = detokenize(tokens.split())

    def span(indices: list[int]) -> Offsets | None:
        if indices[0] < 0:
            return None
        if not indices[0] <= indices[-1] < len(offsets):
            raise ValueError(f"{reprlib.repr(indices)} is not a range of its {len(offsets)} tokens")
        return offsets[indices[0]][0], offsets[indices[-1]][1]

    judgements = [
        Judgement(span(term), _SHORT[label.lower()], span(opinion))
        for term, opinion, label in read_literal(rest.partition("####")[0])
    ]
    return Labelled(text, judgements, has_opinions=True)


def _parse_m_absa(line: str) -> Labelled:
    """Read M-ABSA, which gives no offsets: a term is its first occurrence, if it has one."""
    tokens, _, listed = line.rpartition("####")
    try:
        triples = read_literal(listed)
    except ValueError:  # Its translated terms can hold an unescaped apostrophe, or lack one.
        if not (triples := re.findall(r"\['?([^][]*?)', '([^']*)', '(\w+)'\]", listed)):
            raise
    text = detokenize(tokens.split())[0]
    marks = [
        (term, category, _SHORT.get(label.strip().lower()[:3], ""))
        for term, category, label in triples
    ]
    terms = [mark[::2] for mark in marks if mark[0] != "NULL"]
    return Labelled(text, _search(text, terms), categories=[(*mark[1:], None) for mark in marks])


def _parse_hu_liu(line: str) -> Labelled | None:
    """Read Hu and Liu's `feature[+2]##sentence`, less features absent from the text."""
    features, _, tokens = line.partition("##")
    text = detokenize(tokens.split())[0]
    marks = re.findall(r"(?<![^,\[\]])([^,\[\]]+)\[([+-])\d?\]", features)
    terms = [(term, "positive" if sign == "+" else "negative") for term, sign in marks]
    return Labelled(text, _search(text, terms)) if text else None


def _read_lines(parse: Callable[[str], Labelled | None], path: Path) -> Iterator[Labelled]:
    for number, line in enumerate(read_text_file(path), 1):
        with placed(f"line {number}"):
            if len(line) > LONGEST_RECORD:
                raise ValueError(f"it is over {LONGEST_RECORD:,} characters long")
            if line.strip() and (record := parse(line)):
                yield checked(record)


def read_tsa_md(rows: Sequence[Row]) -> Iterator[Labelled]:
    """Read TSA-MD's JSON. Its "mixed" is SemEval's "conflict", and its "none" our "neutral"."""
    names = {"mixed": "conflict", "none": "neutral"}
    for number, fields, _ in rows:
        with placed(f"record {number}"):
            terms = [
                (
                    own["text"],
                    own["location"]["begin"],
                    names.get(own["sentiment"], own["sentiment"]),
                )
                for own in fields["targets"]
            ]
            yield checked(_locate(read_text(fields["text"]), terms))


def read_analysed(rows: Sequence[Row]) -> Iterator[Labelled]:
    """Read rows as `spacy-cnn analyze` writes them: each column that any mark names, or "text"."""
    columns: dict[str, None] = {}
    for number, row, _ in rows:
        with placed(f"record {number}"):
            for marks in (row.get("aspects"), row.get("opinions"), read_categories(row)):
                columns |= dict.fromkeys(mark.get("column", "text") for mark in marks or ())
    if len(columns) > _MOST_COLUMNS:
        raise ValueError(f"its marks name over {_MOST_COLUMNS} columns")
    for number, row, _ in rows:
        with placed(f"record {number}"):
            if row.get("aspects") and not row.keys() & columns:
                raise KeyError(next(iter(columns)))
            for column in () if row.get("skipped") or row.get("error") else columns or ["text"]:
                if isinstance(row.get(column), str) and row[column]:
                    yield checked(_from_column(row, column))


def read_categories(row: Mapping[str, Any]) -> list[Mapping[str, Any]] | None:
    """Return a row's marks of categories, but not a shop's own list of them."""
    marks = row.get("categories")
    if isinstance(marks, list) and all(
        isinstance(own, Mapping) and "category" in own for own in marks
    ):
        return marks
    return None


def _from_column(row: dict[str, Any], column: str) -> Labelled:
    text, problems = row[column], []

    def fitting(marks: Iterable[Any] | None) -> Iterator[tuple[Offsets, dict[str, Any]]]:
        for mark in (mark for mark in marks or () if mark.get("column", column) == column):
            start, end = _offsets(mark)
            found = text[start:end] if 0 <= start < end <= len(text) else ""
            if found.strip() and mark.get("text", found) == found:
                yield (start, end), mark
            else:
                wanted = reprlib.repr(mark.get("text", "a mark"))
                problems.append(f"the offsets of {wanted} point at {reprlib.repr(found)}")

    judgements = [Judgement(None, own["polarity"], at) for at, own in fitting(row.get("opinions"))]
    for term, aspect in fitting(row.get("aspects")):
        opinions = [at for at, _ in fitting(aspect.get("opinions")) if "opinions" in row]
        judgements += [Judgement(term, aspect["polarity"], at) for at in (None, *opinions)]
    marks = read_categories(row)
    categories = [
        (mark["category"], mark.get("polarity", ""), _offsets(mark) if "end" in mark else None)
        for mark in marks or ()
        if mark.get("column", column) == column
    ]
    return Labelled(
        text,
        judgements,
        "opinions" in row,
        bool(problems),
        problems,
        None if marks is None else categories,
    )


def _offsets(mark: Mapping[str, Any]) -> Offsets:
    return read_integer(mark["start"]), read_integer(mark["end"])


def _read_records(
    read: Callable[[list[Row]], Iterator[Labelled]], path: Path
) -> Iterator[Labelled]:
    rows = list(read_rows(path, "text".__eq__))
    if broken := next((row for row in rows if row.error), None):
        raise ValueError(f"line {broken.line} {broken.error}")
    return read(rows)


READERS: dict[str, Callable[[Path], Iterator[Labelled]]] = {
    "semeval": read_semeval,
    "dmaste": partial(_read_lines, _parse_dmaste),
    "m_absa": partial(_read_lines, _parse_m_absa),
    "hu_liu": partial(_read_lines, _parse_hu_liu),
    "tsa_md": partial(_read_records, read_tsa_md),
    "jsonl": partial(_read_records, read_analysed),
}


def read_labelled(path: Path, format: str) -> list[Labelled]:
    """Read a file in one of the `READERS`' formats, or say where it departs from it."""
    if format not in READERS:
        raise ValueError(f"Unknown format {format!r}. Choose one of: {', '.join(READERS)}.")
    with wrap_read_errors(f"{path} as {format}"):
        return list(READERS[format](path))


def _locate(text: str, terms: Iterable[tuple[str, Any, str]]) -> Labelled:
    """Check terms' offsets. The public sets have a few that are one off, or in another case."""
    judgements, problems = [], []
    for term, offset, polarity in terms:
        words, start = read_text(term).lower().split(), read_integer(offset)
        for at in (start, start - 1, start + 1):
            span = max(at, 0), min(at + len(term), len(text))
            if words and at >= 0 and text[slice(*span)].lower().split() == words:
                judgements.append(Judgement(span, polarity))
                break
        else:
            problems.append(f"{term!r} is not at offset {start} of {text[:200]!r}")
    return Labelled(text, judgements, False, bool(problems), problems)


def _search(text: str, marks: list[tuple[str, str]]) -> list[Judgement]:
    def is_whole(start: int, end: int) -> bool:
        return not _SPACED_LETTER.search(text[max(start - 1, 0) : start] + text[end : end + 1])

    judgements = []
    for term, polarity in marks:
        pattern = r"\s*".join(map(re.escape, term.split()))
        spans = (own.span(1) for own in re.finditer(f"(?=({pattern}))", text, re.IGNORECASE))
        is_unspaced = _UNSPACED.search(term)
        if pattern and (span := next((at for at in spans if is_unspaced or is_whole(*at)), None)):
            judgements.append(Judgement(span, polarity))
    return judgements
