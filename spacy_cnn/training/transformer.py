"""A Hugging Face encoder in the place of a `tok2vec`, so that a teacher can use our own heads."""

import hashlib
from collections.abc import Callable

import numpy
import torch
from spacy.tokens import Doc
from spacy.util import minibatch
from thinc.api import Model
from thinc.types import Floats2d
from thinc.util import get_torch_default_device
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from ..layers.bridge import as_array, as_index, as_tensor
from ..layers.kernels import dropout

_PIECES_AT_ONCE = 256  # A longer doc is read in several windows.


class Transformer:
    """Gives each token the mean of its first and last word piece's vectors."""

    def __init__(self, name: str, *, bfloat16: bool) -> None:
        """Load a model by its name or folder, and freeze its embeddings and lowest third."""
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.tokenizer.padding_side = "right"
        self.module = AutoModel.from_pretrained(name, dtype=torch.float32, use_safetensors=True)
        self.module.to(get_torch_default_device()).eval()
        self.bfloat16 = bfloat16
        self._dropout_rate = 0.0
        depth = self.module.config.num_hidden_layers
        for path, parameter in self.module.named_parameters():
            layer = next((int(part) for part in path.split(".") if part.isdigit()), -1)
            parameter.requires_grad_(layer >= depth // 3)
        for part in self.module.modules():
            if isinstance(part, torch.nn.Dropout):  # Ours is several times cheaper on a CPU.
                part.register_forward_hook(
                    lambda _module, _inputs, X: dropout(X, self._dropout_rate)
                )

    def as_tok2vec(self) -> Model[list[Doc], list[Floats2d]]:
        """Wrap the encoder for Thinc. Its gradients gather on the torch parameters."""
        dims = {"nO": self.module.config.hidden_size}
        return Model("transformer", self._forward, dims=dims, attrs={"dropout_rate": 0.0})

    def parameters(self) -> list[torch.nn.Parameter]:
        """Return the parameters that training changes."""
        return [parameter for parameter in self.module.parameters() if parameter.requires_grad]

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

    def count_pieces(self, texts: list[str]) -> list[int]:
        """Return each text's length as the encoder sees it. Batching by it saves padding."""
        return list(
            map(len, self.tokenizer([f" {text}" for text in texts], verbose=False)["input_ids"])
        )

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
            return_tensors="pt",
            return_special_tokens_mask=True,
        )
        batch = batch.to(self.module.device)
        is_word = (1 - batch.pop("special_tokens_mask"))[:, :, None]
        self._dropout_rate = 0.0
        states = self.module(**batch, output_hidden_states=True).hidden_states
        chosen = torch.cat([states[0], states[len(states) // 2], states[-1]], dim=2).float()
        return ((chosen * is_word).sum(1) / is_word.sum(1).clamp(min=1)).cpu().numpy()

    def _forward(
        self, model: Model, docs: list[Doc], is_train: bool
    ) -> tuple[list[Floats2d], Callable]:
        batch = self.tokenizer(
            [
                f" {doc.text}" for doc in docs
            ],  # So that a first word has the pieces it has elsewhere.
            padding=True,
            truncation=True,
            max_length=_PIECES_AT_ONCE,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
            return_tensors="np",
        )
        rows = _piece_rows(docs, batch["offset_mapping"] - 1, batch["overflow_to_sample_mapping"])
        device = self.module.device
        inputs = {
            name: torch.as_tensor(batch[name], device=device)
            for name in ("input_ids", "attention_mask")
        }
        self._dropout_rate = model.attrs["dropout_rate"] if is_train else 0.0
        mixed = self.bfloat16 and self.module.dtype == torch.float32
        with (
            torch.set_grad_enabled(is_train),
            torch.autocast(device.type, torch.bfloat16, enabled=mixed),
        ):
            states = self.module(**inputs).last_hidden_state.flatten(0, 1).float()
            vectors = states[as_index(rows, states)].mean(1)

        def backprop(d_vectors: list[Floats2d]) -> list[Doc]:
            vectors.backward(torch.cat([as_tensor(d_vector) for d_vector in d_vectors]))
            return []

        return [as_array(own, model) for own in vectors.split([len(doc) for doc in docs])], backprop


def _piece_rows(docs: list[Doc], offsets: numpy.ndarray, owners: numpy.ndarray) -> numpy.ndarray:
    """Return each token's first and last piece, as rows of the flat (windows, pieces) batch."""
    grid = numpy.arange(offsets[:, :, 0].size).reshape(offsets.shape[:2])
    rows = []
    for i, doc in enumerate(docs):
        ends, own = offsets[owners == i, :, 1], grid[owners == i]
        own, ends = (
            (own[ends > 0], ends[ends > 0]) if (ends > 0).any() else (own[0, :1], ends[0, :1])
        )
        starts, sizes = doc.to_array(["IDX", "LENGTH"]).astype("int64").reshape(-1, 2).T
        pieces = ends.searchsorted(numpy.stack([starts, starts + sizes - 1], axis=1), side="right")
        rows.append(own[pieces.clip(max=len(own) - 1)])
    return numpy.concatenate(rows)
