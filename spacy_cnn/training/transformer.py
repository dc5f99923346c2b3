"""A Hugging Face model as a teacher: with a head of its own, or in the place of a `tok2vec`."""

import hashlib
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy
import torch
from spacy.util import minibatch
from thinc.api import Model
from thinc.types import Ragged
from thinc.util import get_torch_default_device
from torch import Tensor
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from ..layers.bridge import Array, as_array, as_index, as_lengths, as_tensor
from ..layers.kernels import dropout
from ..text.token_batches import TokenBatch

_LONGEST_WINDOW = 256  # Word pieces. A longer text is read in several windows.
_LONGEST_TEXT = 512  # Of a text that gets one answer as a whole, the rest goes unread.
_RESERVED_POSITIONS = 2  # RoBERTa and its kin count from here.
_LABELLING_PIECES = 1200
_LEAST_BATCHES = 4

TRAINING_PIECES = 1000
ENCODER_LEARN_RATE = 6e-5
HEAD_LEARN_RATE = 1e-3
DROPOUT = 0.1


class Transformer:
    """A model and its tokenizer. As an encoder, it averages a token's first and last pieces."""

    def __init__(
        self, name: str, *, bfloat16: bool, loader: Any = AutoModel, **settings: Any
    ) -> None:
        """Load a model by its name or folder, and freeze its embeddings and lowest third.

        `loader` is the `AutoModel` class of the head that is wanted, and takes the `settings`.
        """
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.tokenizer.padding_side = "right"
        self.module = loader.from_pretrained(
            name, dtype=torch.float32, use_safetensors=True, **settings
        )
        if self.tokenizer.pad_token is None:  # As in GPT-2 and its kin.
            self.tokenizer.pad_token = self.tokenizer.eos_token
            self.module.config.pad_token_id = self.tokenizer.pad_token_id
        self.module.to(get_torch_default_device()).eval()
        self.bfloat16 = bfloat16
        self._dropout_rate = 0.0
        positions = getattr(self.module.config, "max_position_embeddings", _LONGEST_TEXT)
        self._longest = min(
            _LONGEST_TEXT, positions - _RESERVED_POSITIONS, self.tokenizer.model_max_length
        )
        self._window = min(_LONGEST_WINDOW, self._longest)
        layers = {
            parameter: next((int(part) for part in path.split(".") if part.isdigit()), -1)
            for path, parameter in self.module.base_model.named_parameters()
        }
        depth = max(layers.values()) + 1  # Not the config's: ALBERT's layers share their weights.
        for parameter, layer in layers.items():
            parameter.requires_grad_(layer >= depth // 3)
        if loader is not AutoModel and (pooler := getattr(self.module.base_model, "pooler", None)):
            pooler.requires_grad_()  # The head reads it.
        for part in self.module.modules():
            if isinstance(part, torch.nn.Dropout):  # Ours is several times cheaper on a CPU.
                part.register_forward_hook(
                    lambda _module, _inputs, X: dropout(X, self._dropout_rate)
                )

    def as_encoder(self, batch_type: type[TokenBatch]) -> Model[TokenBatch, Ragged]:
        """Wrap the encoder for Thinc. Its gradients gather on the torch parameters."""
        dims = {"nO": self.module.config.hidden_size}
        attrs = {"dropout_rate": 0.0, "batch_type": batch_type}
        return Model("transformer", self._forward, dims=dims, attrs=attrs)

    def parameters(self) -> list[torch.nn.Parameter]:
        """Return the encoder's parameters that training changes."""
        encoder = self.module.base_model
        return [parameter for parameter in encoder.parameters() if parameter.requires_grad]

    def head_parameters(self) -> list[torch.nn.Parameter]:
        """Return the parameters of the model's own head."""
        encoder = set(self.module.base_model.parameters())
        return [parameter for parameter in self.module.parameters() if parameter not in encoder]

    def digest(self) -> str:
        """Hash the weights, but for the pooler's, which are unused and may be random."""
        digest = hashlib.sha256()
        for path, parameter in self.module.named_parameters():
            if not path.startswith("pooler"):
                digest.update(parameter.detach().cpu().contiguous().numpy().data)
        return digest.hexdigest()

    def finish_training(self) -> None:
        """Keep only the precision that labelling computes in."""
        self.module.requires_grad_(False).to(torch.bfloat16 if self.bfloat16 else torch.float32)

    def whole_words(self) -> list[str]:
        """Return the alphabetic pieces that can begin a word: a language's common words."""
        pieces = self.tokenizer.batch_decode([[i] for i in range(len(self.tokenizer))])
        marks_starts = any(piece.startswith(" ") for piece in pieces)
        return [
            piece.strip()
            for piece in pieces
            if piece.strip().isalpha() and piece.startswith(" ") == marks_starts
        ]

    def count_pieces(self, texts: Sequence[str]) -> list[int]:
        """Return each text's length as the encoder sees it, or 0 if it is blank."""
        pieces = self.tokenizer([f" {text}" for text in texts], verbose=False)["input_ids"]
        return [len(ids) if text.strip() else 0 for ids, text in zip(pieces, texts, strict=True)]

    def crop(self, texts: Sequence[str]) -> list[str]:
        """Cut texts down to the part that `score_texts` reads."""
        cropped = list(texts)
        for i, text in enumerate(texts):
            if len(text) > self._longest:
                pieces = self.tokenizer(
                    text, truncation=True, max_length=self._longest, return_offsets_mapping=True
                )
                cropped[i] = text[: max(end for _, end in pieces["offset_mapping"])] or text
        return cropped

    def score_texts(self, rows: Sequence[Sequence[str]], *, is_train: bool = False) -> Tensor:
        """Return the head's (rows, labels) logits. Each row is one text, or a pair of them."""
        batch = self._tokenize(rows, padding=True, return_tensors="pt")
        with self._running(is_train, DROPOUT):
            return self.module(**batch.to(self.module.device)).logits.float()

    def score_all(self, rows: Sequence[Sequence[str]]) -> numpy.ndarray:
        """Run `score_texts` on any number of rows, in batches of like length."""
        scores = numpy.zeros((len(rows), self.module.config.num_labels), "float32")
        sizes = list(map(len, self._tokenize(rows)["input_ids"]))
        # Few rows get small batches, or most of each would be padding.
        for indices in group_by_length(sizes, min(sum(sizes) // _LEAST_BATCHES, _LABELLING_PIECES)):
            scores[indices] = self.score_texts([rows[i] for i in indices]).cpu().numpy()
        return scores

    def score_tokens(self, tokens: TokenBatch, *, is_train: bool = False) -> Tensor:
        """Return the head's (tokens, labels) logits: those of each token's first piece."""
        inputs, rows = self._read_windows(tokens)
        with self._running(is_train, DROPOUT):
            logits = self.module(**inputs).logits.flatten(0, 1).float()
            return logits[as_index(rows[:, 0], logits)]

    def embed_words(self, words: list[str]) -> numpy.ndarray:
        """Read each word alone, and return its lowest, middle and top vectors side by side."""
        order = numpy.argsort(self.count_pieces(words), kind="stable")
        batches = tqdm(list(minibatch((words[i] for i in order), 256)), "Reading the vocabulary")
        return numpy.concatenate(list(map(self._embed_batch, batches)))[order.argsort()]

    @torch.no_grad()
    def _embed_batch(self, words: list[str]) -> numpy.ndarray:
        batch = self.tokenizer(
            [f" {word}" for word in words],
            padding=True,
            truncation=True,
            max_length=self._window,
            return_tensors="pt",
            return_special_tokens_mask=True,
        )
        batch = batch.to(self.module.device)
        is_word = (1 - batch.pop("special_tokens_mask"))[:, :, None]
        self._dropout_rate = 0.0
        states = self.module(**batch, output_hidden_states=True).hidden_states
        chosen = torch.cat([states[0], states[len(states) // 2], states[-1]], dim=2).float()
        return ((chosen * is_word).sum(1) / is_word.sum(1).clamp(min=1)).cpu().numpy()

    def _forward(self, model: Model, tokens: TokenBatch, is_train: bool) -> tuple[Ragged, Callable]:
        inputs, rows = self._read_windows(tokens)
        with self._running(is_train, model.attrs["dropout_rate"]):
            states = self.module(**inputs).last_hidden_state.flatten(0, 1).float()
            vectors = states[as_index(rows, states)].mean(1)

        def backprop(d_vectors: Array) -> list:
            vectors.backward(as_tensor(d_vectors))
            return []

        lengths = as_lengths(tokens.lengths, model)
        return Ragged(as_array(vectors, model), lengths), backprop

    def _tokenize(self, rows: Sequence[Sequence[str]], **options: Any) -> Any:
        sides = map(list, zip(*rows, strict=True))
        return self.tokenizer(*sides, truncation=True, max_length=self._longest, **options)

    def _read_windows(self, tokens: TokenBatch) -> tuple[dict[str, Tensor], numpy.ndarray]:
        """Return the model's inputs, and the rows of each token's first and last piece."""
        batch = self.tokenizer(
            # With a space before it, a first word has the pieces that it has elsewhere.
            [f" {text}" for text in tokens.texts],
            padding=True,
            truncation=True,
            max_length=self._window,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
            return_tensors="np",
        )
        rows = _piece_rows(tokens, batch["offset_mapping"] - 1, batch["overflow_to_sample_mapping"])
        device = self.module.device
        inputs = {
            name: torch.as_tensor(batch[name], device=device)
            for name in ("input_ids", "attention_mask")
        }
        return inputs, rows

    @contextmanager
    def _running(self, is_train: bool, dropout_rate: float) -> Iterator[None]:
        self._dropout_rate = dropout_rate if is_train else 0.0
        mixed = self.bfloat16 and self.module.dtype == torch.float32
        with (
            torch.set_grad_enabled(is_train),
            torch.autocast(self.module.device.type, torch.bfloat16, enabled=mixed),
        ):
            yield


def group_by_length(sizes: Sequence[float], total: int = _LABELLING_PIECES) -> Iterator[list[int]]:
    """Group the indices of like sizes other than 0, so that each group comes to about `total`."""
    batch: list[int] = []
    for i in sorted((i for i, size in enumerate(sizes) if size), key=sizes.__getitem__):
        batch.append(i)
        if len(batch) * sizes[i] >= total:
            yield batch
            batch = []
    if batch:
        yield batch


def plan_tuning(
    counts: Sequence[int], epochs: int, pieces: int = TRAINING_PIECES
) -> list[list[int]]:
    """Return the batches in which to tune on texts of so many pieces, leaving out those of 0."""
    rng, plan = random.Random(0), []
    for _ in range(epochs):
        # Lengths are blurred so that each epoch has other batches, with little padding still.
        sizes = [count and count + rng.random() * (1 + count // 20) for count in counts]
        batches = list(group_by_length(sizes, pieces))
        plan += rng.sample(batches, len(batches))
    return plan


def _piece_rows(
    tokens: TokenBatch, piece_offsets: numpy.ndarray, text_of_window: numpy.ndarray
) -> numpy.ndarray:
    """Return each token's first and last piece, as rows of the flat (windows, pieces) batch."""
    grid = numpy.arange(piece_offsets[:, :, 0].size).reshape(piece_offsets.shape[:2])
    found = []
    for i, offsets in enumerate(numpy.split(tokens.offsets, tokens.lengths.cumsum()[:-1])):
        ends, rows = piece_offsets[text_of_window == i, :, 1], grid[text_of_window == i]
        is_text = ends > 0  # As against padding and special pieces.
        is_text[0, 0] |= not is_text.any()
        pieces = ends[is_text].searchsorted(offsets - [0, 1], side="right")
        found.append(rows[is_text][pieces.clip(max=is_text.sum() - 1)])
    return numpy.concatenate(found)
