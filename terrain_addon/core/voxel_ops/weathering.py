"""Weathering steep ground into cliffs. All lengths are in voxels.

Hard beds stand as walls with benches on top. Soft beds are worn back under them, by taking the
lowest ground within some distance, so an undercut runs on beneath a rim, and one from both sides
of a fin leaves an arch. What has come down lies as scree at the foot.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats
from ..box import Box
from ..field.field import Field
from ..lattice import MAX_HEIGHT, UNIT, Rect
from ..sources.noise import domes, gradient_noise
from ..sources.thin_beds import bedding_over, fine_pair_of, thin_beds_of
from .filters import dilated
from .height_filters import lowest_nearby, mean_nearby
from .parts import enclosed
from .rock_noise import rock_noise

DEEPEST = 16
"""Voxels that an undercut may go into the rock."""

_ALCOVE = 2.2  # undercuts deep
_SLOPE_SPAN = 5  # over which steepness is measured
_SCREE_SPAN = 9
_FADE = 0.3  # by which a solid sinks into the ground at its border, so that no edge shows
_LEAST = 0.004  # strength that is worth a brick
_CLIFF_PAIR = 3.0  # fine pairs of beds in a pair that makes one wall and its bench
_TALLEST_PAIR = 40.0
_STEEPNESS_BLEND = math.radians(11)


class Weather(NamedTuple):
    """How ground weathers."""

    undercut: float  # how far a soft bed is usually worn back
    steeper_than: float  # in radians
    scree: float  # from 0 to 1

    @property
    def deepest(self) -> int:
        return min(math.ceil(self.undercut * _ALCOVE) + 2, DEEPEST)

    @property
    def reach(self) -> int:
        """How far around a rectangle its weathering reads the field."""
        return self.deepest + 2 + self.deepest + _SLOPE_SPAN + 5 + _SCREE_SPAN


class Weathered(NamedTuple):
    """Two solids as float32 distances over `box`, negative inside. The scree is added last."""

    box: Box
    worn: Floats
    scree: Floats


def weathered(
    field: Field, rect: Rect, weight_of: Callable[[Box], Floats], weather: Weather
) -> Weathered | None:
    """Weather the ground over `rect`, or return None if none of it is steep or under a cliff.

    `weight_of` gives the strength, from 0 to 1, as [y, x] over a flat box.
    """
    plan = Box.over(rect).grown(weather.reach)._replace(z0=0, z1=1)
    weight, ground = weight_of(plan), field.height_grid(plan.rect) / np.float32(UNIT)
    steep, slope = steepness(ground, weather.steeper_than)
    if not (steep * weight).any():
        return None
    apron = _apron(field, plan, ground, steep * weight) * (weather.scree * weight)
    lowest = [ground + apron]
    for step in range(1, weather.deepest + 2):
        lowest.append(lowest_nearby(lowest[-1], step))
    # Rock that hangs over `rect` is rooted within this wider part of the plan.
    near = Box.over(rect).grown(weather.deepest + 2)._replace(z0=0, z1=1)
    at = near.within(plan)[1:]
    ground, apron, slope, strength = ground[at], apron[at], slope[at], (steep * weight)[at]
    strength /= 1 + np.square(apron * 0.6)  # Scree buries the beds.
    is_changed = (strength > _LEAST) | (apron > 0.05)
    if not is_changed[Box.over(rect).within(near)[1:]].any():
        return None
    stack = np.stack([grid[at] for grid in lowest])
    pair = min(fine_pair_of(field.strata, field.lattice.voxel_size) * _CLIFF_PAIR, _TALLEST_PAIR)
    bottom = max(math.floor(stack[-1][is_changed].min() - 2 * pair) - 4, 16 - MAX_HEIGHT)
    box = near._replace(z0=bottom, z1=min(math.ceil(stack[0].max()) + 4, MAX_HEIGHT - 16))

    across = 1 / np.sqrt(1 + slope * slope)  # turns heights into distances
    z = box.axes()[2].astype(np.float32)
    outside = (z - ground) * across
    new = (z - _worn_heights(field, box, stack, strength, pair, weather)) * across
    worn = np.maximum(-new, outside - 2) + _FADE * (1 - strength * 8).clip(0)
    scree = np.maximum(new, -outside - 2) + _FADE * (1 - apron * 2).clip(0)
    worn[:, strength <= _LEAST], scree[:, apron <= 0.05] = np.inf, np.inf

    was_rock = field.samples(box) < 0
    loose = _unrooted((was_rock & (worn > 0.5 / UNIT)) | (scree < -0.5 / UNIT))
    if field.bricks_over(box.rect):  # What hung there before is not this weather's to remove.
        loose &= ~_unrooted(was_rock)
    worn[loose], scree[loose] = -1, 1
    own = Box.over(rect, box.z0, box.z1)
    return Weathered(own, worn[own.within(box)], scree[own.within(box)])


def steepness(ground: Floats, least: float) -> tuple[Floats, Floats]:
    """Return how steep the ground is from 0 to 1, and its slope. A cliff's rim counts as steep."""
    lowest = ground
    for step in range(1, _SLOPE_SPAN + 1):
        lowest = lowest_nearby(lowest, step)
    slope = mean_nearby(ground - lowest, 2) / np.float32(_SLOPE_SPAN * 1.15)
    steep = ((np.arctan(slope) - least) / _STEEPNESS_BLEND + 0.3).clip(0, 1)
    return mean_nearby(steep * steep * (3 - 2 * steep), 3), slope


def _apron(field: Field, plan: Box, ground: Floats, strength: Floats) -> Floats:
    """Return the depth of the scree and its boulders, which fill the hollow under steep ground."""
    fed = (mean_nearby(strength, _SCREE_SPAN) * 3).clip(0, 1)
    x, y = _places(plan)
    cones = gradient_noise(x / 14, y / 14, 3).reshape(ground.shape) * 0.7 + 1
    boulders = (domes(x / 5, y / 5, 4) * 3.2).clip(0, 1.5).reshape(ground.shape)
    hollow = (mean_nearby(ground, _SCREE_SPAN) - ground).clip(0, 6)
    apron = (hollow * cones * 1.4 + boulders * (1 - strength) * 1.4) * fed
    if field.bricks_over(plan.rect):  # Scree must not roof over a pit or a cave's mouth.
        under = np.floor(ground.ravel() - 1).astype(np.int64)
        is_open = field.at(x.astype(np.int64), y.astype(np.int64), under) >= 0
        near_opening = dilated(is_open.reshape(plan.shape), 3)[0]
        apron *= (1 - 2 * mean_nearby(near_opening.astype(np.float32), 2)).clip(0)
    return np.asarray(apron, np.float32)


def _worn_heights(
    field: Field, box: Box, lowest: Floats, strength: Floats, pair: float, weather: Weather
) -> Floats:
    """Return, for each sample of `box`, the height under which it is still rock.

    `lowest` is [distance, y, x]: the lowest ground within each distance.
    """
    strata, size = field.strata, field.lattice.voxel_size
    x, y = _places(box)
    sway, bays, alcoves, joints, benches = (
        gradient_noise(x / width, y / width, strata.seed + 30 + n).reshape(box.shape[1:])
        for n, width in enumerate((2.5 * pair, 1.6 * pair, 3.2 * pair, 0.7 * pair, 1.3 * pair))
    )
    beds, bedding = thin_beds_of(strata), bedding_over(strata, box, size)
    places = beds.places(bedding + sway * (0.1 * pair), pair)
    softness, above_foot, under_top = (
        table.take(places, mode="wrap")
        for table in (beds.softness, beds.above_foot, beds.under_top)
    )
    # A bench is bare and level in places, and elsewhere slopes with scree from the wall above.
    wall = np.minimum(under_top * 0.9, above_foot * (benches * 6 + 3.2).clip(1.2)) * pair
    depth = (bays * 1.2 + 0.75).clip(0.1) + (alcoves * 6 - 1.4).clip(0, 1.4)
    ledges = beds.softness_at(bedding, fine_pair_of(strata, size))
    clefts = (1 - np.abs(joints) * 7).clip(0) * (bays + 0.4).clip(0)
    worn_back = softness * depth + ledges * 0.3 + clefts * 0.7
    worn_back += (rock_noise(box, max(0.6 * pair, 3)) + 1) * 0.2
    worn_back = (worn_back * (strength * weather.undercut)).clip(0, len(lowest) - 1.001)
    whole = worn_back.astype(np.intp)
    flat = whole * strength.size + np.arange(strength.size).reshape(strength.shape)
    nearer, farther = lowest.take(flat), lowest.take(flat + strength.size)
    between = worn_back - whole.astype(np.float32)
    return np.asarray(nearer + (farther - nearer) * between - wall * strength, np.float32)


def _places(box: Box) -> tuple[Floats, Floats]:
    """Return the x and y of a box's columns, as 1-D float32 arrays."""
    x, y = (a.ravel().astype(np.float32) for a in np.broadcast_arrays(*box.axes()[:2]))
    return x, y


def _unrooted(rock: Bools) -> Bools:
    """Find the rock that is not joined to the array's bottom plane."""
    return enclosed(rock, np.arange(len(rock))[:, None, None] == 0)[0]
