"""Texts to time on, which no model was tuned to, and the peers to time against."""

import random
import re
import string
from collections.abc import Iterable
from pathlib import Path
from time import process_time

import spacy
import torch
from class_data import read_splits
from common import read_reviews
from spacy.language import Language
from transformers import BertConfig, BertModel

from spacy_cnn.models.embedding import spelling

TRANSFORMERS = {
    "BERT-base": BertConfig(),
    "MiniLM-L6": BertConfig(hidden_size=384, num_hidden_layers=6, intermediate_size=1536),
}


def load_transformer(name: str) -> BertModel:
    """Return a bare encoder with random weights."""
    return BertModel(TRANSFORMERS[name], add_pooling_layer=False).eval()


@torch.inference_mode()
def time_encoder(model: BertModel, shape: tuple[int, int] = (8, 128)) -> float:
    """Return a bare encoder's tokens a second, on a batch with no padding."""
    ids, start = torch.randint(1000, 20_000, shape), process_time()
    model(ids)
    return ids.numel() / (process_time() - start)


def load_peer(factories: list[str], labels: int) -> Language:
    """Return a pipeline of spaCy's components, each on its default model."""
    nlp = spacy.blank("en")
    for component in map(nlp.add_pipe, factories):
        for label in range(labels):
            component.add_label(str(label))
    nlp.initialize()
    return nlp


def forget_spellings() -> None:
    """Empty the cache that all our models in a process share, so that none gains from another."""
    spelling._spell.cache_clear()


def split_sentences(texts: Iterable[str]) -> list[str]:
    """Return the texts' sentences, each once."""
    return list(dict.fromkeys(part for text in texts for part in re.split(r"(?<=[.!?]) ", text)))


def read_inputs(data: Path) -> dict[str, list[str]]:
    """Return each kind of text. No text appears under two of them."""
    reviews, rng = read_reviews(data, "hotels"), random.Random(0)
    tweets = (data / "tagging/wnut17/wnut17train.conll").read_text("utf-8")
    letters = string.ascii_lowercase
    return {
        "long reviews": reviews[:3000],
        "sentences": split_sentences(reviews[3000:5000]),
        "tweets": [
            " ".join(line.split("\t")[0] for line in tweet.splitlines())
            for tweet in re.split(r"\n\s*\n", tweets.strip())
        ],
        "Chinese": [text for text, _ in read_splits(data, "waimai")["train"]],
        "new words": [
            " ".join("".join(rng.choices(letters, k=7)) for _ in range(20)) for _ in range(5000)
        ],
        "one sentence": [
            text for text in split_sentences(reviews[5000:]) if len(text.split()) == 15
        ],
    }
