"""More labelled texts from a few: terms and opinions change places, and texts are joined."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from spacy_cnn.corpora import Judgement, Labelled
from spacy_cnn.text.words import split_words

Offsets = tuple[int, int]

SWAPPED_TERMS = 0.5
SWAPPED_OPINIONS = 0.4
JOINED = 0.3
NEARBY = 300  # Texts this close in a corpus are likely to share a trade.
JOINS = (", ", ", ", " ", "... ", " - ")


def find_slots(record: Labelled) -> dict[Offsets, tuple | None]:
    """Describe each opinion's place, so that others from such a place fit. A term has None."""
    slots: dict[Offsets, tuple | None] = {}
    for term, polarity, opinion in record.judgements:
        if term:
            slots[term] = None
        if opinion:
            before = split_words([record.text[: opinion[0]][-20:]]).words[-2:-1]
            is_after_term = bool(term) and 0 <= opinion[0] - term[1] <= 1
            place = ("term",) if is_after_term else tuple(map(str.lower, before))
            side = term and (term < opinion, 0 <= term[0] - opinion[1] <= 1)
            slots[opinion] = (polarity, opinion in (record.requests or ()), side, place)
    return slots


def rewrite(record: Labelled, words: dict[Offsets, str], start: int = 0) -> Labelled:
    """Put other words in some of a record's spans, and count its offsets from `start`."""
    text, done, moved = "", 0, {}
    spans = {span for mark in record.judgements for span in (mark.term, mark.opinion) if span}
    for span in sorted(spans):
        text += record.text[done : span[0]]
        new, done = words.get(span, record.text[slice(*span)]), span[1]
        moved[span] = (start + len(text), start + len(text) + len(new))
        text += new
    return record._replace(
        text=text + record.text[done:],
        judgements=[
            Judgement(moved.get(t), label, moved.get(o)) for t, label, o in record.judgements
        ],
        requests={moved[span] for span in record.requests or ()},
    )


def recombine(records: Sequence[Labelled], count: int) -> Iterator[Labelled]:
    """Yield `count` variations, whose labels follow from the originals'."""
    rng, slots, fillers = random.Random(0), list(map(find_slots, records)), defaultdict(list)
    for number, (record, found) in enumerate(zip(records, slots, strict=True)):
        for span, slot in found.items():
            fillers[slot or number // NEARBY].append(record.text[slice(*span)])

    def draw(start: int = 0) -> Labelled:
        number = rng.randrange(len(records))
        words = {
            span: rng.choice(fillers[slot or number // NEARBY])
            for span, slot in slots[number].items()
            if rng.random() < (SWAPPED_OPINIONS if slot else SWAPPED_TERMS)
        }
        return rewrite(records[number], words, start)

    for _ in range(count):
        first = draw()
        stem = first.text.removesuffix(".").removesuffix("。")
        ends = (span[1] for span in find_slots(first))
        if rng.random() < JOINED and max(ends, default=0) <= len(stem):
            second = draw(len(stem := stem + rng.choice(JOINS)))
            first = first._replace(
                text=stem + second.text,
                judgements=[*first.judgements, *second.judgements],
                requests={*(first.requests or ()), *(second.requests or ())},
            )
        yield first
