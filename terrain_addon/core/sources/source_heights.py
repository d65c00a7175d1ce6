"""A source's heights are cached on the lattice, since each dab asks for the same ground again."""

from collections import OrderedDict
from itertools import product

import numpy as np

from ..arrays import Floats, Ints
from ..lattice import CELLS, UNIT, Rect
from .source import HeightSource

_SIDE = CELLS + 3  # a tile holds all that one base chunk is meshed from: one sample past each side
_MOST_KEPT = 1600  # tiles
_AT_ONCE = 128  # tiles
_FEW_POINTS, _FEW_TILES = 2048, 9
_Y, _X = (axis.ravel() for axis in np.mgrid[-1 : _SIDE - 1, -1 : _SIDE - 1].astype(np.int32))

Tile = tuple[int, int]


class SourceHeights:
    """The heights are whole numbers of UNITs in float32. Those last used as grids are kept."""

    def __init__(self, source: HeightSource, voxel_size: float) -> None:
        self._source, self._size = source, np.float32(voxel_size)
        self._tiles: OrderedDict[Tile, Floats] = OrderedDict()

    def at(self, x: Ints, y: Ints) -> Floats:
        """Return the heights at 1-D sample coordinates, as a new array."""
        if self._tiles and 0 < len(x) <= _FEW_POINTS:
            x0, y0, _, _ = rect = int(x.min()), int(y.min()), int(x.max()), int(y.max())
            xs, ys = _tiles_over(rect)
            if len(xs) * len(ys) <= _FEW_TILES and self._tiles.keys() >= set(product(xs, ys)):
                return self._pieced(rect, xs, ys)[y - y0, x - x0]
        return self._computed(x, y)

    def grids(self, rects: list[Rect]) -> list[Floats]:
        """Return the heights over each rectangle, as a new [y, x] array."""
        covers = list(map(_tiles_over, rects))
        needed = dict.fromkeys(tile for cover in covers for tile in product(*cover))
        lacking = [tile for tile in needed if tile not in self._tiles]
        for first in range(0, len(lacking), _AT_ONCE):
            self._add_tiles(lacking[first : first + _AT_ONCE])
        for tile in needed:
            self._tiles.move_to_end(tile)
        grids = [self._pieced(r, *cover).copy() for r, cover in zip(rects, covers, strict=True)]
        while len(self._tiles) > _MOST_KEPT:
            self._tiles.popitem(last=False)
        return grids

    def _add_tiles(self, tiles: list[Tile]) -> None:
        """Compute tiles. They overlap by a sixth, so a solid block is computed in one piece."""
        corners = np.array(tiles, np.int32) * CELLS
        low, (wide, deep) = corners.min(axis=0), np.ptp(corners, axis=0) + _SIDE
        if int(wide) * int(deep) < len(tiles) * _SIDE**2:
            y, x = np.indices((deep, wide), np.int32).reshape(2, -1) + (low[::-1, None] - 1)
            block = self._computed(x, y).reshape(deep, wide)
            grids = [block[j : j + _SIDE, i : i + _SIDE] for i, j in (corners - low).tolist()]
        else:
            x, y = corners.T[:, :, None]
            heights = self._computed((x + _X).ravel(), (y + _Y).ravel())
            grids = list(heights.reshape(-1, _SIDE, _SIDE))
        self._tiles.update(zip(tiles, (grid.copy() for grid in grids), strict=True))

    def _pieced(self, rect: Rect, xs: range, ys: range) -> Floats:
        """Return the heights over `rect` from cached tiles. The result may be a view of one."""
        if len(xs) == len(ys) == 1:
            whole = self._tiles[xs[0], ys[0]]
        else:
            whole = np.empty((len(ys) * CELLS + 3, len(xs) * CELLS + 3), np.float32)
            for i, j in product(xs, ys):
                x, y = (i - xs[0]) * CELLS, (j - ys[0]) * CELLS
                whole[y : y + _SIDE, x : x + _SIDE] = self._tiles[i, j]
        x, y = xs[0] * CELLS - 1, ys[0] * CELLS - 1
        return whole[rect[1] - y : rect[3] - y + 1, rect[0] - x : rect[2] - x + 1]

    def _computed(self, x: Ints, y: Ints) -> Floats:
        size = self._size
        metres = self._source.heights(x.astype(np.float32) * size, y.astype(np.float32) * size)
        heights: Floats = np.rint(metres * (np.float32(UNIT) / size), dtype=np.float32)
        return heights


def _tiles_over(rect: Rect) -> tuple[range, range]:
    """Return the columns and the rows of the fewest tiles that hold `rect`."""
    x0, y0, x1, y1 = rect
    i, j = (x0 + 1) // CELLS, (y0 + 1) // CELLS
    return range(i, max(i, (x1 - 2) // CELLS) + 1), range(j, max(j, (y1 - 2) // CELLS) + 1)
