"""A heightmap chunk is a grid of two triangles a cell, fanned to the curves on its borders."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array, Bools, Ints
from ..field.field import Field
from ..lattice import CELLS, EAST, NORTH, SOUTH, WEST, Rect, square
from .curves import trace_curves
from .spec import ChunkSpec, lattice_lines
from .surface import SEAM, TRANSITION, Surface
from .vertices import ground_grids, ground_vertices

_BATCH_VERTICES = 40_000


def mesh_heightmaps(
    field: Field, specs: Sequence[ChunkSpec], earlier: Sequence[Surface | None]
) -> list[Surface]:
    """Return the surface of each heightmap chunk. All the specs must have one `shape`.

    `earlier` may hold a chunk's surface for the same field and shape but other borders. Its grid,
    which is always its first vertices, is then used again.
    """
    cell_lod, x0, y0, x1, y1 = specs[0].shape
    xs, ys = lattice_lines(x0, x1, cell_lod), lattice_lines(y0, y1, cell_lod)
    count = max(1, _BATCH_VERTICES // (len(xs) * len(ys)))
    return [
        surface
        for i in range(0, len(specs), count)
        for surface in _batch(field, specs[i : i + count], earlier[i : i + count], xs, ys)
    ]


def mesh_open_ground(field: Field, rect: Rect) -> Surface:
    """Mesh a rectangle with no volumetric edit in or beside it as one grid, at full resolution.

    The triangles are those of its base chunks, which would take longer to mesh and weld.
    """
    xs, ys = (np.arange(rect[axis], rect[axis + 2] + 1, dtype=np.int32) for axis in (0, 1))
    x, y = np.meshgrid(xs, ys)
    points, normals = ground_grids(field, x[None], y[None])
    (triangles,) = _grid_triangles(_diagonals(points[:, 2].reshape(1, *x.shape), xs, ys, CELLS))
    return Surface(points, normals, triangles, np.zeros(len(triangles), np.uint8))


def _batch(
    field: Field, specs: Sequence[ChunkSpec], earlier: Sequence[Surface | None], xs: Ints, ys: Ints
) -> list[Surface]:
    """Mesh a few chunks as one array. `xs` and `ys` are the grid's lines from a node's origin."""
    nx, ny = len(xs), len(ys)
    size = nx * ny
    points = np.empty((len(specs), size, 3), np.int32)
    normals = np.empty((len(specs), size, 3), np.float32)
    fresh = [index for index, surface in enumerate(earlier) if surface is None]
    if fresh:
        origins = np.array([square(specs[index].node)[:2] for index in fresh], np.int32)
        x = origins[:, :1] + np.tile(xs, ny).astype(np.int32)
        y = origins[:, 1:] + np.repeat(ys, nx).astype(np.int32)
        if specs[0].shape[0] == 0:
            placed = ground_grids(field, x.reshape(-1, ny, nx), y.reshape(-1, ny, nx))
        else:
            placed = ground_vertices(field, x.ravel(), y.ravel())
        points[fresh], normals[fresh] = (part.reshape(-1, size, 3) for part in placed)
    for index, surface in enumerate(earlier):
        if surface is not None:
            points[index], normals[index] = surface.points[:size], surface.normals[:size]

    width = CELLS << specs[0].node[0]
    flipped = _diagonals(points[:, :, 2].reshape(-1, ny, nx), xs, ys, width)
    triangles = _grid_triangles(flipped)
    roles = np.zeros(triangles.shape[1], np.uint8)
    surfaces = [
        Surface(points[i].copy(), normals[i].copy(), triangles[i].copy(), roles)
        for i in range(len(specs))
    ]
    if any(curve for spec in specs for curve in spec.curves):
        _fan(field, specs, surfaces, triangles, flipped, xs, ys)
    return surfaces


def more_level_diagonals(z: Array) -> Bools:
    """Return where, in [grid, y, x] heights, a cell is more level from south-east to north-west."""
    flipped: Bools = np.abs(z[:, 1:, 1:] - z[:, :-1, :-1]) > np.abs(z[:, 1:, :-1] - z[:, :-1, 1:])
    return flipped


def _diagonals(z: Ints, xs: Ints, ys: Ints, width: int) -> Bools:
    """Return, as [grid, y, x], where a cell is cut from south-east to north-west.

    The more level diagonal is chosen, because it follows ridges. At a chunk's corner the diagonal
    must end in that corner, so that no triangle has two sides to fan. The corners are where the
    grid's lines, `xs` and `ys`, are multiples of the chunks' `width`.
    """
    flipped = more_level_diagonals(z)
    on_x, on_y = xs % width == 0, ys % width == 0
    for east, columns in enumerate((on_x[:-1], on_x[1:])):
        for north, rows in enumerate((on_y[:-1], on_y[1:])):
            flipped[:, rows.nonzero()[0][:, None], columns] = east != north
    return flipped


def _grid_triangles(flipped: Bools) -> NDArray[np.int32]:
    """Return the [grid, triangle, corner] triangles of `_diagonals`, two for each cell in turn."""
    count, rows, columns = flipped.shape
    nx = columns + 1
    halves = np.array([(0, 1, nx + 1, 0, nx + 1, nx), (0, 1, nx, 1, nx + 1, nx)], np.int32)
    triangles = halves.take(flipped.view(np.uint8), axis=0).reshape(count, rows, -1)
    triangles += np.arange(columns, dtype=np.int32).repeat(6)
    triangles += np.arange(rows, dtype=np.int32)[:, None] * np.int32(nx)
    return triangles.reshape(count, -1, 3)


def _fan(
    field: Field,
    specs: Sequence[ChunkSpec],
    surfaces: list[Surface],
    triangles: Ints,
    flipped: Bools,
    xs: Ints,
    ys: Ints,
) -> None:
    """Replace each border triangle that lies on a curve by a fan from its inner corner.

    This replaces entries of `surfaces`. `triangles` are the plain grids' as [chunk, triangle,
    corner], two for each cell, and `flipped` is from `_diagonals`.
    """
    nx, ny = len(xs), len(ys)
    curves = trace_curves(field, specs)
    chunk, face, along = curves.chunk, curves.face, curves.along
    # Number the curves' vertices. Those on a grid line exist, and the rest go after the grid.
    runs_north = face <= EAST
    line = np.where(runs_north, *(np.searchsorted(a, along, "right") - 1 for a in (ys, xs)))
    on_grid = curves.on_sample & (
        np.where(runs_north, ys.take(line, mode="clip"), xs.take(line, mode="clip")) == along
    )
    i = np.where(runs_north, (face == EAST) * (nx - 1), line)
    j = np.where(runs_north, line, (face == NORTH) * (ny - 1))
    grid_vertex = j * nx + i
    added = np.flatnonzero(~on_grid)
    added_ends = np.searchsorted(chunk[added], np.arange(len(specs) + 1))
    vertex = grid_vertex.copy()
    vertex[added] = nx * ny + np.arange(len(added)) - added_ends[chunk[added]]

    # Each segment of a curve makes a triangle with the inner corner of the one that it borders.
    start = np.flatnonzero(~curves.last)
    chunk, face = chunk[start], face[start]
    i, j = np.minimum(i[start], nx - 2), np.minimum(j[start], ny - 2)
    flip = flipped[chunk, j, i]
    second = (face == NORTH) | ((face == EAST) & flip) | ((face == WEST) & ~flip)
    replaced = (j * (nx - 1) + i) * 2 + second
    side_ends = 2 * grid_vertex[start] + np.where(face <= EAST, nx, 1)
    apex = triangles[chunk, replaced].sum(axis=1) - side_ends
    backward = (face != SOUTH) & (face != EAST)
    fans = np.stack((vertex[start + backward], vertex[start + ~backward], apex), axis=1)
    finer = np.array([spec.finer for spec in specs])[chunk] >> face & 1
    roles = (SEAM + finer * TRANSITION).astype(np.uint8)

    # Hand each chunk its share of the new vertices and triangles.
    fan_ends = np.searchsorted(chunk, np.arange(len(specs) + 1)).tolist()
    new_points, new_normals = curves.points[added], curves.normals[added]
    for index, grid in enumerate(surfaces):
        mine = slice(fan_ends[index], fan_ends[index + 1])
        if mine.start < mine.stop:
            extra = slice(added_ends[index], added_ends[index + 1])
            # Each fan's first triangle takes the place of the one that it replaces.
            leads = on_grid[start[mine]]
            all_triangles = np.concatenate((grid.triangles, fans[mine][~leads]), dtype=np.int32)
            all_roles = np.concatenate((grid.roles, roles[mine][~leads]))
            all_triangles[replaced[mine][leads]] = fans[mine][leads]
            all_roles[replaced[mine][leads]] = roles[mine][leads]
            surfaces[index] = Surface(
                np.concatenate((grid.points, new_points[extra])),
                np.concatenate((grid.normals, new_normals[extra])),
                all_triangles,
                all_roles,
            )
