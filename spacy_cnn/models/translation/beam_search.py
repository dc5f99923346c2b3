"""Beam search over a `ConvS2S`, for a batch of sources at once."""

import torch
from thinc.api import Model
from torch import Tensor

from ...layers.bridge import as_tensor
from ...layers.conv_s2s import Memory, decode, encode, predict_symbols

UNKNOWN, START, END = range(3)
"""The first symbols of every vocabulary."""


class Decoder:
    """Takes one step in every beam. Each layer keeps its last few inputs, so none is recomputed."""

    def __init__(self, model: Model, sources: list[list[int]]) -> None:
        """Encode the sources. Each starts with one beam."""
        self.weights = {name: as_tensor(model.get_param(name)) for name in model.param_names}
        self.memory = encode(model, self.weights, sources)
        self._width = model.get_dim("width")
        shape = (len(sources), (model.attrs["window"] - 1) * self._width)
        self._pasts = [self.memory.keys.new_zeros(shape)] * model.attrs["decoder_depth"]

    def step(self, prefixes: Tensor) -> Tensor:
        """Return the logits that follow (beams, length) symbols, which are grouped by source."""
        beams, length = prefixes.shape
        slots = torch.arange(beams, device=prefixes.device)
        layout = (slots, beams // len(self.memory.keys))
        positions = torch.full_like(slots, length - 1)
        states = decode(
            self.weights, self.memory, prefixes[:, -1], positions, self._look_back, layout
        )
        return predict_symbols(self.weights, states)

    def keep(self, beams: Tensor, sources: Tensor) -> None:
        """Go on from these beams, which are of these sources."""
        self._pasts = [past.index_select(0, beams) for past in self._pasts]
        if len(sources) < len(self.memory.keys):
            self.memory = Memory(*(own.index_select(0, sources) for own in self.memory))

    def _look_back(self, layer: int, H: Tensor) -> Tensor:
        window = torch.cat([self._pasts[layer], H], 1)
        self._pasts[layer] = window[:, self._width :]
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
    limits = torch.tensor([2 * len(source) + 10 for source in sources], device=device)
    owners = torch.arange(len(sources), device=device)
    prefixes = torch.full((len(sources), 1), START, device=device)
    totals = torch.zeros(len(sources), 1, device=device)
    best: list[tuple[float, list[int]]] = [(-torch.inf, [])] * len(sources)
    while len(owners):
        length, beams = prefixes.shape[1], totals.shape[1]
        scores = decoder.step(prefixes).log_softmax(1)
        endings = totals + scores[:, END].view_as(totals)
        scores[:, : END + 1] = -torch.inf
        scores, symbols = scores.topk(min(width, scores.shape[1] - END - 1))
        options = (totals.view(-1, 1) + scores).view(len(owners), -1)
        totals, chosen = options.topk(min(width, options.shape[1]))
        firsts = torch.arange(len(owners), device=device) * beams
        is_done = limits[owners] < length
        if length > 1:
            ending, ender = endings.max(1)
            ended = (is_done | (ending >= totals[:, -1])).nonzero()[:, 0]
            found = prefixes[(firsts + ender)[ended], 1:].tolist()
            for owner, total, own in zip(
                owners[ended].tolist(), ending[ended].tolist(), found, strict=True
            ):
                best[owner] = max(best[owner], (total / length, own))
            leaders = torch.tensor([best[owner][0] for owner in owners.tolist()], device=device)
            is_done |= leaders >= totals[:, 0] / length
        going = (~is_done).nonzero()[:, 0]
        parents = (firsts[:, None] + chosen // scores.shape[1])[going].flatten()
        newest = symbols.view(len(owners), -1).gather(1, chosen)[going].view(-1, 1)
        prefixes = torch.cat([prefixes[parents], newest], 1)
        owners, totals = owners[going], totals[going]
        decoder.keep(parents, going)
    return [symbols for _, symbols in best]
