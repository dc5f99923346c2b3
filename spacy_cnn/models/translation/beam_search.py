"""Beam search over a `ConvS2S`, for a batch of sources at once."""

from typing import NamedTuple

import torch
from thinc.api import Model
from torch import Tensor

from ...layers.bridge import as_tensor
from ...layers.conv_s2s import Layout, Memory, decode, encode, predict_symbols

UNKNOWN, START, END = range(3)
"""The first symbols of every vocabulary."""


class _Hypothesis(NamedTuple):
    """A finished target, and its mean log-probability."""

    score: float
    symbols: list[int]


class Decoder:
    """Takes one step in every beam. Each layer keeps its last few inputs, so none is recomputed."""

    def __init__(self, model: Model, sources: list[list[int]]) -> None:
        """Encode the sources. Each starts with one beam."""
        self.weights = {name: as_tensor(model.get_param(name)) for name in model.param_names}
        self.memory = encode(model, self.weights, sources)
        self._width = model.get_dim("width")
        shape = (len(sources), (model.attrs["window"] - 1) * self._width)
        self._recent_inputs = [self.memory.keys.new_zeros(shape)] * model.attrs["decoder_depth"]

    def step(self, prefixes: Tensor) -> Tensor:
        """Return the logits that follow (beams, length) symbols, which are grouped by source."""
        beams, length = prefixes.shape
        rows = torch.arange(beams, device=prefixes.device)
        layout = Layout(rows, beams // len(self.memory.keys))
        positions = torch.full_like(rows, length - 1)
        states = decode(
            self.weights, self.memory, prefixes[:, -1], positions, self._look_back, layout
        )
        return predict_symbols(self.weights, states)

    def keep(self, beams: Tensor, sources: Tensor) -> None:
        """Keep only the given beams and sources, by index, for the next step."""
        self._recent_inputs = [inputs.index_select(0, beams) for inputs in self._recent_inputs]
        if len(sources) < len(self.memory.keys):
            self.memory = Memory(*(tensor.index_select(0, sources) for tensor in self.memory))

    def _look_back(self, layer: int, H: Tensor) -> Tensor:
        window = torch.cat([self._recent_inputs[layer], H], 1)
        self._recent_inputs[layer] = window[:, self._width :]
        return window


@torch.inference_mode()
def search(
    model: Model, sources: list[list[int]], width: int, make_decoder: type[Decoder] = Decoder
) -> list[list[int]]:
    """Return each source's target with the best mean log-probability that `width` beams find.

    A target has at least one symbol, and at most twice its source's and ten more. A source is done
    once the best of its beams has ended, so its result does not depend on its batch.
    """
    decoder = make_decoder(model, sources)
    device = decoder.memory.keys.device
    max_lengths = torch.tensor([2 * len(source) + 10 for source in sources], device=device)
    active = torch.arange(len(sources), device=device)  # The sources that are not done.
    prefixes = torch.full((len(sources), 1), START, device=device)
    totals = torch.zeros(len(sources), 1, device=device)  # (active, beams) log-probabilities.
    best = [_Hypothesis(-torch.inf, [])] * len(sources)
    while len(active):
        length, beams = prefixes.shape[1], totals.shape[1]
        first_beams = torch.arange(len(active), device=device) * beams
        scores = decoder.step(prefixes).log_softmax(1)
        totals_if_ended = totals + scores[:, END].view_as(totals)

        # Extend each beam by its best ordinary symbols, and keep each source's best extensions.
        scores[:, : END + 1] = -torch.inf
        scores, symbols = scores.topk(min(width, scores.shape[1] - END - 1))
        extensions = (totals.view(-1, 1) + scores).view(len(active), -1)
        totals, chosen = extensions.topk(min(width, extensions.shape[1]))

        # A beam ends here if that scores as well as the worst extension that is kept.
        is_done = max_lengths[active] < length
        if length > 1:
            end_totals, end_beams = totals_if_ended.max(1)
            ended = (is_done | (end_totals >= totals[:, -1])).nonzero()[:, 0]
            targets = prefixes[(first_beams + end_beams)[ended], 1:].tolist()
            for source, total, target in zip(
                active[ended].tolist(), end_totals[ended].tolist(), targets, strict=True
            ):
                best[source] = max(best[source], _Hypothesis(total / length, target))
            best_scores = torch.tensor([best[i].score for i in active.tolist()], device=device)
            is_done |= best_scores >= totals[:, 0] / length

        remaining = (~is_done).nonzero()[:, 0]
        parents = (first_beams[:, None] + chosen // scores.shape[1])[remaining].flatten()
        newest = symbols.view(len(active), -1).gather(1, chosen)[remaining].view(-1, 1)
        prefixes = torch.cat([prefixes[parents], newest], 1)
        active, totals = active[remaining], totals[remaining]
        decoder.keep(parents, remaining)
    return [hypothesis.symbols for hypothesis in best]
