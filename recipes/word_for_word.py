"""English labelled texts, put into another language a word at a time.

Their grammar is wrong, but they are real reviews, whose narration and faint praise the
model-written texts lack.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import Stemmer

from spacy_cnn.corpora import Judgement, Labelled
from spacy_cnn.text.words import fold_word, split_words

MOST_DROPPED = 0.15
FILLERS = frozenset({
    "the", "a", "an", "to", "of", "it", "its", "'s", "do", "does", "did", "be", "been", "being",
    "have", "has", "had", "is", "are", "was", "were", "at", "on", "in", "for", "that", "as", "up",
})  # fmt: skip
"""These may go without a translation anywhere, and other words only outside terms and opinions."""


def translate_records(
    records: Iterable[Labelled], glossary: Mapping[str, str]
) -> Iterator[Labelled]:
    """Yield the texts of which the glossary, whose commonest words come first, covers enough."""
    stem, rng = Stemmer.Stemmer("english").stemWord, random.Random(0)
    exact, by_stem = defaultdict(dict), defaultdict(dict)
    for rank, (word, gloss) in enumerate(glossary.items()):
        exact[fold_word(gloss)][word] = by_stem[stem(gloss)][word] = (rank + 20) ** -2

    def find_native(word: str) -> str | None:
        if not word[-1].isalpha():
            return word
        is_negation = word.lower().endswith(("n't", "n’t")) or word in ("dont", "didnt", "cant")
        form = "not" if is_negation else fold_word(word)
        choices = exact.get(form) or by_stem.get(stem(form))
        return rng.choices(list(choices), list(choices.values()))[0] if choices else None

    for record in records:
        words, _, offsets = split_words([record.text])
        spans = {span for mark in record.judgements for span in (mark.term, mark.opinion) if span}
        text, lost, placed = "", 0.0, defaultdict(list)
        for word, (start, end) in zip(words, offsets.tolist(), strict=True):
            inside = [span for span in spans if span[0] < end and start < span[1]]
            if native := find_native(word):
                text += " " * (bool(text) and native[0].isalnum())
                for span in inside:
                    placed[span] += [len(text), len(text) + len(native)]
                text += native
            elif fold_word(word) not in FILLERS:
                lost += len(words) if inside else 1
        if lost <= MOST_DROPPED * len(words) and len(placed) == len(spans):
            moved = {span: (edges[0], edges[-1]) for span, edges in placed.items()}
            yield record._replace(
                text=text,
                judgements=[
                    Judgement(moved.get(term), polarity, moved.get(opinion))
                    for term, polarity, opinion in record.judgements
                ],
                requests={moved[span] for span in record.requests or ()},
            )
