"""How far points are from roads and from water, for the rules of materials and of scatter."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Floats
from ..box import Box
from ..materials.water import Water
from .earthwork import Course
from .lake_water import LakeWater
from .strips import STRIP, closest_strips


@dataclass(frozen=True, eq=False)
class RoadsAndWater:
    """A terrain's shown roads, rivers and lakes. Points and distances are in the root's space."""

    voxel_size: float
    courses: Sequence[Course] = ()
    lakes: Sequence[LakeWater] = ()

    @cached_property
    def digest(self) -> str:
        """A hash that changes whenever an answer may."""
        digests = [each.digest for each in self.courses] + [each.digest for each in self.lakes]
        return hashlib.blake2b(" ".join(digests).encode(), digest_size=16).hexdigest()

    @cached_property
    def for_rules(self) -> Water | None:
        """The water as the rules take it, or None if there is none."""
        bodies = [square for lake in self.lakes for square in lake.squares.items()]
        for course in (course for course in self.courses if len(course.water)):
            places, margin = course.water["place"], course.water["half_width"].max()
            ends = places.min(axis=(0, 1)) - margin, places.max(axis=(0, 1)) + margin
            box = Box.around(*((*end, 0) for end in ends))
            bodies.append((course.digest, box.grown(1).rect))
        return Water(tuple(bodies), self.water_distance) if bodies else None

    def road_distance(self, points: Floats, reach: float) -> Floats:
        """Return each of (n, 3) points' distance from a road or its shoulders, up to `reach`.

        It is measured in space, so the hill over a tunnel is far from that road.
        """
        return self._distance(self._paved, points, reach)

    def water_distance(self, points: Floats, reach: float) -> Floats:
        """Return each of (n, 3) points' distance from water, up to `reach`. It is 0 under water."""
        distances = self._distance(self._shores, points, reach)
        for lake in self.lakes:
            distances[lake.flood.holds(np.asarray(points, float) / self.voxel_size)] = 0
        return distances

    @cached_property
    def _paved(self) -> "BoundedStrips":
        return BoundedStrips([course.paved for course in self.courses])

    @cached_property
    def _shores(self) -> "BoundedStrips":
        return BoundedStrips(
            [*(c.water for c in self.courses), *(lake.shore for lake in self.lakes)]
        )

    def _distance(self, strips: "BoundedStrips", points: Floats, reach: float) -> Floats:
        size = self.voxel_size
        distances = strips.distance(np.asarray(points, float) / size, reach / size)
        return np.asarray(np.minimum(distances * size, reach))


class BoundedStrips:
    """Many strips with their bounds, so that a dab looks only at the few around it."""

    def __init__(self, parts: Sequence[Array]) -> None:
        self._strips = strips = np.concatenate([np.zeros(0, STRIP), *parts])
        places, margin = strips["place"].T.copy(), strips["half_width"].max(axis=1)
        self._low, self._high = places.min(axis=1) - margin, places.max(axis=1) + margin  # (2, n)

    def distance(self, points: Floats, reach: float) -> Floats:
        """Return (n, 3) points' distances from the nearest strip, or infinity past `reach`."""
        if not (len(points) and len(self._strips)):
            return np.full(len(points), np.inf)
        plan = points.T[:2].copy()
        low, high = plan.min(axis=1, keepdims=True), plan.max(axis=1, keepdims=True)
        along_x, along_y = (self._low <= high + reach) & (self._high >= low - reach)
        return closest_strips(self._strips[along_x & along_y], points, reach).distance
