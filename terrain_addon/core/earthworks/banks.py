"""Cutting and filling the open ground for strips. Only heights change, so nothing overhangs."""

import hashlib
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Floats, Ints
from ..box import Box
from ..edits.brick import Brick
from ..edits.channels import FLAT_BRICK, GROUND_PAINT, LIFT, OPAQUE
from ..field.field import Field
from ..generators.extent import world_box
from ..generators.making import packed_bricks
from ..generators.segments import boxes_by_brick
from ..generators.shape import Part
from ..lattice import UNIT
from .ground import height_checksum, nearest_heights
from .strips import Nearest, hull_of, strip_boxes, strips_within

_TRUE_SHARE = 0.75  # of its reach, a bank keeps its angle. Then it steepens to meet the ground.
_SPARE = 3.0  # voxels of reach beyond where a bank was seen to meet the ground
_PROBES = np.array((0.04, 0.09, 0.16, 0.25, 0.36, 0.5, 0.65, 0.82, 1.0))  # of the reach
_AROUND = np.array((-0.99, -0.5, -0.25, -0.1, -0.03, 0.03, 0.1, 0.25, 0.5, 0.8))  # of a reach
_BEND = 20.0  # voxels along which strips share their banks' slopes
_OVER_OWN_SLOPE = 1.4  # a bank must be steeper than its road or river, or it would undercut that
_APRON = 6.0  # voxels over which a road takes on the tilt of a lower one that it meets
_LIP = 1.5  # voxels of a river's bank that no lower stretch may cut away


class Finish(NamedTuple):
    """How strips are finished, in the open and underground. Lengths are in voxels."""

    material: int  # or -1 for none
    paint_edge: float  # how far beyond the strips' edges the material ends
    bank_slope: float
    headroom: float  # of a tunnel, over the strips' edges
    holds_water: bool  # nothing is filled, and the banks always rise from the edges

    def opacity(self, outside: Floats) -> Floats:
        """Return the material's share, out of OPAQUE, at distances from the edge."""
        return np.asarray((0.5 + (self.paint_edge - outside) / 1.5).clip(0, 1) * OPAQUE)


def full_reach(bank_reach: float) -> float:
    """Return the distance from an edge beyond which a bank with this reach changes nothing."""
    return bank_reach / _TRUE_SHARE + _SPARE


def bank_rise(outside: Floats, slope: float, reach: float) -> Floats:
    """Return how far a bank climbs or falls at distances from the edge, which are 0 or more.

    Toward `reach` that grows without bound, so a bank always meets the ground before it.
    """
    late = np.maximum(outside - reach * _TRUE_SHARE, 0)
    return np.asarray(outside * slope + late * late * (4 / np.maximum(reach - outside, 1e-4)))


def fit_banks(strips: Array, below: Field, finish: Finish, bank_reach: float) -> None:
    """Set the strips' slopes and reach, from the ground to both sides of each.

    Where a bank at the set angle would not meet the ground within `bank_reach`, as on a hillside
    that is itself steeper, it gets the gentlest slope that does.
    """
    chords = strips["place"][:, 1] - strips["place"][:, 0]
    left = chords[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*chords.T), 1e-9)[:, None]
    outside = _PROBES * bank_reach
    half_widths, heights = (strips[n].mean(axis=1)[:, None, None] for n in ("half_width", "height"))
    offsets = (half_widths + outside) * np.array([[-1], [1]])  # [strip, side, probe]
    places = strips["place"].mean(axis=1)[:, None, None] + offsets[..., None] * left[:, None, None]
    over, met = nearest_heights(below, places) - heights, np.zeros(len(strips))
    least = np.maximum(finish.bank_slope, _steepest_along(strips, bank_reach) * _OVER_OWN_SLOPE)
    # In a bend, a strip's bank also runs into the ground that lies beside its neighbours.
    others, runs = _ends_around(strips, _BEND)
    nearby = np.where(runs <= _BEND, others, np.arange(len(others))[:, None]) // 2
    nearby = nearby.reshape(len(strips), 2 * len(_AROUND))
    for name, sign in (("cut_slope", 1), ("fill_slope", -1))[: 1 if finish.holds_water else 2]:
        needed = (sign * over / outside).min(axis=2).max(axis=1)
        strips[name] = np.maximum(least, needed[nearby].max(axis=1))
        is_met = sign * over <= strips[name][:, None, None] * outside + 1e-6
        met = np.maximum(met, outside[is_met.argmax(axis=2)].max(axis=1))
    strips["reach"] = met[nearby].max(axis=1) / _TRUE_SHARE + _SPARE


def _ends_around(strips: Array, reach: float) -> tuple[Ints, Floats]:
    """Pick some ends up to about `reach` before and after each of the n strips' 2n ends.

    Returns their (2n, k) indices and their distances, which exceed `reach` across a break.
    """
    places = strips["place"].reshape(-1, 2)
    steps = np.hypot(*np.diff(places, axis=0, prepend=places[:1]).T)
    steps[::2] = (steps[::2] > 0) * (2 * reach)
    along = np.cumsum(steps)
    others = np.searchsorted(along, along[:, None] + _AROUND * reach).clip(max=len(along) - 1)
    return others, np.abs(along[others] - along[:, None])


def _steepest_along(strips: Array, reach: float) -> Floats:
    """Return the steepest slope from each strip to those within `reach` before and after it."""
    (others, runs), heights = _ends_around(strips, reach), strips["height"].ravel()
    slopes = np.abs(heights[others] - heights[:, None]) / np.maximum(runs, 1) * (runs <= reach)
    return np.asarray(slopes.reshape(len(strips), 2 * len(_AROUND)).max(axis=1).round(2))


def ground_bricks(box: Box, lift: Floats, outside: Floats, finish: Finish) -> list[Brick]:
    """Return the bricks that raise the ground by [y, x] voxels, and paint it up to an edge."""
    bricks = packed_bricks(LIFT, box, lift * UNIT)
    if finish.material >= 0:
        bricks += packed_bricks(GROUND_PAINT[finish.material], box, finish.opacity(outside))
    return bricks


class Banks(NamedTuple):
    """Strips in the open, on the ground that they reshape."""

    strips: Array
    below: Field
    finish: Finish
    kept: Array  # the strips of lower roads, whose surface must stay as it is
    rivers: Array  # and those of lower rivers, which no bank may bury

    def parts(self) -> Iterator[Part]:
        """List a part for each flat brick that the strips reach."""
        corners = strip_boxes(self.strips, self.strips["reach"], world_box(self.below.lattice))
        for reaching, boxes in boxes_by_brick(*corners, FLAT_BRICK):
            box = hull_of(boxes)
            near = self._replace(strips=self.strips[reaching]).within(box)
            yield Part(near.key(box), partial(near._bricks, box))

    def within(self, box: Box) -> "Banks":
        """Leave out the strips that have no bearing on a flat box."""
        strips = strips_within(self.strips, self.strips["reach"], box)
        kept, rivers = (strips_within(each, _APRON, box) for each in (self.kept, self.rivers))
        return self._replace(strips=strips, kept=kept, rivers=rivers)

    def key(self, box: Box) -> bytes:
        """Hash all that the heights over a flat box depend on."""
        key = hashlib.blake2b(repr((self.finish, box)).encode() + self.strips.tobytes())
        key.update(
            height_checksum(self.below, box.rect) + self.kept.tobytes() + self.rivers.tobytes()
        )
        return key.digest()

    def _bricks(self, box: Box) -> list[Brick]:
        heights, ground, outside = self.heights(box)
        return ground_bricks(box, heights - ground, outside, self.finish)

    def heights(self, box: Box) -> tuple[Floats, Floats, Floats]:
        """Hold the ground under every strip's cut bank, and over every strip's fill bank.

        Returns float32 [y, x] arrays: the new heights, the old, and the distances from an edge.
        """
        strips, below, finish, kept = self.strips, self.below, self.finish, self.kept
        boxes = np.hstack(strip_boxes(strips, strips["reach"], box))
        ground, nearest = below.height_grid(box.rect) / np.float32(UNIT), Nearest(box)
        cut, fill = np.full_like(ground, np.inf), np.full_like(ground, -np.inf)
        from_cut, from_fill = np.zeros_like(ground), np.zeros_like(ground)
        rows = strips[["cut_slope", "fill_slope", "reach"]].tolist()
        edges = strips["height"].tolist()
        for index, where, share, outside in nearest.measure(strips, boxes):
            cut_slope, fill_slope, reach = rows[index]
            first, last = edges[index]
            plan = where[1:]
            edge, outside = share * (last - first) + first, np.maximum(outside, 0)
            rise = bank_rise(outside, cut_slope, reach)
            bank = edge + rise
            np.copyto(from_cut[plan], outside, where=bank < cut[plan])
            np.minimum(cut[plan], bank, out=cut[plan])
            if not finish.holds_water:
                bank = edge - (rise + outside * (fill_slope - cut_slope))
                np.copyto(from_fill[plan], outside, where=bank > fill[plan])
                np.maximum(fill[plan], bank, out=fill[plan])

        surface, outside = nearest.surface(strips), np.minimum(nearest.outside, 1e4)
        if finish.holds_water:
            lip = np.minimum(outside, 3 * _LIP - 2 * outside) * finish.bank_slope
            heights = np.minimum(
                ground, np.where(outside > 0, np.maximum(cut, surface + lip), surface)
            )
        else:
            heights = np.minimum(np.maximum(ground, fill), cut)
            # Between two stretches that are too close for both banks, one slope joins their edges.
            tight = fill > cut
            share = from_cut[tight] / np.maximum(from_cut[tight] + from_fill[tight], 1e-6)
            heights[tight] += (fill[tight] - cut[tight]) * share
            if len(self.rivers):
                beside = Nearest.around(self.rivers, _APRON, box).outside.clip(0, _APRON)
                np.minimum(
                    heights, ground + bank_rise(beside, finish.bank_slope, _APRON), out=heights
                )
            np.copyto(heights, surface, where=outside <= 0)
        if len(kept):
            old = Nearest.around(kept, _APRON, box)
            level, beside = old.surface(kept), old.outside.clip(0, _APRON)
            share = (1 - beside / _APRON) * (1 - outside / _APRON).clip(0, 1)
            heights += (level - surface) * share * (np.abs(level - surface) < finish.headroom)
            heights = np.where(old.outside <= 0, ground, heights)
        return heights, ground, outside
