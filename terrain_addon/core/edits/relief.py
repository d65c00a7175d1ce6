"""A relief is a layer's change to the ground's height that is too wide to keep as bricks."""

from collections.abc import Callable
from typing import Protocol
from weakref import WeakValueDictionary

import numpy as np

from ..arrays import Floats, Ints
from ..box import Box
from ..lattice import Rect
from ..sources.source_heights import SourceHeights

Bounds = tuple[float, float, float, float]
"""West, south, east and north in the root's space."""

MODES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "ADD": np.add,
    "HIGHEST": np.maximum,
    "LOWEST": np.minimum,
    "REPLACE": lambda below, own: own,
}
"""From the heights below and a relief's own to the ground that it wants."""

_FAR = 1 << 17  # voxels, which is well past the rim of any world


class Relief(Protocol):
    """An immutable value in the root's units, whose points are 1-D float32 x and y.

    A point's values must be bit-identical whatever else is in the batch, as a `HeightSource`'s are.
    """

    @property
    def digest(self) -> str:
        """A hash of all that its values depend on."""

    @property
    def mode(self) -> str:
        """One of `MODES`."""

    @property
    def is_preview(self) -> bool:
        """Whether it is a quick stand-in for a finer one."""

    def reach(self) -> Bounds:
        """Return bounds outside which its weights are zero."""

    def covers(self, bounds: Bounds) -> bool:
        """Say whether its weights are known to be exactly 1 all over `bounds`."""

    def heights(self, x: Floats, y: Floats) -> Floats:
        """Return its own finite float32 heights."""

    def height_range(self) -> tuple[float, float]:
        """Return bounds that its own heights do not pass within its reach."""

    def weights(self, x: Floats, y: Floats) -> Floats:
        """Return how far the ground goes to what the relief wants, from 0 to 1."""

    def map_at(self, name: str, x: Floats, y: Floats) -> Floats | None:
        """Return one of erosion's maps from 0 to 1, or None if the relief has none."""


class _CachedWeights(SourceHeights):
    def __init__(self, relief: Relief, voxel_size: float) -> None:
        super().__init__(relief, voxel_size)
        self._relief = relief

    def _computed(self, x: Ints, y: Ints) -> Floats:
        size = self._size
        return self._relief.weights(x.astype(np.float32) * size, y.astype(np.float32) * size)


class ShownRelief:
    """A relief on the terrain's lattice. It keeps the samples that were last used as grids."""

    def __init__(self, relief: Relief, voxel_size: float) -> None:
        self.relief, self._voxel_size = relief, voxel_size
        self.heights = SourceHeights(relief, voxel_size)
        self._weights = _CachedWeights(relief, voxel_size)
        x0, y0, x1, y1 = (int(min(max(at / voxel_size, -_FAR), _FAR)) for at in relief.reach())
        self.rect: Rect = x0 - 1, y0 - 1, x1 + 1, y1 + 1

    def replaces(self, rect: Rect, strength: float) -> bool:
        """Say whether the heights below have no part in the result anywhere in `rect`."""
        if strength != 1 or self.relief.mode != "REPLACE":
            return False
        west, south, east, north = (at * self._voxel_size for at in rect)
        return self.relief.covers((west, south, east, north))

    def applied(self, heights: Floats, x: Ints, y: Ints, strength: float) -> Floats:
        """Return what becomes of heights in UNITs at 1-D sample coordinates, as a new array."""
        x0, y0, x1, y1 = self.rect
        near, heights = (x0 <= x) & (x <= x1) & (y0 <= y) & (y <= y1), heights.copy()
        if near.any():
            x, y = x[near], y[near]
            weights = self._weights.at(x, y) * np.float32(strength)
            heights[near] = self._blended(heights[near], self.heights.at(x, y), weights)
        return heights

    def apply_over(self, heights: Floats, rect: Rect, strength: float) -> None:
        """Do as `applied` to a [y, x] grid over `rect`, in place."""
        if part := Box.over(rect).overlap(Box.over(self.rect)):
            view = heights[part.within(Box.over(rect))[1:]]
            weights = self._weights.grids([part.rect])[0] * np.float32(strength)
            view[:] = self._blended(view, self.heights.grids([part.rect])[0], weights)

    def _blended(self, below: Floats, own: Floats, weights: Floats) -> Floats:
        wanted = MODES[self.relief.mode](below, own)
        return np.where(weights == 1, wanted, below + np.rint((wanted - below) * weights))


# A value holds its relief, so no other can get that id while the entry lasts.
_shown: WeakValueDictionary[tuple[int, float], ShownRelief] = WeakValueDictionary()


def shown_relief(relief: Relief, voxel_size: float) -> ShownRelief:
    """Return a relief on a lattice. Stacks share it, so that a replay finds its samples kept."""
    return _shown.setdefault((id(relief), voxel_size), ShownRelief(relief, voxel_size))
