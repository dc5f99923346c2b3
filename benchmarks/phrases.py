"""Phrase pairs in context, derived from Multi30k by word alignment.

IBM model 1, with a pull towards the diagonal, is fitted in both directions on the training set.
Words that choose each other are linked. A phrase of one or two German words translates to the
English words between its links, if no other word links in there. A phrase is ambiguous if its
commonest translation in training has under 80% of its uses, and another has five uses or more.
Only uses with one of those listed translations count.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy
from pair_data import Pairs, pair
from translation import read_pairs

Sentences = list[list[str]]


def align(sources: Sentences, targets: Sentences, fitted: int) -> list[numpy.ndarray]:
    """Return the source position that each target word comes from, fitting on the first pairs."""
    ids: dict[str, int] = defaultdict(lambda: len(ids))
    cells, priors = [], []
    for source, target in zip(sources, targets, strict=True):
        s, t = (numpy.array([ids[word] for word in side]) for side in (source, target))
        cells.append((t[:, None] << 24 | s).ravel())
        gaps = (numpy.arange(len(t))[:, None] + 0.5) / len(t) - (numpy.arange(len(s)) + 0.5) / len(
            s
        )
        priors.append(numpy.exp(-3 * abs(gaps)).ravel())
    keys, places = numpy.unique(numpy.concatenate(cells), return_inverse=True)
    sizes = numpy.repeat([len(source) for source in sources], [len(target) for target in targets])
    words, prior = numpy.arange(len(sizes)).repeat(sizes), numpy.concatenate(priors)
    used, given, table = sum(map(len, cells[:fitted])), keys & 0xFFFFFF, numpy.ones(len(keys))
    for _ in range(6):
        shares = table[places] * prior + 1e-12
        shares /= numpy.bincount(words, shares)[words]
        counts = numpy.bincount(places[:used], shares[:used], len(keys))
        table = counts / (numpy.bincount(given, counts)[given] + 3)
    parts = numpy.split(shares, numpy.cumsum([len(own) for own in cells])[:-1])
    return [
        own.reshape(len(target), -1).argmax(1) for own, target in zip(parts, targets, strict=True)
    ]


@cache
def find_uses(data: Path) -> dict[str, list[tuple[str, str, str, list[str]]]]:
    """Return each split's marked sentences, phrases, translations and English words."""
    splits = {split: read_pairs(data, split) for split in ("train", "dev", "test")}
    rows = [(split, row) for split, own in splits.items() for row in own]
    german, english = ([row[side].split() for _, row in rows] for side in ("source", "target"))
    forth, back = (
        align(*sides, len(splits["train"])) for sides in ((german, english), (english, german))
    )
    uses = defaultdict(list)
    for (split, _), source, target, origins, ends in zip(
        rows, german, english, forth, back, strict=True
    ):
        links = {i: j for i, j in enumerate(ends.tolist()) if origins[j] == i}
        for i, size in ((i, size) for i in links for size in (1, 2) if i + size - 1 in links):
            low, high = sorted((links[i], links[i + size - 1]))
            if high - low < 3 and sum(low <= j <= high for j in links.values()) == size:
                phrase = " ".join(source[i : i + size])
                marked = " ".join([*source[:i], f"[[ {phrase} ]]", *source[i + size :]])
                uses[split].append((marked, phrase, " ".join(target[low : high + 1]), target))
    return uses


@cache
def find_rivals(data: Path) -> dict[str, list[str]]:
    """Return each ambiguous phrase's translations in training, commonest first."""
    counts: dict[str, Counter] = defaultdict(Counter)
    for _, phrase, translation, _ in find_uses(data)["train"]:
        counts[phrase][translation] += 1
    rivals = {
        phrase: [translation for translation, count in own.most_common(6) if count >= 5]
        for phrase, own in counts.items()
        if max(own.values()) < 0.8 * own.total()
    }
    return {phrase: own for phrase, own in rivals.items() if len(own) > 1}


def ambiguous_uses(data: Path, split: str) -> Iterator[tuple[str, str, list[str], list[str]]]:
    """Yield marked sentences, their translations, all that are listed, and the English words."""
    rivals = find_rivals(data)
    for marked, phrase, translation, words in find_uses(data)[split]:
        if translation in rivals.get(phrase, ()):
            yield marked, translation, rivals[phrase], words


def read_phrases(data: Path, split: str) -> Pairs:
    """List each use's rivals as stage 2, and to train on, another phrase of it as stage 1."""
    rng = random.Random(0)
    for marked, translation, rivals, words in ambiguous_uses(data, split):
        yield from (pair(marked, own, int(own == translation), stage=2) for own in rivals)
        start = rng.randrange(len(words))
        if (
            split == "train"
            and (other := " ".join(words[start : start + rng.randint(1, 2)])) not in rivals
        ):
            yield pair(marked, other, 0, stage=1)
