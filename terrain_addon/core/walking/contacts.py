"""How steeply a capsule climbs, from where its round foot touches the triangles themselves.

A capsule that rolls onto a bump climbs most steeply at the first touch. That lies between two
columns, and may be several degrees steeper than anything that the columns show.
Lengths are in voxels.
"""

import math

import numpy as np

from ..arrays import Floats, Ints, ragged

_STEP = 1 / 90  # radii between two tries, over which the angle changes by under a degree
_AT_ONCE = 2048  # stances


def steepest_grades(corners: Floats, feet: Floats, back: Floats, radius: float) -> Floats:
    """Return the steepest grade that each capsule meets on its way up to a stance.

    `corners` is [axis, corner, triangle], and `feet` is (3, n). Each way starts at the stance plus
    its (2, n) `back`, and all are equally long.
    """
    grades = np.zeros(feet.shape[1], np.float32)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0], axis=0)
    corners, normals = corners[..., normals[2] > 0], normals[:, normals[2] > 0]
    normals /= np.linalg.norm(normals, axis=0)
    for first in range(0, len(grades), _AT_ONCE):
        some = slice(first, first + _AT_ONCE)
        own, way = feet[:, some], back[:, some]
        length = math.hypot(*way[:, 0])
        stance, triangle = _pairs(corners, own, radius + length, radius)
        near, tilts, ceiling = corners[..., triangle], normals[:, triangle], own[2] + 1.25 * radius
        for share in np.linspace(0, 1, math.ceil(length / (_STEP * radius)) + 1):
            heights, rises = _drop(near, tilts, (own[:2] + way * share)[:, stance], radius)
            heights[~(heights <= ceiling[stance])] = -np.inf  # no touch, or a higher floor
            highest = np.full(own.shape[1], -np.inf)
            np.maximum.at(highest, stance, heights)
            (held,) = ((heights == highest[stance]) & np.isfinite(heights)).nonzero()
            rise = rises[held].clip(radius / 100, radius)
            np.maximum.at(grades[some], stance[held], np.sqrt(radius**2 - rise**2) / rise)
    return grades


def _pairs(corners: Floats, feet: Floats, reach: float, radius: float) -> tuple[Ints, Ints]:
    """Pair each stance with the triangles within `reach` across, at the height of its foot."""
    low, high = corners.min(axis=1), corners.max(axis=1)
    keys = np.floor(low[0]) * 2.0**20 + np.floor(low[1])  # A triangle lies within one cell.
    order = np.argsort(keys)
    cells = np.arange(-math.ceil(reach), math.ceil(reach) + 1)
    rows = (np.floor(feet[0])[:, None] + cells) * 2.0**20 + np.floor(feet[1])[:, None]
    starts, ends = (keys[order].searchsorted(rows.ravel() + y) for y in (cells[0], cells[-1] + 1))
    row, place = ragged(ends - starts)
    stance, triangle = row // len(cells), order[starts[row] + place]
    own = feet[:, stance]
    gaps = np.maximum(low[:, triangle] - own, own - high[:, triangle]).clip(0)
    is_near = (np.hypot(*gaps[:2]) <= reach) & (gaps[2] <= radius)
    return stance[is_near], triangle[is_near]


def _drop(corners: Floats, normals: Floats, places: Floats, radius: float) -> tuple[Floats, Floats]:
    """Drop a ball at each of (2, n) places onto its own triangle.

    Returns the height of its centre, and how far that is above the touch. A miss has -inf.
    """
    x, y = corners[:2] - places[:, None]  # [corner, triangle], from the ball's axis
    dx, dy, dz = corners[:, [1, 2, 0]] - corners
    with np.errstate(all="ignore"):
        # Each edge cuts a disc out of the ball, which rests on it or on one of its ends.
        run = np.hypot(dx, dy)
        along, aside = -(x * dx + y * dy) / run, (x * dy - y * dx) / run
        disc = np.sqrt(radius**2 - aside**2)
        touch = (along + disc * dz / np.hypot(run, dz)).clip(0, run)
        rises = np.sqrt(disc**2 - (touch - along) ** 2)
        heights = np.nan_to_num(corners[2] + dz * touch / run + rises, nan=-np.inf)
    best, each = heights.argmax(axis=0), np.arange(heights.shape[1])
    east, north = -radius * normals[:2]  # where the ball would touch the triangle's plane
    is_inside = (dx * (north - y) >= dy * (east - x)).all(axis=0)
    on_plane = corners[2, 0] + (radius + x[0] * normals[0] + y[0] * normals[1]) / normals[2]
    return (
        np.where(is_inside, on_plane, heights[best, each]),
        np.where(is_inside, radius * normals[2], rises[best, each]),
    )
