"""Readers for PyABSA's formats, which repeat a sentence for each of its aspects."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..text.detokenize import detokenize
from .judgements import Judgement, Labelled
from .values import LONGEST_TEXT, TOO_LONG


class _Term(NamedTuple):
    """A term's offsets in tokens, and its polarity ("" if unknown)."""

    start: int
    end: int
    polarity: str


class _Sentence(NamedTuple):
    tokens: list[str]
    terms: list[_Term]


def read_pyabsa(lines: Iterable[str], report: Callable[[str], None]) -> Iterator[Labelled]:
    """Read three lines for each aspect, or a token, tag and polarity on each line."""
    lines = [line.strip() for line in lines]
    if any("$T$" in line for line in lines[:3]):
        sentences = _read_triples(lines, report)
    else:
        sentences = _read_tagged(lines)
    terms_by_tokens: dict[tuple[str, ...], list[_Term]] = defaultdict(list)
    for sentence in sentences:
        terms_by_tokens[tuple(sentence.tokens)] += sentence.terms
    for tokens, terms in terms_by_tokens.items():
        text, offsets = detokenize(tokens)
        judged = {(term.start, term.end) for term in terms if term.polarity}
        judgements = [
            Judgement((offsets[start][0], offsets[end - 1][1]), polarity)
            for start, end, polarity in terms
            if polarity or (start, end) not in judged
        ]
        yield Labelled(text, judgements)


def _read_triples(lines: list[str], report: Callable[[str], None]) -> Iterator[_Sentence]:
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
        if not cells:
            sentences.append([])
        elif len(cells) == 3:
            sentences[-1].append(cells)
        else:
            raise ValueError(f"the line {line!r} is not a token, a tag and a polarity")
    # -1 can be the filler or "negative". The filler is what words outside any aspect carry.
    fillers = {"-100", "-999"}
    fillers |= {polarity for rows in sentences for _, tag, polarity in rows if tag == "O"}
    for rows in filter(None, sentences):
        terms: list[_Term] = []
        for i, (_, tag, polarity) in enumerate(rows):
            if tag.startswith("I") and terms and terms[-1].end == i:
                terms[-1] = terms[-1]._replace(end=i + 1)
            elif tag != "O":
                terms.append(_Term(i, i + 1, "" if polarity in fillers else polarity))
        yield _Sentence([token for token, _, _ in rows], terms)
