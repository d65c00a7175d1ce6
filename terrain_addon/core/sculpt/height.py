"""The brushes that change the ground's heights, and paint. They flag no chunk."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import Floats
from ..box import Box
from ..edits.brick import cell_of
from ..edits.channels import LEVEL, LIFT, WHOLE
from ..edits.grid import keys_in
from ..erosion.erosion_settings import ErosionSettings
from ..erosion.patch import erode_patch
from ..lattice import UNIT
from ..materials import paint as painting
from ..voxel_ops.filters import blurred
from .dab import Dab

_BLURS = 3
_FLAT = np.zeros((1, 1, 1), np.float32)


def raise_ground(dab: Dab, sign: int = 1) -> None:
    box = footprint(dab)
    _lift(dab, box, _weight(dab, box) * (sign * dab.amount * dab.tip.radius / 4 * UNIT))


def lower_ground(dab: Dab) -> None:
    raise_ground(dab, -1)


def level(dab: Dab) -> None:
    """Draw the ground toward the height of the stroke's first point."""
    box = footprint(dab)
    _approach(dab, box, _FLAT + dab.anchor[2], _weight(dab, box, 0.5) * dab.blend)


def soften(dab: Dab) -> None:
    """Blur the heights, by less and less toward the rim.

    It is the blur's width that fades, so no place is drawn toward ground outside the brush. Held
    on a hilltop, a blur of one width would sink the middle below the rim.
    """
    box, width = footprint(dab), float(max(1, round(dab.tip.radius / 5)))
    heights = dab.field.height_grid(box.rect)[None]
    # The weight is the share of the widest blur's variance. Each further blur has a quarter of it.
    weight, change, wider = _weight(dab, box, 0.3) ** 2, _FLAT, _FLAT
    for step in range(_BLURS):
        least = 0.25 ** (step + 1) if step < _BLURS - 1 and width >= 2 else 0.0
        this_and_wider = np.clip((weight - least) / (0.25**step - least), 0, 1)
        change = change + (blurred(heights, width) - heights) * (this_and_wider - wider)
        wider, width = this_and_wider, width / 2
        if not least:
            break
    _lift(dab, box, change * dab.blend)


def wash(dab: Dab) -> None:
    """Let runoff cut gullies into the slopes, and fill the hollows at their feet."""
    box = footprint(dab)
    heights = dab.field.height_grid(box.rect) / np.float32(UNIT)
    worn = erode_patch(heights, 1.0, ErosionSettings(), (box.y0, box.x0))
    _lift(dab, box, (worn - heights) * _weight(dab, box, 0.3) * (dab.blend * UNIT))


def ramp(dabs: list[Dab]) -> list[Callable[[], None]]:
    """List the steps that grade the ground along the dabs, evenly from end to end."""
    path, options = [dab.centre for dab in dabs], dabs[0].options
    full = replace(dabs[0], tip=dabs[0].tip.sized(dabs[0].full_radius), strength=options.strength)
    points = np.array(path * 2 if len(path) == 1 else path)
    run = np.append(0, np.cumsum(np.hypot(*np.diff(points[:, :2], axis=0).T)))
    ends = path[0][2], path[-1][2]
    points[:, 2] = np.interp(run, (0, run[-1]), ends)
    cells: dict[Box, list[Dab]] = defaultdict(list)
    for start, move in zip(points.tolist(), np.diff(points, axis=0).tolist(), strict=False):
        leg = replace(full, centre=tuple(start), move=tuple(move))
        if move[0] or move[1] or not run[-1]:
            for key in keys_in(LIFT, footprint(leg)):
                cells[cell_of(LIFT, key)].append(leg)
    return [partial(_grade, legs, cell, ends) for cell, legs in cells.items()]


def _grade(legs: list[Dab], cell: Box, ends: tuple[float, float]) -> None:
    """Grade one cell to a path between two heights, given as the straight legs that reach it."""
    nearest = np.full(cell.shape, np.inf, np.float32)
    total, goal = np.zeros(cell.shape), np.zeros(cell.shape)
    for leg in legs:
        x, y, _ = leg.offsets(cell)
        dx, dy, dz = leg.move
        distance = leg.tip.distance(x, y, _FLAT, (dx, dy, 0.0))
        along = (x * dx + y * dy) / (dx * dx + dy * dy or 1)
        # Inside a bend the nearest point jumps along the path, so blend the legs that are near.
        closeness = np.maximum(1.01 - distance / leg.tip.radius, 0).astype(float) ** 8
        closeness *= math.hypot(dx, dy) or 1
        goal += closeness * (leg.centre[2] + along * dz)
        total += closeness
        np.minimum(nearest, distance, out=nearest)
    weight = legs[0].weight(nearest, 0.5) * legs[0].strength
    goal = np.clip(goal / np.maximum(total, 1e-30), min(ends), max(ends))
    _approach(legs[0], cell, goal.astype(np.float32), weight)


def paint(dab: Dab) -> None:
    cx, cy, cz = dab.centre

    def influence(x: Floats, y: Floats, z: Floats) -> Floats:
        return dab.weight(dab.tip.distance(x - cx, y - cy, z - cz), 0.4) * np.float32(dab.blend)

    material = painting.ERASE if dab.options.invert else dab.options.material
    painting.paint(dab.field, dab.layer_id, material, dab.centre, max(dab.tip.reach()), influence)


def footprint(dab: Dab) -> Box:
    """Return the columns under a dab, as a 2D box."""
    return Box.over(Box.around(*dab.bounds()).rect)


def _weight(dab: Dab, box: Box, core: float = 0.0) -> Floats:
    x, y, _ = dab.offsets(box)
    return dab.weight(dab.tip.distance(x, y, _FLAT), core)


def _lift(dab: Dab, box: Box, change: Floats) -> None:
    dab.write(LIFT, box, dab.layer.grid(LIFT).read(box) + change)


def _approach(dab: Dab, box: Box, goal: Floats, weight: Floats) -> None:
    """Blend toward heights in voxels. What is fully blended stays there, whatever lies below."""
    share = np.rint(weight * WHOLE) * np.float32(1 / WHOLE)
    for channel, full in ((LEVEL, np.float32(WHOLE)), (LIFT, goal * UNIT)):
        old = dab.layer.grid(channel).read(box)
        dab.write(channel, box, old + (full - old) * share)
