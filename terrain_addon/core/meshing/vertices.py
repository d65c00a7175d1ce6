"""Where vertices go. Every mesher places them here, which is why their borders agree."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..field.field import Field
from ..lattice import UNIT


class Samples(Protocol):
    """The field at full resolution, by flat address, with a margin of one voxel."""

    @property
    def strides(self) -> tuple[int, int, int]:
        """The step in address along x, y and z."""
        ...

    def at(self, address: Ints, offset: int = 0) -> Floats: ...


def narrow(
    samples: Samples, address: Ints, stride: Ints, start: Ints, end: Ints, level: int
) -> Ints:
    """How many voxels along each crossed coarse edge the finest edge with the crossing starts.

    `start` and `end` are lattice coordinates along the edge, and `address` is that of `start`.
    Halving on the lattice's own powers of two makes a coarse vertex the same as the fine one.
    """
    rock = samples.at(address) < 0
    low, high = start, end
    for half in (1 << n for n in reversed(range(level))):
        middle = np.maximum(np.minimum((low & -2 * half) + half, high), low)
        unchanged = (samples.at(address + (middle - start) * stride) < 0) == rock
        low, high = np.where(unchanged, middle, low), np.where(unchanged, high, middle)
    return low - start


def cross_edges(samples: Samples, address: Ints, stride: Ints) -> tuple[Ints, NDArray[np.float32]]:
    """For crossed edges one voxel long: the vertex's distance along each in UNITs, and its normal.

    The distance is never 0 or UNIT, so the vertices of different edges never coincide.
    """
    ends = np.empty((2, len(address)), np.intp)
    ends[0] = address
    np.add(address, stride, out=ends[1])
    near, far = samples.at(ends)
    along = np.rint(near * np.float32(UNIT) / (near - far))
    along.clip(np.float32(1), np.float32(UNIT - 1), out=along)
    fraction = along * np.float32(1 / UNIT)
    parts = gradient(samples, ends)
    for start, end in parts:
        end -= start
        end *= fraction
        end += start
    return along.astype(np.int32), unit_normals(*(part[1] for part in parts))


def gradient(samples: Samples, address: Ints) -> list[Floats]:
    """Central differences along x, y and z."""
    back = samples.strides[2]  # so that every offset is positive, and needs no new addresses
    below = address - back
    return [samples.at(below, back + s) - samples.at(below, back - s) for s in samples.strides]


def unit_normals(x: Floats, y: Floats, z: Floats) -> NDArray[np.float32]:
    """(n, 3) from a gradient's parts. Where the field is level in all directions, up."""
    length = np.sqrt((x * x + y * y) + z * z)
    if not length.all():
        z, length = (np.where(length == 0, np.float32(1), part) for part in (z, length))
    normals = np.empty((len(x), 3), np.float32)
    for axis, part in enumerate((x, y, z)):
        np.divide(part, length, out=normals[:, axis])
    return normals


def ground_vertices(
    field: Field, x: Ints, y: Ints
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """The points and normals of unedited ground on vertical lattice edges.

    This is what `cross_edges` comes to when the field is z - height.
    """
    heights = field.heights(
        np.concatenate((x, x - 1, x + 1, x, x)), np.concatenate((y, y, y, y - 1, y + 1))
    )
    return _on_ground(x, y, heights.reshape(5, -1))


def ground_grids(field: Field, x: Ints, y: Ints) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """`ground_vertices` for [grid, y, x] samples one voxel apart, which share their neighbours."""
    count, rows, columns = x.shape
    row, column = np.mgrid[-1 : rows + 1, -1 : columns + 1].astype(np.int32)
    padded = field.heights((x[:, :1, :1] + column).ravel(), (y[:, :1, :1] + row).ravel())
    padded = padded.reshape(count, rows + 2, columns + 2)
    starts = ((1, 1), (1, 0), (1, 2), (0, 1), (2, 1))
    heights = np.stack([padded[:, j : j + rows, i : i + columns] for j, i in starts])
    return _on_ground(x.ravel(), y.ravel(), heights.reshape(5, -1))


def _on_ground(x: Ints, y: Ints, heights: Floats) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    middle, west, east, south, north = heights
    z = middle.astype(np.int32)
    points = np.empty((len(x), 3), np.int32)
    points[:, 0], points[:, 1], points[:, 2] = x * UNIT, y * UNIT, z - (z & (UNIT - 1) == 0)
    return points, unit_normals(west - east, south - north, np.full(len(x), 2 * UNIT, np.float32))
