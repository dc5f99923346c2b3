"""Readers for the formats of the public aspect corpora."""

import re
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from ..files.table import Row
from ..text.detokenize import detokenize
from ..text.tokenizer import UNSPACED
from .judgements import Category, Judgement, Labelled, Offsets, clean_record
from .values import POLARITIES, locate_errors, read_integer, read_literal, read_text

_UNSPACED = re.compile(f"[{UNSPACED}]")
_SPACED_LETTER = re.compile(rf"[^\W{UNSPACED}]")


class _Term(NamedTuple):
    """A term as a corpus gives it, before it is checked against the text."""

    text: str
    polarity: str
    start: Any = None


def read_semeval(path: Path) -> Iterator[Labelled]:
    """Read the XML of SemEval-2014, 2015 and 2016, and of MAMS. Implicit targets give no term."""
    root = ElementTree.parse(path)
    sentences = list(root.iter("sentence"))
    has_categories = any(element.get("category") for element in root.iter())
    if not sentences:
        raise ValueError("it has no <sentence> elements")
    for number, sentence in enumerate(sentences, 1):
        with locate_errors(f"sentence {number}"):
            if sentence.find(".//sentence") is not None:
                raise ValueError("it holds another <sentence>")
            terms = []
            for element in (*sentence.iter("aspectTerm"), *sentence.iter("Opinion")):
                term = element.get("term", element.get("target", ""))
                if term not in ("", "NULL"):
                    terms.append(_Term(term, element.get("polarity", ""), element.attrib["from"]))
            categories = [
                Category(element.attrib["category"], element.get("polarity", ""))
                for element in sentence.iter()
                if element.get("category")
            ]
            record = _check_offsets(sentence.findtext("text", ""), terms)
            if has_categories:
                record = record._replace(categories=categories)
            if record.text.strip() and sentence.get("OutOfScope") != "TRUE":
                yield clean_record(record)


def read_tsa_md(rows: Sequence[Row]) -> Iterator[Labelled]:
    """Read TSA-MD's JSON. Its "mixed" is SemEval's "conflict", and its "none" our "neutral"."""
    renames = {"mixed": "conflict", "none": "neutral"}
    for row in rows:
        with locate_errors(f"record {row.line}"):
            terms = []
            for target in row.fields["targets"]:
                polarity = renames.get(target["sentiment"], target["sentiment"])
                terms.append(_Term(target["text"], polarity, target["location"]["begin"]))
            yield clean_record(_check_offsets(read_text(row.fields["text"]), terms))


def parse_dmaste(line: str) -> Labelled:
    """Parse a line of DMASTE: tokens, then triples of inclusive token ranges. -1 means no term."""
    tokens, _, rest = line.partition("####")
    text, offsets = detokenize(tokens.split())

    def span(indices: list[int]) -> Offsets | None:
        if indices[0] < 0:
            return None
        if not indices[0] <= indices[-1] < len(offsets):
            raise ValueError(f"{reprlib.repr(indices)} is not a range of its {len(offsets)} tokens")
        return offsets[indices[0]][0], offsets[indices[-1]][1]

    judgements = [
        Judgement(span(term), POLARITIES[label.lower()], span(opinion))
        for term, opinion, label in read_literal(rest.partition("####")[0])
    ]
    return Labelled(text, judgements, has_opinions=True)


def parse_m_absa(line: str) -> Labelled:
    """Parse a line of M-ABSA. It gives no offsets, so a term is its first occurrence, if any."""
    tokens, _, listed = line.rpartition("####")
    try:
        triples = read_literal(listed)
    except ValueError:  # Its translated terms can hold an unescaped apostrophe, or lack one.
        triples = re.findall(r"\['?([^][]*?)', '([^']*)', '(\w+)'\]", listed)
        if not triples:
            raise
    text = detokenize(tokens.split())[0]
    terms, categories = [], []
    for term, category, label in triples:
        polarity = POLARITIES.get(label.strip().lower()[:3], "")
        categories.append(Category(category, polarity))
        if term != "NULL":
            terms.append(_Term(term, polarity))
    return Labelled(text, _find_terms(text, terms), categories=categories)


def parse_hu_liu(line: str) -> Labelled | None:
    """Parse Hu and Liu's `feature[+2]##sentence`, leaving out features that are not in the text."""
    features, _, tokens = line.partition("##")
    text = detokenize(tokens.split())[0]
    terms = [
        _Term(feature, "positive" if sign == "+" else "negative")
        for feature, sign in re.findall(r"(?<![^,\[\]])([^,\[\]]+)\[([+-])\d?\]", features)
    ]
    return Labelled(text, _find_terms(text, terms)) if text else None


def _check_offsets(text: str, terms: Iterable[_Term]) -> Labelled:
    """Find each term at its offset. The public sets have a few that are off by one, or recased."""
    judgements, problems = [], []
    for term in terms:
        words, given = read_text(term.text).lower().split(), read_integer(term.start)
        for start in (given, given - 1, given + 1):
            end = min(start + len(term.text), len(text))
            if words and start >= 0 and text[start:end].lower().split() == words:
                judgements.append(Judgement((start, end), term.polarity))
                break
        else:
            problems.append(f"{term.text!r} is not at offset {given} of {text[:200]!r}")
    return Labelled(text, judgements, is_partial=bool(problems), problems=problems)


def _find_terms(text: str, terms: Iterable[_Term]) -> list[Judgement]:
    """Judge the first occurrence of each term that is not inside a longer word."""
    judgements = []
    for term in terms:
        pattern = r"\s*".join(map(re.escape, term.text.split()))
        if not pattern:
            continue
        for match in re.finditer(f"(?=({pattern}))", text, re.IGNORECASE):
            start, end = match.span(1)
            neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
            if _UNSPACED.search(term.text) or not _SPACED_LETTER.search(neighbours):
                judgements.append(Judgement((start, end), term.polarity))
                break
    return judgements
