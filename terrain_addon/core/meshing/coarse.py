"""Vertices on the edges of a chunk's own lattice, moved to make room for transition cells."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints
from ..lattice import FACES, UNIT
from .vertices import cross_edges, narrow
from .volume import Volume

WIDTH = UNIT // 2
"""The depth of a transition cell. Any cell, even one cut by the rim, is wider than this."""


class Edges(NamedTuple):
    """Crossed lattice edges of a volume."""

    layer: Ints
    local: Ints  # (n, 3): the edge's start, in voxels from its layer's origin
    axis: Ints
    length: Ints  # in voxels


def place(
    volume: Volume, edges: Edges, level: int, address: Ints | None = None
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """The vertices on edges up to 2 ** level voxels long. Points count from the layer's origin."""
    layer, local, axis, length = edges
    if address is None:
        address = volume.address(layer, local)
    stride = np.array(volume.strides).take(axis)
    own_axis = np.arange(0, 3 * len(axis), 3) + axis
    points = (local * UNIT).astype(np.int32, copy=False)
    if level:
        start = local.reshape(-1).take(own_axis)
        skipped = narrow(volume, address, stride, start, start + length, level)
        along, normals = cross_edges(volume, address + skipped * stride, stride)
        along = along + (skipped * UNIT).astype(np.int32)
    else:
        along, normals = cross_edges(volume, address, stride)
    points.reshape(-1)[own_axis] += along
    return points, normals


class Margins:
    """Which faces of each run give way to transition cells, and which must not move."""

    def __init__(self, volume: Volume) -> None:
        self._run_of_layer = volume.run_of_layer
        _, x0, y0, x1, y1 = volume.shape
        self.planes = np.array((x0, x1, y0, y1)) * UNIT
        specs = [run.spec for run in volume.runs]
        self.finer = np.array([[spec.finer >> face & 1 for face in FACES] for spec in specs], bool)
        rims = np.array([spec.rect for spec in specs]) == volume.lattice.rect
        self._shared = ~self.finer & ~rims[:, (0, 2, 1, 3)]

    def make_room(self, points: Ints, normals: Floats, edges: Edges) -> None:
        """Move the outermost lattice planes inward by WIDTH, in place.

        Each vertex stays on its own edge, which rules out flat triangles, and slides along it to
        stay on the surface. Vertices on a face shared without a transition are pinned.
        """
        depth = np.abs(points[:, (0, 0, 1, 1)] - self.planes)
        near = np.flatnonzero((depth <= WIDTH).any(axis=1))
        run = self._run_of_layer[edges.layer[near]]
        free: Bools = ~((depth[near] == 0) & self._shared[run]).any(axis=1)
        near, run = near[free], run[free]
        inset = self.finer[run] * WIDTH
        low, high = np.full((len(near), 3), -(1 << 30)), np.full((len(near), 3), 1 << 30)
        low[:, :2] = self.planes[::2] + inset[:, ::2]
        high[:, :2] = self.planes[1::2] - inset[:, 1::2]
        moved = np.clip(points[near], low, high)
        own = np.arange(len(near)), edges.axis[near]
        moved[own] = points[near][own]
        normal = normals[near]
        drift = ((moved - points[near]) * normal).sum(axis=1)
        slide = -drift * normal[own] / np.maximum(normal[own] ** 2, 0.04)
        start = edges.local[near][own] * UNIT
        end = start + edges.length[near] * UNIT
        moved[own] = np.clip(
            moved[own] + np.rint(np.clip(slide, -UNIT, UNIT)),
            np.maximum(start, low[own]) + 1,
            np.minimum(end, high[own]) - 1,
        )
        points[near] = moved
