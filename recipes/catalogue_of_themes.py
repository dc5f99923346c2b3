"""Phrases sorted into topics and themes, by trade: model-written ones, and model-labelled clauses.

A line holds phrases that "|" separates, after a mark:

    # hotels                              a trade
    = bathroom | shower | towels          a topic's name and terms
    - no hot water | shower ran cold      wordings of one complaint or request in that topic
    + powerful shower | great pressure    wordings of one praise
    ~ awful hotel | never again           verdicts that name nothing
    ? the lift hums                       what fits no topic, or is no complaint

A clause of a public review is given by its place: `REVIEW:CLAUSE:TERM:OPINIONS`. The first is the
review's number in its trade, and the others are character offsets, as in `7:0-30:4-8:13-17+22-30`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from spacy_cnn.annotations.aspects import NEGATIVE
from spacy_cnn.themes import Remark

TERM, COMPLAINT, PRAISE, VAGUE, OTHER = "=-+~?"
LABELS = Path(__file__).parent / "labels"

_PLACE = re.compile(r"(\d+):([-\d]+):([-\d]*):([-+\d]*)")


class Phrase(NamedTuple):
    """A phrase, its line's mark, and the first phrases of its topic's line and of its own."""

    text: str
    kind: str
    topic: str
    theme: str
    remark: Remark | None = None
    """Where the phrase is a clause of a review."""


def read_catalogue(
    path: Path, read_reviews: Callable[[str], Sequence[str]]
) -> dict[str, list[Phrase]]:
    """Return each trade's phrases."""
    trades, trade, topic = defaultdict(list), "", ""
    read_reviews = cache(read_reviews)
    for line in path.read_text("utf-8").splitlines():
        kind, texts = line[0], [text.strip() for text in line[1:].split("|")]
        if kind == "#":
            trade = texts[0]
            continue
        topic = texts[0] if kind == TERM else "" if kind in (VAGUE, OTHER) else topic
        for text in texts:
            phrase = Phrase(text, kind, topic, kind + texts[0])
            if place := _PLACE.fullmatch(text):
                review = read_reviews(trade)[int(place[1])]
                clause, term, opinion = (_quote(review, spans) for spans in place.groups()[1:])
                remark = Remark(NEGATIVE, False, term, opinion, clause)
                phrase = phrase._replace(text=f"{clause} {term} {opinion}", remark=remark)
            trades[trade].append(phrase)
    return dict(trades)


def _quote(text: str, spans: str) -> str:
    return "; ".join(text[int(a) : int(b)] for a, b in re.findall(r"(\d+)-(\d+)", spans))
