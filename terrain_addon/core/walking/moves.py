"""The moves between the stances of one patch of ground."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..lattice import FACE_STEPS, UNIT, Rect
from .contacts import steepest_grades
from .player import Player
from .spans import ChunkMeshes, Spans, meshed_spans, open_spans
from .stances import Footprint, footprint_of, stance_spans

SLIDE = 4
"""Rows 0 to 3 of `Patch.moves` go west, east, south and north. This one goes straight downhill."""
NOWHERE = -1

_MOST_DENSITY = 8  # columns to a voxel; the ground has no shape that is finer
_STEP_COLUMNS = 3  # the furthest that a step carries the player over steep ground
# A place that only just passes here might not pass in an engine.
_SLOPE_MARGIN = math.radians(1.0)
_HEIGHT_MARGIN = 0.05  # voxels
# One steep triangle or the edge of a bump stops a capsule, although the stances around it rise more
# gently. So from this share of the steepest grade on, a stance is looked at more closely.
CLOSE_CALL = 0.6
# Closer columns hide less: this share of that grade, over the columns under the player's radius.
_HIDDEN_GRADE = 1.8
_RUN_UP = 1.6  # columns before a stance, within which a capsule may have met its slope


class PatchArea(NamedTuple):
    """Ground that `is_open` has no volumetric edit, and is judged at its own samples."""

    rect: Rect
    density: int = 1  # columns to a voxel
    is_open: bool = False
    is_fine: bool = False  # its close calls are tried against the triangles themselves

    @property
    def columns(self) -> int:
        x0, y0, x1, y1 = self.rect
        return (x1 - x0) * (y1 - y0) * self.density**2


@dataclass(frozen=True)
class Patch:
    """The n stances over a rectangle, its border included, with `density` columns to a voxel."""

    rect: Rect
    density: int
    footprint: Footprint
    air: Spans  # at whole voxels, with a margin of one
    index: Ints  # [span, y, x]: the number of each stance, or NOWHERE
    places: Ints  # (n,): each stance's flat place in `index`
    z: Floats  # (n,): the height of the feet
    headroom: Floats  # (n,): how far the capsule could rise
    is_foothold: Bools  # (n,): the player can stay here, and does not slide
    steepness: Floats  # (n,): 0 on level ground, and 1 on the steepest slope that is allowed
    moves: Ints  # (5, n) int32: the stance that each move leads to, or NOWHERE

    def columns_of(self, stances: Ints) -> tuple[Ints, Ints]:
        """Return the x and y of stances, in columns from the root."""
        _, y, x = np.unravel_index(self.places[stances], self.index.shape)
        return x + self.rect[0] * self.density, y + self.rect[1] * self.density


def density_for(player: Player, *, is_fine: bool = False) -> int:
    """Return how many columns to a voxel put three under the player's radius, or six if fine."""
    columns = 6 if is_fine else 3
    return min(1 << max(math.ceil(math.log2(columns / player.radius)), 0), _MOST_DENSITY)


def patch_of(meshes: ChunkMeshes, area: PatchArea, player: Player, stretch: float) -> Patch:
    """Find the stances and moves over an area. Heights are multiplied by `stretch`."""
    rect, density, is_open, is_fine = area
    footprint = footprint_of(player.radius, density, encloses=not is_open)
    margin = math.ceil((footprint.reach + _STEP_COLUMNS + 1) / density)
    wider = rect[0] - margin, rect[1] - margin, rect[2] + margin, rect[3] + margin
    air, grades = (
        (open_spans(meshes.field, wider), None) if is_open else meshed_spans(meshes, wider, density)
    )
    air = air.stretched(stretch)
    room = stance_spans(air, footprint, player)
    room.low[room.high - room.low.clip(max=1e9) < _HEIGHT_MARGIN] = np.inf

    # All of `room` gets moves, but only those well inside it are right, and are kept.
    (places,) = np.isfinite(room.low).ravel().nonzero()
    z, top = room.low.take(places), room.high.take(places)
    beside, rise = _beside(room, places, 1 / density)
    most_grade = math.tan(max(player.slope - _SLOPE_MARGIN, 1e-3))
    gradient = _gradient(rise) * np.float32(density)
    grade = np.hypot(*gradient)
    if grades is not None:
        share = CLOSE_CALL if is_fine else 1 - _HIDDEN_GRADE / (player.radius * density)
        (close,) = ((grade > max(share, CLOSE_CALL) * most_grade) & (grade <= most_grade)).nonzero()
        _, y, x = np.unravel_index(places[close], room.low.shape)
        feet = np.stack([x + footprint.reach, y + footprint.reach, z[close]])
        if is_fine:
            feet[:2] = feet[:2] / density + np.array(wider[:2])[:, None]
            corners = meshes.corners_over(wider) * np.array((1, 1, stretch))[:, None, None] / UNIT
            back = gradient[:, close] / grade[close] * (-_RUN_UP / density)
            grade[close] = steepest_grades(corners, feet, back, player.radius)
        else:
            touched = grades[_contacts(air, feet, gradient[:, close], player.radius * density)]
            grade[close] = np.maximum(_onset(grade, gradient, beside, close), touched * stretch)
    steepness = grade / most_grade
    is_foothold, moves = _moves(beside, rise, z, steepness, most_grade / density, player)
    numbers = np.full(room.low.shape, NOWHERE, np.int32)
    numbers.ravel()[places] = np.arange(len(places), dtype=np.int32)
    border = margin * density - footprint.reach
    inner = numbers[:, border:-border, border:-border]
    kept = inner[inner >= 0].astype(np.intp)
    renumbered = np.full(len(places) + 1, NOWHERE, np.int32)
    renumbered[kept] = np.arange(len(kept), dtype=np.int32)
    return Patch(
        rect,
        density,
        footprint,
        air.every(density, (margin - 1) * density),
        renumbered[inner],
        np.flatnonzero(inner >= 0).astype(np.int32),
        z[kept],
        (top - z)[kept],
        is_foothold[kept],
        steepness[kept],
        renumbered.take(moves.take(kept, axis=1), mode="wrap"),
    )


def _gradient(rise: Floats) -> Floats:
    """Return the (2, n) rise to the east and the north, from that toward the four sides.

    Only the downhill side counts, so that the foot of a wall and a gutter are level.
    """
    back, onward = np.minimum(rise[0::2], 0), np.minimum(rise[1::2], 0)
    return np.where(back < onward, -back, onward)


def _onset(grade: Floats, gradient: Floats, beside: Ints, stances: Ints) -> Floats:
    """Estimate the grade half a column below some stances, where the slope eases above them.

    A capsule that rolls onto a bump climbs most steeply at the first touch, between two columns.
    The crest of an even slope eases too, but has no such first touch.
    """
    east, north = gradient[:, stances]
    uphill = np.where(np.abs(east) >= np.abs(north), east > 0, 2 + (north > 0))
    above, below = beside[uphill, stances], beside[uphill ^ 1, stances]
    easing = np.where(above < 0, 0, grade[stances] - grade[above]).clip(0)
    lower = np.stack([below, beside[uphill ^ 1, below]])
    unevenness = np.where(lower < 0, np.inf, np.abs(grade[lower] - grade[stances])).max(axis=0)
    easing = np.minimum(easing, 4 * unevenness)
    return np.asarray(grade[stances] + easing / 2)


def _contacts(air: Spans, feet: Floats, uphill: Floats, radius: float) -> tuple[Ints, Ints, Ints]:
    """Return the [span, y, x] index of the floor that each capsule on a slope touches.

    `feet` is (3, n), with x and y in columns of `air`. `uphill` is the (2, n) gradient there, and
    `radius` is in columns.
    """
    offset = uphill * radius / np.sqrt(1 + (uphill**2).sum(axis=0))
    x, y = np.rint(feet[:2] + offset).astype(np.intp)
    return np.abs(air.low[:, y, x] - feet[2]).argmin(axis=0), y, x


def _moves(
    beside: Ints, rise: Floats, z: Floats, steepness: Floats, most_rise: float, player: Player
) -> tuple[Bools, Ints]:
    """Return `is_foothold` and `moves`. `steepness` is 1 on the steepest slope that is allowed."""
    is_level = steepness <= 1
    # A diagonal is tried where the player slides, and from a dip that may be part of a gully.
    (sliding,) = (~is_level | (steepness == 0)).nonzero()
    slide = np.full(len(z), NOWHERE, np.intp)
    slide[sliding] = _downhill(beside, z, sliding)

    is_foothold, landing = is_level.copy(), slide[sliding]
    for _ in range(_STEP_COLUMNS if player.lift else 0):
        is_foothold[sliding] |= is_level[landing] & (z[sliding] - z[landing] <= player.lift)
        landing = np.where(is_level[landing], landing, slide[landing])
    can_climb = (rise <= most_rise) | ((rise <= player.lift) & is_foothold[beside])
    moves = np.vstack([beside, slide])
    np.copyto(moves[:SLIDE], NOWHERE, where=~(can_climb & is_foothold))
    return is_foothold, moves


def _beside(room: Spans, places: Ints, spacing: float) -> tuple[Ints, Floats]:
    """Return the (4, n) stances that the capsule comes to in the next columns, and their rise.

    That is the lowest one whose span reaches the capsule's height. Where rock is in the way, the
    stance is NOWHERE and the rise is infinite.
    """
    area, width = room.low[0].size, room.low.shape[2]
    numbers = np.full(room.low.size, NOWHERE, np.intp)
    numbers[places] = np.arange(len(places))
    column, z, top = places % area, room.low.take(places), room.high.take(places) + spacing
    beside, rise = np.empty((4, len(z)), np.intp), np.empty((4, len(z)), np.float32)
    for face, (dx, dy) in enumerate(FACE_STEPS):
        there = target = column + (dy * width + dx)
        for tops in room.high[:-1]:  # A passage that slopes gets one column's worth of slack.
            target = target + area * (tops.take(there, mode="clip") + spacing < z)
        low = room.low.take(target, mode="clip")
        numbers.take(target, out=beside[face], mode="clip")
        np.subtract(low, z, out=rise[face])
        (blocked,) = (low >= top).nonzero()
        beside[face, blocked], rise[face, blocked] = NOWHERE, np.inf
    return beside, rise


def _downhill(beside: Ints, z: Floats, stances: Ints) -> Ints:
    """Return the most steeply lower of the eight stances around each, or NOWHERE."""
    sides = beside.take(stances, axis=1)
    turns = [
        (first, second) for first in range(4) for second in range(4) if first // 2 != second // 2
    ]
    corners = [np.where(sides[a] < 0, NOWHERE, beside[b].take(sides[a])) for a, b in turns]
    around = np.vstack([sides, *corners])
    grade = np.where(around < 0, 0, z[stances] - z.take(around))
    grade[4:] *= math.sqrt(0.5)
    best, each = grade.argmax(axis=0), np.arange(len(stances))
    return np.where(grade[best, each] > 0, around[best, each], NOWHERE)
