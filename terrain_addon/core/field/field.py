"""The field: a height source, the height layers on it, and the volumetric edits in it."""

import hashlib
from collections import OrderedDict

import numpy as np

from ..arrays import Floats, Ints
from ..errors import KarstError
from ..lattice import MAX_HEIGHT, UNIT, Lattice, Rect, nodes_touching, square
from .box import Box
from .channels import HIGH, LEVEL, LIFT, LOW, OFFSET, WHOLE
from .edits import Edits
from .source import HeightSource

_VOLUME_STEPS = ((OFFSET, np.add), (LOW, np.maximum), (HIGH, np.minimum))
_CACHED_HEIGHTS = 2_000_000
_HEIGHT_LIMIT = (MAX_HEIGHT - 1) * UNIT


class Field:
    """Samples at whole voxel coordinates: whole numbers of UNITs in float32, negative in rock.

    Zero counts as air. Every method gives the same bits for the same sample.
    """

    def __init__(self, lattice: Lattice, source: HeightSource, edits: Edits | None = None) -> None:
        reach = max(map(abs, source.height_range()))
        if not reach <= MAX_HEIGHT * lattice.voxel_size:
            raise KarstError(
                f"The ground reaches {reach:,.0f} m from the root, and the limit is {MAX_HEIGHT:,} "
                f"voxels ({MAX_HEIGHT * lattice.voxel_size:,.0f} m). Use larger voxels"
            )
        self.lattice = lattice
        self.source = source
        self.edits = edits or Edits(lattice.voxel_size)
        self._grids: OrderedDict[Rect, Floats] = OrderedDict()
        self._cached = 0

    def heights(self, x: Ints, y: Ints) -> Floats:
        """The ground's height before volumetric edits, in UNITs, at 1-D sample coordinates."""
        heights = self._source_heights(x, y)
        for grids in self.edits.shown():
            if level := grids.get(LEVEL):
                heights = _levelled(heights, level.gather(x, y))
            if lift := grids.get(LIFT):
                heights += lift.gather(x, y)
        return _bounded(heights)

    def height_grids(self, rects: list[Rect]) -> list[Floats]:
        """`heights` at every sample of each rectangle, as new [y, x] arrays."""
        self._cache([rect for rect in dict.fromkeys(rects) if rect not in self._grids])
        results = []
        for rect in rects:
            self._grids.move_to_end(rect)
            heights, box = self._grids[rect][None].copy(), Box.over(rect)
            for grids in self.edits.shown():
                if level := grids.get(LEVEL):
                    for where, part in level.parts_in(box):
                        heights[where] = _levelled(heights[where], part)
                if lift := grids.get(LIFT):
                    for where, part in lift.parts_in(box):
                        heights[where] += part
            results.append(_bounded(heights[0]))
        while self._cached > _CACHED_HEIGHTS:
            self._cached -= self._grids.popitem(last=False)[1].size
        return results

    def samples(self, box: Box, heights: Floats | None = None, out: Floats | None = None) -> Floats:
        """The field over `box`. Pass the box's height grid if you have it."""
        if heights is None:
            (heights,) = self.height_grids([box.rect])
        levels = np.arange(box.z0 * UNIT, box.z1 * UNIT, UNIT, dtype=np.float32)
        values: Floats = np.subtract(levels[:, None, None], heights, out=out)
        for grids in self.edits.shown():
            for channel, apply in _VOLUME_STEPS:
                if grid := grids.get(channel):
                    for where, part in grid.parts_in(box):
                        view = values[where]
                        apply(view, part, out=view)
        return values

    def at(self, x: Ints, y: Ints, z: Ints) -> Floats:
        """The field at scattered samples, given as 1-D arrays."""
        values: Floats = (z * UNIT).astype(np.float32) - self.heights(x, y)
        for grids in self.edits.shown():
            for channel, apply in _VOLUME_STEPS:
                if grid := grids.get(channel):
                    apply(values, grid.gather(x, y, z), out=values)
        return values

    def edited_spans(self, rect: Rect) -> list[tuple[int, int]]:
        """The first and last z of each brick of volumetric edits over `rect`."""
        return [
            (brick.box.z0, brick.box.z1 - 1)
            for grids in self.edits.shown()
            for channel, _ in _VOLUME_STEPS
            if (grid := grids.get(channel))
            for brick in grid.bricks_over(rect)
        ]

    def fingerprint(self, rect: Rect) -> str:
        """A digest of every edit that bears on the meshes in `rect`. It leaves out the source."""
        digest = hashlib.blake2b(digest_size=16)
        for grids in self.edits.shown():
            for channel in sorted(grids, key=lambda channel: channel.name):
                bricks = grids[channel].bricks_over(Box.over(rect).reach)
                for brick in sorted(bricks, key=lambda brick: brick.box):
                    digest.update(channel.name.encode() + brick.pack())
        return digest.hexdigest()

    def _source_heights(self, x: Ints, y: Ints) -> Floats:
        size = np.float32(self.lattice.voxel_size)
        metres = self.source.heights(x.astype(np.float32) * size, y.astype(np.float32) * size)
        heights: Floats = np.rint(metres * (np.float32(UNIT) / size), dtype=np.float32)
        return heights

    def _cache(self, rects: list[Rect]) -> None:
        lacking = []
        for rect in rects:
            if (grid := self._pieced(rect)) is None:
                lacking.append(rect)
            else:
                self._grids[rect] = grid
                self._cached += grid.size
        if not lacking:
            return
        columns = [np.meshgrid(*(a.ravel() for a in Box.over(r).axes()[:2])) for r in lacking]
        x, y = (np.concatenate([pair[axis].ravel() for pair in columns]) for axis in (0, 1))
        heights, start = self._source_heights(x, y), 0
        for rect, (grid, _) in zip(lacking, columns, strict=True):
            self._grids[rect] = heights[start : start + grid.size].reshape(grid.shape).copy()
            start += grid.size
        self._cached += start

    def _pieced(self, rect: Rect) -> Floats | None:
        """The source's heights from the grids that meshing left, if they cover `rect`."""
        box, (x0, y0, x1, y1) = Box.over(rect), rect
        grid = np.empty(box.shape, np.float32)
        # Those grids reach one sample past their chunks.
        inner = (x0 + 2, y0 + 2, x1 - 2, y1 - 2) if min(box.shape[1:]) > 4 else rect
        for node in nodes_touching(inner, 0):
            reach = Box.over(square(node)).reach
            if reach not in self._grids:
                return None
            if windows := box.shared(Box.over(reach)):
                grid[windows[0]] = self._grids[reach][None][windows[1]]
        return grid.reshape(box.shape[1:])


def _levelled(heights: Floats, level: Floats) -> Floats:
    levelled: Floats = np.rint(heights * (1 - level * np.float32(1 / WHOLE)), dtype=np.float32)
    return levelled


def _bounded(heights: Floats) -> Floats:
    np.minimum(heights, _HEIGHT_LIMIT, out=heights)
    np.maximum(heights, -_HEIGHT_LIMIT, out=heights)
    return heights
