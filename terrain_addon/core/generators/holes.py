"""Closing the holes of a mesh, so that it has an inside.

The rims of the holes are drawn together in rounds. Each round merges the rim's vertices in the
cells of a grid that is twice as coarse as the last, and lays a strip of triangles from the old rim
to the new. Edges that come to lie on each other cancel. So a crack is zipped shut, a hole gets a
lid that follows its rim, and a flat opening gets a flat one.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..meshing.surface import distinct_rows
from ..voxel_ops.parts import connected_parts

_FIRST_CELL = 0.5  # voxels
_WIDEST_CRACK = 2.0  # voxels. Coarser cells merge only the vertices of one rim.
_GRID_SHIFT = 0.382  # cells in each round, so that no plane keeps two sides apart in all of them


class ClosedMesh(NamedTuple):
    """Triangles that any line enters as often as it leaves."""

    points: Floats  # (n, 3), in voxels
    triangles: Ints  # (m, 3)
    oriented: bool  # the triangles agree on which side is out, though it may be the wrong one


def close_holes(points: Floats, triangles: Ints) -> ClosedMesh:
    """Add lids to a mesh whose points are in voxels. Vertices in one place count as one."""
    first, number = distinct_rows((points + 0.0).astype(np.float32).view(np.int32))
    welded = first[number][triangles]
    edges, surplus = unpaired_edges(
        np.column_stack((welded.ravel(), np.roll(welded, -1, 1).ravel()))
    )
    oriented = bool((surplus == 1).all())
    cell, shift, lids = _FIRST_CELL, 0.0, [triangles]
    while len(rim := edges.repeat(surplus if oriented else surplus % 2, axis=0)):
        vertices, ends = np.unique(rim.ravel(), return_inverse=True)
        shift += _GRID_SHIFT
        cells = np.floor(points[vertices] / cell + shift)
        if cell > _WIDEST_CRACK:
            cells = np.column_stack((cells, connected_parts(len(vertices), ends[::2], ends[1::2])))
        group = np.unique(cells, axis=0, return_inverse=True)[1].ravel()
        means = [np.bincount(group, axis) / np.bincount(group) for axis in points[vertices].T]
        new_rim = len(points) + group[ends].reshape(-1, 2)
        points = np.vstack((points, np.column_stack(means)))
        (a, b), (new_a, new_b) = rim.T, new_rim.T
        strip = np.vstack((np.column_stack((b, a, new_a)), np.column_stack((b, new_a, new_b))))
        has_sides = (points[strip] != points[np.roll(strip, 1, 1)]).any(axis=2).all(axis=1)
        lids.append(strip[has_sides])
        edges, surplus = unpaired_edges(new_rim)
        cell *= 2
    return ClosedMesh(points, np.concatenate(lids), oriented)


def unpaired_edges(edges: Ints) -> tuple[Ints, Ints]:
    """Cancel (n, 2) directed edges against their reverses. Return those left, and how often."""
    starts, ends = edges.astype(np.int64).T
    codes, edge = np.unique(
        np.minimum(starts, ends) << 32 | np.maximum(starts, ends), return_inverse=True
    )
    surplus = np.bincount(edge, np.sign(ends - starts)).astype(np.intp)
    codes, surplus = codes[surplus != 0], surplus[surplus != 0]
    rising = np.column_stack((codes >> 32, codes & 0xFFFFFFFF))
    return np.where(surplus[:, None] > 0, rising, rising[:, ::-1]), np.abs(surplus)
