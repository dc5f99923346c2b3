"""The reviews, packed into the page for its scripts. `scripts/unpack.js` reads the format.

A pack is a line of JSON and some arrays of whole numbers. Texts are arrays of numbered words, which
take little over half the room of deflated text, and need no index to search.
"""

from typing import Any, NamedTuple

import numpy
import pyarrow
import regex
from pyarrow import compute

from .compression import compress, predict, to_gaps
from .passages import Passages, measure_texts, read_passages
from .periods import THIN, Calendar
from .queries import Label
from .summary import Summary, encode

PAGE_BYTES = 17_000_000
"""What the packs may take together. Beyond it, only a sample of the texts can be read."""

_LEAST_TEXT_BYTES = 2_000_000
_MOST_SAMPLED = 50_000
_PACKED_PER_BYTE = 0.3  # Of text: a low estimate, so that what might fit is tried.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_LETTER = r"\p{L}\p{N}\p{M}"
_WORD = rf"(?:(?![{_UNSPACED}])[{_LETTER}])+|[{_LETTER}\p{{So}}]"
"""In scripts without spaces each character is a word. JavaScript can read this pattern too."""
_TOKEN = regex.compile(rf" ?(?:{_WORD}|.)", regex.DOTALL)


class Packs(NamedTuple):
    """The figures of every row, and the texts of those that can be read."""

    facts: str
    texts: str
    passages: Passages


def pack_reviews(summary: Summary, calendar: Calendar | None) -> Packs:
    """Pack all that can be counted, and all the texts or else a random sample of them."""
    facts = _pack_facts(summary, calendar)
    budget = max(PAGE_BYTES - len(facts), _LEAST_TEXT_BYTES)
    size, rate = _PACKED_PER_BYTE * measure_texts(summary), 1.0
    while True:
        if size > budget:  # A sample need not fill the budget, and a smaller page opens sooner.
            rate *= max(budget / 3, _LEAST_TEXT_BYTES * 0.7) / size
            rate = min(rate, _MOST_SAMPLED / len(summary.is_counted))
        passages = read_passages(summary, rate)
        texts = _pack_texts(passages)
        if (size := len(texts)) <= budget:
            return Packs(facts, texts, passages)


def _pack_facts(summary: Summary, calendar: Calendar | None) -> str:
    is_dated, is_rated = ~numpy.isnat(summary.days), ~numpy.isnan(summary.stars)
    days, day_numbers = _number(summary.days.astype("int64"), is_dated)
    stars, star_numbers = _number(summary.stars, is_rated)
    languages = encode(summary.read("language"))
    positions = summary.labels.values()
    header = {
        "labels": list(map(_describe, summary.labels)),
        "reasons": summary.reasons.names,
        "days": days,
        "ratings": stars,
        "scale": summary.tables.scale,
        "isYesOrNo": summary.is_yes_or_no,
        "languages": languages.names,
        "groups": [[column, coded.names] for column, coded in summary.groups.items()],
        "calendar": calendar
        and {
            "edges": {unit: at.astype("int64").tolist() for unit, at in calendar.edges.items()},
            "unit": calendar.unit,
            "thin": THIN,
        },
    }
    arrays = {
        "reasons": summary.reasons.numbers,
        "days": day_numbers,
        "ratings": star_numbers,
        "languages": languages.numbers,
        **{f"group{i}": coded.numbers for i, coded in enumerate(summary.groups.values())},
        "labelSizes": list(map(len, positions)),
        "labelGaps": numpy.concatenate([numpy.zeros(0, "int32"), *map(to_gaps, positions)]),
    }
    return compress(header, arrays)


def _describe(label: Label) -> dict[str, Any]:
    return {**label._asdict(), "isSpecific": label.is_specific}


def _number(values: numpy.ndarray, is_there: numpy.ndarray) -> tuple[list, numpy.ndarray]:
    """Return the distinct values, and each one's place among them from 1, or 0 if it is missing."""
    numbers = numpy.zeros(len(values), "int32")
    distinct, numbers[is_there] = numpy.unique(values[is_there], return_inverse=True)
    return distinct.tolist(), numbers + is_there


def _pack_texts(passages: Passages) -> str:
    words, tokens = _tokenize(passages.texts)
    lengths = numpy.array(list(map(len, words)), "int32")[tokens]
    token_starts = numpy.append(numpy.int32(0), lengths.cumsum(dtype="int32"))
    text_starts = numpy.cumsum([0, *map(len, passages.texts)]).astype("int32")
    marks, columns = passages.marks, encode(pyarrow.array(passages.columns, pyarrow.string()))
    firsts = token_starts.searchsorted(text_starts[marks.passages] + marks.starts, "right") - 1
    ends = token_starts.searchsorted(text_starts[marks.passages] + marks.ends)
    arrays = {
        "isReadable": passages.is_readable,
        "rowGaps": to_gaps(passages.rows),
        "columns": columns.numbers,
        "lengths": numpy.diff(token_starts.searchsorted(text_starts)),
        **predict(tokens, len(words)),
        "markGaps": to_gaps(firsts),
        "markLengths": ends - firsts,
        # A term and its opinions have one label, which is given once.
        "markLabels": (marks.labels + 1) * (numpy.diff(marks.labels, prepend=-1) != 0),
    }
    return compress({"words": words, "wordPattern": _WORD, "columns": columns.names}, arrays)


def _tokenize(texts: list[str]) -> tuple[list[str], numpy.ndarray]:
    """Return the distinct tokens, commonest first, and the numbers of those that spell the texts.

    A token is a word or another character, with any space before it. Arrow cuts at the spaces, so
    that the slow pattern sees each distinct piece only once.
    """
    marked = compute.replace_substring(pyarrow.array(texts, pyarrow.string()), " ", "\0 ")
    pieces = compute.split_pattern(marked, "\0").flatten().dictionary_encode()
    split = [_TOKEN.findall(piece) for piece in pieces.dictionary.to_pylist()]
    lists = pyarrow.array(split, pyarrow.list_(pyarrow.string()))
    numbers, words = encode(lists.flatten())
    numbered = pyarrow.ListArray.from_arrays(lists.offsets, numbers)
    tokens = numbered.take(pieces.indices).flatten().to_numpy()
    counts = numpy.bincount(tokens, minlength=len(words)).tolist()
    # Sorted, the many rare words share their starts, and so compress.
    order = sorted(range(len(words)), key=lambda i: (-counts[i].bit_length(), words[i]))
    return [words[i] for i in order], numpy.argsort(order).astype("int32")[tokens]
