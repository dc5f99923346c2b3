"""Train the bundled sentence encoder: a vector for each word piece, to be summed over a text.

Usage: python recipes/build_sentence_encoder.py DATA RAW_JSONL CACHE

It learns from two sources at once. MiniLM's vectors of review clauses give it the language. The
catalogues of themes teach what MiniLM does not know: that "took ages" and "long wait" are one
problem, that "too big" and "too small" are two, and that "awful" names none.
"""

import random
import re
import sys
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy
import srsly
import Stemmer
import torch
import torch.nn.functional as F
from catalogue_of_themes import LABELS, OTHER, TERM, VAGUE, Phrase, read_catalogue
from prepare_bundle import HELD_OUT
from raw_reviews import read_domain
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.util import minibatch
from torch import Tensor, nn
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from spacy_cnn.bundles import BUNDLES
from spacy_cnn.models.embedding.sentence_encoder import CONTINUATION, fold_words, split_pieces
from spacy_cnn.models.embedding.vectors import unpack
from spacy_cnn.themes.topics import TOPIC_SIMILARITY
from spacy_cnn.training.cache import cached, fingerprint

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 128  # The first dimension measures how little a text names.
CLAUSES = 100_000
LEAST_COUNT = 4
NEGATIONS = {"no", "not", "never", "too", "more", "only", "out", "off", "up", "down"}
STEPS = 2500
CATALOGUES = ("themes.txt", "sorted_clauses.txt")
TOPIC_WEIGHT = 0.3
TEMPERATURE = 0.1


@torch.no_grad()
def teach(texts: Sequence[str], cache: Path) -> Tensor:
    """Return MiniLM's unit vector of each text."""

    def encode() -> list[numpy.ndarray]:
        tokenizer = AutoTokenizer.from_pretrained(TEACHER)
        teacher = AutoModel.from_pretrained(TEACHER, dtype=torch.bfloat16)
        order, rows = numpy.argsort(list(map(len, tokenizer(list(texts))["input_ids"]))), []
        for numbers in minibatch(tqdm(order, "Reading with MiniLM", mininterval=5), 128):
            inputs = tokenizer([texts[i] for i in numbers], padding=True, return_tensors="pt")
            states = teacher(**inputs).last_hidden_state.float()
            rows.append(F.normalize((states * inputs["attention_mask"][:, :, None]).sum(1)).half())
        return [torch.cat(rows).numpy()[order.argsort()]]

    return torch.from_numpy(cached(cache / f"minilm-{fingerprint(texts)}.pt", encode)[0]).float()


def sample_clauses(texts: list[str]) -> list[str]:
    """Cut reviews at their punctuation, and draw distinct clauses."""
    clauses = (clause.strip() for text in texts for clause in re.split(r"[.,;!?()\n]+", text))
    distinct = dict.fromkeys(clause for clause in clauses if 2 <= len(clause.split()) <= 20)
    return random.Random(0).sample(list(distinct), CLAUSES)


def describe_pieces(pieces: list[str], counts: Counter[str], cache: Path) -> Tensor:
    """Return what is known of each piece: MiniLM's vector, the general one, and its frequency."""
    alone = teach([piece.removeprefix(CONTINUATION) for piece in pieces], cache)
    general = BUNDLES["en"].read_word_vectors()
    row_of = {word: row for row, word in enumerate(general["words"].split("\0"))}
    rows = torch.tensor([row_of.get(piece, -1) for piece in pieces])
    vectors = F.normalize(torch.from_numpy(unpack(general["codes"][rows], general["centres"])))
    facts = [(numpy.log1p(counts[piece]) / 10, piece.startswith(CONTINUATION)) for piece in pieces]
    return torch.hstack(
        [alone - alone.mean(0), vectors * (rows >= 0)[:, None], torch.tensor(facts).float()]
    )


class Encoder(nn.Module):
    """Computes a piece's vector from its features, so that rare pieces learn from common ones."""

    def __init__(self, pieces: list[str], features: Tensor, axes: Tensor) -> None:
        """Start from MiniLM's vectors of the pieces, projected on `axes`."""
        super().__init__()
        self.row_of, self.features = {piece: row for row, piece in enumerate(pieces)}, features
        self.direct = nn.Linear(features.shape[1], WIDTH, bias=False)
        self.hidden, self.output = nn.Linear(features.shape[1], 256), nn.Linear(256, WIDTH + 1)
        self.corrections = nn.Embedding(len(pieces), WIDTH + 1, sparse=True)
        for parameter in (self.direct.weight, *self.output.parameters(), self.corrections.weight):
            nn.init.zeros_(parameter)
        self.direct.weight.data[1:, : len(axes)] = axes.T
        self.vague = F.one_hot(torch.tensor(0), WIDTH) * 0.1
        self._bags: dict[str, list[int]] = {}

    def embed(self, rows: Tensor) -> Tensor:
        """Return pieces' vectors: a direction times a weight."""
        X, corrections = self.features[rows], self.corrections(rows)
        if self.training:  # So that the shared layers must do without them.
            corrections = corrections * (torch.rand(len(rows), 1) > 0.3)
        Y = self.output(self.hidden(4 * X).relu()) + corrections
        return (self.direct(X) + Y[:, 1:]) * 2 * (3 * Y[:, :1]).sigmoid()

    def forward(self, texts: Sequence[str]) -> Tensor:
        """Return the sum for each text."""
        for text in set(texts).difference(self._bags):
            words = (word for token in text.split() for word in fold_words(token))
            self._bags[text] = [row for word in words for row in split_pieces(word, self.row_of)]
        bags = [self._bags[text] for text in texts]
        rows, numbers = torch.tensor([row for bag in bags for row in bag]).unique(False, True)
        starts = torch.tensor([0, *map(len, bags[:-1])]).cumsum(0)
        return F.embedding_bag(numbers, self.embed(rows), starts, mode="sum") + self.vague


def catalogue_loss(vectors: Tensor, phrases: Sequence[Phrase]) -> Tensor:
    """Hold the cosines among one trade's phrases within the bounds that their relations set."""

    def same(field: str) -> Tensor:
        values = numpy.unique([getattr(p, field) for p in phrases], return_inverse=True)[1]
        return torch.from_numpy(values[:, None] == values)

    def mean_excess(excess: Tensor, pairs: Tensor) -> Tensor:
        """Weight the worst pairs most, as most pairs are easy."""
        losses = excess[pairs].relu()
        return losses.square().sum() / ((losses > 0).sum() * pairs.sum()).sqrt().clamp(min=1)

    vectors = F.normalize(vectors)
    cosines = vectors @ vectors.T
    is_term, is_vague = (torch.tensor([p.kind == kind for p in phrases]) for kind in (TERM, VAGUE))
    is_wording = ~is_term & ~is_vague
    topic, theme = same("topic") & ~torch.eye(len(phrases), dtype=torch.bool), same("theme")
    wordings = is_wording[:, None] & is_wording
    # Supervised contrastive loss (Khosla et al., 2020): a wording's nearest should be its theme's.
    rivals = wordings & same("kind") & ~torch.eye(len(phrases), dtype=torch.bool)
    chances = (cosines / TEMPERATURE).masked_fill(~rivals, -1e4).log_softmax(1)
    # A topic's name should be near its own phrases and no others, by the rule that users meet.
    margins = (cosines - TOPIC_SIMILARITY) / TEMPERATURE * 2
    misses = F.softplus(-margins) * topic + F.softplus(margins) * ~same("topic")
    is_name = is_term & torch.tensor([phrase.remark is None for phrase in phrases])
    return (
        TOPIC_WEIGHT * (misses.sum(1) / (topic.sum(1) + 2))[is_name].mean()
        - 0.15 * chances[wordings & topic & theme].mean()
        + mean_excess(0.9 - cosines, wordings & topic & theme)
        + mean_excess(cosines - 0.35, wordings & topic & ~theme & same("kind"))
        + 3 * mean_excess(cosines - 0.1, ~is_vague[:, None] & ~is_vague & ~same("topic"))
        + 2 * mean_excess(0.95 - vectors[:, 0], is_vague)
        + mean_excess(vectors[:, 0] - 0.15, ~is_vague)
    )


def draw_phrases(trade: list[Phrase], fillers: list[str], rng: random.Random) -> list[Phrase]:
    """Draw some of a trade's phrases. A verdict or filler beside one must not change its group."""
    trade = [phrase for phrase in trade if phrase.kind != OTHER]
    vague = [phrase.text for phrase in trade if phrase.kind == VAGUE]
    names = [phrase for phrase in trade if phrase.kind == TERM and not phrase.remark]
    return rng.choices(names, k=12) + [
        phrase._replace(text=f"{phrase.text} {rng.choice(rng.choice([vague, fillers, fillers]))}")
        if phrase.kind != TERM and rng.random() < 0.5
        else phrase
        for phrase in rng.sample(trade, min(len(trade), 240))
    ]


def train(
    encoder: Encoder, texts: list[str], targets: Tensor, catalogues: list[list[list[Phrase]]]
) -> None:
    """Imitate the teacher on `texts`, and follow a trade of each catalogue at each step."""
    rng = random.Random(0)
    counts = Counter(word for text in texts for word in text.lower().split())
    common = {word for word, _ in counts.most_common(150)} & STOP_WORDS - NEGATIONS
    fillers = [" ".join(filter(common.__contains__, text.lower().split())) for text in texts]
    shared = [p for name, p in encoder.named_parameters() if not name.startswith("corrections")]
    optimizers = [
        torch.optim.AdamW(shared, 1e-3, weight_decay=0.05),
        torch.optim.SparseAdam(list(encoder.corrections.parameters()), 2e-3),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(o, lambda step: min(step / 50, 1 - step / STEPS))
        for o in optimizers
    ]
    for _ in tqdm(range(STEPS), "Training the encoder", mininterval=5):
        numbers = rng.sample(range(len(texts)), 256)
        drawn = [draw_phrases(rng.choice(trades), fillers, rng) for trades in catalogues]
        batch = [texts[i] for i in numbers] + [p.text for phrases in drawn for p in phrases]
        imitated, *parts = encoder(batch).split([len(numbers), *map(len, drawn)])
        loss = 1 - F.cosine_similarity(imitated[:, 1:], targets[numbers]).mean()
        (loss + sum(map(catalogue_loss, parts, drawn))).backward()
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()


def tie_inflections(table: numpy.ndarray, pieces: list[str], counts: Counter[str]) -> numpy.ndarray:
    """Draw the words that share a stem together, or "room" and "rooms" make two themes."""
    stemmer = Stemmer.Stemmer("english")
    stems = [p if p.startswith(CONTINUATION) else stemmer.stemWord(p) for p in pieces]
    numbers = numpy.unique(stems, return_inverse=True)[1]
    weights = numpy.sqrt([counts[piece] / 4 + 1 for piece in pieces])
    sums = numpy.zeros((numbers.max() + 1, table.shape[1]))
    numpy.add.at(sums, numbers, table * weights[:, None])
    return 0.3 * table + 0.7 * (sums / numpy.bincount(numbers, weights)[:, None])[numbers]


def main(data: Path, raw: Path, cache: Path) -> None:
    """Write the encoder into the English bundle."""
    torch.manual_seed(0)
    reviews = [row["text"] for row in srsly.read_jsonl(raw)]
    tokens = Counter(token for text in reviews for token in text.split())
    counts: Counter[str] = Counter()
    for token, count in tokens.items():
        counts.update(dict.fromkeys(fold_words(token), count))
    known = AutoTokenizer.from_pretrained(TEACHER).vocab
    pieces = sorted(
        {piece for piece in known if re.fullmatch(r"(##)?([a-z]+|\d)", piece, re.ASCII)}
        | {word for word, count in counts.items() if count >= LEAST_COUNT}
    )
    features, clauses = describe_pieces(pieces, counts, cache), sample_clauses(reviews)
    vectors = teach(clauses, cache)
    vectors -= vectors.mean(0)
    axes = torch.linalg.eigh(vectors.T @ vectors)[1][:, 1 - WIDTH :]
    words = [row for row, piece in enumerate(pieces) if counts[piece] >= LEAST_COUNT]
    targets = torch.vstack([vectors, features[words, : len(axes)]]) @ axes
    encoder = Encoder(pieces, features, axes)
    catalogues = [
        [
            phrases
            for trade, phrases in read_catalogue(LABELS / name, partial(read_domain, data)).items()
            if trade not in HELD_OUT
        ]
        for name in CATALOGUES
    ]
    train(encoder, clauses + [pieces[row] for row in words], targets, catalogues)

    table = encoder.eval().embed(torch.arange(len(pieces))).detach().numpy()
    table = tie_inflections(table, pieces, counts)
    scales = abs(table).max(1).clip(min=1e-2) / 127
    saved = {
        "pieces": "\0".join(pieces),
        "codes": (table / scales[:, None]).round().astype("int8"),
        "scales": scales.astype("float16"),
        "vague": encoder.vague.numpy(),
    }
    srsly.write_msgpack(BUNDLES["en"].folder / "sentence_encoder.msgpack", saved)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
