"""The coarse grids of heights on which lakes are flooded. Lengths are in voxels."""

import math
from collections.abc import Iterable

import numpy as np

from ..arrays import Floats, Ints
from ..box import Box
from ..field.field import Field
from ..lattice import CELLS, UNIT, Rect

_MOST_SAMPLES = 512  # along a side of a grid, unless its cells would be wider than a chunk
_MOST_KEPT = 32  # grids


class CoarseHeights:
    """The grids are kept, since their heights are most of the cost of flooding a lake again."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self._grids: dict[Rect, tuple[Ints, Ints, Floats]] = {}  # with NaN for an unknown height

    def over(self, window: Rect) -> tuple[Ints, Ints, Floats]:
        """Return the x and the y of a window's samples, and their [y, x] heights as a new array."""
        known = self._grids.pop(window, None)
        xs, ys, heights = self._grids[window] = known or _unknown(window)
        if len(self._grids) > _MOST_KEPT:
            del self._grids[next(iter(self._grids))]
        rows, columns = np.nonzero(np.isnan(heights))
        heights[rows, columns] = self.field.heights(xs[columns], ys[rows]) / np.float32(UNIT)
        return xs, ys, heights.copy()

    def forget(self, edits: Iterable[Box]) -> None:
        """Note that the ground has changed in these boxes."""
        for x0, y0, _, x1, y1, _ in edits:
            for xs, ys, heights in self._grids.values():
                (i0, i1), (j0, j1) = xs.searchsorted((x0, x1)), ys.searchsorted((y0, y1))
                heights[j0:j1, i0:i1] = np.nan


def _unknown(window: Rect) -> tuple[Ints, Ints, Floats]:
    x0, y0, x1, y1 = window
    stride = min(1 << (math.ceil(max(x1 - x0, y1 - y0) / _MOST_SAMPLES) - 1).bit_length(), CELLS)
    xs, ys = (
        np.arange(low // stride * stride, high + stride, stride).clip(low, high)
        for low, high in ((x0, x1), (y0, y1))
    )
    return xs, ys, np.full((len(ys), len(xs)), np.nan, np.float32)
