"""Spelling noise for the student. The teacher's labels stay those of the clean text."""

import random

_SENTENCE_ENDS = frozenset(".!;")


def add_noise(words: list[str], terms: list[list[int]], rng: random.Random) -> list[str]:
    """Return as many words, a few misspelt and now and then all in another case or layout.

    Some term words are scrambled, so that the student learns to find terms it has never
    seen from their place in the sentence.
    """
    words = list(words)
    for i in rng.sample(range(len(words)), int(len(words) * 0.03 + rng.random())):
        words[i] = _misspell(words[i], rng)
    for start, end in terms:
        if rng.random() < 0.08:
            i = rng.randrange(start, end)
            words[i] = "".join(rng.sample(words[i], len(words[i])))
    draw = rng.random()
    if draw < 0.03:
        return [word.upper() for word in words]
    if draw < 0.10:
        return [word.lower() for word in words]
    if draw < 0.11:
        return [word.capitalize() for word in words]
    if draw < 0.15:
        return ["\n" if word in _SENTENCE_ENDS else word for word in words]
    return words


def _misspell(word: str, rng: random.Random) -> str:
    if len(word) < 4 or not word.isalpha():
        return word
    i = rng.randrange(1, len(word))
    head, letter, tail = word[:i], word[i], word[i + 1 :]
    return rng.choice(
        (
            head + tail,
            head + letter * 2 + tail,
            head + tail[:1] + letter + tail[1:],
            head + rng.choice(word) + tail,
        )
    )
