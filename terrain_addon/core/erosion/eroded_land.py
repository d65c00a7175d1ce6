"""The result of an erosion: an immutable value that gives ground at any point.

The result replaces the ground below it, rather than adding a difference to it. A difference laid on
other ground would dam every river. So when the ground below changes, it is eroded again.

Saved terrains lie on `heights_at` and `level_at`: see the rules in `sources.noise`.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array, Floats
from ..errors import KarstError
from ..sources.noise import gradient_noise, in_blocks, smoothstep
from .close_detail import invented, surface
from .sample_grid import Bounds, SampleGrid, interpolated

MAP_NAMES = ("level", "flow", "wear", "sediment")
_MAP_CELLS = 1024  # at most, along a side of the maps
_WARP = 0.25  # cells by which a point is pushed about, so that no line of the grid shows
_FADE = (2.0, 10.0)  # cells past the grid's rim, between which the erosion fades out


def map_stride(grid: SampleGrid) -> int:
    """How many cells of the heights make one cell of the maps."""
    return math.ceil((max(grid.shape) - 1) / _MAP_CELLS)


@dataclass(frozen=True, eq=False)
class ErodedLand:
    """Eroded ground in metres. Its methods take points as 1-D float32 x and y."""

    grid: SampleGrid
    heights: Floats  # float32 (rows, columns), south row first; whole multiples of `height_step`
    height_step: float  # a power of two, in metres
    maps: Mapping[str, Array]  # uint8 at every `map_stride`th sample, one for each of MAP_NAMES
    swallow_holes: Floats  # float32 (n, 2): the x and y at which streams sink
    seed: int  # of the invented detail
    gullies: float  # the depth of the invented gullies, in cells
    rubble: float  # 0 to 1: the height of the invented rubble

    def __post_init__(self) -> None:
        for array in (self.heights, self.swallow_holes, *self.maps.values()):
            array.flags.writeable = False

    @classmethod
    def rounded(
        cls, grid: SampleGrid, heights: Floats, maps: Mapping[str, Array], **rest: Any
    ) -> "ErodedLand":
        """Land with `heights` rounded to about a thousandth of a cell, so that it packs well."""
        finest = max(grid.cell / 2048, float(np.abs(heights).max()) / 2**23)
        step = 2.0 ** math.ceil(math.log2(finest))
        return cls(
            grid,
            np.rint(heights / step).astype(np.int32).astype(np.float32) * step,
            step,
            maps,
            **rest,
        )

    def heights_at(self, x: Floats, y: Floats) -> Floats:
        """The float32 heights of the eroded ground."""
        return in_blocks(lambda u, v: self._height(*self._place(u, v)), x, y)

    def level_at(self, x: Floats, y: Floats) -> Floats:
        """The share of the ground below that is replaced. It is zero well outside the grid."""
        return in_blocks(lambda u, v: self._level(*self._place(u, v)), x, y)

    def map_at(self, name: str, x: Floats, y: Floats) -> Floats:
        """The "flow", "wear" or "sediment" at each point, from 0 to 1."""
        if name not in MAP_NAMES[1:]:
            raise KarstError(f"Unknown erosion map {name!r}: use {', '.join(MAP_NAMES[1:])}")
        column, row = self._place(x, y)
        return self._map(name, column, row)

    def height_range(self) -> tuple[float, float]:
        """Bounds that `heights_at` does not pass."""
        low, high = float(self.heights.min()), float(self.heights.max())
        # A cubic overshoots by less than the largest rise between samples.
        rise = max(float(np.abs(np.diff(self.heights, axis=axis)).max()) for axis in (0, 1))
        margin = rise + 0.5 * self.grid.cell
        return low - margin, high + margin

    def reach(self) -> Bounds:
        """The bounds outside which the level is zero."""
        return self._bounds(_FADE[1] + 1)

    def covers(self, bounds: Bounds) -> bool:
        """Whether the level is 1 all over `bounds`, as far as that is known without looking."""
        west, south, east, north = self._bounds(_FADE[0] - 0.1)
        is_inside = west <= bounds[0] and south <= bounds[1]
        return self._is_whole and is_inside and bounds[2] <= east and bounds[3] <= north

    def _bounds(self, cells: float) -> Bounds:
        grid, margin = self.grid, cells * self.grid.cell
        east = grid.west + (grid.columns - 1) * grid.cell
        north = grid.south + (grid.rows - 1) * grid.cell
        return grid.west - margin, grid.south - margin, east + margin, north + margin

    @cached_property
    def _padded(self) -> Floats:
        return np.pad(self.heights, 1, "reflect", reflect_type="odd")

    @cached_property
    def _is_whole(self) -> bool:
        return bool(self.maps["level"].min() == 255)

    def _place(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Each point's fractional column and row."""
        grid = self.grid
        column = (np.asarray(x, np.float32) - grid.west) / grid.cell
        row = (np.asarray(y, np.float32) - grid.south) / grid.cell
        return column, row

    def _map(self, name: str, column: Floats, row: Floats) -> Floats:
        stride = map_stride(self.grid)
        return interpolated(self.maps[name], column / stride, row / stride) / 255

    def _level(self, column: Floats, row: Floats) -> Floats:
        rows, columns = self.grid.shape
        past = np.maximum(
            np.maximum(-column, column - (columns - 1)), np.maximum(-row, row - (rows - 1))
        )
        level = 1 - smoothstep(past, *_FADE)
        return level if self._is_whole else level * self._map("level", column, row)

    def _height(self, column: Floats, row: Floats) -> Floats:
        cell, seed = self.grid.cell, self.seed
        u, v = column * 0.29 + row * 0.17, row * 0.29 - column * 0.17
        height, east, north = surface(
            self._padded,
            column + gradient_noise(u, v, seed + 4) * _WARP,
            row + gradient_noise(u, v, seed + 5) * _WARP,
        )
        gullies = (1 - self._map("sediment", column, row)) * self.gullies
        slope = east / cell, north / cell
        return height + invented(column, row, slope, seed, gullies, self.rubble) * cell
