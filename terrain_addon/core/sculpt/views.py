"""Ways for a brush to read a field."""

from collections.abc import Collection, Iterator

import numpy as np

from ..arrays import Floats
from ..field.box import Box
from ..field.channels import Channel
from ..field.edits import Edits
from ..field.field import Field
from ..field.grid import Grid
from ..lattice import CELLS, Rect, square


class _Stack(Edits):
    def __init__(self, voxel_size: float, stack: list[dict[Channel, Grid]]) -> None:
        super().__init__(voxel_size)
        self._stack = stack

    def shown(self) -> Iterator[dict[Channel, Grid]]:
        return iter(self._stack)


class _View(Field):
    """The same landscape, with its cache, under other edits. It is only to be read."""

    def __init__(self, field: Field, stack: list[dict[Channel, Grid]]) -> None:
        self.lattice, self.source, self._grids = field.lattice, field.source, field._grids
        self.edits = _Stack(field.lattice.voxel_size, stack)
        self._owner = field
        self._cached = 0  # the owner counts, and evicts

    def _cache(self, rects: list[Rect]) -> None:
        self._owner._cache(rects)


def frozen(field: Field) -> Field:
    """The field as it is now, whatever is done to it later. The bricks are shared."""
    shown = field.edits.shown()
    return _View(field, [{key: grid.copy() for key, grid in grids.items()} for grids in shown])


def without(field: Field, omitted: Collection[Grid | None]) -> Field:
    """The field as if some of its shown grids were empty."""
    shown = field.edits.shown()
    return _View(field, [{k: g for k, g in grids.items() if g not in omitted} for grids in shown])


def heights_over(field: Field, box: Box) -> Floats:
    """The [y, x] height grid of a box, from those of whole chunks, which the field has cached."""
    flat = Box.over(box.rect)
    x0, y0, x1, y1 = (at // CELLS for at in box.rect)
    chunks = [square((0, x, y)) for y in range(y0, y1 + 1) for x in range(x0, x1 + 1)]
    tiles = [Box.over(Box.over(chunk).reach) for chunk in chunks]
    heights = np.empty(flat.shape, np.float32)
    for tile, grid in zip(tiles, field.height_grids([t.rect for t in tiles]), strict=True):
        if part := tile.overlap(flat):
            heights[part.within(flat)] = grid[None][part.within(tile)]
    return heights.reshape(flat.shape[1:])


def unedited(field: Field) -> Field:
    return _View(field, [])
