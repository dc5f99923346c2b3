"""Learning the student's word vectors as a function of what is known of each word.

A table that is trained directly learns nothing about a word that the training text lacks, such as
the terms of another trade. So a row is here the sum of a small network's output, which all words
share, and a correction that the word learns alone. The sums are written into the table at the end,
and prediction costs no more.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy
import torch
from thinc.api import Model
from torch import Tensor, nn

from ..layers.bridge import as_array, as_index, as_tensor
from ..models.aspects.architecture import get_batch_type
from ..models.aspects.text_encoder import prepare_words
from ..models.embedding.word_lookup import find_vocabulary_rows, set_vocabulary
from ..text.token_batches import TextWords
from .vocabulary import Vocabulary

_HIDDEN_WIDTH = 192
_RARE_COUNT = 100  # A word that is this common loses its correction half as often as the rarest.
_RARE_DROPOUT = 0.6


class WordMap(nn.Module):
    """Maps words' features to rows. Until `write_table`, the table holds only the corrections."""

    start_rows: Tensor
    features: Tensor
    drop_rates: Tensor

    def __init__(self, model: Model, vocabulary: Vocabulary) -> None:
        """Start from the teacher's vectors, and give each word in the text a correction of 0."""
        super().__init__()
        self.model, self.words = model, vocabulary.words
        self.lookup = model.get_ref("tok2vec").get_ref("embed")
        rates = _RARE_DROPOUT * _RARE_COUNT / (_RARE_COUNT + vocabulary.counts)
        arrays = {"start_rows": vocabulary.rows, "features": vocabulary.features}
        for name, array in {**arrays, "drop_rates": rates}.items():
            self.register_buffer(name, torch.from_numpy(array.astype("float32")))
        inputs, width = self.features.shape[1], self.start_rows.shape[1]
        self.direct = nn.Linear(inputs, width, bias=False)
        self.hidden = nn.Linear(inputs, _HIDDEN_WIDTH)
        self.output = nn.Linear(_HIDDEN_WIDTH, width, bias=False)
        nn.init.zeros_(self.direct.weight)
        nn.init.zeros_(self.output.weight)
        seen = numpy.count_nonzero(vocabulary.counts)
        set_vocabulary(self.lookup, self.words[:seen], numpy.zeros((seen, width), "float32"))

    def forward(self, numbers: Tensor) -> Tensor:
        """Return the shared part of the numbered words' rows."""
        X = self.features[numbers]
        return self.start_rows[numbers] + self.direct(X) + self.output(self.hidden(X).relu())

    @contextmanager
    def applied(self, words: Sequence[str]) -> Iterator[None]:
        """Complete the rows of a batch's words, and then pass their gradient to the map."""
        table = self.lookup.layers[0]
        E, dE = as_tensor(table.get_param("E")), as_tensor(table.get_grad("E"))
        if get_batch_type(self.model) is TextWords:
            strings, fold = prepare_words(self.lookup, list(words))
            forms = list(map(fold, set(strings)))
        else:
            forms = list(set(words))
        numbers = as_index(find_vocabulary_rows(self.lookup, forms), E)
        rows = numbers + self.lookup.attrs["rows"]
        corrections, shared = E[rows], self(numbers)
        is_kept = (torch.rand(len(rows), device=E.device) >= self.drop_rates[numbers])[:, None]
        E[rows] = shared.detach() + corrections * is_kept
        yield
        shared.backward(dE[rows])
        dE[rows] *= is_kept
        E[rows] = corrections

    @torch.no_grad()
    def write_table(self) -> None:
        """Give every word its complete row, whether or not it was in the training text."""
        corrections = as_tensor(self.lookup.layers[0].get_param("E"))[self.lookup.attrs["rows"] :]
        rows = self(torch.arange(len(self.words), device=corrections.device))
        rows[: len(corrections)] += corrections
        set_vocabulary(self.lookup, self.words, as_array(rows, self.lookup))
