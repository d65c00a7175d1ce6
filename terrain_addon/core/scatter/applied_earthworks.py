"""What an applied road or river leaves in its edit layer, so that scatter still keeps off it.

Two channels hold how near each sample is to one: OPAQUE on it, and 0 from `_REACH` on. Being
bricks, they move and hide with the layer.
"""

import numpy as np

from ..arrays import Array
from ..box import Box
from ..earthworks.earthwork import Course
from ..earthworks.strips import Nearest, strip_boxes, strips_within
from ..edits.brick import Brick, cell_of
from ..edits.channels import NEAR_RIVER, NEAR_ROAD, OPAQUE, Channel
from ..edits.grid import keys_in
from ..field.field import Field
from ..generators.making import packed_bricks
from ..lattice import MAX_HEIGHT, UNIT
from ..lengths import metres
from .obstacles import WATER_MARGIN
from .scatter_set import Instances, ScatterSet

_REACH = 12.0  # metres
_COVER, _BANK = 3.0, 1.5  # Ground this many voxels over the edge, and this slope, is over a tunnel.
_ANYWHERE = Box.over((-MAX_HEIGHT, -MAX_HEIGHT, MAX_HEIGHT, MAX_HEIGHT))


def nearness_bricks(field: Field, course: Course) -> list[Brick]:
    """Return the bricks of both channels, for a course that `field` shows."""
    return [*_bricks(field, NEAR_ROAD, course.paved), *_bricks(field, NEAR_RIVER, course.water)]


def off_applied(field: Field, settings: ScatterSet, found: Instances) -> Instances:
    """Return those of some outdoor instances that keep clear of what their set avoids."""
    size = field.lattice.voxel_size
    margins = {
        NEAR_ROAD: settings.avoid_roads * 1.0,
        NEAR_RIVER: settings.avoid_water * WATER_MARGIN,
    }
    for _, grid in field.grids_over(field.lattice.rect, [c for c in margins if margins[c]]):
        x, y = np.rint(found.positions.T[:2] / size).astype(np.intp)
        room = found.scales * (settings.radius * margins[grid.channel]) + size / 2
        most = np.maximum(OPAQUE * (1 - room * (metres(1) / _REACH)), 0)
        found = found.take(grid.gather(x, y) <= most)
    return found


def _bricks(field: Field, channel: Channel, strips: Array) -> list[Brick]:
    reach, bricks = _REACH / metres(field.lattice.voxel_size), []
    boxes = np.hstack(strip_boxes(strips, reach, _ANYWHERE)).tolist()
    for key in sorted({key for box in boxes for key in keys_in(channel, Box(*box))}):
        cell = cell_of(channel, key)
        some = strips_within(strips, reach, cell)
        nearest = Nearest.around(some, reach, cell)
        outside = nearest.outside.clip(0, reach)
        over = field.height_grid(cell.rect) / UNIT - nearest.blend(some["height"])
        nearness = np.rint(OPAQUE * (1 - outside / reach)) * (over < _COVER + _BANK * outside)
        bricks += packed_bricks(channel, cell, nearness.astype(np.float32))
    return bricks
