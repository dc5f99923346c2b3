"""Readers for PyABSA's formats, which repeat a sentence for each of its aspects."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..text.detokenize import detokenize
from ..text.tokenizer import UNSPACED
from .judgements import Judgement, Labelled, Offsets
from .values import LONGEST_TEXT, TOO_LONG

_MARKED_TERM = re.compile(r"\[(?:B-)?ASP\]([^][]*)\[(?:E-)?ASP\]")
_FILLERS = ("-100", "-999")
_UNSPACED = rf"[{UNSPACED}\u3000-\u303f\uff00-\uffef]"  # With their punctuation.
_ADDED_SPACE = re.compile(rf"(?<={_UNSPACED}) | (?={_UNSPACED})")


class _Term(NamedTuple):
    """A term's offsets in tokens, and its polarity ("" if unknown)."""

    start: int
    end: int
    polarity: str


class _Sentence(NamedTuple):
    tokens: list[str]
    terms: list[_Term]


def read_pyabsa(lines: Iterable[str], report: Callable[[str], None]) -> Iterator[Labelled]:
    """Read three lines for each aspect, a token on each line, or sentences with marked terms."""
    lines = [line.strip(" \t\r\n") for line in lines]
    lines = ["" if line.startswith("-DOCSTART") else line for line in lines]
    first_lines = [line for line in lines if line][:3]
    if any("$T$" in line for line in first_lines):
        sentences = _read_triples(lines, report)
    elif any(_MARKED_TERM.search(line) for line in first_lines):
        sentences = (_read_marked(line) for line in lines if line)
    else:
        sentences = _read_tagged(lines)
    copies: dict[str, list[_Sentence]] = defaultdict(list)
    for sentence in sentences:
        copies["".join(sentence.tokens)].append(sentence)
    for tokens, terms in map(_merge_copies, copies.values()):
        text, offsets = _join(tuple(tokens))
        judged = {(term.start, term.end) for term in terms if term.polarity}
        judgements = [
            Judgement((offsets[start][0], offsets[end - 1][1]), polarity)
            for start, end, polarity in terms
            if polarity or (start, end) not in judged
        ]
        yield Labelled(text, judgements)


def _merge_copies(copies: list[_Sentence]) -> _Sentence:
    """Join a sentence's copies. Each is split around its own term, so their tokens may differ."""
    letters = "".join(copies[0].tokens)
    all_edges = [list(accumulate(map(len, copy.tokens), initial=0)) for copy in copies]
    cuts = sorted({edge for edges in all_edges for edge in edges})
    terms = [
        _Term(bisect_left(cuts, edges[start]), bisect_left(cuts, edges[end]), polarity)
        for copy, edges in zip(copies, all_edges, strict=True)
        for start, end, polarity in copy.terms
    ]
    return _Sentence([letters[start:end] for start, end in pairwise(cuts)], terms)


def _join(tokens: tuple[str, ...]) -> tuple[str, list[Offsets]]:
    """Detokenise, without the spaces that PyABSA puts between Chinese characters."""
    text, offsets = detokenize(tokens)
    added = [match.start() for match in _ADDED_SPACE.finditer(text)]
    offsets = [
        (start - bisect_left(added, start), end - bisect_left(added, end)) for start, end in offsets
    ]
    return _ADDED_SPACE.sub("", text), offsets


def _read_marked(line: str) -> _Sentence:
    """Read `The [B-ASP]soup[E-ASP] was cold $LABEL$ Negative`, or its older spelling."""
    sentence, *rest = re.split(r"\$LABEL\$|!sent!", line, maxsplit=1)
    first, *parts = _MARKED_TERM.split(sentence)
    polarities = [polarity.strip() for polarity in "".join(rest).split(",")]
    if len(polarities) != len(parts) // 2:
        polarities = [""] * (len(parts) // 2)
    tokens, terms = first.split(), []
    for term, after, polarity in zip(parts[::2], parts[1::2], polarities, strict=True):
        if words := term.split():
            known = "" if polarity in _FILLERS else polarity
            terms.append(_Term(len(tokens), len(tokens) + len(words), known))
        tokens += [*words, *after.split()]
    return _Sentence(tokens, terms)


def _read_triples(lines: list[str], report: Callable[[str], None]) -> Iterator[_Sentence]:
    lines = [line for line in lines if line.strip()]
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
        tokens, *later_parts = (part.split() for part in sentence.split("$T$"))
        terms = []
        for part in later_parts:
            terms.append(_Term(len(tokens), len(tokens) + len(term.split()), polarity))
            tokens += [*term.split(), *part]
        yield _Sentence(tokens, terms)


def _read_tagged(lines: list[str]) -> Iterator[_Sentence]:
    sentences: list[list[list[str]]] = [[]]
    for line in lines:
        cells = line.rsplit(None, 2)
        if not line:
            sentences.append([])
        elif len(cells) == 3:
            sentences[-1].append(cells)
        elif not (len(cells) == 2 and re.fullmatch(r"O|[BIES]-\w+", cells[0])):  # A space's tag.
            raise ValueError(f"the line {line!r} is not a token, a tag and a polarity")
    # -1 can be the filler or "negative". The filler is what words outside any aspect carry.
    fillers = set(_FILLERS)
    fillers |= {polarity for rows in sentences for _, tag, polarity in rows if tag == "O"}
    for rows in filter(None, sentences):
        terms: list[_Term] = []
        for i, (_, tag, polarity) in enumerate(rows):
            if tag.startswith(("I", "E")) and terms and terms[-1].end == i:
                terms[-1] = terms[-1]._replace(end=i + 1)
            elif tag != "O":
                terms.append(_Term(i, i + 1, "" if polarity in fillers else polarity))
        yield _Sentence([token for token, _, _ in rows], terms)
