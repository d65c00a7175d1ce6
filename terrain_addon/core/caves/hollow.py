"""The hollow that natural passages make in a box of rock. All lengths are in voxels.

Ledges and meanders move a wall only sideways, and its bumps are gentler than 45°. So every hollow
opens on the passage, and every ledge holds to the wall.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats
from ..box import Box
from ..edits.channels import MARGIN
from ..generators.cross_section import STEEPEST_FLOOR
from ..sources.noise import domes, gradient_noise
from .floor_plan import CENTRE, HALF_HEIGHT, HALF_WIDTH, RADIUS, FloorPlan, floor_plans
from .passage_types import TALLEST
from .scallops import scallops

_FAR = np.float32(9)
_RELIEF = 0.6  # radii by which ledges and meanders together move a wall outward, at most
_SKIN = 2.0  # the rock behind a wall whose distance the mesh's normals need
_SHAFT_DOME = 1.5  # radii of a shaft that go on above its top
_ROUNDED = 1.4  # the width of the curve that takes the place of a corner, which voxels would fray


class Hollow(NamedTuple):
    """Arrays over a box. The numbers are float32."""

    air: Floats  # [z, y, x]: about the distance from the rock, and negative in it
    way: Floats  # [z, y, x]: the distance from the player's way, and negative in it
    bare: Bools  # [z, y, x]: the samples at floors that have no sediment
    dripping: Floats  # [y, x]: as in `PassageOutline`, as is the next
    breakdown: Floats


class _Textures(NamedTuple):
    """Patterns that are fixed in space, within about ±1. They broadcast to [z, y, x]."""

    sway_x: Floats
    sway_y: Floats
    bumps: Floats
    ledges: Floats
    bays: Floats  # [y, x], as are the next two
    banks: Floats
    cupolas: Floats


@dataclass(frozen=True)
class NaturalSection:
    """What all of a cave's passages have in common. Its `repr` holds all of its settings."""

    radius: float  # of a passage of ordinary size, which sets the size of the textures
    way_half_width: float
    way_height: float
    roughness: float  # from 0 to 1, as is the next
    ledges: float
    seed: int

    @property
    def _reach(self) -> float:
        """How far beyond its outline a segment bears on the field."""
        return max(_RELIEF * self.radius, self.way_half_width) + _SKIN

    def extent(self, segments: Floats) -> tuple[Floats, Floats]:
        """Return the (n, 3) low and high corners of boxes that hold the segments' walls."""
        most = segments.max(axis=1)
        aside, top = most[:, HALF_WIDTH].copy(), most[:, CENTRE] + most[:, HALF_HEIGHT] * TALLEST
        shafts = are_shafts(segments)
        aside[shafts], top[shafts] = most[shafts, RADIUS], most[shafts, RADIUS] * (_SHAFT_DOME + 1)
        aside, top = aside + (self._reach - MARGIN), np.maximum(top, self.way_height)
        low = segments[:, :, :3].min(axis=1) - np.column_stack((aside, aside, 0 * top))
        return low, most[:, :3] + np.column_stack((aside, aside, top))

    def outline(self, stations: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the (n, 3) centres, the half widths and the half heights at the stations."""
        half_heights = (stations[:, CENTRE] + stations[:, HALF_HEIGHT]) / 2
        centres = stations[:, :3] + np.outer(half_heights, (0, 0, 1))
        return centres, stations[:, HALF_WIDTH], half_heights

    def hollow(self, box: Box, segments: Floats, squash: Floats, wear: Floats) -> Hollow:
        """Carve (n, 2, ...) segments in `box`.

        `squash` is as in `Tunnel`, and `wear` says how readily the beds wear, over `box`.
        """
        textures, is_shaft = self._textures(box, wear), are_shafts(segments)
        x, y, z = (axis.ravel() * factor for axis, factor in zip(box.axes(), squash, strict=True))
        rock, way = np.full((2, *box.shape), _FAR)
        dripping, breakdown = np.zeros((2, *box.shape[1:]), np.float32)
        bare = np.zeros(box.shape, bool)
        if not is_shaft.all():
            apart = max(1.2 * self.radius, 3.5)
            for plan in floor_plans(segments[~is_shaft], x, y, self._reach, apart):
                up = z.astype(np.float32)[:, None, None] - plan.floor
                own_way = np.maximum(plan.from_edge - self.way_half_width, up - self.way_height)
                fill, is_bare = self._floor(plan, textures)
                under = fill - up
                passage = _rounded_max(self._walls(plan, up, textures), under)
                np.minimum(rock, np.minimum(passage, np.maximum(own_way, -up)), out=rock)
                bare |= is_bare & (np.abs(under) < 1)
                np.minimum(way, np.maximum(own_way, -1.5 - up), out=way)
                np.maximum(dripping, plan.dripping, out=dripping)
                np.maximum(breakdown, plan.breakdown, out=breakdown)
        for segment in segments[is_shaft]:
            shaft, own_way = self._shaft((x, y[:, None], z[:, None, None]), segment, textures)
            np.minimum(rock, shaft, out=rock)
            np.minimum(way, own_way, out=way)
        return Hollow(-rock, way, bare, dripping, breakdown)

    def _textures(self, box: Box, wear: Floats) -> _Textures:
        shift = self.seed % 100_003 * 1009
        x, y, z = (axis / self.radius for axis in box.axes())
        # A stream's bends move downstream as it cuts, so the walls wind differently at each height.
        sway_x, sway_y = (
            (np.sin(a * 1.5 + z * 0.8 + shift) * 0.6 + np.sin(a * 0.83 - z * 1.1) * 0.4).astype(
                np.float32
            )
            for a in (y, x + 9)
        )
        east, north = (a.ravel().astype(np.float32) for a in np.broadcast_arrays(x, y))
        bays, banks = (
            gradient_noise(east / size, north / size, self.seed + n).reshape(box.shape[1:]) * 2
            for n, size in enumerate((3.3, 2.1), 1)
        )
        cupolas = domes(east / 1.7, north / 1.7, self.seed).reshape(box.shape[1:])
        bumps = scallops(box, self.radius * 1.3, self.seed) * (self.roughness * 2.2)
        ledges = (wear - 0.33) * ((bays * 0.35 + 1) * self.ledges)
        return _Textures(sway_x, sway_y, bumps, ledges, bays, banks, cupolas)

    def _walls(self, plan: FloorPlan, up: Floats, near: _Textures) -> Floats:
        """Return the distance from walls and roofs, negative inside. `up` is over the floor."""
        size, rough = np.minimum(plan.radius, self.radius), self.roughness
        # A wall sways in where the one that faces it sways out.
        north, east = np.clip(np.gradient(np.minimum(plan.from_edge, 1e3)), -1, 1)
        sway = plan.meanders * size * rough**0.5
        inward = near.sway_x * (east * sway) + near.sway_y * (north * sway)
        # A winding stream undercuts one wall more than the other.
        undercut = 1 + (east * near.bays + north * near.banks).clip(-0.7, 0.7) * plan.meanders * 4
        inward -= near.ledges * (plan.ledges * size * undercut)
        inward = np.maximum(inward, -_RELIEF * size)

        half_width = plan.half_width
        buttresses = (near.bays + 0.2).clip(0) * np.minimum(half_width, 2 * size) * (0.3 * rough)
        aside = half_width - plan.inside + buttresses
        # A wide passage is a lens, which gets lower toward its sides.
        taper = (1 - plan.half_height / half_width).clip(0) * np.minimum(aside / half_width, 1) ** 2
        half_height = plan.half_height * (1 - 0.85 * taper + near.bays * (0.08 * rough))
        corner = np.minimum(half_width, half_height)
        across = np.maximum(inward + (aside - half_width + corner), 0)
        lift = np.minimum(size * 0.25, plan.half_height * 0.2) * near.cupolas * rough
        upward = np.maximum(np.abs(up - (plan.centre + lift)) - (half_height + lift - corner), 0)
        lobe = np.sqrt(across * across + upward * upward) - corner
        lobe -= near.bumps * (plan.scallops * size / self.radius)
        # A slot that is narrower than its lobe was cut later, and winds more.
        slot = inward * (1.6 - 0.6 * plan.slot / half_width) + (plan.from_edge - plan.slot)
        slot = np.maximum(slot - near.bumps * (0.45 * size / self.radius), up - plan.centre)
        return -_rounded_max(-lobe, -slot)

    def _floor(self, plan: FloorPlan, near: _Textures) -> tuple[Floats, Bools]:
        """Return the [y, x] depth of what lies on a plan's floor, and where that is bare rock.

        A stream bed winds between terraces of sediment, and rubble is heaped where the roof fell.
        All of it is gentle enough to walk on.
        """
        size, rough = np.minimum(plan.radius, self.radius), self.roughness**0.5
        beside = np.maximum(plan.from_edge - self.way_half_width, 0)
        past_bed = beside - (0.25 - near.banks).clip(0) * (0.6 * size)
        terrace = np.minimum(size * 0.19, plan.half_height * 0.24) * (near.bays * 0.3 + 1)
        sediment = np.minimum(np.maximum(past_bed, 0) * 0.6, terrace) + beside.clip(0, size) * 0.06
        heaps = (near.banks * 0.7 + near.cupolas * 0.6 + 0.25).clip(0) * plan.breakdown**2
        rubble = np.minimum(heaps * (0.3 * size), beside * 0.2)
        is_scoured = (past_bed <= 0) & (near.banks + near.bays * 0.5 < -0.3)
        is_bare = (is_scoured | (rubble > 0.09 * size)) & (plan.inside > 0) & (rough > 0)
        return (sediment + rubble) * rough, is_bare

    def _shaft(
        self, axes: tuple[Floats, Floats, Floats], segment: Floats, near: _Textures
    ) -> tuple[Floats, Floats]:
        """Return the distances from a shaft, which falling water has fluted, and from its way."""
        x, y, z = ((a - at).astype(np.float32) for a, at in zip(axes, segment[0, :3], strict=True))
        dx, dy, dz, growth = (segment[1, :4] - segment[0, :4]).tolist()
        along = (z / dz).clip(0, 1)
        radius = along * growth + float(segment[0, RADIUS])
        x, y = x - along * dx, y - along * dy
        turn = np.arctan2(y, x) + self.seed % 7
        flutes = np.abs(np.sin(turn * 3.5 + np.sin(turn * 2) * 0.7)) * 0.45 - 0.28
        outward = (flutes * self.roughness + near.ledges * 0.3) * np.minimum(radius, self.radius)
        from_axis = np.sqrt(x * x + y * y)
        above = (z - max(dz, 0) - radius * (_SHAFT_DOME - 1)).clip(0) / 2
        wall = np.sqrt(np.square(np.maximum(from_axis - outward, 0)) + above * above) - radius
        beyond = np.maximum(min(dz, 0) - z, z - max(dz, 0) - self.way_height)
        way = np.maximum(from_axis - self.way_half_width, beyond)
        return np.minimum(np.maximum(wall, min(dz, 0) - z), way), way


def are_shafts(segments: Floats) -> Bools:
    """Tell which of the (n, 2, ...) segments are too steep to have a floor."""
    dx, dy, dz = (segments[:, 1, :3] - segments[:, 0, :3]).T
    return np.asarray(np.abs(dz) > STEEPEST_FLOOR * np.hypot(dx, dy))


def _rounded_max(a: Floats, b: Floats) -> Floats:
    """Return the greater of two distances, with a curve in place of the crease between them."""
    overlap = np.maximum(_ROUNDED - np.abs(a - b), 0)
    return np.asarray(np.maximum(a, b) + overlap * overlap * (0.25 / _ROUNDED))
