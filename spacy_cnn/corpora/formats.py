"""Readers for the formats of the public aspect corpora, and for our own JSON Lines."""

import ast
import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from .detokenize import detokenize
from .judgements import Judgement, Labelled, Offsets
from .tokenizer import UNSPACED

_SHORT = {"pos": "positive", "neg": "negative", "neu": "neutral"}
_UNSPACED = re.compile(f"[{UNSPACED}]")
_SPACED_LETTER = rf"[^\W{UNSPACED}]"


def read_semeval(path: Path) -> Iterator[Labelled]:
    """Read the XML of SemEval-2014, 2015 and 2016, and of MAMS. Implicit targets give no term."""
    root = ElementTree.parse(path)
    sentences = list(root.iter("sentence"))
    has_categories = any(mark.get("category") for mark in root.iter())
    if not sentences:
        raise ValueError("it has no <sentence> elements")
    for sentence in sentences:
        text, judgements, problems = sentence.findtext("text", ""), [], []
        for mark in (*sentence.iter("aspectTerm"), *sentence.iter("Opinion")):
            if (term := mark.get("term", mark.get("target", "NULL"))) != "NULL":
                try:
                    span = _locate(text, term, int(mark.attrib["from"]))
                    judgements.append(Judgement(span, mark.get("polarity", "")))
                except ValueError as error:
                    problems.append(str(error))
        if text.strip() and sentence.get("OutOfScope") != "TRUE":
            marks = (mark for mark in sentence.iter() if mark.get("category"))
            categories = [
                (mark.attrib["category"], mark.get("polarity", ""), None) for mark in marks
            ]
            yield Labelled(
                text,
                judgements,
                False,
                bool(problems),
                problems,
                categories if has_categories else None,
            )


def read_dmaste(path: Path) -> Iterator[Labelled]:
    """Read DMASTE: tokens, then triples of inclusive token ranges, where -1 means no term."""
    for line in _lines(path):
        tokens, triples = line.split("####")[:2]
        text, offsets = detokenize(tokens.split())

        def span(indices: list[int], offsets: list[Offsets] = offsets) -> Offsets | None:
            return None if indices[0] < 0 else (offsets[indices[0]][0], offsets[indices[-1]][1])

        judgements = [
            Judgement(span(term), _SHORT[label.lower()], span(opinion))
            for term, opinion, label in ast.literal_eval(triples)
        ]
        yield Labelled(text, judgements, has_opinions=True)


def read_m_absa(path: Path) -> Iterator[Labelled]:
    """Read M-ABSA, which gives no offsets: a term is its first occurrence, if it has one."""
    for line in _lines(path):
        tokens, _, triples = line.rpartition("####")
        text = detokenize(tokens.split())[0]
        marks = [
            (term, category, _SHORT.get(label.strip().lower()[:3], ""))
            for term, category, label in _read_triples(triples)
        ]
        terms = [mark[::2] for mark in marks if mark[0] != "NULL"]
        yield Labelled(text, _search(text, terms), categories=[(*mark[1:], None) for mark in marks])


def _read_triples(text: str) -> list[tuple[str, str, str]]:
    """Parse M-ABSA's lists, whose translated terms can hold an apostrophe that is not escaped."""
    try:
        return ast.literal_eval(text)
    except SyntaxError:
        if triples := re.findall(r"\['([^][]*?)', '([^']*)', '(\w+)'\]", text):
            return triples
        raise


def read_hu_liu(path: Path) -> Iterator[Labelled]:
    """Read Hu and Liu's `feature[+2]##sentence` lines, less features absent from the text."""
    for line in _lines(path, "cp1252"):
        features, _, tokens = line.partition("##")
        if text := detokenize(tokens.split())[0]:
            marks = re.findall(r"([^,\[\]]+)\[([+-])\d?\]", features)
            yield Labelled(
                text,
                _search(
                    text,
                    [(term, "positive" if sign == "+" else "negative") for term, sign in marks],
                ),
            )


def read_tsa_md(path: Path) -> Iterator[Labelled]:
    """Read TSA-MD's JSON. Its "mixed" is SemEval's "conflict", and its "none" our "neutral"."""
    names = {"mixed": "conflict", "none": "neutral"}
    for record in json.loads(path.read_bytes()):
        judgements = [
            Judgement(
                _locate(record["text"], target["text"], target["location"]["begin"]),
                names.get(target["sentiment"], target["sentiment"]),
            )
            for target in record["targets"]
        ]
        yield Labelled(record["text"], judgements)


def read_jsonl(path: Path) -> Iterator[Labelled]:
    """Read JSON Lines in the form that `spacy-cnn analyze` writes."""
    return from_rows([json.loads(line) for line in _lines(path)])


def from_rows(rows: list[dict[str, Any]]) -> Iterator[Labelled]:
    """Read each column that any mark names ("text" by default), of the rows that were analysed."""
    lists = ((row.get("aspects"), row.get("opinions"), _categories(row)) for row in rows)
    marks = (mark for own in lists for listed in own for mark in listed or ())
    columns = dict.fromkeys(mark.get("column", "text") for mark in marks) or ["text"]
    for row in rows:
        if not (row.get("skipped") or row.get("error")):
            yield from (_from_column(row, column) for column in columns if row.get(column))


def _categories(row: dict[str, Any]) -> list[dict[str, Any]] | None:
    """Return a row's marks of categories, but not a shop's own list of them."""
    marks = row.get("categories")
    if isinstance(marks, list) and all(
        isinstance(own, dict) and "category" in own for own in marks
    ):
        return marks
    return None


def _from_column(row: dict[str, Any], column: str) -> Labelled:
    text, problems = row[column], []

    def fitting(marks: Iterable[dict[str, Any]]) -> Iterator[tuple[Offsets, dict[str, Any]]]:
        for mark in (mark for mark in marks if mark.get("column", column) == column):
            found = text[mark["start"] : mark["end"]]
            if mark.get("text", found) == found:
                yield (mark["start"], mark["end"]), mark
            else:
                problems.append(f"the offsets of {mark['text']!r} point at {found!r}")

    judgements = [
        Judgement(None, own["polarity"], at) for at, own in fitting(row.get("opinions", ()))
    ]
    for term, aspect in fitting(row.get("aspects", ())):
        opinions = [at for at, _ in fitting(aspect.get("opinions", ())) if "opinions" in row]
        judgements += [Judgement(term, aspect["polarity"], at) for at in (None, *opinions)]
    categories = [
        (
            mark["category"],
            mark.get("polarity", ""),
            (mark["start"], mark["end"]) if "end" in mark else None,
        )
        for mark in _categories(row) or ()
        if mark.get("column", column) == column
    ]
    return Labelled(
        text,
        judgements,
        "opinions" in row,
        bool(problems),
        problems,
        None if _categories(row) is None else categories,
    )


READERS: dict[str, Callable[[Path], Iterator[Labelled]]] = {
    "semeval": read_semeval,
    "dmaste": read_dmaste,
    "m_absa": read_m_absa,
    "hu_liu": read_hu_liu,
    "tsa_md": read_tsa_md,
    "jsonl": read_jsonl,
}


def read_labelled(path: Path, format: str) -> list[Labelled]:
    """Read a file in one of the `READERS`' formats, or say where it departs from it."""
    if format not in READERS:
        raise ValueError(f"Unknown format {format!r}. Choose one of: {', '.join(READERS)}.")
    records: list[Labelled] = []
    try:
        records.extend(READERS[format](path))
    except (ValueError, LookupError, SyntaxError, TypeError, AttributeError) as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise ValueError(
            f"Cannot read {path} as {format}, at record {len(records) + 1}: {cause}"
        ) from error
    return records


def _lines(path: Path, encoding: str = "utf-8-sig") -> Iterator[str]:
    with path.open(encoding=encoding) as lines:
        yield from filter(str.strip, lines)


def _locate(text: str, term: str, start: int) -> Offsets:
    """Check a term's offset. The public sets have a few that are one off, or in another case."""
    for shift in (0, -1, 1):
        if text[start + shift : start + shift + len(term)].lower().split() == term.lower().split():
            return start + shift, start + shift + len(term)
    raise ValueError(f"{term!r} is not at offset {start} of {text!r}")


def _search(text: str, marks: list[tuple[str, str]]) -> list[Judgement]:
    judgements = []
    for term, polarity in marks:
        pattern = r"\s*".join(map(re.escape, term.split()))
        whole = f"(?<!{_SPACED_LETTER}){pattern}(?!{_SPACED_LETTER})"
        if _UNSPACED.search(term):
            whole = pattern
        if pattern and (match := re.search(whole, text, re.IGNORECASE)):
            judgements.append(Judgement(match.span(), polarity))
    return judgements
