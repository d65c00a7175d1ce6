"""Showing a layer on a lattice other than the one it was made on."""

import math

import numpy as np

from ..arrays import Floats
from ..lattice import UNIT
from .box import Box
from .channels import BAND
from .grid import Grid

_SMOOTHING = 1.25  # radius, in new voxels, over which a coarser lattice averages a wall
_EXTENT = 2.5  # radius, in new voxels, within which it keeps a limit finite, for the normals


def reached_by(box: Box, scale: float, flat: bool) -> Box:
    """The new samples that the old samples in `box` bear on. `scale` is old size over new."""
    pad = max(scale, _EXTENT)
    reached = Box.around(
        [v * scale - pad for v in box[:3]], [(v - 1) * scale + pad for v in box[3:]]
    )
    return Box.over(reached.rect) if flat else reached


def resample(grid: Grid, scale: float, box: Box) -> Floats:
    """The grid's values over `box` of the new lattice.

    Always ask for a whole brick: then the matrix products, whose rounding depends on their
    shapes, give each sample one value.
    """
    channel = grid.channel
    source = reached_by(box, 1 / scale, channel.brick[2] == 1).grown(math.ceil(_EXTENT / scale))
    written = [part for b in grid.bricks_over(source.rect) if (part := b.box.overlap(source))]
    if not written:
        return np.full(box.shape, channel.fill, np.float32)
    source = written[0]
    for part in written:
        source = source.hull(part)
    values = grid.read(source)
    if math.isfinite(channel.fill):
        return _filtered(values, source, box, scale, 1) * (scale if channel.is_length else 1)

    # A limit is a distance that saturates at BAND. Count it from the unwritten side.
    rest = math.copysign(BAND, channel.fill)
    finite = np.isfinite(values)
    distance = np.where(finite, values, np.float32(rest))
    if scale >= 1:
        smooth = (_filtered(distance - rest, source, box, scale, 1) + rest) * scale
        return np.where(smooth * rest < BAND * BAND, np.clip(smooth, -BAND, BAND), channel.fill)
    # On a coarser lattice the old band is too thin to place a vertex by. Averaging widens it:
    # the result passes from one extreme to the other over the old band and the filter together.
    distance = np.clip(distance, -BAND, BAND)
    mean = _filtered(distance - rest, source, box, scale, _SMOOTHING) + rest
    width = max(BAND * scale, _SMOOTHING * UNIT)
    near = _filtered(finite.astype(np.float32), source, box, scale, _EXTENT) > 0
    return np.where(near, mean * (width / BAND), channel.fill)


def _filtered(values: Floats, source: Box, box: Box, scale: float, radius: float) -> Floats:
    """Apply a tent filter along each axis, with zeros outside `source`.

    The tent reaches `radius` new voxels or one old voxel, whichever is longer.
    """
    reach = max(1.0, radius / scale)
    taps = np.arange(-math.ceil(reach), math.ceil(reach) + 2)
    for axis, new, old in zip((2, 1, 0), box.axes(), source.axes(), strict=True):
        if new.size == 1:  # the z axis of a 2D channel
            continue
        at = new.reshape(-1, 1) / scale
        total = np.maximum(0, reach - np.abs(at % 1 - taps)).sum(axis=1, keepdims=True)
        weights = np.maximum(0, reach - np.abs(at - old.reshape(1, -1))) / total
        values = np.moveaxis(np.tensordot(weights.astype(np.float32), values, (1, axis)), 0, axis)
    return values
