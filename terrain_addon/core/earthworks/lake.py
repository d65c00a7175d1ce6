"""A lake or a sea: level water that fills what is connected to one point. It changes no ground."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Bools, Floats, Ints
from ..erosion.routing import route
from ..errors import KarstError
from ..generators.making import shape_digest
from ..generators.shape import Part, Skeleton, Surroundings
from ..lattice import MAX_HEIGHT, Lattice
from .centreline import columns_around
from .flooding import Cavern, Flood, Shore
from .water_mesh import WaterMesh, cells_with, grid_mesh, single_cells, welded

_LARGEST_QUAD = 16  # cells
_EVEN = 0.5  # a quad's depth may vary by this share of the least


class LakeSettings(NamedTuple):
    """A lake's settings, under the names that its link has."""

    is_sea: bool = False  # the water is meant to reach the world's rim


class Spill(NamedTuple):
    """Where water leaves a basin, in voxels. Up to the height of `point`, the basin holds it."""

    point: tuple[float, float, float]
    is_through_cave: bool


class Lake:
    """A `Shape` without bricks. Its water is found on the finished ground, by `flooding.flood`."""

    skeleton: Skeleton | None = None

    def __init__(self, lattice: Lattice, location: Floats, settings: LakeSettings) -> None:
        """`location` is a point on the water's surface, in the root's space."""
        self.point, self.settings = np.asarray(location, float) / lattice.voxel_size, settings
        if not (np.abs(self.point) < 2 * MAX_HEIGHT).all():
            raise KarstError("It lies outside the terrain")
        self.digest = shape_digest(lattice, ("LAKE", *settings), [self.point])
        self.bounds = columns_around(lattice, self.point[None, :2], 1)

    def digest_in(self, surroundings: Surroundings) -> str:
        """Return `digest`, since there are no bricks to depend on anything."""
        return self.digest

    def parts(self, surroundings: Surroundings) -> Iterable[Part]:
        """List nothing."""
        return ()


def lake_mesh(flood: Flood) -> WaterMesh:
    """Return the water's surface, which reaches in under the shore all round."""
    exact = [shore for shore in flood.shores if _is_too_fine(shore, flood)]
    is_plain = np.ones((len(flood.ys) - 1, len(flood.xs) - 1), bool)
    for rect in [shore.rect for shore in exact] + [cavern.box.rect for cavern in flood.caverns]:
        (i0, i1), (j0, j1) = flood.xs.searchsorted(rect[::2]), flood.ys.searchsorted(rect[1::2])
        is_plain[j0:j1, i0:i1] = False
    meshes = [_open_mesh(flood.xs, flood.ys, flood.level, flood.heights, flood.is_wet, is_plain)]
    for (x0, y0, x1, y1), heights, is_wet in exact:
        xs, ys = np.arange(x0, x1 + 1), np.arange(y0, y1 + 1)
        meshes.append(_open_mesh(xs, ys, flood.level, heights, is_wet))
    meshes += [_cavern_mesh(cavern, flood) for cavern in flood.caverns]
    return welded(meshes)


def _is_too_fine(shore: Shore, flood: Flood) -> bool:
    """Tell whether the grid's cells would miss water in a chunk, or reach over a dam in it."""
    x0, y0, x1, y1 = shore.rect
    columns, rows = (
        at[at.searchsorted(low) : at.searchsorted(high) + 1] - low
        for at, low, high in ((flood.xs, x0, x1), (flood.ys, y0, y1))
    )
    if (len(rows), len(columns)) == shore.heights.shape:
        return False
    is_covered = cells_with(shore.is_wet[np.ix_(rows, columns)])
    is_covered = is_covered.repeat(np.diff(rows), axis=0).repeat(np.diff(columns), axis=1)
    is_missed = cells_with(shore.is_wet) & ~is_covered
    return bool(is_missed.any() or (~shore.is_wet & (shore.heights < flood.level)).any())


def _open_mesh(
    xs: Ints, ys: Ints, level: float, heights: Floats, is_wet: Bools, is_plain: Bools | bool = True
) -> WaterMesh:
    """Return the water over [y, x] samples of open ground, in the cells that `is_plain` marks."""
    depth = level - heights
    # A second ring of cells covers the shore where coarse ground is drawn lower than it is.
    is_hem = cells_with(np.pad(cells_with(is_wet), 1)) & (depth <= 0)
    is_other = cells_with(~is_wet & (depth > 0))
    cells = (cells_with(is_wet) | (cells_with(is_hem) & ~is_other)) & is_plain
    return grid_mesh(xs, ys, _merged(cells, depth), np.broadcast_to(level, depth.shape), depth)


def _cavern_mesh(cavern: Cavern, flood: Flood) -> WaterMesh:
    box, values, pools = cavern
    wet_planes = np.logical_and.accumulate(values[::-1] > 0).sum(axis=0)
    last = np.maximum(len(values) - 1 - wet_planes, 0)[None]
    under = np.take_along_axis(values, last, 0)[0]
    over = np.take_along_axis(values, np.minimum(last + 1, len(values) - 1), 0)[0]
    bed = box.z0 + last[0] + (under / np.minimum(under - over, -1e-6)).clip(0, 1)
    return grid_mesh(
        np.arange(box.x0, box.x1),
        np.arange(box.y0, box.y1),
        single_cells(cells_with(flood.is_flooded[pools[-1]])),
        np.broadcast_to(flood.level, bed.shape),
        (flood.level - bed) * (wet_planes > 0),
    )


def _merged(cells: Bools, depth: Floats) -> Ints:
    """Cover a [y, x] mask of cells with squares, which are large where the depth is even."""
    corners = depth[:-1, :-1], depth[:-1, 1:], depth[1:, :-1], depth[1:, 1:]
    least, most = np.minimum.reduce(corners), np.maximum.reduce(corners)
    found, side = [], 1
    while side < _LARGEST_QUAD and min(cells.shape) > 1:
        rows, columns = cells.shape[0] // 2, cells.shape[1] // 2
        whole, least, most = _fours(cells).all(0), _fours(least).min(0), _fours(most).max(0)
        whole &= most - least < least * _EVEN
        left = cells.copy()
        left[: 2 * rows, : 2 * columns] &= ~whole.repeat(2, axis=0).repeat(2, axis=1)
        found.append(single_cells(left) * side)
        cells, side = whole, side * 2
    return np.concatenate([*found, single_cells(cells) * side])


def _fours(values: Array) -> Array:
    """Return the [4, y, x] values of each whole square of two by two cells."""
    rows, columns = (side // 2 * 2 for side in values.shape)
    return np.stack([values[j:rows:2, i:columns:2] for j in (0, 1) for i in (0, 1)])


def spill_of(flood: Flood) -> Spill | None:
    """Find where the water gets out toward the world's rim, or None if it does not reach that."""
    if not any(flood.wet_sides()):
        return None
    (x, y), heights = flood.seed, flood.heights
    is_outlet = np.ones(heights.shape, bool)
    is_outlet[1:-1, 1:-1] = False
    is_wet = flood.is_wet
    # Only wet ground counts, so that the way found is one that the water takes.
    receiver = route(np.where(is_wet, heights, flood.level + 1e3), is_outlet & is_wet).receiver
    at = int(np.abs(flood.ys - y).argmin() * len(flood.xs) + np.abs(flood.xs - x).argmin())
    rows, columns = np.nonzero(is_wet)
    if not len(rows):
        return Spill((x, y, flood.level), is_through_cave=True)
    nearest = np.hypot(flood.xs[columns] - x, flood.ys[rows] - y).argmin()
    is_through_cave = bool(heights.flat[at] > flood.level + 2)
    way = [int(rows[nearest] * len(flood.xs) + columns[nearest])]
    while not is_through_cave and (onward := int(receiver[way[-1]])) != way[-1]:
        way.append(onward)
    if len(dry := np.flatnonzero(~is_wet.flat[way])):
        way, is_through_cave = way[dry[0] - 1 : dry[0]], True
    along = heights.flat[way]
    # From the shore the way first leads down into the basin, and the pass comes after that.
    bottom = int(np.argmax(np.append(np.diff(along) > 0, True)))
    top = bottom + int(along[bottom:].argmax()) if bottom < len(way) - 1 else 0
    row, column = divmod(way[top], len(flood.xs))
    point = float(flood.xs[column]), float(flood.ys[row]), float(along[top])
    # Without caves, the way that the grid has lost is a channel thinner than its cells.
    return Spill(point, is_through_cave and bool(flood.caverns))
