"""A surface is triangles in fixed point, as every mesher returns them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Ints, used_vertices
from ..lattice import CELLS, UNIT

SEAM = 1
"""A triangle with this role belongs to a transition cell or to a heightmap's fan."""
TRANSITION = 2
"""A triangle with this role lies along a face that meets a finer chunk."""


class Surface(NamedTuple):
    points: NDArray[np.int32]  # (n, 3), in UNITs from the root
    normals: NDArray[np.float32]  # (n, 3), of length 1, toward the air
    triangles: NDArray[np.int32]  # (m, 3), counter-clockwise seen from the air
    roles: NDArray[np.uint8]  # (m,), bits SEAM and TRANSITION

    def positions(self, voxel_size: float) -> NDArray[np.float32]:
        """Return the points in metres. Equal points give equal positions, and others do not."""
        return self.points.astype(np.float32) * np.float32(voxel_size / UNIT)


EMPTY = Surface(
    np.zeros((0, 3), np.int32),
    np.zeros((0, 3), np.float32),
    np.zeros((0, 3), np.int32),
    np.zeros(0, np.uint8),
)


def join(surfaces: Sequence[Surface]) -> Surface:
    """Return the surfaces as one, in order, with no vertex merged."""
    if len(surfaces) < 2:
        return surfaces[0] if surfaces else EMPTY
    points, normals, triangles, roles = (np.concatenate(a) for a in zip(*surfaces, strict=True))
    first_point = first_triangle = 0
    for surface in surfaces:
        triangles[first_triangle : first_triangle + len(surface.triangles)] += first_point
        first_point += len(surface.points)
        first_triangle += len(surface.triangles)
    return Surface(points, normals, triangles, roles)


def subset(surface: Surface, kept: Bools) -> Surface:
    """Return the triangles where `kept` is true, with only the vertices that they use."""
    (chosen,) = kept.nonzero()
    used, triangles = used_vertices(surface.triangles.take(chosen, axis=0), len(surface.points))
    points, normals = surface.points.take(used, axis=0), surface.normals.take(used, axis=0)
    return Surface(points, normals, triangles, surface.roles.take(chosen))


def distinct_rows(rows: Ints) -> tuple[Ints, Ints]:
    """Find the distinct values among (n, 3) int32 rows, faster than `np.unique` along an axis.

    Returns the index of one row of each value, and for each row the number of its value.
    """
    if not len(rows):
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
    x, y, z = (column.astype(np.int64) - int(column.min()) for column in rows.T)
    width, depth = int(y.max()) + 1, int(z.max()) + 1
    if (int(x.max()) + 1) * width * depth < 1 << 63:
        plan = x * width + y
    else:
        plan = np.unique((x << 32) | y, return_inverse=True)[1]
    _, first, number = np.unique(plan * depth + z, return_index=True, return_inverse=True)
    return first, number


def weld(surface: Surface) -> Surface:
    """Merge the vertices that coincide, and drop the triangles that collapse."""
    first, number = distinct_rows(surface.points)
    triangles = number.astype(np.int32)[surface.triangles]
    a, b, c = triangles.T
    kept = (a != b) & (b != c) & (c != a)
    return Surface(
        surface.points[first], surface.normals[first], triangles[kept], surface.roles[kept]
    )


def weld_chunks(chunks: Sequence[Surface]) -> Surface:
    """Join base chunks, and merge the vertices that they share. The rest keep their order.

    Only those on a chunk's face can coincide, so this sorts an eighth as many as `weld` does.
    """
    points, normals, triangles, roles = join(chunks)
    within = CELLS * UNIT - 1
    (on_face,) = ((points[:, 0] & within == 0) | (points[:, 1] & within == 0)).nonzero()
    first, number = distinct_rows(points.take(on_face, axis=0))
    is_kept = np.ones(len(points), bool)
    is_kept[on_face] = first[number] == np.arange(len(on_face))
    new_index = is_kept.cumsum(dtype=np.int32) - 1
    new_index[on_face] = new_index[on_face[first[number]]]
    points, normals = (rows.compress(is_kept, axis=0) for rows in (points, normals))
    return Surface(points, normals, new_index.take(triangles), roles)


def divide(whole: Surface, point_ends: Ints, triangle_ends: Ints) -> list[Surface]:
    """Cut a batch into consecutive parts, which end at these indices.

    The parts are copies, so that a chunk that is kept does not keep the whole batch in memory.
    """
    if len(point_ends) == 1:
        return [whole]
    parts = []
    p0 = t0 = 0
    for p1, t1 in zip(point_ends.tolist(), triangle_ends.tolist(), strict=True):
        parts.append(
            Surface(
                whole.points[p0:p1].copy(),
                whole.normals[p0:p1].copy(),
                whole.triangles[t0:t1] - np.int32(p0),
                whole.roles[t0:t1].copy(),
            )
        )
        p0, t0 = p1, t1
    return parts
