"""Rules say where something lies: a material layer, or a scatter set.

A new measure is a method of `GroundPoints`, a row in `_MEASURES` and a row in
`scene/properties/rule_settings.py`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..errors import KarstError
from .ground_points import ROCK_REACH, GroundPoints
from .ramp import ramp

MAX_CURVATURE_SIZE = 256  # voxels; a height edit colours the chunks this far around it again


class Reach(NamedTuple):
    """How many voxels from a point an edit can change what the rules say there."""

    heights: int = 0  # for an edit of whole columns
    rock: int = 0  # for a volumetric edit. It also reaches down: see `shelter.lowest_shaded`.

    def joined(self, other: "Reach") -> "Reach":
        return Reach(*map(max, self, other))


@dataclass(frozen=True)
class Condition:
    """A condition holds where a measure of the ground is from `low` to `high`.

    It fades out over a band `blend` wide, whose middle is at each end. Lengths are in the root's
    units, and angles in radians.
    """

    measure: str  # a key of `_MEASURES`
    low: float = -math.inf
    high: float = math.inf
    blend: float = 0.0
    size: float = 1.0  # of the hollows for "curvature", and of the patches for "noise"
    direction: float = 0.0  # for "facing": clockwise from north
    seed: int = 0  # for "noise"

    def __post_init__(self) -> None:
        if self.measure not in _MEASURES:
            raise KarstError(f"Unknown measure {self.measure!r}: use {', '.join(_MEASURES)}")

    @property
    def farthest(self) -> float:
        """A value past which the condition is the same everywhere."""
        return (self.high if self.high < math.inf else self.low) + self.blend + 1

    def holds(self, ground: GroundPoints) -> Floats:
        """Return (n,) float32 from 0 to 1."""
        return self.holds_for(_MEASURES[self.measure].read(ground, self))

    def holds_for(self, values: Floats) -> Floats:
        """Do as `holds`, given the measure's values."""
        measure, share = _MEASURES[self.measure], None
        for end, inward in ((self.low, 1), (self.high, -1)):
            if (end <= measure.least) if inward > 0 else (end >= measure.most):
                continue  # no value lies past this end, so those at it must not fade
            outer, inner = (measure.scale(end + way * inward * self.blend / 2) for way in (-1, 1))
            if abs(inner - outer) < 1e-6:
                side = ((values - np.float32(inner)) * inward >= 0).astype(np.float32)
            else:
                side = ramp(values, outer, inner)
            share = side if share is None else share * side
        return np.ones(len(values), np.float32) if share is None else share


@dataclass(frozen=True)
class Rules:
    """All the conditions must hold. With none, the rules hold everywhere."""

    conditions: tuple[Condition, ...] = ()

    def cover(self, ground: GroundPoints) -> Floats:
        """Return how far the rules hold at each point, as (n,) float32 from 0 to 1.

        A value depends on its own point and normal alone, whatever else is in the batch.
        """
        cover = np.ones(len(ground), np.float32)
        for condition in sorted(self.conditions, key=lambda c: _ORDER[c.measure]):
            if not (left := np.count_nonzero(cover)):
                break
            if condition in ground.covers:
                cover *= ground.covers[condition]
            elif left * _FEW < len(cover) and condition.measure in _COSTLY:
                rows = cover.nonzero()[0]
                cover[rows] *= condition.holds(ground.part(rows))
            else:
                cover *= ground.covers.setdefault(condition, condition.holds(ground))
        return cover

    def reach(self, voxel_size: float) -> Reach:
        """Say how far around an edit `cover` must be worked out again."""
        reach = Reach()
        for condition in self.conditions:
            if condition.measure == "curvature":
                span = _curvature_span(condition, voxel_size)
                reach = reach.joined(Reach(span + ROCK_REACH, ROCK_REACH))
            elif condition.measure == "cave":
                reach = reach.joined(Reach(ROCK_REACH, ROCK_REACH))
        return reach


class _Measure(NamedTuple):
    read: Callable[[GroundPoints, Condition], Floats]
    least: float = -math.inf
    most: float = math.inf
    scale: Callable[[float], float] = float  # from a condition's end to the scale of `read`


def _falling_cosine(angle: float) -> float:
    """Angles are compared by their cosines, since `arccos` rounds differently between batches."""
    return -math.cos(min(max(angle, 0), math.pi))


def _curvature_span(condition: Condition, voxel_size: float) -> int:
    return min(max(round(condition.size / 2 / voxel_size), 2), MAX_CURVATURE_SIZE // 2)


def _curvature(ground: GroundPoints, condition: Condition) -> Floats:
    return ground.curvature(_curvature_span(condition, ground.field.lattice.voxel_size))


def _erosion_map(ground: GroundPoints, condition: Condition) -> Floats:
    return ground.erosion_map(condition.measure)


# The cheapest come first, because the rest are skipped where nothing is left.
_MEASURES = {
    "slope": _Measure(lambda g, c: -g.up, 0, math.pi - 1e-6, _falling_cosine),
    "height": _Measure(lambda g, c: g.position[2]),
    "facing": _Measure(lambda g, c: -g.facing(c.direction), 0, math.pi - 1e-6, _falling_cosine),
    "cave": _Measure(lambda g, c: g.cave, 0, 1),
    "depth": _Measure(lambda g, c: g.depth, 0),
    "water": _Measure(lambda g, c: g.water_distance(c.farthest), 0),
    "flow": _Measure(_erosion_map, 0, 1),
    "wear": _Measure(_erosion_map, 0, 1),
    "sediment": _Measure(_erosion_map, 0, 1),
    "hardness": _Measure(lambda g, c: g.hardness, 0, 1),
    "noise": _Measure(lambda g, c: g.noise(c.size, c.seed), 0, 1),
    "curvature": _Measure(_curvature, -1, 1),
}
_COSTLY = {"water", "noise", "curvature"}  # These are measured only where the others left a cover,
_FEW = 3  # if that is at fewer than one point in this many.
_ORDER = {name: index for index, name in enumerate(_MEASURES)}
