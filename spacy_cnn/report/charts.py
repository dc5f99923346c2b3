"""A trend as the paths of an SVG, which `scripts/charts.js` redraws under a filter."""

from typing import NamedTuple

import numpy

from .periods import THIN


class Bars(NamedTuple):
    """A bar for each period, in a box that is 1 wide for each and 100 high."""

    solid: str
    faint: str
    """Those of periods with few reviews."""
    top: float
    """The share at the top of the box."""


def draw_bars(counts: numpy.ndarray, totals: numpy.ndarray) -> Bars:
    """Draw the share that each count is of its total."""
    shares, is_solid = counts / numpy.maximum(totals, 1), totals >= min(THIN, totals.max() / 3)
    top = float(shares[is_solid].max(initial=0) or shares.max(initial=0))

    def draw(is_drawn: numpy.ndarray) -> str:
        heights = numpy.ceil(numpy.minimum(100 * shares / (top or 1) - 1e-6, 100))
        places = numpy.flatnonzero(is_drawn & (counts > 0))
        return "".join(f"M{i}.1 100v-{heights[i]:.0f}h.8V100" for i in places)

    return Bars(draw(is_solid), draw(~is_solid), top)
