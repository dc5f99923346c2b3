"""A language's words, and the English words that are nearest to each in meaning."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy
import torch
import torch.nn.functional as F
import wordfreq
from prepare_bundle import LABELS
from spacy.util import minibatch
from torch import Tensor
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from spacy_cnn.models.embedding.respelling import HAN_RUN, Respeller, split_han
from spacy_cnn.text.words import split_words
from spacy_cnn.training.cache import cached, fingerprint

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
COMMON_WORDS = 30_000
WORDS = 26_000
LEAST_IN_REVIEWS = 5
NEIGHBOURS = 8
TEMPERATURE = 0.04


class Lexicon(NamedTuple):
    """The words that get a row, in a lookup's form. Those in the texts come first."""

    words: list[str]
    counts: numpy.ndarray
    """(words,): how often each is in the texts."""
    vectors: Tensor
    """(words, 384): MiniLM's, centred and of length 1."""
    glosses: list[str]
    """Each one's English translation, or "" if the glossary has none."""
    letters: str
    """The language's setting of `Respeller`."""


def list_common_words(language: str) -> list[str]:
    """Return a language's words, the commonest first."""
    words = [word for word in wordfreq.top_n_list(language, 2 * COMMON_WORDS) if word.isalpha()]
    return words[:COMMON_WORDS]


@torch.inference_mode()
def embed(texts: Sequence[str], cache: Path) -> numpy.ndarray:
    """Return the multilingual MiniLM's vector of each text."""

    def encode() -> list[numpy.ndarray]:
        tokenizer, model = (
            AutoTokenizer.from_pretrained(ENCODER),
            AutoModel.from_pretrained(ENCODER),
        )
        order, rows = numpy.argsort(list(map(len, tokenizer(list(texts))["input_ids"]))), []
        for numbers in minibatch(tqdm(order, "Reading with MiniLM", mininterval=20), 128):
            inputs = tokenizer([texts[i] for i in numbers], padding=True, return_tensors="pt")
            mask = inputs["attention_mask"][:, :, None]
            rows.append(((model(**inputs).last_hidden_state * mask).sum(1) / mask.sum(1)).half())
        return [torch.cat(rows).numpy()[order.argsort()]]

    return cached(cache / f"minilm-{fingerprint(texts)}.pt", encode)[0].astype("float32")


def centre(vectors: numpy.ndarray) -> Tensor:
    """Remove what all of a language's vectors share, and scale them to a length of 1."""
    return F.normalize(torch.from_numpy(vectors - vectors.mean(0)))


def read_letters(language: str) -> str:
    """Return the letters that a language's words are looked up without."""
    file = LABELS / language / "letters.txt"
    return " ".join(file.read_text("utf-8").split()) if file.exists() else ""


def read_glossary(language: str) -> dict[str, str]:
    """Return the English for a language's commonest words, in their order."""
    lines = (LABELS / language / "glossary.txt").read_text("utf-8").splitlines()
    return dict(line.split("=") for line in lines)


def build_lexicon(
    language: str, texts: Sequence[str], cache: Path, reviews: Sequence[str] = ()
) -> Lexicon:
    """Take the texts' words, the reviews' common ones, the glossary's, and then the language's."""
    letters, common = read_letters(language), list_common_words(language)
    normalize = Respeller((), letters).normalize
    glossary = read_glossary(language)
    gloss_of = {normalize(word): gloss for word, gloss in reversed(glossary.items())}
    known = set(map(normalize, [*common, *glossary]))

    def count_words(texts: Sequence[str]) -> Counter[str]:
        found = Counter(word.lower() for word in split_words(texts).words)
        runs = (normalize(run) for text in texts for run in HAN_RUN.findall(text))
        return found + Counter(w for run in runs for w in split_han(run, known) if len(w) > 1)

    typed = count_words(texts)
    typed.update({word: n for word, n in count_words(reviews).items() if n >= LEAST_IN_REVIEWS})
    counts: Counter[str] = Counter()
    for word, count in typed.items():
        counts[normalize(word)] += count
    # A word that only one text has is left to `find_known_part`, which the network must learn.
    used = [word for word, count in counts.most_common() if word and (count > 1 or word in known)]
    characters = [letter for run in HAN_RUN.findall("".join(common)) for letter in run]
    others = map(normalize, [*glossary, *dict.fromkeys(characters), *common])
    words = list(dict.fromkeys([*used, *others]))[:WORDS]

    spelling_of = {normalize(word): word for word in reversed([*common, *typed, *glossary])}
    spellings = [spelling_of.get(word, word) for word in words]
    rest = sorted(set(spellings).difference(common))
    row_of = {word: row for row, word in enumerate([*common, *rest])}
    vectors = numpy.vstack([embed(common, cache), embed(rest, cache)])
    return Lexicon(
        words,
        numpy.array([counts[word] for word in words]),
        centre(vectors[[row_of[word] for word in spellings]]),
        [gloss_of.get(word, "") for word in words],
        letters,
    )


class Translations(NamedTuple):
    """For each word, some English phrases that it may mean."""

    phrases: list[str]
    rows: Tensor
    """(words, NEIGHBOURS): indices of `phrases`, the likeliest first."""
    weights: Tensor
    """Their probabilities."""


def translate(lexicon: Lexicon, cache: Path) -> Translations:
    """Give a word its gloss, or else the nearest English words and the nearest words' glosses."""
    english = list_common_words("en")
    glossed = [row for row, gloss in enumerate(lexicon.glosses) if gloss]
    candidates = torch.vstack([lexicon.vectors[glossed], centre(embed(english, cache))])
    # Many rare words are names, which MiniLM puts near whatever is spelt alike.
    ranks = torch.cat([torch.zeros(len(glossed)), torch.arange(len(english))])
    penalties = 0.03 * (ranks / 1000).log1p()
    nearest = [
        (part @ candidates.T - penalties).topk(NEIGHBOURS) for part in lexicon.vectors.split(1000)
    ]
    scores, rows = map(torch.cat, zip(*nearest, strict=True))
    weights = (scores / TEMPERATURE).softmax(1)
    rows[glossed, 0], weights[glossed] = torch.arange(len(glossed)), torch.eye(NEIGHBOURS)[0]
    return Translations([*filter(None, lexicon.glosses), *english], rows, weights)
