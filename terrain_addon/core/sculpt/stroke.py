"""Sweeping a brush along a polyline."""

import math
from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..errors import KarstError
from ..field.box import Box
from ..field.channels import BAND
from ..field.field import Field
from ..lattice import MAX_HEIGHT, UNIT
from .carve import carve

MIN_RADIUS, MAX_RADIUS = 0.9, 128  # voxels; below half a cell's diagonal a sphere can miss

Point = Sequence[float]


def sweep(field: Field, path: Sequence[Point], radius: float, *, add: bool = False) -> None:
    """Dig or add a sphere along `path`. Both are in metres, in the root's space."""
    size = field.lattice.voxel_size
    if not MIN_RADIUS <= radius / size <= MAX_RADIUS:
        raise KarstError(
            f"The radius must be from {MIN_RADIUS * size:g} to {MAX_RADIUS * size:g} m "
            f"at this voxel size, not {radius:g}"
        )
    points = np.array(path, float).reshape(-1, 3) / size
    if not (len(points) and np.isfinite(points).all()):
        raise KarstError("A stroke needs at least one point, and each must be finite")
    radius /= size
    reach = radius + BAND / UNIT
    world = Box.over(field.lattice.rect, 16 - MAX_HEIGHT, MAX_HEIGHT - 16).grown(2)
    layer = field.edits.brush_layer()
    for start, end in zip(points, points[1:] if len(points) > 1 else points, strict=False):
        pieces = max(1, math.ceil(math.dist(start, end) / (2 * reach)))
        stops = np.linspace(start, end, pieces + 1)
        for a, b in zip(stops, stops[1:], strict=False):
            box = Box.around(np.minimum(a, b) - reach, np.maximum(a, b) + reach).overlap(world)
            if box:
                carve(field.edits, layer, box, _segment_distance(box, a, b) - radius, add=add)


def _segment_distance(box: Box, start: Floats, end: Floats) -> Floats:
    x, y, z = ((axis - at).astype(np.float32) for axis, at in zip(box.axes(), start, strict=True))
    dx, dy, dz = (end - start).tolist()
    if length := dx * dx + dy * dy + dz * dz:
        along = np.clip(x * (dx / length) + y * (dy / length) + z * (dz / length), 0, 1)
        x, y, z = x - along * dx, y - along * dy, z - along * dz
    distance: Floats = np.sqrt(x * x + y * y + z * z)
    return distance
