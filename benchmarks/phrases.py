"""Phrase pairs in context, derived from Multi30k by word alignment.

IBM model 1, with a pull towards the diagonal, is fitted in both directions on the training set.
Words that choose each other are linked. A phrase of one or two German words translates to the
English words between its links, if no other word links in there. A phrase is ambiguous if its
commonest translation in training has under 80% of its uses, and another has five uses or more.
Only uses with one of those listed translations count.
"""

import random
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy
from pair_data import Pairs, pair
from translation import read_pairs

Sentences = list[list[str]]


class Use(NamedTuple):
    """One occurrence of a German phrase."""

    marked: str
    """The German sentence, with the phrase in [[double brackets]]."""
    phrase: str
    translation: str
    english_words: list[str]


def align(sources: Sentences, targets: Sentences, fitted: int) -> list[numpy.ndarray]:
    """Return the source position that each target word comes from, fitting on the first pairs."""
    ids: dict[str, int] = defaultdict(lambda: len(ids))
    links, priors = [], []  # For each sentence, every pair of a target and a source word.
    for source, target in zip(sources, targets, strict=True):
        source_ids = numpy.array([ids[word] for word in source])
        target_ids = numpy.array([ids[word] for word in target])
        links.append((target_ids[:, None] << 24 | source_ids).ravel())
        source_positions = (numpy.arange(len(source)) + 0.5) / len(source)
        target_positions = (numpy.arange(len(target))[:, None] + 0.5) / len(target)
        priors.append(numpy.exp(-3 * abs(target_positions - source_positions)).ravel())
    word_pairs, pair_ids = numpy.unique(numpy.concatenate(links), return_inverse=True)
    source_words = word_pairs & 0xFFFFFF
    sizes = numpy.repeat([len(source) for source in sources], [len(target) for target in targets])
    target_tokens, prior = numpy.arange(len(sizes)).repeat(sizes), numpy.concatenate(priors)
    train_size = sum(map(len, links[:fitted]))
    probabilities = numpy.ones(len(word_pairs))
    for _ in range(6):  # Expectation maximisation.
        posteriors = probabilities[pair_ids] * prior + 1e-12
        posteriors /= numpy.bincount(target_tokens, posteriors)[target_tokens]
        counts = numpy.bincount(pair_ids[:train_size], posteriors[:train_size], len(word_pairs))
        probabilities = counts / (numpy.bincount(source_words, counts)[source_words] + 3)
    by_sentence = numpy.split(posteriors, numpy.cumsum(list(map(len, links)))[:-1])
    return [
        matrix.reshape(len(target), -1).argmax(1)
        for matrix, target in zip(by_sentence, targets, strict=True)
    ]


@cache
def find_uses(data: Path) -> dict[str, list[Use]]:
    """Return the uses of phrases in each split."""
    splits = {split: read_pairs(data, split) for split in ("train", "dev", "test")}
    rows = [(split, row) for split, pairs in splits.items() for row in pairs]
    german, english = ([row[side].split() for _, row in rows] for side in ("source", "target"))
    to_german = align(german, english, len(splits["train"]))
    to_english = align(english, german, len(splits["train"]))
    uses = defaultdict(list)
    for (split, _), source, target, german_positions, english_positions in zip(
        rows, german, english, to_german, to_english, strict=True
    ):
        links = {i: j for i, j in enumerate(english_positions.tolist()) if german_positions[j] == i}
        for i, size in ((i, size) for i in links for size in (1, 2) if i + size - 1 in links):
            low, high = sorted((links[i], links[i + size - 1]))
            if high - low < 3 and sum(low <= j <= high for j in links.values()) == size:
                phrase = " ".join(source[i : i + size])
                marked = " ".join([*source[:i], f"[[ {phrase} ]]", *source[i + size :]])
                uses[split].append(Use(marked, phrase, " ".join(target[low : high + 1]), target))
    return uses


@cache
def find_translations(data: Path) -> dict[str, list[str]]:
    """Return each ambiguous phrase's translations in training, commonest first."""
    counts: dict[str, Counter] = defaultdict(Counter)
    for use in find_uses(data)["train"]:
        counts[use.phrase][use.translation] += 1
    translations = {}
    for phrase, counter in counts.items():
        common = [translation for translation, count in counter.most_common(6) if count >= 5]
        if len(common) > 1 and max(counter.values()) < 0.8 * counter.total():
            translations[phrase] = common
    return translations


def read_phrases(data: Path, split: str) -> Pairs:
    """Pair each use of an ambiguous phrase with all its translations, as stage 2 of the curriculum.

    In training, a random phrase of the English sentence is an easier wrong candidate, of stage 1.
    """
    rng = random.Random(0)
    for use in find_uses(data)[split]:
        options = find_translations(data).get(use.phrase, [])
        if use.translation not in options:
            continue
        for option in options:
            yield pair(use.marked, option, int(option == use.translation), stage=2)
        if split == "train":
            start = rng.randrange(len(use.english_words))
            other = " ".join(use.english_words[start : start + rng.randint(1, 2)])
            if other not in options:
                yield pair(use.marked, other, 0, stage=1)
