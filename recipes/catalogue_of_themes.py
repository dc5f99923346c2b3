"""The model-written catalogue of what customers say in each trade: `labels/themes.txt`.

A line holds phrases that "|" separates, after a mark:

    # hotels                              a trade
    = bathroom | shower | towels          a topic's name and terms
    - no hot water | shower ran cold      wordings of one complaint or request in that topic
    + powerful shower | great pressure    wordings of one praise
    ~ awful hotel | never again           verdicts that name nothing
"""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

TERM, COMPLAINT, PRAISE, VAGUE = "=-+~"


class Phrase(NamedTuple):
    """A phrase, its line's mark, and the first phrases of its topic's line and of its own."""

    text: str
    kind: str
    topic: str
    theme: str


def read_catalogue() -> dict[str, list[Phrase]]:
    """Return each trade's phrases."""
    trades, trade, topic = defaultdict(list), "", ""
    for line in (Path(__file__).parent / "labels/themes.txt").read_text("utf-8").splitlines():
        kind, texts = line[0], [text.strip() for text in line[1:].split("|")]
        if kind == "#":
            trade = texts[0]
        else:
            topic = texts[0] if kind == TERM else "" if kind == VAGUE else topic
            trades[trade] += (Phrase(text, kind, topic, kind + texts[0]) for text in texts)
    return dict(trades)
